#!/bin/sh
# Each guest is the machine that docs/testing.md describes.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"

cpu=/sys/devices/system/cpu
thp=/sys/kernel/mm/transparent_hugepage
machine=x86_64 release=6.1 base=4K pmd=2M pools="2M 1G" cpus="0-3 4-7" siblings=0-1 nodes=2
case $PF_GUEST in
x86-old) release=5.10 ;;
x86-slurm) cpus="0 1" siblings=0 ;;
x86-mthp) release=6.12 ;;
x86-4node) cpus="0-1 2-3 4-5 6-7" siblings=0 nodes=4 ;;
arm64) machine=aarch64 pools="64K 2M 32M 1G" cpus="0-1 2-3" siblings=0 ;;
arm64-64k) machine=aarch64 base=64K pmd=512M pools="2M 512M 16G" cpus="0-1 2-3" siblings=0 ;;
ppc64le) machine=ppc64le base=64K pmd=16M pools=16M cpus="0 1" siblings=0 ;;
esac

is "$#:$1:$2" = "2:two words:it's" "the script's arguments"
is "$(uname -m)" = $machine architecture
is "$(uname -r | cut -d . -f 1,2)" = $release kernel
is "$(cat /sys/devices/system/node/node*/cpulist | xargs)" = "$cpus" "CPUs of the nodes"
is "$(cat /sys/devices/system/node/has_memory)" = 0-$((nodes - 1)) "nodes with memory"
is "$(sort -u $cpu/cpu*/topology/physical_package_id | wc -l)" -eq $nodes sockets
[ $nodes = 2 ] || is "$(cat /sys/devices/system/node/node0/distance)" = "10 24 16 32" "distances from node 0"
is "$(cat $cpu/cpu0/topology/thread_siblings_list)" = $siblings "threads of the first core"

is "$(cat $thp/hpage_pmd_size)" -eq $(($(kib $pmd) * 1024)) "THP size"
for size in $pools; do
    ok test -d "$(pool_folder "$size" 1)"
done
set_pool $pmd 3 1
is "$(pool_pages free $pmd)" -eq 3 "free pages"
if [ "$PF_GUEST" = x86-1g ]; then
    is "$(pool_pages free 1G 0) $(pool_pages free 1G 1)" = "1 1" "1G pages of the nodes"
fi
if [ "$PF_GUEST" = x86-mthp ]; then
    set_thp madvise 64K
    has $thp/hugepages-64kB/enabled '\[madvise\]'
fi

ok "$PF_BIN/lab_probe" /lib/libhwloc.so.* /lib/libpapi.so.* libjansson.so.4 libelf.so.1 libhugetlbfs.so.0 \
    libnuma.so.1 libgomp.so.1 "$PF_BUILD"/lib*/libpagefit.so
is "$(figure page_size)" -eq $(($(kib $base) * 1024)) "base page size"
[ "$PF_CROSS" = yes ] || ok "$PF_BIN/lab_probe" libomp.so.5 libgfortran.so.5

for mount in '/proc proc' '/sys sysfs' '/dev devtmpfs' '/dev/shm tmpfs' '/tmp tmpfs' '/sys/fs/cgroup cgroup2'; do
    has /proc/mounts " $mount "
done
ok as_user "$PF_CLI" --version
ok as_user sh -c 'id -u >mine'
has mine '^1000$'
ok in_cgroup cpuset.mems=1 as_user cat /proc/self/status
has out '^Mems_allowed_list:.1$'
ok env LD_PRELOAD="$PF_SHIM" cat /proc/self/maps
has out libpagefit-preload
