#!/bin/sh
# `pagefit report` on saved reports: old ones, those of a later version, those of a job, and bad ones.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
saved=$PF_TESTS/report/saved

ok "$PF_CLI" report "$saved/format-1.json"
has out 'heap +4.0 GiB +25% on 1G hugetlb, 75% on 2M THP, <1% on 4K base pages; fell back'
has out 'fallback +the 1G pool ran dry'
has out 'TLB misses +unavailable: no PMU'
ok "$PF_CLI" report --json - <"$saved/format-1.json"
cmp out "$saved/format-1.json" || fail "--json changed a single report"

ok "$PF_CLI" report "$saved/least.json"
has out 'bss +64.0 MiB +94% on 2M THP, 6% on base pages'
has out 'unavailable: why'
cp "$saved/least.json" a.json
sed 's/"bss"/"gpu", "new": [1]/; s/"thp"/"cxl"/; s/^{/{"placement": {"a": 1.5},/' a.json >b.json
ok "$PF_CLI" report b.json
has out 'other +64.0 MiB +94% on 2M large pages'
ok "$PF_CLI" report a.json b.json
has out '^total +128.0 MiB +94% +2M +2 +14$'
has out 'Nothing stands out'

# rank RANK HOST CPU [RESIDENT_MIB LARGE_MIB FAULTS FELL_BACK]
rank() {
    cat >"rank$1.json" <<EOF
{"format": 1, "rank": $1, "rank_count": 12, "host": "$2", "pid": $((100 + $1)),
 "regions": [{"kind": "heap", "source": "thp", "page_size": 2097152, "fell_back": ${7:-false},
              "resident_bytes": $((${4:-100} * 1048576)), "large_bytes": $((${5:-98} * 1048576))}],
 "threads": [{"omp_thread": 0, "cpus": "$3", "seen": "$3", "node": 0}],
 "counters": {"dtlb_misses": 1000, "itlb_misses": null, "page_faults": ${6:-500}, "unavailable": "why"}}
EOF
}
for i in 0 1 2 3 4 5 6 7 8 9 10 11; do
    rank "$i" "n$((i / 6))" "$((i % 6))"
done
ok "$PF_CLI" report rank*.json
has out 'Nothing stands out'
has out '^total +1.2 GiB +98% +2M +12 +12,000 +6,000$'
is "$(awk '/ n[01] / { printf "%s ", $1 }' out)" = "0 1 2 3 4 5 6 7 8 9 10 11 " "the order of ranks"

# Free ranks that met on a CPU do not bury the one that differs.
for i in 0 1 2 3; do
    sed 's/"cpus": "[0-9]*", "seen": "[0-9]*"/"cpus": "0-5", "seen": "0-1"/' "rank$i.json" >"free$i.json"
done
sed -i 's/"page_faults": 500/"page_faults": 90000/' free2.json
ok "$PF_CLI" report free*.json
has_times out 'were seen on CPUs 0-1 of n0' 1
has_times out '<- odd' 1
has out '^2 .*<- odd'

rank 1 n0 1 100 10 500 true
rank 2 n0 2 400 392
rank 3 n0 3 100 98 90000
rank 7 n1 0
rm rank4.json rank5.json rank11.json
ok "$PF_CLI" report rank*.json
has out 'rank 1 has 10% on large pages, against a median of 98%'
has out 'rank 1 fell back in its heap'
has out 'rank 2 has 400.0 MiB resident, against a median of 100.0 MiB'
has out 'rank 3 has 90,000 page faults'
has out 'ranks 6 and 7 shared CPU 0 of n1'
has out 'missing the report of ranks 4-5,11'
has_times out '<- odd' 5
mv out table

ok "$PF_CLI" report rank*.json --json
mv out merged.json
is "$(json merged.json odd_ranks)" = "[1,2,3,6,7]" "odd ranks"
is "$(json merged.json missing_ranks)" = "4-5,11" "missing ranks"
is "$(json merged.json counters.page_faults)" = 94000 "the sum of page faults"
is "$(json merged.json counters.itlb_misses)" = null "a count that no rank has"
is "$(json merged.json regions.kind=heap.resident_bytes)" = $((1200 * 1048576)) "the sum of heaps"
ok "$PF_CLI" report merged.json
cmp out table || fail "the merged report reads back differently"
ok "$PF_CLI" report merged.json rank0.json rank0.json
cmp out table || fail "a report that was given twice counts twice"

sed 's/"pid": 100/"pid": 7/; s/"dtlb_misses": 1000/"dtlb_misses": null/' rank0.json >again.json
ok "$PF_CLI" report rank0.json again.json --json
is "$(json out findings.kind=mixed_runs.ranks)" = "[]" "two reports of one rank"
is "$(json out counters.dtlb_misses)" = null "a sum with a part missing"

# refuses FILE REGEX
refuses() {
    exits 125 "$PF_CLI" report "$1"
    has err "^pagefit: .*$1.*$2"
    has_times err . 1
    lacks out .
}
refuses absent.json 'No such file'
refuses "$saved" 'Is a directory'
: >bad.json
refuses bad.json 'is empty'
head -c 100 a.json >bad.json
refuses bad.json 'not valid JSON'
echo '[1]' >bad.json
refuses bad.json 'no pagefit report'
echo '{"format": 2}' >bad.json
refuses bad.json 'newer pagefit'
echo '{"format": 1}' >bad.json
refuses bad.json '"regions"'
echo '{"format": 1, "regions": [3]}' >bad.json
refuses bad.json '"regions" is not an array of objects'
sed 's/62914560/"many"/' a.json >bad.json
refuses bad.json '"large_bytes" is not a whole number'
sed 's/67108864/-5/' a.json >bad.json
refuses bad.json '"resident_bytes" is not in a possible range'
sed 's/67108864/5/' a.json >bad.json
refuses bad.json '"large_bytes" is not within'

exits 125 "$PF_CLI" report bad.json rank*.json
cmp out table || fail "one bad file hid the good ones"
exits 125 "$PF_CLI" report
exits 125 "$PF_CLI" report --jsno a.json
has err 'jsno'

echo "A merged report of a release opens, and a report that it holds is not counted twice."
ok "$PF_CLI" report "$PF_TESTS/report/saved/merged.json" "$PF_TESTS/report/saved/full.json" --json
is "$(json out reports.length) $(json out missing_ranks) $(json out migration.state)" = "2 2 needless" "the merge"

echo "Ten thousand ranks fit in 200 MiB of address space, and the one shared CPU among them is found."
awk 'BEGIN {
    printf "{\"format\": 1, \"reports\": ["
    for (rank = 0; rank < 10000; rank++)
        printf "%s{\"rank\": %d, \"host\": \"n%d\", \"regions\": [], \"threads\": [{\"cpus\": \"%d\"}]}\n",
            rank ? "," : "", rank, rank / 100, rank == 7777 ? 3 : rank % 100
    print "]}"
}' >many.json
ok prlimit --as=$((200 << 20)) "$PF_CLI" report many.json
has_times out '^[0-9]+ +n[0-9]+ ' 10000
has_times out 'shared CPU' 1
has out 'ranks 7703 and 7777 shared CPU 3 of n77'
