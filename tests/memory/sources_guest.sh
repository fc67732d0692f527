#!/bin/sh
# Where pages come from: the pool when THP is off, mounts, a reserve, and the settings of old job scripts.
# shellcheck source=tests/memory/guest.sh
. "$PF_TESTS/memory/guest.sh"

preloaded() {
    ok as_user env LD_PRELOAD="$PF_SHIM" "$@"
}

pool_mib 200
fit "$regions" heap
is "$(figure hugetlb_mib)" -eq 0 "MiB from the pool while THP is on"
has err 'the 2M pool has 100 pages that lie unused'
set_thp never
fit --regions heap "$regions" heap
on_hugetlb 2M
is "$(warnings)" -eq 0 "warnings"
set_thp always
fit --pages base "$regions" mapping
hardly_large
set_thp madvise

for value in yes 2M 2mb 2048kB; do
    preloaded HUGETLB_MORECORE=$value "$regions" heap
    on_hugetlb 2M
    lacks err .
done
preloaded HUGETLB_MORECORE=yes "$regions" first_block
is "$(figure hugetlb_mib)" -ge 2 "MiB from the pool around the first small block"
# shellcheck disable=SC2016 # for the inner shell
preloaded HUGETLB_MORECORE=yes sh -c 'grep ^HugetlbPages /proc/$$/status; true'
has out ' 0 kB'
preloaded HUGETLB_MORECORE=yes "$regions" freed_block 16
is "$(figure held_kib)" -ge 16384 "KiB from the pool after free"
preloaded HUGETLB_MORECORE=yes HUGETLB_MORECORE_SHRINK=yes "$regions" freed_block 16
is "$(figure held_kib)" -le 4096 "KiB from the pool after free"
preloaded HUGETLB_MORECORE=thp "$regions" heap
mostly_large
is "$(figure hugetlb_mib)" -eq 0 "MiB from the pool"
preloaded HUGETLB_MORECORE=no "$regions" heap
hardly_large
preloaded HUGETLB_MORECORE=yes HUGETLB_RESTRICT_EXE=other:another "$regions" heap
hardly_large
for case in text data; do
    preloaded HUGETLB_ELFMAP=R=2M:W=2M "$image" $case
    on_hugetlb 2M
    lacks err .
done
preloaded HUGETLB_SHM=yes "$regions" segment
has err 'sysctl vm.hugetlb_shm_group'
echo 1000 >/proc/sys/vm/hugetlb_shm_group
preloaded HUGETLB_SHM=yes "$regions" segment
on_hugetlb 2M
fit --heap --bss=2M "$regions" bss
on_hugetlb 2M

# A mount's own limit shows that the pages came from it.
mkdir huge
mount -t hugetlbfs -o size=40M,mode=1777 none huge
preloaded HUGETLB_MORECORE=yes HUGETLB_PATH="$PWD/huge" HUGETLB_ELFMAP=no "$regions" heap 100
has_times err . 1
has err 'the hugetlbfs mount is full'
is "$(figure hugetlb_mib)" -eq 40 "MiB from a mount of 40"
for mount in auto "$PWD/huge"; do
    fit --strict --mount "$mount" --regions data "$image" data
    on_hugetlb 2M
    fit --mount "$mount" --regions heap --reserve 8M cat /proc/self/maps
    has out "$PWD/huge/libhugetlbfs"
done
prints_nothing ls huge
ok as_user "$PF_BIN/api_memory" shared_on_hugetlb
ok as_user "$PF_BIN/api_memory" hugetlb_on_node
prints_nothing ls huge
umount huge
fit --mount auto --regions heap "$regions" heap
has err 'gives no file with 2M pages'
on_hugetlb 2M

fit --reserve 100M --regions heap "$hazards" first_touch 64
is "$(figure pool_pages_at_start)" -eq 50 "pages reserved before main"
is "$(figure misplaced_mib)" -eq 0 "MiB away from the CPU that touched them first"
on_hugetlb 2M
exits 125 "$PF_CLI" run --strict --reserve 1G --regions heap "$hazards" first_touch
lacks out .
fit --reserve 300M --regions heap "$regions" heap
fell_back 'pool has 0 free pages'
pool_is_whole 2M

pool_mib 0
set_thp never
fit "$regions" heap
hardly_large
fell_back 'THP is switched off.*echo madvise'
exits 125 "$PF_CLI" run --strict --regions heap "$regions" heap
