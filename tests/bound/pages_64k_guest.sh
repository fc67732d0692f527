#!/bin/sh
# With 64K base pages, arm64's huge page is 512M: too large for the bound of most jobs. Its pool has 2M pages too.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
# shellcheck source=tests/bound/lib.sh
. "$PF_TESTS/bound/lib.sh"
export OMP_NUM_THREADS=2

set_thp madvise
for case in corner table buffers; do
    within_bound 2 "$PF_BIN/bound_patterns" $case
done
set_pool 2M 64
fit --strict --regions heap --source hugetlb --pages 2M "$PF_BIN/memory_regions" heap
is "$(figure hugetlb_mib)" -ge 64 "MiB from the pool"
ok "$PF_CLI" doctor
has out 512M
