#!/bin/sh
# `pagefit bench` on the real benchmarks, at their quick size. Nothing here depends on their speed.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
export OMP_NUM_THREADS=2

ok "$PF_CLI" bench --quick --rounds 1
has_times out '^(stream|matmul)-.*, 2 threads, [0-9]+% on large pages' 6
has_times out '^  (copy|scale|add|triad) +GB/s .*x +-$' 8
has_times out '^  multiply +GFLOP/s .*x +-$' 4
lacks out '^alloc'

ok "$PF_CLI" bench alloc --quick --rounds 2 --json --against libm.so.6
is "$(json out benchmarks.length)" -eq 9 "the allocator benchmarks"
figure=benchmarks.name=alloc-churn.figures.name=system-time
is "$(json out $figure.more_is_better)" = false "the direction of a cost"
is "$(json out $figure.columns.2.name) $(json out $figure.columns.2.values.length)" = "libm.so.6 2" "a column"

exits 1 "$PF_CLI" bench alloc-churn --quick --against "$PF_BIN/libbench_bad_malloc.so"
has err 'alloc-churn \(libbench_bad_malloc.so\) did not pass its own check'

share() {
    json out "benchmarks.name=$1.large_share" | awk '/^[0-9]/ { print int(100 * $1) }'
}
ok "$PF_CLI" bench stream --quick --size 8M --rounds 1 --json --pages base
is "$(share stream-static) $(share stream-malloc)" = "0 0" "the shares under --pages base"

grep -Eqs '\[(always|madvise)\]' /sys/kernel/mm/transparent_hugepage/enabled || skip "THP is off"
ok "$PF_CLI" bench stream --quick --size 8M --rounds 1 --json --pages "$(($(cat /sys/kernel/mm/transparent_hugepage/hpage_pmd_size) >> 20))M"
is "$(share stream-static)" -ge 90 "the share of static arrays"
is "$(share stream-malloc)" -ge 90 "the share of malloc arrays"
