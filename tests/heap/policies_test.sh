#!/bin/sh
# How much memory the allocator takes, touches, reuses and returns.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
need_thp
policies=$PF_BIN/heap_policies

# Fresh pages each time would take 3,200 faults.
fit "$policies" churn
is "$(figure faults)" -lt 300 "faults while 4 threads churn 16 MiB blocks"

for regions in heap,bss all; do
    fit --regions $regions "$policies" idle_threads
    is "$(figure kib_a_thread)" -lt 200 "KiB for each idle thread"
    exits 139 "$PF_CLI" run --regions $regions "$policies" stack_guard
done

# A slab of each class would take over 140 KiB. The more CPUs, the more threads it takes to oversubscribe them.
ok taskset -c "$(sed -n 's/^Cpus_allowed_list:.\([0-9]*\).*/\1/p' /proc/self/status)" "$PF_CLI" run "$policies" oversubscribed
is "$(figure kib_a_thread)" -lt 110 "KiB for each of 1,000 threads"

fit "$policies" dead_threads
is "$(figure grown_mib)" -le 4 "MiB for 400 dead threads' 600 KiB"

fit "$policies" untouched
is "$(figure fresh_mib)" -lt 16 "MiB touched by malloc and calloc"
is "$(figure reused_mib)" -lt 48 "MiB touched by calloc of freed blocks"

# A copy would take 16,384 faults. Only the block's ends, which share huge pages, are copied.
fit "$policies" growing
mostly_large
is "$(figure faults)" -lt 1100 "faults while realloc moves 64 MiB"
fit --pages "$(($(cat /sys/kernel/mm/transparent_hugepage/hpage_pmd_size) / 1024))K" "$policies" growing
mostly_large
is "$(figure faults)" -lt 32 "faults while realloc moves 32 huge pages"
is "$(figure moves)" -eq 0 "moves of a block that has room to grow"

fit "$policies" colours
is "$(figure lines)" -ge 8 "cache lines at which 16 equal arrays start"

fit "$policies" same_place_again
is "$(figure shifts)" -eq 0 "changes in the address of a temporary"

# With no room left between them, every step would move a block: 200%.
fit "$policies" growing_by_turns
is "$(figure moved_percent)" -lt 60 "percent of four growing blocks that was copied"

fit "$policies" many_growing
is "$(figure moved_percent)" -lt 150 "percent of 48 growing blocks that was copied"
is "$(figure resident_mib)" -le $((144 * 11 / 10 + 64)) "MiB for 144 MiB of growing blocks"

fit "$policies" many_grown
is "$(figure resident_percent)" -le 112 "percent of the live bytes that is resident, after 1,000 blocks grew"

fit "$policies" grown_in_an_empty_heap
is "$(figure resident_percent)" -le 200 "percent of the live bytes that is resident, after blocks grew in an empty heap"

fit "$policies" twelve_blocks
is "$(figure huge_pages)" -ge 12 "huge pages for twelve 2 MiB blocks"
is "$(figure huge_pages)" -le 14 "huge pages for twelve 2 MiB blocks"

fit "$policies" own_pages

# In the initial arena, they would share its two chunks and its lock.
fit "$policies" churning_in_a_small_heap
is "$(figure chunks_apart)" -ge 2 "chunks between the blocks of two churning threads"

for way in released_later trimmed; do
    fit "$policies" $way
    is "$(figure later_mib)" -le 30 "MiB after the release"
    is "$(region heap resident_bytes)" -ge 200000000 "the report's peak"
done

fit "$policies" freed_for_idle_threads
is "$(figure in_use_mib)" -le 12 "MiB in use, of 200 that another thread freed"
is "$(figure later_mib)" -le 48 "MiB left after malloc_trim"

fit "$policies" phases
is "$(figure most_mib)" -le 330 "MiB for phases of 200 MiB each"

for program in heap_own_malloc heap_linked_malloc; do
    fit "$PF_BIN/$program"
    has_times err 'has its own malloc' 1
    mostly_large
    lacks r.json '"kind": "heap"'
done
