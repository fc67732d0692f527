#!/bin/sh
# Sanitizers and Valgrind find what they find without pagefit, and no more.
# shellcheck source=tests/same/lib.sh
. "$PF_TESTS/same/lib.sh"

# check COMPILER_COMMAND...: old sanitizers need addresses that are not random.
check() {
    "$@" -pthread -o faulty "$PF_TESTS/same/faulty.c"
    as_plain setarch -R ./faulty
    ok way run setarch -R sh -c './faulty; ./faulty'
    has_times out '^done$' 2
    plain=0
    setarch -R ./faulty fails >out 2>err || plain=$?
    has err 'Sanitizer'
    exits "$plain" way preload setarch -R ./faulty fails
    has err 'SUMMARY: [A-Za-z]*Sanitizer'
}

for kind in address thread leak; do
    check gcc -fsanitize=$kind
done
check gcc -fsanitize=address -static-libasan
check gcc -fsanitize=thread -static-libtsan
check clang -fsanitize=leak
check clang -fsanitize=address
as_plain ./faulty

cc -pthread -o faulty "$PF_TESTS/same/faulty.c"
echo "A sanitizer's runtime may be a preload itself."
ok env LD_PRELOAD="$PF_SHIM:$(gcc -print-file-name=libasan.so)" ./faulty

for each in plain run; do
    ok way $each valgrind --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=all ./faulty
    has err 'ERROR SUMMARY: 0 errors'
done
exits 9 way preload valgrind --error-exitcode=9 ./faulty fails
has err 'ERROR SUMMARY: 1 errors'
