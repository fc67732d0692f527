#!/bin/sh
# The counters of an unmodified program, under the launcher and under a bare preload.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
export OMP_NUM_THREADS=4
program=$PF_BIN/team_faults

# As the machine is: a figure above 0, or null and a reason.
ok "$PF_CLI" run --report r.json "$program"
is "$(json r.json counters.page_faults)" -ge 4000 "page faults"
if [ "$(json r.json counters.dtlb_misses)" = null ]; then
    has err 'TLB misses +unavailable: .{20}'
    is "$(json r.json counters.unavailable)" != null "the reason"
else
    is "$(json r.json counters.dtlb_misses)" -gt 0 "DTLB misses"
fi

# A small serial program is counted without PAPI, unless it is asked for.
ok env LD_DEBUG=files "$PF_CLI" run --report r.json true
lacks err libpapi
is "$(json r.json counters.page_faults)" -gt 0 "page faults of a small program"

# shellcheck source=tests/counters/presets.sh
. "$PF_TESTS/counters/presets.sh"
is "$(json r.json counters.events.page_faults)" = perf::PAGE-FAULTS "a small program's event"
ok "$PF_CLI" run --events perf::MINOR-FAULTS true
has err '[0-9] .*perf::MINOR-FAULTS|perf::MINOR-FAULTS +[0-9]'
presets NOT_DERIVED,perf::PAGE-FAULTS NOT_DERIVED,perf::MINOR-FAULTS

# counted THOUSANDS COMMAND...
counted() {
    thousands=$1
    shift
    rm r.json
    ok "$@"
    about "$(json r.json counters.dtlb_misses)" "$thousands" "the count"
    is "$(json r.json counters.events.itlb_misses)" = perf::MINOR-FAULTS "the native event"
    is "$(json r.json counters.unavailable)" = null "the reason"
}

counted 4 "$PF_CLI" run --report r.json "$program"
has err 'DTLB misses +4,[0-9]{3} .* perf::PAGE-FAULTS$'
lacks err 'PAPI'
is "$(figure papi)" = 0 "PAPI's presence once it has chosen the events"
ok env LD_DEBUG=files "$PF_CLI" run "$program"
lacks err libpapi
counted 4 "$PF_CLI" run --report r.json sh -c "'$program'; true"
counted 4 env LD_PRELOAD="$PF_SHIM" PAGEFIT_COUNTERS=count PAGEFIT_REPORT=r.json "$program"
lacks err .

for launcher in "$PF_CLI run --counters off" "env LD_PRELOAD=$PF_SHIM"; do
    # shellcheck disable=SC2086
    ok env LD_DEBUG=files PAGEFIT_REPORT=r.json $launcher "$program"
    lacks err libpapi
    is "$(json r.json counters.dtlb_misses)" = null "the count with counters off"
    is "$(json r.json counters.events.page_faults)" = getrusage "the source of page faults"
done

# A program's own PAPI starts fresh, counts right, and does not take ours down with it.
ok "$PF_CLI" run --report r.json "$PF_BIN/own_papi"
about "$(figure faults)" 1 "the program's own count"
is "$(json r.json counters.dtlb_misses)" -ge 1000 "our count beside it"
