#!/bin/sh
# fork and calls on single base pages, on hugetlb memory.
# shellcheck source=tests/memory/guest.sh
. "$PF_TESTS/memory/guest.sh"

set -- --source hugetlb --regions heap,bss
[ "$PF_GUEST" != ppc64le ] || set -- --source hugetlb --regions heap

# The control: with no spare page, fork kills a child that has no copy.
pool_mib 32
exits 1 "$hazards" raw_fork
has err 'not true: status_of'

# The reserve takes the whole pool, so that no page is spare.
pool_mib 160
fit "$@" --reserve 160M "$hazards" forks
on_hugetlb $huge
is "$(figure hugetlb_mib_after)" -ge 32 "MiB that the parent keeps on hugetlb"
has r.json 'fork gave the child its own copy'

# With threads, the child must see one moment. Yama is as on Ubuntu.
echo 1 >/proc/sys/kernel/yama/ptrace_scope
ok as_user "$hazards" forks_with_threads 8
ok as_user "$PF_CLI" run --counters off "$@" --reserve 160M "$hazards" forks_with_threads
on_hugetlb $huge
is "$(figure stream_page_kib)" -eq "$(kib $huge)" "KiB in the stream's page"
is "$(figure hugetlb_mib_after)" -ge 32 "MiB that the parent keeps on hugetlb"
ok as_user "$hazards" forks_beside_calls 8
ok as_user "$PF_CLI" run --counters off "$@" --reserve 160M "$hazards" forks_beside_calls 8
on_hugetlb $huge
lacks err ptrace
ok as_user "$PF_CLI" run --counters off "$@" --reserve 160M "$hazards" forks_untraceable 8
has err 'where ptrace is not allowed'
pool_is_whole $huge

fit "$@" "$hazards" discards
on_hugetlb $huge
is "$(warnings)" -eq 0 "warnings"

fit "$@" "$hazards" protects
on_hugetlb $huge
fell_back 'the program used mprotect on hugetlb memory'
fit "$@" "$hazards" protects 100
fit "$@" "$hazards" keeps_from_child
on_hugetlb $huge
fell_back 'the program used madvise on hugetlb memory'
fit "$@" "$hazards" own_stack
fit --source hugetlb --regions mmap "$regions" mapping_calls

ok "$PF_CLI" run "$@" "$PF_BIN/heap_stress" 1
pool_is_whole $huge
