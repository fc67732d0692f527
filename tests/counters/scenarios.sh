#!/bin/sh
# The counters, through the real PAPI. Each burst of a scenario is 1,000 page faults.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
play() {
    ok "$PF_BIN/counters_scenario" "$1"
    lacks err .
}

# As the machine is: a figure above 0, or none and a reason.
play plain
if grep -q 'tlb none' out; then
    has out '^reason .{20}'
else
    is "$(figure dtlb)" -gt 0 "DTLB misses"
fi

# With PAPI's CPU component off, page faults still come.
export LIBPFM_FORCE_PMU=none
play plain
has out '^dtlb none'
has out '^faults [1-9][0-9]{3} perf::PAGE-FAULTS'
has out '^reason .{20}'
unset LIBPFM_FORCE_PMU

# shellcheck source=tests/counters/presets.sh
. "$PF_TESTS/counters/presets.sh"
presets NOT_DERIVED,perf::PAGE-FAULTS DERIVED_ADD,perf::PAGE-FAULTS,perf::MINOR-FAULTS
play plain
about "$(figure dtlb)" 1 "a preset"
about "$(figure itlb)" 2 "a preset that is a sum"
has out '^itlb [0-9]+ perf::PAGE-FAULTS\+perf::MINOR-FAULTS$'
has out '^faults [0-9]+ perf::PAGE-FAULTS$'
has out '^reason $'

play threads
about "$(figure dtlb)" 9 "the sum over threads"

play forks
about "$(figure child_dtlb)" 5 "the child's count"
if [ "$(uname -r | awk -F. '{ print $1 * 100 + $2 }')" -ge 513 ]; then
    about "$(figure dtlb)" 2 "the parent's count"
fi

play reused_descriptors
has out '^dtlb none'
has out '^faults [1-9][0-9]{3} getrusage'
has out '^reason the program closed'

ok prlimit --nofile=1024 "$PF_BIN/counters_scenario" leaves_no_trace
lacks out .
lacks err .

ok prlimit --nofile=16 "$PF_BIN/counters_scenario" threads
has out '^reason .*ulimit -n'
has out '^faults [0-9]+ getrusage'

# An event that opens and never fires, as TLB events do in an emulator: no context switch is in user mode.
# A PMU has another event to take its place.
presets NOT_DERIVED,perf::PAGE-FAULTS NOT_DERIVED,perf::CONTEXT-SWITCHES
play plain
if grep -q '^itlb none' out; then
    has out '^reason .*always reads 0'
else
    lacks out CONTEXT-SWITCHES
fi
