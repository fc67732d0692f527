#!/bin/sh
# A kept heap is kept, however that was asked for.
# shellcheck source=tests/same/lib.sh
. "$PF_TESTS/same/lib.sh"

program=$PF_BIN/same_registered
as_plain "$program" reuses_pages

kept() {
    ok "$@"
    is "$(figure lost)" -eq 0 "reads that were lost"
    is "$(awk '$1 == "tried" && $2 > 30' out | wc -l)" -ge 3 "blocks in the registered range"
}

ok "$program" by_mallopt
! has_figure refused || skip "this machine lets io_uring pin no 100 MiB"
kept "$program" by_mallopt
for each in $ways; do
    kept way "$each" "$program" by_mallopt
done
WAITS=1 kept way run "$program" by_mallopt
MALLOC_TRIM_THRESHOLD_=-1 MALLOC_MMAP_MAX_=0 kept way preload "$program" by_environment
GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0xffffffffffffffff \
    kept way preload "$program" by_environment
kept way run --keep-heap "$program" then_a_threshold

echo "Without the request, pages are replaced, and the test can tell."
ok way run "$program" by_environment
is "$(figure lost)" -gt 0 "reads that were lost"
