#!/bin/sh
# The gain stays. How soon is a matter for the benchmarks.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
need_thp
fills=$PF_BIN/bound_fills
export OMP_NUM_THREADS=2

control "$fills" in_order
hardly_large
for case in in_order with_zeroes in_static_data downwards at_random read_first in_small_blocks refused_at_first \
    split_by_fork; do
    fit "$fills" $case
    is "$(figure large_percent)" -ge 95 "percent on large pages"
    ! has_figure at_first || is "$(figure at_first)" -le 10 "percent on large pages at first"
done

echo "Pages of a named size come back too."
fit --pages 2M "$fills" split_by_fork
is "$(figure large_percent)" -ge 95 "percent on large pages"

echo "The advice blames the fork, and not the machine."
ENDS_EARLY=1 fit "$fills" split_by_fork
is "$(region heap split_bytes)" -ge 200000000 "bytes that the fork split"
has err 'advice .*writes after a fork'
lacks err doctor
