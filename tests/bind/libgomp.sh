#!/bin/sh
# What only libgomp has: old entry points, copies under other names, and programs that probe for it.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
host=$PF_BIN/bind_host plugin=$PF_BIN/bind_plugin_gcc.so
export PAGEFIT_COUNTERS=off # they are slow to start in a guest

ok "$PF_BIN/bind_old_entries" start
shows team "$both/$both"
for entry in start sections_start static_start dynamic_start guided_start runtime_start static; do
    preloaded PAGEFIT_BIND="$b,$a" "$PF_BIN/bind_old_entries" $entry
    shows team "$b/$a"
done

run "$host" probe
shows probe 0

ok "$host" now="$plugin" run=0
shows plugin "$both/$both"
for mode in now lazy global; do
    reversed "$host" $mode="$plugin" run=0
    shows plugin "$b/$a"
done
preloaded PAGEFIT_BIND=close RUN_IN_CONSTRUCTOR=1 "$host" now="$plugin"
shows constructor "$a/$b"

# A pending cancellation stays pending while the first team is planned.
ok "$PF_BIN/bind_teams_gcc" standard
pause=pause
[ "$(figure has_openmp_5)" = 1 ] || pause=standard
preloaded "$PF_BIN/bind_teams_gcc" cancelled team $pause team
shows visits 2
shows team "$a/$b" "$a/$b"

# A second runtime, renamed as a wheel's is. It is loaded by a thread that is already pinned.
preloaded "$PF_BIN/bind_teams_gcc" maps
libgomp=$(awk '/libgomp/ { print $NF; exit }' out)
"$PF_BIN/bind_rename" <"$libgomp" >libgomp-w.so
"$PF_BIN/bind_rename" <"$plugin" >wheel.so
export LD_LIBRARY_PATH="$scratch"
for mode in now lazy; do
    reversed "$host" $mode="$plugin" run=0 $mode=./wheel.so run=1 run=0
    shows plugin "$b/$a" "$b/$a" "$b/$a"
    reversed "$host" $mode=./wheel.so global="$plugin" run=0 run=1
    shows plugin "$b/$a" "$b/$a"
    reversed "$host" global="$plugin" $mode=./wheel.so run=1 run=0
    shows plugin "$b/$a" "$b/$a"
done
# The second plugin gets the addresses of the first.
reversed "$host" now=./libgomp-w.so now="$libgomp" now="$plugin" run=2 close=2 now=./wheel.so run=3
shows plugin "$b/$a" "$b/$a"

ok "$host" threads=2
shows threads "$both/$both"
run "$host" threads=2
shows threads "$both/$both"
run --bind-pthreads "$host" threads=2
shows threads "$a/$b"
reversed --bind-pthreads --report r.json "$host" threads=3 threads=2
shows threads "$b/$a/$b" "$b/$a"
is "$(json r.json threads.1.cpus)" = "$a" "reported mask"
