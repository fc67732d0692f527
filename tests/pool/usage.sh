#!/bin/sh
# What `pagefit pool` shows is the kernel's. Anything that could change a pool is tested in a guest.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

ok "$PF_CLI" pool --help
has out '^usage: pagefit pool'

ok "$PF_CLI" pool --json
is "$(json out pools.length)" -eq "$(find /sys/kernel/mm -path '*/hugepages/*' -name nr_hugepages | wc -l)" pools

exits 125 "$PF_CLI" pool --sise 2M
has err "unknown option '--sise'. Did you mean --size"
exits 125 "$PF_CLI" pool --json grow
has err "does not take 'grow'"
exits 125 "$PF_CLI" pool --size
has err 'size needs a value'
has_times err . 1
