#!/bin/sh
# `pagefit pool` against the kernel's own counts.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"

# nodes_have PAGES PAGES
nodes_have() {
    is "$(pool_pages nr 2M 0) $(pool_pages nr 2M 1)" = "$*" "2M pages of the nodes"
}

# refused MESSAGE OPTION...
refused() {
    message=$1
    shift
    exits 125 "$PF_CLI" pool "$@"
    has err "$message"
    has_times err . 1
}

echo "Growing is even, rounds up, and never shrinks."
ok pagefit pool --size 2M --for 19M
nodes_have 5 5
has out '^2M \(default\) +10 +10 +0 +20.0 MiB$'
has out '^  node 1 +5 +5$'
ok pagefit pool --for 4M
nodes_have 5 5
ok pagefit pool --node 1 --for 16M --json
nodes_have 5 8
is "$(json out pools.size=2M.nodes.1.free)" -eq 8 "free pages of node 1"
ok pagefit pool --pages 8
nodes_have 4 4

echo "Bad usage changes nothing."
refused 'no pool of 3M pages; give --size one of: 2M, 1G' --size 3M --for 1G
refused "'big' is not a size" --size big release
refused "'6X' is not an amount" --for 6X
refused "'-1' is not a number of pages" --pages -1
refused 'no node 2 with memory; it has: 0-1' --node 2 --pages 1
refused "'' is not a list of nodes" --node '' release
refused 'only one of' --pages 1 release
refused 'node goes with' --node 0
nodes_have 4 4

echo "Pages that a job holds or was promised are not free, and are never taken from it."
exits 1 "$PF_BIN/pool_holder" 6 2 'pagefit pool --pages 5'
has err 'hold 6 pages of 2M'
nodes_have 4 4
ok "$PF_BIN/pool_holder" 6 2 "pagefit pool --for 16M && $PF_BIN/pool_holder 8 8 true"
is "$(pool_pages nr 2M)" -eq 14 "pages for both jobs"
ok "$PF_BIN/pool_holder" 6 2 'pagefit pool release'
has out '6 pages leave the pool'
nodes_have 0 0

echo "Without root it changes nothing, and both of the forms that it prints work."
exits 1 as_user pagefit pool --for 12M
has err 'only root'
nodes_have 0 0
mv out root_command
ok sh -ec "$(sed -n 's/^  sudo //p' root_command)"
nodes_have 3 3
ok pagefit pool --release --node 0
nodes_have 0 3
ok sh -ec "$(sed -n 's/^  \(echo.*\)sudo /\1/p' root_command)"
nodes_have 3 3
ok as_user pagefit pool --for 12M
exits 1 as_user pagefit pool release --json
is "$(json out ask_administrator.command)" = 'sudo pagefit pool release' command
exits 1 unshare -m sh -c 'mount -o remount,bind,ro /sys && pagefit pool release'
has err 'only the host'
nodes_have 3 3

echo "When the kernel gives fewer, it fails and puts the pool back."
exits 1 pagefit pool --for 100G
has err 'free memory holds only'
exits 1 pagefit pool --pages 18446744073709551615
has err 'free memory holds only'
exits 1 pagefit pool --size 1G --pages 1
has err "gave only 0 of 1 pages of 1G.*hugepagesz=1G hugepages=1'"
exits 1 pagefit pool --node 1 --for 1200M
has err 'gave only [0-9]+ of 600 pages.*sudo pagefit pool --size 2M --node 1 --for [0-9]+M$'
nodes_have 3 3

echo "One node makes up for another, and it says so."
mount -t tmpfs -o size=1G,mpol=bind:1 tmpfs /mnt
fallocate -l 700M /mnt/filler
ok pagefit pool --for 700M
has err 'not every node'
is "$(pool_pages free 2M)" -eq 350 "free pages"
is "$(pool_pages free 2M 0)" -gt 175 "free pages of node 0"
