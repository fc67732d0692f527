#!/bin/sh
# What takes root to arrange, and the emulated PMUs: no figure there may read as 0, or lack a reason.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"
export OMP_NUM_THREADS=2
run() {
    ok as_user "$PF_CLI" run --report /dev/stdout "$PF_BIN/team_faults"
    cat err
    sed 1d out >r.json
}

run
is "$(json r.json counters.page_faults)" -ge 2000 "page faults"
is "$(json r.json counters.dtlb_misses)" = null "an emulator's DTLB misses"
is "$(json r.json counters.itlb_misses)" = null "an emulator's ITLB misses"
[ "$PF_GUEST" != ppc64le ] || has err 'always reads 0'

# The one hardware event that the emulator counts stands in for the TLB's.
if [ "$PF_GUEST" = arm64 ]; then
    first=$(json r.json counters.by_thread.0.cycles)
    second=$(json r.json counters.by_thread.1.cycles)
    is "$second" -gt 100000 "the cycles of thread 1"
    is "$(json r.json counters.cycles)" -ge $(((first + second) * 9 / 10)) "the cycles of both threads"
    has err 'cycles .*/s +[A-Za-z_:]*CYCLES'
    # shellcheck source=tests/counters/presets.sh
    . "$PF_TESTS/counters/presets.sh"
    presets NOT_DERIVED,CPU_CYCLES NOT_DERIVED,perf::PAGE-FAULTS
    run
    is "$(json r.json counters.dtlb_misses)" -gt 100000 "a hardware event"
    has err 'DTLB misses .* CPU_CYCLES'
fi

echo 3 >/proc/sys/kernel/perf_event_paranoid
run
has err 'unavailable: perf_event_paranoid is 3.*sysctl'
has err 'page faults .* getrusage'
is "$(json r.json counters.by_thread.1.page_faults)" -ge 1000 "a thread's page faults without perf events"
echo 2 >/proc/sys/kernel/perf_event_paranoid

rm /lib/libpapi.so*
run
has err 'unavailable: .*PAPI is not installed'
has err 'page faults .* perf::PAGE-FAULTS'
[ "$PF_GUEST" != arm64 ] || has err 'cycles .* perf::CYCLES'

rm /lib/libjansson.so*
ok env LD_PRELOAD="$PF_SHIM" PAGEFIT_REPORT=lost.json "$PF_BIN/team_faults"
has_times err 'jansson is not installed' 1
