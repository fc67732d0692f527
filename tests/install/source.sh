#!/bin/sh
# source.sh CMAKE CPACK CC: builds from a git URL, by hand on a bare machine and through FetchContent. The repository
# is made from the source package, so the work tree need not be clean, nor a checkout. No build is optimised.
# shellcheck source=tests/install/lib.sh
. "$PF_TESTS/install/lib.sh"
cmake=$1
export CC="$3" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
# shellcheck disable=SC2046 # a list of names
unset CFLAGS CMAKE_BUILD_TYPE CMAKE_GENERATOR CMAKE_EXPORT_COMPILE_COMMANDS $(git rev-parse --local-env-vars)

ok "$2" --config "$PF_BUILD/CPackSourceConfig.cmake" -B "$here/made"
mkdir origin
ok tar -C origin --strip-components 1 -xf made/pagefit-*-source.tar.gz
prints_nothing find origin -name .git -o -path 'origin/build*'
ok git -C origin init -b main
ok git -C origin add .
ok git -C origin -c user.name=test -c user.email=test commit -qm "The work tree"
url=file://$here/origin

# A machine with no Fortran, none of the tests' packages and no optional library. CMake searches only `bare`.
# The compiler would still find the real headers, so each has a trap before it.
optional_libraries >optional
has optional '^PAPI '
mkdir -p bare/usr/include bare/bin traps
sed -nE 's/^pagefit_needs\(([^ ]+) .*/\1/p' origin/cmake/Dependencies.cmake | while read -r header; do
    ln -s "$(echo "#include <$header>" | "$CC" -M -xc - | grep -o "[^ ]*/$header" | head -n 1)" bare/usr/include/
done
while read -r _ header _; do
    mkdir -p "traps/$(dirname "$header")"
    echo "#error this build must not use $header" >"traps/$header"
done <optional
printf '#!/bin/sh\n' >bare/bin/dpkg-query
chmod +x bare/bin/dpkg-query

# configure FOLDER [ARG...]
configure() {
    PATH="$here/bare/bin:$PATH" FC=false CFLAGS="-I$here/traps" "$cmake" -S "my clone" -B "$@" \
        -DCMAKE_FIND_ROOT_PATH="$here/bare" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_BUILD_TYPE=None
}

echo "A clone builds there, and says what it leaves out."
ok git clone -q "$url" "my clone"
build="$here/my clone/build"
ok configure "$build" -DPAGEFIT_WERROR=ON -DCMAKE_RULE_MESSAGES=OFF
has out 'No Fortran compiler'
has out 'the tests are off: packages are missing.* gfortran'
while read -r _ header package; do
    has out "in this build, .*$header is missing. Install $package"
done <optional
ok "$cmake" --build "$build" --parallel 2 --target pagefit_cli
prints_nothing git -C "my clone" status --porcelain
main_job "$build/bin/pagefit"

echo "Each feature says why it is unavailable, and the doctor how to get it."
is "$(json r.json counters.dtlb_misses)" = null "DTLB misses without PAPI"
ok json r.json counters.unavailable
has out 'built without PAPI|perf_event'
if [ -n "$(ls /sys/kernel/mm/hugepages 2>/dev/null)" ]; then
    ok "$build/bin/pagefit" run --mount auto "$PF_BIN/$job" 1
    has err 'built without libhugetlbfs'
fi
ok "$build/bin/pagefit" run --counters sample --migrate on --report r.json "$PF_BIN/$job" 512
has r.json '"data_unavailable": .*built without Capstone'
ok "$build/bin/pagefit" doctor
while read -r name _ package; do
    grep -iq "built without $name, so" out || fail "the doctor does not miss $name"
    has out "apt-get install $package .*-DPAGEFIT_WITH_$name=ON"
done <optional
ok "$PF_CLI" doctor
lacks out 'built without'

echo "What is asked for by name is never dropped, and ctest does not pass with no tests."
cd "$build"
exits 8 "$(dirname "$2")/ctest" --output-on-failure
has out 'The tests are off: packages are missing'
cd "$here"
exits 1 configure "$build" -DBUILD_TESTING=ON -DPAGEFIT_ALL_TESTS=ON
has err 'PAGEFIT_ALL_TESTS needs every optional library'
exits 1 configure "$build" -DBUILD_TESTING=OFF -DPAGEFIT_WITH_PAPI=ON
has err 'PAGEFIT_WITH_PAPI is on, but papi.h is missing'

echo "FetchContent, with the optional libraries switched off, and nothing of ours in the parent."
parent() {
    CFLAGS="-I$here/traps" "$cmake" -S "$PF_TESTS/install/consumer" -B parent -G Ninja -DLANGUAGE=C \
        -DREPOSITORY="$url" -DWITHOUT="$(cut -d ' ' -f 1 optional | paste -sd ';')" "$@"
}
ok parent
has out 'PAGEFIT_WITH_PAPI is off'
has parent/CMakeCache.txt '^CMAKE_BUILD_TYPE:STRING=$'
lacks parent/CMakeCache.txt '^(CPACK|CMOCKA|OpenMP|CMAKE_(CXX|Fortran)_COMPILER)'
[ ! -e parent/compile_commands.json ] || fail "the parent got a compile_commands.json"
ok ninja -C parent -t commands
mv out commands
has commands ' -O2 .*src/heap/heap\.c$'
lacks commands 'src/cli/|/benchmarks/|pagefit-src/tests/'
ok grep -E ' -c .*consumer/' commands
has_times out . 4
lacks out ' -(W|O|D|std|fvisibility)|pagefit-src/src'
(cd parent && "$(dirname "$2")/ctest" -N) >out
has out '^Total Tests: 0'

ok parent -DCMAKE_BUILD_TYPE=None -DFETCHCONTENT_FULLY_DISCONNECTED=ON
ok "$cmake" --build parent --parallel 2
lib=$(dirname "$(find "$here/parent" -name libpagefit.so.0)")
works parent/uses_pagefit "$lib/libpagefit.so.0"
works parent/uses_preload "$lib/libpagefit-preload.so"
works parent/uses_static none
ok "$cmake" --install parent --prefix "$here/parents"
is "$(find parents -type f)" = parents/bin/uses_static "what the parent installs"
