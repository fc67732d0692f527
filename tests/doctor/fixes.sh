#!/bin/sh
# On a machine with every gap, a user pastes the commands that the doctor prints, and the gaps close.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"

thp=/sys/kernel/mm/transparent_hugepage
size=2M topology='2 packages, 2 NUMA nodes, 4 cores, 8 CPUs'
[ "$PF_GUEST" != ppc64le ] || size=16M topology='2 NUMA nodes, 2 cores, 2 CPUs'

sudo() {
    "$@"
}

doctor() {
    ok as_user pagefit doctor "$@"
}

# gaps_are TOPIC...: all but `counters`, which QEMU's lack of TLB events leaves open.
gaps_are() {
    doctor --json
    is "$(sed -n 's/.*"topic": "\(.*\)".*/\1/p' out | grep -vx counters | xargs echo gaps:)" = "gaps:${*:+ $*}" gaps
}

paste_commands() {
    doctor
    sed -n 's/^      \(.*sudo .*\)/\1/p' out >commands
    cat commands
    # shellcheck source=/dev/null
    . ./commands
}

run_patient() {
    ok as_user pagefit run "$PF_BIN/doctor_patient" 4096
}

set_thp never
echo never >$thp/defrag
echo 3 >/proc/sys/kernel/perf_event_paranoid
mkdir /sys/fs/cgroup/job
echo 0 >/sys/fs/cgroup/job/hugetlb.${size}B.max
echo $$ >/sys/fs/cgroup/job/cgroup.procs
small=
[ "$PF_GUEST" != x86-mthp ] || small='thp-64K'

gaps_are thp thp-defrag $small pool-$size cgroup-$size mount-$size shmem-thp shm-group numa-balancing perf-paranoid
is "$(json out default_pages.source) $(json out kernel.madv_collapse)" = "base true" "pages and MADV_COLLAPSE"
run_patient
is "$(figure thp) $(figure hugetlb)" = "0 0" "large pages before the fix"
paste_commands
has out "topology .*$topology$"
has out 'can give a job no large pages'
gaps_are
is "$(json out default_pages.size) $(json out default_pages.source)" = "$size thp" "default pages"
is "$(json out counters.dtlb_misses) $(json out counters.page_faults.event)" = "null perf::PAGE-FAULTS" counters

echo "The kernel agrees."
is "$(pool_pages free $size 1)" -gt 0 "free pages of node 1"
ok as_user fallocate -l $size /dev/hugepages-$size/mine
rm /dev/hugepages-$size/mine
is "$(cat /proc/sys/vm/hugetlb_shm_group /proc/sys/kernel/numa_balancing | xargs)" = "1000 0" sysctls
has $thp/shmem_enabled '\[advise\]'

echo "A program gets what the doctor foretold."
doctor --json "$PF_BIN/doctor_patient"
foretold=$(json out program.regions.kind=bss.fits.size=$size.least_bytes)
is "$foretold" -eq $(((64 << 20) - $(kib $size) * 1024)) ".bss in whole pages"
[ "$PF_GUEST" != ppc64le ] || is "$(json out hash_mmu) $(json out program.regions.0.fits.length)" = "true 1" \
    "page sizes for static memory on the hash MMU"
run_patient
is "$(figure thp)" -ge "$foretold" ".bss on THP"

echo "A pool on one node, and libraries that are gone."
set_pool $size 0
set_pool $size 4 0
gaps_are pool-nodes-$size
paste_commands
is "$(pool_pages nr $size 0) $(pool_pages nr $size 1)" = "2 2" "pages of the nodes"
rm /lib/libhwloc.* /lib/libpapi.* /lib/libhugetlbfs.*
gaps_are hwloc PAPI libhugetlbfs
is "$(json out gaps.topic=hwloc.command)" = 'sudo apt-get install libhwloc15' command
