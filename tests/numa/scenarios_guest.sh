#!/bin/sh
# On four nodes, of which 0 is nearest to 2, and 1 to 3. `nodes` and `moves` have a digit for each huge page.
# shellcheck source=tests/numa/lib.sh
. "$PF_TESTS/numa/lib.sh"
scenario=$PF_BIN/numa_scenario

echo "Pages that two nodes share do not bounce."
migrate --migrate-with bounces=1 "$scenario" shared
has out '^nodes 0011[01][01]$'
has out '^moves 0011[01][01]$'

echo "A new phase wakes the engine. Pages go to and fro up to the bounce limit, and the balancer takes them no further."
echo 1 >/proc/sys/kernel/numa_balancing
migrate --migrate-with bounces=2,period=100ms "$scenario" phases
is "$(figure moves) $(figure nodes)" = "2222 0000" "moves and nodes"
is "$(reported most_moves) $(reported held_bytes.bounce_limit)" = "2 4194304" "most moves, and bytes pinned"
is "$(reported balancer_excluded) $(figure policy)" = "true 4" "balancer_excluded, and MPOL_LOCAL"
echo 0 >/proc/sys/kernel/numa_balancing
has err 'left remote +4.0 MiB +has reached the bounce limit'
grep -E 'nodes|migration|local share|left remote' err >summary
ok "$PF_CLI" report r.json
grep -E 'nodes|migration|local share|left remote' out | cmp - summary || fail "the saved report reads otherwise"

echo "A forked child migrates too. Output on its main thread draws no pages there."
migrate --migrate-with thread=manager,period=100ms "$scenario" serial_output
is "$(figure moves)" = 0011 moves

echo "The program's own policies hold."
migrate "$scenario" own_mbind
is "$(figure nodes) $(reported held_bytes.own_policy)" = "0001 2097152" "nodes, and bytes left to the program"
migrate "$scenario" own_binding
is "$(figure nodes) $(reported state)" = "0000 stopped" "nodes, and the state"
has err 'migration .*set_mempolicy'

echo "Outside the cpuset, and where a node is full, the nearest node stands in."
in_cgroup cpuset.mems=0-1 migrate "$scenario" one_each
is "$(figure nodes)" = 00110011 nodes
echo 256 >"$(pool_folder 2M 3)/nr_hugepages"
migrate "$scenario" one_each
is "$(figure nodes)" = 00112211 nodes
# The last thread may also have been seen on another page of the heap, which then stands on node 1 with its own two.
is "$(reported held_bytes.node_full)" -ge 4194304 "bytes without room"
is "$(reported held_bytes.node_full)" -le $(($(json r.json placement.nodes.1.bytes) - 4194304)) "bytes without room"
is "$(figure thp_mib)" -ge 16 "MiB on THP"
set_pool 2M 0

echo "The clock starts the rounds where no region does: in .bss, for a plain thread."
migrate --migrate-with thread=manager "$scenario" plain_thread
is "$(figure nodes)" = 0011 nodes

echo "Periodic scans, a few pages at a time, and on base pages too."
for scan in sequential,thread=manager strided; do
    migrate --migrate-with "trigger=periodic,period=50ms,pages=3,scan=$scan" "$PF_BIN/numa_convergence" 8 triad
    is "$(figure end)" -ge 90 "percent local"
    is "$(reported iterative_rounds)" -eq 0 "iterative rounds"
    is "$(reported rounds)" -ge 3 "rounds"
done
migrate --pages base --place interleave --migrate-with pages=16,scan=random,period=50ms "$PF_BIN/numa_convergence" 4 stencil
is "$(figure end)" -ge 90 "percent local"
is "$(reported bytes_moved)" -eq $(($(reported pages_moved) * 4096)) "bytes moved"
