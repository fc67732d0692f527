#!/bin/sh
# Under a resource limit the heap gives NULL and ENOMEM, about where glibc does, and recovers.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
program=$PF_BIN/safety_out_of_memory
# Whether glibc sets 64 MiB aside for a second arena depends on the addresses that it happens to get.
export MALLOC_ARENA_MAX=1

# as_much_as_glibc SETUP CASE: runs it after the shell command SETUP, without pagefit and with it. Each figure
# must be at least two thirds of glibc's, whose heap has no large pages to round to.
as_much_as_glibc() {
    ok sh -c "$1; exec \"\$@\"" - "$program" "$2"
    mv out glibc
    [ "$2" = maps_afterwards ] || has glibc _mib # that case checks itself
    ok sh -c "$1; exec \"\$@\"" - env LD_PRELOAD="$PF_SHIM" "$program" "$2"
    while read -r name mib; do
        echo "$name: $(figure "$name"), and $mib with glibc"
        # A block that must move needs room for both sizes at once.
        [ "$name" != grown_mib ] || mib=$((mib / 2))
        is "$(figure "$name")" -ge $((mib * 2 / 3)) "$name"
    done <glibc
}

for limit in -v -d; do
    for case in every_way in_threads maps_afterwards; do
        as_much_as_glibc "ulimit $limit 160000" $case
    done
done

# The end of a job that has no memory left: its status and output are its own.
exits 0 sh -c 'ulimit -v 160000; exec "$@"' - "$PF_CLI" run --report r.json "$program" ends_full
has out '^full 1'
