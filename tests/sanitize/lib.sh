# shellcheck shell=sh
# For tests that build the project again, with clang and a sanitizer, under the build folder.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

# The runtime keeps what it loads for good, so leaks are not looked for.
export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1
export TSAN_OPTIONS=halt_on_error=1:atexit_sleep_ms=0:report_thread_leaks=0

# configure address|thread: sets $folder. `address` includes UBSan. Nothing is optimised, since building takes
# longer than the tests do.
configure() {
    folder=$PF_BUILD/sanitize/$1
    [ "$1" = thread ] || set -- address,undefined,fuzzer-no-link
    ok env CC=clang CXX=clang++ cmake -S "$PF_TESTS/.." -B "$folder" -G Ninja -DPAGEFIT_BENCHMARKS=OFF \
        -DBUILD_TESTING=ON -DPAGEFIT_ALL_TESTS=OFF -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_C_FLAGS="-gline-tables-only -fno-sanitize-recover=all -fsanitize=$1"
}

build() {
    ok cmake --build "$folder" --parallel 2 --target "$@"
}

# The sanitizers' memory maps predate kernels that randomise more address bits.
fixed_addresses() {
    if setarch -R true 2>/dev/null; then
        setarch -R "$@"
    else
        "$@"
    fi
}
