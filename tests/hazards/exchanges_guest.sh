#!/bin/sh
# Hugetlb pages become ordinary memory under coroutines and other threads, and nothing else does.
# shellcheck source=tests/memory/guest.sh
. "$PF_TESTS/memory/guest.sh"

# passes CASE OPTION...: as a user, first plain and then on hugetlb.
passes() {
    name=$1
    shift
    ok as_user "$PF_BIN/hazards_exchanges" "$name"
    ok as_user "$PF_CLI" run --counters off --source hugetlb "$@" "$PF_BIN/hazards_exchanges" "$name"
    on_hugetlb $huge
}

pool_mib 64
for case in coroutine_forks coroutine_protects writer_blocks_signals writer_in_coroutine writer_in_kernel \
    keeps_action no_descriptors no_ptrace faults_of_its_own protects_by_key stranger_stays_shared; do
    passes $case --regions heap,mmap
done

# No page of a kept heap is replaced. The reserve leaves none spare.
for case in pinned_forks pinned_advice pinned_protection; do
    passes $case --keep-heap --reserve 64M
done
passes pinned_stack --keep-heap
# Nor does fork replace pinned pages of any other heap.
passes pinned_forks_untraceable --reserve 64M
has err 'other threads ran on'
pool_is_whole $huge

# Where the kernel does not overcommit, an unlimited stack must not be charged to each process.
echo 2 >/proc/sys/vm/overcommit_memory
echo 400 >/proc/sys/vm/overcommit_ratio
ok sh -c 'ulimit -s unlimited; exec "$@"' - "$PF_CLI" run --counters off --regions stack cat /proc/self/status
is "$(figure VmStk:)" -le 8192 "KiB of stack"
