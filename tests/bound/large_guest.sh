#!/bin/sh
# Huge pages of 16M are used only where the bound allows it.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
# shellcheck source=tests/bound/lib.sh
. "$PF_TESTS/bound/lib.sh"
export OMP_NUM_THREADS=2

set_thp madvise
within_bound 1 "$PF_BIN/bound_patterns" buffers
fit "$PF_BIN/bound_fills" at_random 384
is "$(figure large_percent)" -ge 95 "percent on large pages"
