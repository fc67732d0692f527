#!/bin/sh
# `pagefit tlb` on multi-size THP and on pools, without root. An emulator's timings mean nothing.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"

# measured INDEX SIZE SOURCE PROOF
measured() {
    is "$(json out "sizes.$1.page_size") $(json out "sizes.$1.source") $(json out "sizes.$1.confirmed_by")" = "$2 $3 $4" "size $1"
    is "$(json out "sizes.$1.points.length")" -ge 28 "its points"
}

if [ "$PF_GUEST" = ppc64le ]; then
    set_thp never
    set_pool 16M 1
    ok as_user "$PF_CLI" tlb --seconds 1 --json
    measured 0 65536 base smaps
    measured 1 16777216 hugetlb smaps
    is "$(pool_pages free 16M)" = 1 "free pages afterwards"
    is "$(json out sizes.1.cpuid_entries) $(json out hypervisor)" = '[null,null] null' "CPUID"
else
    set_thp madvise 64K
    set_thp never 2M
    ok as_user "$PF_CLI" tlb --seconds 1 --json
    measured 1 65536 thp mincore
    is "$(json out sizes.2.points.length)" = 0 "points with an empty pool"
    has out 'pagefit pool --size 2M'
fi
