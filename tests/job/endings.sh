#!/bin/sh
# However a job ends, it has a summary and a report, and its status and handlers are as without pagefit.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/job/lib.sh
. "$PF_TESTS/job/lib.sh"
# shellcheck disable=SC3045 # every shell has it
ulimit -c 0

# reported SIGNAL
reported() {
    has_times err 'summary of job_worker.*, ended by SIG' 1
    is "$(json r.json signal)" -eq "$1" signal
    is "$(json r.json partial)" = false partial
    is "$(json r.json memory.anonymous_bytes)" -ge 33554432 "bytes in the report"
}

# dies SIGNAL STEP...
dies() {
    signal=$1
    shift
    exits $((128 + signal)) "$worker" fill=32 "$@"
    cp out plain
    rm -f r.json
    exits $((128 + signal)) "$PF_CLI" run --report r.json "$worker" fill=32 "$@"
    prints_nothing diff out plain
    reported "$signal"
}

for signal in 10 14 15 24; do
    dies $signal team raise=$signal
done
dies 11 segv
dies 11 team overflow
dies 6 fork abort
dies 11 trace=11 segv
dies 15 one_shot=15 raise=15
dies 15 rival

exits 7 "$PF_CLI" run --report r.json "$worker" handle=15 raise=15
has out handled
is "$(json r.json signal)" = null signal

echo "The program sees the actions that it would have."
(
    trap '' USR2
    "$worker" actions >plain
    ok "$PF_CLI" run "$worker" actions
    prints_nothing diff out plain
)

echo "timeout signals the program, and then its whole group."
exits 124 timeout -s INT 1 "$PF_CLI" run --report r.json "$worker" fill=32 team wait
reported 2
start timeout 60 "$PF_CLI" run --report r.json sh -c "'$worker' fill=32 team ready wait; true"
kill -ALRM "$job"
ends 124
until_true grep -q '"signal": 15' r.json
cp job.err err
reported 15

echo "The signal may come inside the allocator."
for _ in 1 2 3 4 5 6 7 8; do
    start "$PF_CLI" run --report r.json "$worker" fill=32 churn
    kill "$pid"
    ends 143
    has_times err 'summary of job_worker, ended by SIGTERM' 1
    is "$(json r.json signal)" -eq 15 signal
done

exits 143 env LD_PRELOAD="$PF_SHIM" PAGEFIT_REPORT=bare.json "$worker" fill=32 raise=15
is "$(json bare.json signal)" -eq 15 signal

echo "A bare preload with no report has nothing to say, and catches nothing."
ok env LD_PRELOAD="$PF_SHIM" cat /proc/self/status
has out '^SigCgt:.0000000[01][08]0000000$'
