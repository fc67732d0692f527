#!/bin/sh
# examples.sh CMAKE: each example builds with the command in its own heading, and does what it says.
# shellcheck source=tests/install/lib.sh
. "$PF_TESTS/install/lib.sh"

ok keeping_manifest "$1" --install "$PF_BUILD" --prefix "$PWD/prefix"
PKG_CONFIG_PATH=$(dirname "$(find "$PWD/prefix" -name pagefit.pc)")
export PKG_CONFIG_PATH PATH="$PWD/prefix/bin:$PATH" OMP_NUM_THREADS=2
LD_LIBRARY_PATH=$(pkg-config --variable=libdir pagefit)${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH
headers=$(pkg-config --variable=includedir pagefit)/pagefit
cp "$PF_TESTS"/../docs/examples/* "$PF_TESTS/examples/module.f90" .

# The module and the manual keep up with the header.
grep -Eo 'pagefit_[a-z_]+\(|PAGEFIT_[A-Z_]+' "$headers/pagefit.h" | tr -d '(' | grep -v _H$ | sort -u >names
has names '^pagefit_alloc$'
while read -r name; do
    has "$headers/pagefit.f90" "public ::.*\\b$name\\b"
    has "$PF_TESTS/../docs/api.md" "\\b$name\\b"
    has "$PF_TESTS/../docs/man/pagefit.3" "$name\\b"
done <names

build() {
    sed -n 's/ \*\/$//; 1,8s/^ *[*!]     //p' "$1" >build.sh
    ok sh build.sh
    lacks err .
}

thp=/sys/kernel/mm/transparent_hugepage
page_size=$(getconf PAGESIZE)
! grep -Eqs '\[(always|madvise)\]' $thp/enabled || page_size=$(cat $thp/hpage_pmd_size)

build plain.c
ok ./plain
expected=$(figure sum)
for script in run.sh preload.sh; do
    rm -f report.json
    ok sh $script
    is "$(figure sum)" = "$expected" "the result under $script"
    has out '^pagefit: summary of plain'
    for region in heap bss; do
        is "$(json report.json regions.kind=$region.page_size)" -ge "$page_size" "the $region's pages"
    done
done

for source in api.c api.f90; do
    rm -f api
    build $source
    for launcher in env "pagefit run --report report.json"; do
        # shellcheck disable=SC2086
        ok $launcher ./api
        is "$(figure page_size)" -ge "$page_size" "the pages of $source"
        is "$(figure page_faults)" -gt 0 "the faults of $source"
        has out '^dtlb_misses ([1-9][0-9]*|unavailable: .+)$'
    done
done

ok gfortran -std=f2003 -Wall -Wextra -Werror -fcheck=all "$headers/pagefit.f90" module.f90 \
    -L"$(pkg-config --variable=libdir pagefit)" -lpagefit -o module
ok ./module "fortran-test-$$"
is "$(cat out)" = "$(pagefit --version)" "the version"
