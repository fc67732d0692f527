#!/bin/sh
# benchmarks/demo and tests/run, in a copy of the tree, on a machine of stand-ins that log their calls.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
unset CC CXX FC

tree="$scratch/source tree"
mkdir -p bin "$tree/cmake" "$tree/benchmarks" "$tree/tests/guest" "$tree/build-demo/bin" "$tree/build-tests"
for file in cmake/setup.sh cmake/machine.sh cmake/conda.sh cmake/package-names.txt benchmarks/demo tests/run; do
    cp "$PF_TESTS/../$file" "$tree/$file"
done
printf '# a comment\ngcc\n\nlibhwloc-dev # another\npkg-config|pkgconf\noptional:libpapi-dev\n' >"$tree/cmake/packages.txt"
printf 'g++\nlinux-perf|linux-tools-generic\n' >"$tree/tests/packages.txt"
echo qemu-system-x86 >"$tree/tests/guest/packages.txt"

# PATH holds nothing but this folder, so the real apt and sudo are out of reach.
for tool in awk cat dirname env grep mkdir mktemp nproc paste readlink rm sed sort tr; do
    ln -s "$(command -v $tool)" bin/
done
stand_in() {
    printf '#!/bin/sh\necho "%s $*" >>"%s/calls"\n%s\n' "${1##*/}" "$scratch" "${2:-}" >"$1"
    chmod +x "$1"
}
stand_in bin/dpkg-query 'cat installed'
stand_in bin/dpkg 'echo amd64'
stand_in bin/id 'echo 0'
stand_in bin/sudo '"$@"'
stand_in bin/apt-get
stand_in bin/apt-cache 'case $* in *linux-perf | *absent) echo "Candidate: (none)" ;; *) echo "Candidate: 1.0" ;; esac'
stand_in bin/cmake
stand_in bin/ctest
stand_in "$tree/build-demo/bin/pagefit"

# script STATUS NAME ARG...
script() {
    : >calls
    wanted=$1 name=$2
    shift 2
    exits "$wanted" env PATH="$scratch/bin" "$tree/$name" "$@"
}

echo "Nothing is missing: one package by its second name, one as provided by another."
cat >installed <<END
installed amd64 gcc, c-compiler
installed amd64 other, first (= 1), libhwloc-dev (= 2)
installed all pkgconf,
installed amd64 libpapi-dev,
END
script 0 benchmarks/demo --pages 2M
lacks calls '^(apt|sudo)'
lacks err Installing
has calls "^cmake --build $tree/build-demo --parallel"
has calls '^pagefit bench --rounds 3 --pages 2M$'

echo "A removed package is missing, and so is one of another architecture."
printf 'config-files amd64 g++,\ninstalled arm64 qemu-system-x86,\n' >>installed
script 0 tests/run --all -R heap
has err 'Installing missing packages: g\+\+ .*qemu-system-x86'
has calls '^apt-get .* update$'
has calls '^apt-get .* --no-install-recommends g\+\+ linux-tools-generic qemu-system-x86$'
lacks calls '^sudo'
has calls '^cmake .* -DBUILD_TESTING=ON -DPAGEFIT_ALL_TESTS=ON$'
has calls '^ctest --parallel 3 .*error -R heap$'

echo "The host tests need none of the folders' own packages."
script 0 tests/run
has calls '^apt-get .* --no-install-recommends g\+\+ linux-tools-generic$'
has calls '^cmake .* -DPAGEFIT_ALL_TESTS=OFF$'

echo "Large packages come only for the test that needs them."
mkdir "$tree/tests/programs"
echo octave >"$tree/tests/programs/heavy-packages.txt"
script 0 tests/run --all -LE repeat
lacks calls octave
stand_in bin/ctest 'echo "  Test #7: programs_heavy"'
script 0 tests/run --all
has calls '^apt-get .* --no-install-recommends octave$'
stand_in bin/ctest

echo "A user's machine is tried, not looked up. With all there, nothing is installed."
stand_in bin/id 'echo 1000'
for tool in cc c++ pkgconf; do
    stand_in bin/$tool
done
echo g++ >"$tree/tests/packages.txt"
script 0 tests/run
lacks calls '^(apt|sudo)'

echo "Without conda, a user gets sudo for apt alone."
rm bin/c++
script 0 tests/run
has_times calls '^sudo .*apt-get' 2
has_times calls '^sudo' 2

echo "A failed update is no obstacle, but a failed step is."
stand_in bin/apt-get 'case $* in *update) exit 100 ;; esac'
stand_in bin/ctest 'exit 8'
script 8 tests/run
stand_in bin/cmake 'exit 1'
script 1 tests/run
lacks calls '^ctest'
stand_in bin/apt-get 'exit 100'
script 1 tests/run
lacks calls '^cmake'

echo "Without sudo, the user gets the command to ask for."
rm bin/sudo
script 1 tests/run --all
has err 'As root, run: .*apt-get install g\+\+ qemu-system-x86$'
lacks calls '^(apt|cmake)'

echo "An optional package is no obstacle, without sudo or without a candidate."
stand_in bin/cmake
printf 'optional:libabsent\noptional:libdw-dev\n' >>"$tree/cmake/packages.txt"
stand_in bin/cc 'case $* in *-E*) ! grep -q libdw ;; esac'
script 0 benchmarks/demo
has err 'As root, run: .*apt-get install libabsent libdw-dev$'
has calls '^pagefit bench'
stand_in bin/id 'echo 0'
stand_in bin/apt-get
script 0 benchmarks/demo
has err 'apt has no libabsent'
has calls '^apt-get .* --no-install-recommends libdw-dev$'

echo "Another distribution gets its own names."
rm bin/dpkg-query bin/apt-get
stand_in bin/id 'echo 1000'
stand_in bin/zypper
script 1 tests/run
has err 'zypper install gcc-c\+\+ glibc-devel-static .*libdw-devel'
stand_in bin/dnf
script 1 tests/run
has err 'dnf install gcc-c\+\+ glibc-static .*elfutils-devel'
lacks calls '^(dnf|zypper|cmake)'

echo "With conda, what is missing goes into the build folder, once."
# shellcheck disable=SC2016 # for the stand-in
stand_in bin/mamba 'mkdir -p "$5"'
script 0 benchmarks/demo
has calls "^mamba create .*--prefix $tree/build-demo/conda .*conda-forge elfutils "
lacks calls '^mamba.* (gcc|libhwloc)'
has calls "^cmake .*-DPAGEFIT_BUNDLE_FROM=$tree/build-demo/conda "
script 0 benchmarks/demo
lacks calls ^mamba
has calls '^pagefit bench'
