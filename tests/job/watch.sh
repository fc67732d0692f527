#!/bin/sh
# pagefit watch, against the kernel's own files.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
# shellcheck source=tests/job/lib.sh
. "$PF_TESTS/job/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
need_thp

start "$PF_CLI" run --pages "$(($(cat /sys/kernel/mm/transparent_hugepage/hpage_pmd_size) / 1024))K" --bind "$b,$a" sh -c "'$worker' fill=64 team=200 ready wait; exit"
ok "$PF_CLI" watch --json "$job"
is "$(json out pid)" -eq "$pid" "the busiest process"
is "$(json out under_pagefit)" = true under_pagefit
is "$(json out large_bytes)" -eq "$(awk '/^AnonHugePages/ { print $2 * 1024 }' "/proc/$pid/smaps_rollup")" "bytes on large pages"
is "$(json out pages.0.bytes)" -ge 67108864 "bytes on the largest pages"
is "$(json out threads.0.cpus) $(json out threads.1.cpus)" = "$b $a" "the threads' CPUs"
ok "$PF_CLI" watch --once "$pid"
has out 'job_worker, under pagefit'
has out 'TLB misses'
has_times out ' job_worker$' 2
lacks out advice

echo "It repeats until the process ends."
"$PF_CLI" watch --json --interval 0.1 "$pid" >lines &
watcher=$!
until_true awk 'END { exit NR < 2 }' lines
kill "$pid"
ok wait $watcher
ends 143

start "$PF_BIN/without_thp" "$worker" fill=64 team ready spin=60000
ok "$PF_CLI" watch "$pid"
has out 'not under pagefit'
has out 'pagefit could put up to 6[45]\.. MiB more on large pages, and pin its 2 threads'
ok "$PF_CLI" watch --json "$pid"
is "$(json out threads.0.busy_percent)" -gt 0 "percent of the time at work"
kill "$pid"
ends 143

exits 125 "$PF_CLI" watch "$pid"
has err "there is no process $pid"
for word in '' abc 0 99999999999; do
    exits 125 "$PF_CLI" watch "$word"
    has err 'is no process id'
done
exits 125 "$PF_CLI" watch
