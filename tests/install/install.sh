#!/bin/sh
# install.sh CMAKE CC LIBDIR VERSION: installs, moves the tree elsewhere, and uses it in every way.
# shellcheck source=tests/install/lib.sh
. "$PF_TESTS/install/lib.sh"
cmake=$1 cc=$2 version=$4
prefix="$here/moved here"
lib=$prefix/$3 source=$PF_TESTS/install/consumer

ok keeping_manifest env DESTDIR="$here/staged" "$cmake" --install "$PF_BUILD" --prefix "/first place"
echo "Nothing goes outside the prefix, so no root is needed."
is "$(ls -A staged)" = "first place" "the top of the installation"
mv "staged/first place" "$prefix"

for file in "$lib/libpagefit.so" "$lib/libpagefit.so.0" "$lib/libpagefit.a" "$lib/libpagefit-preload.so" \
    "$prefix/include/pagefit/pagefit.h" "$prefix/include/pagefit/pagefit.f90" \
    "$prefix/share/bash-completion/completions/pagefit" \
    "$prefix/share/doc/pagefit/api.md" "$prefix/share/doc/pagefit/examples/api.c"; do
    [ -s "$file" ] || fail "$file is missing"
done
exits 1 grep -rlF -e "$PF_BUILD" -e "${PF_TESTS%/*}/" "$lib/cmake" "$lib/pkgconfig"

for page in pagefit "3 pagefit" pagefit_alloc upmlib_init; do
    # shellcheck disable=SC2086 # a section and a name
    ok man -M "$prefix/share/man" $page
    has out '^SYNOPSIS'
done

echo "The command, also through a link."
ln -s "$prefix/bin/pagefit" link
ok ./link run cat /proc/self/maps
has out " $lib/libpagefit-preload.so\$"
main_job ./link
ok ./link bench all --quick --rounds 1 --json
is "$(json out benchmarks.length)" -eq "$(./link bench --list | wc -l)" "the benchmarks"

echo "The site's settings move with the tree, for the command and for the shim."
mkdir "$prefix/etc" stray
echo "report = $here/site.json" >"$prefix/etc/pagefit.conf"
ok ./link run --dry-run
has out "^report .* $prefix/etc/pagefit.conf:1\$"
ln -s "$lib/libpagefit-preload.so" shim.so
ok env LD_PRELOAD="$here/shim.so" "$PF_BIN/$job" 1
is "$(json site.json format)" = 1 "the report that the site asks for"
echo "A copy of the shim in some other folder has no prefix."
mv "$prefix/etc" .
rm site.json
cp shim.so stray/
ok env LD_PRELOAD="$here/stray/shim.so" "$PF_BIN/$job" 1
[ ! -e site.json ] || fail "a stray copy read ../etc/pagefit.conf"

# consumer LANGUAGE VERSION
consumer() {
    CC=$cc "$cmake" -S "$source" -B "$1-$2" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DLANGUAGE="$1" \
        -DWANTED_VERSION="$2" && "$cmake" --build "$1-$2"
}

echo "find_package."
ok consumer C "$version"
works "C-$version/uses_pagefit" "$lib/libpagefit.so.0"
works "C-$version/uses_preload" "$lib/libpagefit-preload.so"
works "C-$version/uses_static" none
ok env PAGEFIT_MISSPELT=1 "C-$version/unmodified"
has err '^pagefit: .*PAGEFIT_MISSPELT'
ok consumer Fortran "$version"
ok "Fortran-$version/uses_module"
is "$(cat out)" = "$version" "the version, from Fortran"
exits 1 consumer C 99
has err 'compatible'

echo "pkg-config."
export PKG_CONFIG_PATH="$lib/pkgconfig"
is "$(pkg-config --modversion pagefit)" = "$version" "the version"
# pkg-config escapes the blank, for the shell that runs a line of a makefile.
for variable in preload fortran_source; do
    ok sh -c "test -s $(pkg-config --variable=$variable pagefit)"
done
cp "$source/uses_api.c" .
ok sh -c "$cc uses_api.c -o shared $(pkg-config --cflags --libs pagefit) -Wl,-rpath,'$lib'"
works ./shared "$lib/libpagefit.so.0"
ok sh -c "$cc uses_api.c -o static -static $(pkg-config --static --cflags --libs pagefit)"
works ./static none
