#!/bin/sh
# Under a cgroup's limit, on a kernel that splits pages that are read first, and where THP is always on.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
# shellcheck source=tests/bound/lib.sh
. "$PF_TESTS/bound/lib.sh"
patterns=$PF_BIN/bound_patterns
export OMP_NUM_THREADS=2

echo "Where THP is always on, a large block gets it as it does in a plain run."
ok "$patterns" table
plain=$(figure peak_kib)
fit "$patterns" table
is "$(figure peak_kib)" -le $((plain * 11 / 10 + 68 * 1024)) "KiB at the peak"
is "$(figure peak_kib)" -ge $((plain * 9 / 10)) "KiB at the peak"

set_thp madvise
within_bound 2 "$patterns" corner

echo "A job that has 5% to spare is not killed."
# shellcheck disable=SC2016 # for the inner shell
ok in_cgroup memory.max=max sh -c '"$0" mixed; echo charged $(cat "/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/memory.peak")' "$patterns"
limit=$(($(figure charged) * 105 / 100))
ok in_cgroup memory.max=$limit "$patterns" mixed
ok in_cgroup memory.max=$limit "$PF_CLI" run "$patterns" mixed
exits 137 in_cgroup memory.max=$limit "$PF_CLI" run --pages 2M "$patterns" mixed

for case in read_first split_by_fork; do
    fit "$PF_BIN/bound_fills" $case 64
    is "$(figure large_percent)" -ge 95 "percent on large pages"
done
