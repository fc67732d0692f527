#!/bin/sh
# The shim's operators new and delete change nothing that a program can see.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

same() {
    ok "$@"
    has out '^bad_alloc_after '
    mv out plain
    ok env LD_PRELOAD="$PF_SHIM" LD_DEBUG=bindings "$@"
    diff plain out || fail "the output differs"
}

same "$PF_BIN/heap_operators"
is "$(figure bad_alloc_after)" -eq 1 "calls of the new_handler"
has err 'heap_operators .* to .*libpagefit-preload.* ._ZdlPvm'
same "$PF_BIN/heap_operators_own"
is "$(figure own_calls)" -ge 400 "calls of the program's own operators"
same "$PF_BIN/heap_operators_host" "$PF_BIN/libheap_operators_plugin.so"
is "$(figure own_calls)" -ge 400 "calls of the plug-in's own operators"
