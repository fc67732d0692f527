#!/bin/sh
# --events: presets of each kind and native events, and the sums of a job.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/counters/presets.sh
. "$PF_TESTS/counters/presets.sh"
export OMP_NUM_THREADS=2
program=$PF_BIN/team_faults

presets NOT_DERIVED,perf::PAGE-FAULTS NOT_DERIVED,perf::PAGE-FAULTS
cat >>presets.csv <<'END'
PRESET,PAPI_DP_OPS,DERIVED_POSTFIX,N0|N1|2|*|+|,perf::PAGE-FAULTS,perf::MINOR-FAULTS
PRESET,PAPI_BR_NTK,DERIVED_SUB,perf::PAGE-FAULTS,perf::MINOR-FAULTS
PRESET,PAPI_BR_PRC,DERIVED_POSTFIX,N0|N1|/|,perf::PAGE-FAULTS,perf::MINOR-FAULTS
END
extra() {
    json "${2:-r.json}" "counters.extra.name=$1"
}

ok "$PF_CLI" run --events 'perf::MINOR-FAULTS, PAPI_DP_OPS,PAPI_BR_NTK,papi_dp_ops' --report r.json "$program"
is "$(json r.json counters.extra.length)" = 3 "events, with one named twice"
about "$(extra perf::MINOR-FAULTS.count)" 2 "a native event"
about $(($(extra PAPI_DP_OPS.count) / 3)) 2 "a weighted sum"
is "$(extra PAPI_DP_OPS.event)" = 'perf::PAGE-FAULTS+2*perf::MINOR-FAULTS' "its events"
is "$(extra PAPI_BR_NTK.count)" -lt 100 "a difference"
about "$(json r.json counters.by_thread.1.extra.0.count)" 1 "a thread's count"
has err ' perf::MINOR-FAULTS +2,[0-9]{3} '
has err 'by thread .* perf::MINOR-FAULTS +PAPI_DP_OPS +PAPI_BR_NTK$'
grep PAPI_DP_OPS err >said
ok "$PF_CLI" report r.json
is "$(grep PAPI_DP_OPS out)" = "$(cat said)" "the rows, shown again"

# A good name that cannot be counted is said at once, and stops only a strict job.
ok "$PF_CLI" run --events PAPI_BR_PRC,PAPI_DP_OPS --report other.json "$program"
is "$(sed -n '1s/: it is no sum.*//p' err)" = 'pagefit: PAPI_BR_PRC cannot be counted' "the first line"
has err 'PAPI_BR_PRC +unavailable: it is no sum'
is "$(extra PAPI_BR_PRC.count other.json)" = null "its count"
exits 125 "$PF_CLI" run --strict --events PAPI_BR_PRC "$program"

ok "$PF_CLI" report --json r.json other.json
mv out merged.json
is "$(extra PAPI_DP_OPS.count merged.json)" = $(($(extra PAPI_DP_OPS.count) + $(extra PAPI_DP_OPS.count other.json))) "the sum, by name"
is "$(extra PAPI_BR_NTK.count merged.json)" = null "an event that one report lacks"
ok "$PF_CLI" report merged.json
has out '^PAPI_DP_OPS: 1[2-5],[0-9]{3} in all'

ok env LD_PRELOAD="$PF_SHIM" PAGEFIT_COUNTERS=count PAGEFIT_EVENTS=nonsense,PAPI_DP_OPS PAGEFIT_REPORT=r.json "$program"
has_times err . 1
has err 'nonsense is not counted: PAPI knows no such event'
is "$(extra PAPI_DP_OPS.count)" -ge 6000 "the good event beside a bad one"

# A sleep is a context switch, which the kernel shows only to some users. It is never a count of 0.
switches() {
    ok "$@" "$PF_CLI" run --events perf::CONTEXT-SWITCHES --report r.json sleep 0.1
    if [ "$(extra perf::CONTEXT-SWITCHES.count)" = null ]; then
        has err 'CONTEXT-SWITCHES cannot be counted: it happens in the kernel'
    else
        is "$(extra perf::CONTEXT-SWITCHES.count)" -ge 1 "context switches"
    fi
}
switches
if setpriv --bounding-set -perfmon,-sys_admin true 2>/dev/null; then
    switches setpriv --bounding-set -perfmon,-sys_admin
fi

ok "$PF_CLI" run --counters off --events PAPI_DP_OPS --report r.json "$program"
is "$(extra PAPI_DP_OPS.unavailable)" = 'counters are off; use --counters count' "the reason"
