#!/bin/sh
# `pagefit tlb` on this machine. Where the knees lie is the hardware's business; each must be shown or explained.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"

ok "$PF_CLI" tlb --seconds 2 --json
mv out t.json
is "$(json t.json sizes.0.page_size) $(json t.json sizes.0.confirmed_by)" = "$(getconf PAGESIZE) smaps" "base pages"
is "$(json t.json sizes.0.points.length)" -ge 32 "points"
if [ "$(json t.json sizes.0.levels.length)" = 0 ]; then
    has t.json 'No knee was seen'
else
    is "$(json t.json sizes.0.levels.0.reach_bytes)" = $(($(json t.json sizes.0.levels.0.entries) * $(getconf PAGESIZE))) "the reach"
fi
if [ "$(thp_mode)" != never ]; then
    is "$(json t.json sizes.source=thp.unavailable)" = null "why THP was not measured"
    is "$(json t.json sizes.source=thp.points.length)" -ge 20 "points on THP"
fi
if grep -qw hypervisor /proc/cpuinfo; then
    has t.json 'This is a virtual machine'
fi
sed -n 's/^ *"\([a-z_]*\)":.*/\1/p' t.json | sort -u >fields
has fields '^sizes$'
while read -r field; do
    has "$PF_TESTS/../docs/tlb.md" "\`$field\`"
done <fields

# Without THP no curve is passed off as its own. A tight limit on addresses only shortens the curves.
ok prlimit --as=$((64 * 1048576)) "$PF_BIN/without_thp" "$PF_CLI" tlb --seconds 1
has out '^[0-9]+K pages: what the TLB adds'
# Which row the first point is on depends on this machine's noise. tlb_plot places a known curve exactly.
has out '^ +[0-9]* \|\*'
has out '^pages +level +entries +CPUID +reach +miss cost$'
has out '^[0-9]+K base +1 +([0-9,]+|no knee) '
lacks out THP

ok "$PF_CLI" tlb --help
has out '^usage: pagefit tlb'
for bad in --jsno '--seconds 0' --seconds '--pages 2M' word; do
    # shellcheck disable=SC2086
    exits 125 "$PF_CLI" tlb $bad
    has_times err . 1
done
