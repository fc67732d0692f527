#!/bin/sh
# `pagefit report --html` for a run, a job and a tuning: the charts carry the figures, and names stay text.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
saved=$PF_TESTS/report/saved
tuning=$PF_TESTS/tune/saved/format-1.json

count() {
    grep -Eo -e "$1" page.html | wc -l
}

# page FILE...: it has only our own tags, each is closed, and nothing is fetched.
page() {
    rm -f page.html
    ok "$PF_CLI" report "$@" --html page.html
    lacks out .
    lacks err .
    grep -Eo '<[a-zA-Z0-9]+' page.html | tr -d '<' | sort -u | grep -Evx 'meta|line|circle|rect|polygon' >tags
    has tags '^html$'
    while read -r tag; do
        echo "$tag" | grep -Eqx 'html|head|title|style|body|header|footer|section|h[123]|p|b|i|div|span|pre|code|ul|li|table|t[rhd]|details|summary|svg|g|text' ||
            fail "the tag $tag"
        is "$(count "<${tag}[ >]")" = "$(count "</$tag>")" "opened $tag tags"
    done <tags
    lacks page.html '<[^>]* (src|href|on[a-z]+)=|url\(|@import|="-?(nan|inf)'
    has page.html 'prefers-color-scheme:dark'
}

page "$saved/format-1.json"
has page.html '<rect class="s3" x="0.00%" width="25.00%"[^>]*/><rect class="s0" x="25.00%" width="75.00%"'
has page.html '25% on 1G hugetlb.*fell back \(wanted 1G\)'
has page.html '<title>thread 1: seen on CPU 2</title>'
has page.html '<td>TLB misses</td><td[^>]*>unavailable: no PMU'
has page.html '<b>Advice</b> the heap did not get'
ok "$PF_CLI" report --html=- "$saved/format-1.json"
cmp out page.html || fail "the page on standard output differs"
page "$saved/least.json"
has page.html '94% on 2M THP'

# A real run, whose program has markup for a name.
name='<img src=x onerror="f()">&amp;%n'"'"
ln -s "$PF_BIN/report_workload" "$name"
ok env OMP_NUM_THREADS=2 "$PF_CLI" run --counters sample --report run.json "./$name"
page run.json
has page.html '<h1>&#60;img src=x onerror=&#34;f\(\)&#34;&#62;&#38;amp;%n&#39;</h1>'
has page.html '<h2>Hot spots'
has page.html '<th>by thread</th><th>CPU time</th>'

for rank in $(seq 0 39); do
    sed "s/\"rank\": null/\"rank\": $rank/; s/\"host\": \"[^\"]*\"/\"host\": \"n$rank\"/" "$saved/format-1.json" >"rank$rank.json"
done
sed -i 's/"page_faults": 12045/"page_faults": 99000/' rank7.json
page rank*.json
has page.html '<li>rank 7 has 99,000 page faults'
is "$(count '<td>rank 7<span class="tag s1">odd') $(count '<td>rank 8</td>')" = '2 1' "rows of an odd rank and of another"
is "$(count '<h3>n[0-9]+</h3>')" = 40 "charts of hosts"

sed '1a\
"placement": {"policy": "interleave", "nodes": [{"node": 0, "bytes": 3145728}, {"node": 1, "bytes": 1048576}]},\
"migration": {"state": "asleep", "pages_moved": 2, "bytes_moved": 4194304, "samples_before": 900, "samples_after": 900,\
"local_percent_before": 50, "local_percent_after": 97},' rank0.json >numa.json
page numa.json
has page.html 'nodes</td><td>4.0 MiB</td>.*"s1" x="75.00%" width="25.00%".*25% on node 1'
has page.html 'local share</td><td>97%.*from 50% before'
page numa.json rank1.json
has page.html 'rank 0</td>.*"s1" x="75.00%" width="25.00%".*<td>4.0 MiB</td><td>50%</td><td>97%'

page "$tuning"
is "$(count '<circle')" = "$(json "$tuning" settings.length)" "dots"
has page.html '<tr class="marked"><td>3</td><td class="name">--pages 2M<'
has page.html '1.24x</td><td>1.14 to 1.35'
grep -Eo '<circle cx="[0-9.]+' page.html | cut -d'"' -f2 | sort -crn || fail "the dots are not in the order of rank"
cat >lost.json <<'END'
{"format": 1, "kind": "tuning", "conclusion": "none", "arguments": ["a b", 7], "settings": [
 {"name": "x", "status": "fell-back", "reason": "no pool"}, {"rank": 1, "speedup": 0, "speedup_low": 0, "speedup_high": 1e15}, 3]}
END
page lost.json
has page.html 'fell-back</span> no pool'
has page.html '<pre>&#39;a b&#39; '

# Markup in every string of every kind of report.
spoil() {
    sed -E '/"kind": "tuning"/!s/^( *("[a-z_]+": )?")([^"]*",?)$/\1<x>\\"\3/' "$1" >"$2"
}
spoil run.json a.json
spoil "$saved/format-1.json" b.json
spoil "$tuning" c.json
for files in a.json 'a.json b.json' c.json; do
    # shellcheck disable=SC2086
    page $files
    is "$(count '&#60;x&#62;&#34;')" -ge 6 "escaped strings of $files"
done

# refused REGEX ARG...: the old page stays.
refused() {
    regex=$1
    shift
    cp page.html before.html
    exits 125 "$PF_CLI" report "$@"
    has_times err . 1
    has err "$regex"
    cmp page.html before.html || fail "the page was changed"
}
refused 'needs a value: the file' run.json --html
refused 'does not go with --json' run.json --html page.html --json
refused 'cannot write the page to no/page.html' run.json --html no/page.html
refused 'cannot read absent.json' absent.json --html page.html
refused 'tuning cannot be merged' run.json "$tuning" --html page.html
refused 'would overwrite rank0.json' --html rank*.json
is "$(json rank0.json rank)" = 0 "the report that was spared"
