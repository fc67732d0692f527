#!/bin/sh
# Placement, as the kernel shows it.
# shellcheck source=tests/numa/lib.sh
. "$PF_TESTS/numa/lib.sh"
program=$PF_BIN/numa_placement
set_pool 2M 128

# shares LEAST MOST NODE...: the percentage of each array that is on each of the nodes.
shares() {
    least=$1 most=$2
    shift 2
    for node; do
        for array in heap bss; do
            share=$(figure "${array}_on_$node")
            is "$share" -ge "$least" "percent of the $array on node $node"
            is "$share" -le "$most" "percent of the $array on node $node"
        done
    done
}

ok as_user "$PF_CLI" run "$program" arrays
shares 99 100 0
for pages in --pages=base --source=thp --source=hugetlb; do
    ok as_user "$PF_CLI" run --strict $pages --place node:2 "$program" arrays
    shares 99 100 2
    has err 'nodes .* (99|100)% on node 2'
    ok as_user "$PF_CLI" run --strict $pages --place interleave "$program" arrays
    shares 15 35 0 1 2 3
    ok as_user "$PF_CLI" run --strict $pages --place random "$program" arrays
    shares 0 85 0 1 2 3
    lacks out '0123012301230123|1230123012301230|2301230123012301|3012301230123012'
    [ $pages = --pages=base ] || is "$(figure heap_large)" -ge 90 "percent of the heap on large pages"
    [ $pages = --pages=base ] || is "$(figure bss_large)" -ge 90 "percent of .bss on large pages"
done

echo "It keeps to the cpuset, and holds where hugetlb pages must be faulted in at once."
ok in_cgroup cpuset.mems=1,3 as_user "$PF_CLI" run --strict --source hugetlb --place interleave "$program" arrays
shares 35 65 1 3
exits 125 in_cgroup cpuset.mems=1,3 as_user "$PF_CLI" run --place node:2 true
has err 'no memory on node 2; it may use nodes 1,3'

echo "A small block goes back to its node, unless the process has only one."
ok as_user "$PF_CLI" run "$program" hand_over
is "$(figure reused)" -eq 0 "blocks of another node that were used again"
ok in_cgroup cpuset.mems=0 as_user "$PF_CLI" run "$program" hand_over
is "$(figure reused)" -ge 90 "blocks of another thread that were used again"

echo "A reused block is placed by its own first touch, but a solver's temporaries keep their pages."
for source in thp hugetlb; do
    ok as_user "$PF_CLI" run --strict --source $source "$program" reuse
    for name in after_buffer zeroed after_steady_reuse; do
        is "$(figure $name)" -ge 90 "percent on the toucher's node, $name"
    done
    is "$(figure renewals)" -le 6 "steps of 100 with new pages"
done
is "$(pool_pages free 2M) $(pool_pages resv 2M)" = "128 0" "free and reserved pages afterwards"

echo "A node without CPUs is GPU or CXL memory, which only its name selects."
for cpu in 6 7; do
    echo 0 >/sys/devices/system/cpu/cpu$cpu/online
done
is "$(cat /sys/devices/system/node/has_cpu)" = 0-2 "nodes with CPUs"
ok as_user "$PF_CLI" run --strict --place interleave "$program" arrays
shares 20 45 0 1 2
shares 0 0 3
ok as_user "$PF_CLI" run --strict --place random "$program" arrays
shares 0 0 3
ok as_user "$PF_CLI" run --strict --place node:3 "$program" arrays
shares 99 100 3
