#!/bin/sh
# Arrays that are read before their first write, on the kernels that split the huge zero page.
# shellcheck source=tests/memory/guest.sh
. "$PF_TESTS/memory/guest.sh"

set_thp always
for case in bss_read_first calloc_read_first; do
    ok env NO_WAIT=1 "$regions" $case
    is "$(figure large_percent)" -le 10 "percent that the kernel gives unaided"
done

for mode in always madvise; do
    set_thp $mode
    for case in bss_read_first calloc_read_first; do
        ok as_user "$PF_CLI" run --counters off "$regions" $case
        mostly_large
    done
done

fit "$hazards" first_touch 64
mostly_large
is "$(figure misplaced_mib)" -eq 0 "MiB away from the CPU that touched them first"

# The thread that fixes must not keep a process alive.
fit "$regions" main_thread_leaves
