#!/bin/sh
# A kernel without MADV_COLLAPSE or MADV_POPULATE_WRITE, as on RHEL 8 and 9.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
# shellcheck source=tests/bound/lib.sh
. "$PF_TESTS/bound/lib.sh"
export OMP_NUM_THREADS=2

set_thp madvise
for case in corner static_corner table lure; do
    within_bound 2 "$PF_BIN/bound_patterns" $case
done
within_bound 1 "$PF_BIN/bound_patterns" survivors
control "$PF_BIN/bound_fills" in_order 64
hardly_large

echo "What the worker does not see coming is left to khugepaged, which is hurried here."
echo 100 >/sys/kernel/mm/transparent_hugepage/khugepaged/scan_sleep_millisecs
for case in in_order in_static_data at_random; do
    fit "$PF_BIN/bound_fills" $case 128
    is "$(figure large_percent)" -ge 95 "percent on large pages"
done

echo "RHEL and SLES have THP always on, and there nothing waits."
echo 10000 >/sys/kernel/mm/transparent_hugepage/khugepaged/scan_sleep_millisecs
set_thp always
for case in in_order in_static_data at_random; do
    NO_WAIT=1 fit "$PF_BIN/bound_fills" $case 128
    is "$(figure large_percent)" -ge 95 "percent on large pages"
done
