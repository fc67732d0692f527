#!/bin/sh
# The debug build of the heap aborts on each kind of corruption, and says which it is.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

# caught CASE MESSAGE
caught() {
    exits 134 "$PF_BIN/heap_corrupt" "$1"
    has err "the heap is corrupt at 0x.*$2"
}

ok "$PF_BIN/heap_corrupt" nothing
caught write_after_free 'a free block was overwritten'
caught overflow 'a free block was overwritten'
caught interior_free 'into the middle of a block'
caught slab_count "a slab's counts are wrong"
caught span_state 'a list of free spans is wrong'
caught arena_count 'spans do not add up'
caught lock_order 'out of order'
