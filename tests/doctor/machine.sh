#!/bin/sh
# What the doctor says of this machine agrees with other witnesses.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

ok "$PF_CLI" doctor --json
lacks err .
is "$(json out kernel.release)" = "$(uname -r)" release
is "$(json out base_page_size)" -eq "$(getconf PAGESIZE)" "base page size"
# conda-forge has no libhugetlbfs.
for library in hwloc PAPI jansson Capstone libdw libnuma; do
    is "$(json out libraries.$library)" = true $library
done
grep -q '^PAGEFIT_BUNDLE_FROM:[A-Z]*=.' "$PF_BUILD/CMakeCache.txt" || is "$(json out libraries.libhugetlbfs)" = true libhugetlbfs
is "$(json out counters.page_faults.count)" -ge 1024 "page faults of the trial"
if [ "$(json out counters.dtlb_misses)" = null ]; then
    is "$(json out counters.unavailable)" != null "the reason for having no DTLB misses"
else
    is "$(json out counters.dtlb_misses.count)" -gt 0 "DTLB misses of the trial"
fi

ok env HWLOC_SYNTHETIC='package:2 numa:3 core:4 pu:2' HUGETLB_ELFMAP=RW "$PF_CLI" doctor
has out 'topology +2 packages, 6 NUMA nodes, 24 cores, 48 CPUs$'
lacks err .

ok "$PF_CLI" doctor --help
has out '^usage: pagefit doctor'
exits 125 "$PF_CLI" doctor --jsno
has err "unknown option '--jsno'. Did you mean --json"
exits 125 "$PF_CLI" doctor sh extra
has err "leave out 'extra'"
