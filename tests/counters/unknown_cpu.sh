#!/bin/sh
# The tests that count, on a CPU that libpfm does not know. Each passes, or skips once it needs PAPI's presets.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

# With the tables of this CPU gone, a more general one may step in.
hidden=
while "$PF_BIN/own_papi" >pmus; do
    tables=$(sed -n '/^pmu perf/d; s/^pmu //p' pmus | paste -sd ,)
    [ -n "$tables" ] || fail "PAPI counts with no table of the CPU"
    hidden=${hidden:+$hidden,}$tables
    export LIBPFM_DISABLED_PMUS="$hidden"
done
has pmus PMU

exits 125 "$PF_CLI" run --events L1D:REPLACEMENT true
has err 'does not know this CPU.*newer PAPI and libpfm4\.$'
ok "$PF_CLI" run --events PAPI_L2_DCM true
has err 'PAPI_L2_DCM cannot be counted'

ok sh "$PF_TESTS/counters/names.sh"
ok sh "$PF_TESTS/doctor/machine.sh"
for script in counters/scenarios counters/end_to_end counters/by_thread counters/events sample/misses; do
    echo "+ $script"
    sh "$PF_TESTS/$script.sh" >out 2>err || { [ $? -eq 77 ] && has out '^skipped: PAPI cannot count'; } ||
        fail "$script depends on the CPU"
done
