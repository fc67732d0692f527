#!/bin/sh
# program.sh [few]: the rule of docs/architecture.md for what the runtime may do after start-up.
# shellcheck source=tests/same/lib.sh
. "$PF_TESTS/same/lib.sh"

[ $# -eq 0 ] || ways=run
export OMP_NUM_THREADS=2 PLUGIN="$PF_BIN/libsame_plugin.so" BROKEN_PLUGIN="$PF_BIN/libsame_broken_plugin.so"

for case in deep_binding libcs_handle locked_loader fork_beside_loader pending_dlerror floating_point own_stdout; do
    as_plain "$PF_BIN/same_loader" $case
done
as_plain "$PF_BIN/same_plugin_host"
as_plain "$PF_BIN/same_first_library_user" one_thread_at_fork
for case in one_thread_at_fork namespaces no_children gives_up_root seccomp_filter small_lock_limit; do
    as_plain "$PF_BIN/same_process" $case
done

echo "Reports and samples change none of that."
# Before glibc 2.35, an unwinder takes the loader's lock.
grep -q libpthread.so "$PF_BIN/same_loader" ||
    ok "$PF_CLI" run --report r.json --counters sample "$PF_BIN/same_loader" locked_loader
ok "$PF_CLI" run --report r.json --bind spread "$PF_BIN/same_loader" locked_loader
is "$(json r.json binding.policy)" = spread "the binding"
ok "$PF_CLI" run --report r.json "$PF_BIN/same_loader" floating_point
has err '^pagefit: summary of'

echo "A deeply bound library's blocks are on large pages too."
if [ "$(thp_mode)" != never ]; then
    control "$PF_BIN/same_loader" deep_pages
    hardly_large
    for each in $ways; do
        ok way "$each" "$PF_BIN/same_loader" deep_pages
        mostly_large
    done
fi
[ $# -eq 0 ] || exit 0

as_plain "$PF_BIN/same_loader" beside_failing_dlopen
for case in filter_on_files raw_fork waits_for_all last_thread_leaves; do
    as_plain "$PF_BIN/same_process" $case
done

echo "Locked memory gets large pages."
if [ "$(thp_mode)" != never ] && "$PF_BIN/same_process" locks_future >/dev/null; then
    for each in $ways; do
        ok way "$each" "$PF_BIN/same_process" locks_future
        mostly_large
    done
fi

echo "500 threads cost the program no descriptor. The launcher's one lies beyond the limit if it can."
# shellcheck disable=SC3045 # dash has these flags
descriptors() (
    ulimit "$1" 1024
    way "$2" "$PF_BIN/same_process" descriptors
)
ok descriptors -n plain
plain=$(figure opened)
for each in $ways; do
    ok descriptors -Sn "$each"
    is "$(figure opened)" -eq "$plain" "files opened"
    ok descriptors -n "$each"
    is "$(figure opened)" -ge $((plain - 1)) "files opened under a hard limit"
done

echo "A program that detaches lets its caller's pipe go. It ends only once the reader has."
for each in plain $ways; do
    rm -f released
    { become "$each" "$PF_BIN/same_process" detaches 2>&1 & } | cat
    touch released
    waited=0
    while [ -e released ] && [ $((waited += 1)) -lt 300 ]; do sleep 0.1; done
    [ ! -e released ] || fail "$each: the pipe closed only when the program gave up"
done

echo "The worker, as a process, ends with the program however that goes."
for ending in is_killed executes_raw; do
    way preload "$PF_BIN/same_process" $ending >out || true
    worker=$(figure worker)
    is "$worker" -gt 0 "the worker's id"
    waited=0
    while grep -qs VmRSS "/proc/$worker/status" && [ $((waited += 1)) -lt 100 ]; do sleep 0.1; done
    is "$waited" -lt 100 "tenths of a second that the worker outlived the program"
done
