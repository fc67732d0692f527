#!/bin/sh
# A driver and its short-lived children: gcc makes the same objects of this project's sources.
# shellcheck source=tests/programs/compare.sh
. "$PF_TESTS/programs/compare.sh"
root=$PF_TESTS/..

# Of children about equal in size the last one is reported, so a long source comes last.
job() {
    rm -f ./*.o
    "$@" gcc -O2 -g -fopenmp -D_GNU_SOURCE -DPF_HAS_BUNDLE=0 -DPF_BUNDLE_FOLDER='""' \
        -I"$root/src" -c "$root/benchmarks/stream_kernels.c" \
        "$root"/src/base/*.c "$root/src/os/file.c" || return
    sha256sum ./*.o
}

compare 'gcc|cc1' 1
has expected 'parse\.o$'
