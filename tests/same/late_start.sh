#!/bin/sh
# Another library takes -z initfirst, as libpthread does before glibc 2.34. The shim still starts before the rest.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
first=$PF_BIN/libsame_first_library.so

echo "libgomp's constructor pins the main thread, after the job's mask has been read."
ok env OMP_PROC_BIND=true PAGEFIT_BIND="$b,$a" PAGEFIT_STRICT=1 LD_PRELOAD="$PF_SHIM $first" "$PF_BIN/bind_teams_gcc" team
shows team "$a/$b"
lacks err 'needs CPU'

echo "The arguments and the environment are read, and the calls are the ones that the program linked."
for case in spawns_no_program finds_newer_calls; do
    ok "$PF_BIN/same_process" $case
    rm -f r.json
    ok env PAGEFIT_REPORT=r.json LD_PRELOAD="$PF_SHIM $first" "$PF_BIN/same_process" $case
    has r.json '"program": ".*same_process"'
done

echo "A constructor starts a thread, and .data is moved before that."
need_thp
control "$PF_BIN/memory_image" data
hardly_large
ok env PAGEFIT_REGIONS=data WITH_THREAD=1 LD_PRELOAD="$PF_SHIM $first $PF_BIN/libmemory_library.so" "$PF_BIN/memory_image" data
mostly_large
lacks err .
