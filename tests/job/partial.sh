#!/bin/sh
# The report is there while the job runs, so that SIGKILL leaves one.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/job/lib.sh
. "$PF_TESTS/job/lib.sh"

# leaves_partial FILE
leaves_partial() {
    until_true test -e "$1"
    kill -KILL "$pid"
    ends 137
    is "$(json "$1" partial)" = true partial
    is "$(json "$1" pid)" -eq "$pid" pid
    is "$(json "$1" memory.anonymous_bytes)" -ge 33554432 "bytes in the report"
    is "$(json "$1" counters.page_faults)" -gt 0 "page faults"
    is "$(json "$1" timeline.1.anonymous_bytes)" -ge 33554432 "bytes at the second moment"
}

start "$PF_CLI" run --report r.json "$worker" fill=32 team=50 ready wait
until_true test -e r.json
first=$(json r.json elapsed_ms)
is "$first" -ge 1900 "ms before the first report"
cp r.json first.json
until_true sh -c '! cmp r.json first.json'
leaves_partial r.json
is "$(json r.json elapsed_ms)" -gt "$first" "ms before the second"
is "$(json r.json threads.1.omp_thread)" -eq 1 "the second thread"
ok "$PF_CLI" report r.json
has out 'summary of job_worker, partial'

echo "After a fork, the worker is a process."
start env LD_PRELOAD="$PF_SHIM" PAGEFIT_REPORT='own-%p.json' "$worker" fill=32 spin=200 fork ready wait
leaves_partial "own-$pid.json"
is "$(json "own-$pid.json" usage.user_ms)" -gt 0 "ms of CPU time"

echo "A script outlives its program, and speaks for it."
start "$PF_CLI" run --report r.json sh -c "'$worker' fill=32 ready wait; exit"
leaves_partial r.json
is "$(json r.json by_process.0.state)" = killed state
has_times err 'summary of job_worker, partial' 1

echo "The last report replaces it, and a stream gets only that."
ok "$PF_CLI" run --report r.json "$worker" fill=32 spin=2300
is "$(json r.json partial)" = false partial
ok "$PF_CLI" run --report /dev/stdout "$worker" fill=32 spin=2300
has_times out '"partial"' 1
