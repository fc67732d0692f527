#!/bin/sh
# Pinning never costs a core, and never leaves a mask that was narrowed later.
# shellcheck source=tests/same/lib.sh
. "$PF_TESTS/same/lib.sh"

# shellcheck disable=SC2046 # two words
set -- $(taskset -cp $$ | sed 's/.*: //' | tr , '\n' | awk -F- '{ for (c = $1; c <= $NF; c++) print c }')
[ $# -ge 2 ] || skip "this machine has one CPU"
first=$1 second=$2
taskset -cp "$first,$second" $$ >/dev/null
cores=$PF_BIN/same_cores

ok "$cores" pool_workers
lacks out ' (1|2|12)$'
for each in $ways; do
    ok way "$each" "$cores" serial_work
    is "$(figure first) $(figure serial) $(figure again)" = "12 3 12" "the masks"
    ok way "$each" "$cores" pool_workers
    has_times out '^serial 3$' 2
done

ok way run "$cores" rival
is "$(figure first) $(figure crowded) $(figure alone)" = "12 33 12" "the masks"
has err "other work wanted the team's CPUs"

# stays_within BIT
stays_within() {
    is "$(figure thread) $(figure child) $(figure team) $(figure later)" = "$1 $1 $1$1 $1$1" "the masks"
}

TASKSET="taskset -a -cp $second" ok "$cores" confines_itself
stays_within 2
for each in $ways; do
    TASKSET="taskset -a -cp $second" ok way "$each" "$cores" confines_itself
    stays_within 2
done
for policy in auto spread; do
    TASKSET="taskset -cp $first" ok "$PF_CLI" run --bind $policy "$cores" confines_itself
    stays_within 1
done

# from_outside TASKSET_ARG...
from_outside() {
    rm -f working confined
    way run "$cores" is_confined >out 2>err &
    while [ ! -e working ]; do sleep 0.05; done
    taskset "$@" "$(figure pid)" >/dev/null
    touch confined
    wait $! || fail "the program failed"
}

from_outside -a -cp "$first"
stays_within 1
from_outside -cp "$second"
stays_within 2
