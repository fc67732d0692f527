#!/bin/sh
# A sampled program's system calls, handlers and timers are as before: by perf rings, and by timers.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/sample/lib.sh
. "$PF_TESTS/sample/lib.sh"

for case in system_calls closes_all resets_all own_handler waits_for_signals blocked_thread mask_set_in_handler \
    alternate_stack own_profiler own_timers execs forks many_threads sleeps_for_signals blocks_early slow_farewell \
    main_leaves exit_on_small_stack raw_fork; do
    ok "$PF_BIN/sample_manners" $case
    for way in "" "$PF_BIN/without_perf"; do
        sample "$PF_BIN/sample_manners" $case
        [ $table != profile.time ] || is "$(json r.json $table.samples)" -ge 5 "the samples of $case"
    done
    is "$(json r.json profile.by_signal)" = true "whether timers were used"
    case $case in
    own_handler) has err 'profile +incomplete: .*the program uses SIGURG' ;;
    blocked_thread | blocks_early)
        has err 'profile +incomplete: .*threads that block SIGURG'
        is "$(json r.json profile.threads_left_out)" = 1 "threads left out"
        ;;
    *) is "$(json r.json profile.unavailable)" = null "what kept $case from being sampled" ;;
    esac
done

echo "A handler may call exit at any moment. If it has interrupted pagefit, the summary says why no report follows."
ok "$PF_BIN/sample_manners" exit_from_handler
for way in "" "$PF_BIN/without_perf"; do
    sample "$PF_BIN/sample_manners" exit_from_handler
    if [ -s r.json ] && grep -q 'had interrupted pagefit' err; then
        has err 'profile +unavailable: the program ended from a signal handler'
    elif [ -s r.json ]; then
        has err 'profile +[0-9,]+ +samples of'
        [ $table != profile.time ] || is "$(json r.json $table.samples)" -ge 5 "the samples of exit_from_handler"
        [ -z "$way" ] || is "$(json r.json profile.by_signal)" = true "whether timers were used"
        is "$(json r.json profile.unavailable)" = null "what kept exit_from_handler from being sampled"
    else
        has err 'cannot write the report .*: the program ended from a signal handler'
    fi
done

echo "The timers leave a low limit on pending signals to the program."
ok prlimit --sigpending=7 "$PF_BIN/without_perf" "$PF_CLI" run --counters sample "$PF_BIN/sample_manners" raw_fork
has err 'profile +unavailable: .*ulimit -i'

echo "An ignored SIGURG stays ignored, in the program's children too."
trap '' URG
way=$PF_BIN/without_perf
sample awk 'BEGIN { system("grep SigIgn /proc/self/status") }'
is "$(($(sed 's/.*\(......\)$/0x\1/' out) >> 22 & 1))" = 1 "whether the child ignores SIGURG"
has err 'profile +unavailable: .*the program uses SIGURG'
