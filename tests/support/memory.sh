# shellcheck shell=sh
# Checks of page sizes. Source it after lib.sh.

# fit [OPTION...] PROGRAM [ARG...]: the program succeeds under `pagefit run`, which leaves its report in r.json.
fit() {
    rm -f r.json
    ok "$PF_CLI" run --counters off --report r.json "$@"
}

# region KIND FIELD: prints a field of one region of r.json.
region() {
    json r.json "regions.kind=$1.$2"
}

# The last program read its own smaps, and found at least 90% of its memory on large pages.
mostly_large() {
    is "$(figure large_percent)" -ge 90 "percent on large pages"
}

# The same, for at most 2%.
hardly_large() {
    is "$(figure large_percent)" -le 2 "percent on large pages"
}

# Prints always, madvise or never. A kernel without THP counts as never.
thp_mode() {
    sed 's/.*\[\(.*\)\].*/\1/' /sys/kernel/mm/transparent_hugepage/enabled 2>/dev/null || echo never
}

# Skips the test on a machine without THP. Guest tests cover such machines.
need_thp() {
    [ "$(thp_mode)" != never ] || skip "this machine offers no transparent huge pages"
}

# control PROGRAM [ARG...]: the control run, without pagefit. Where the THP mode is `always`, it disables THP, or
# the control would get large pages too.
control() {
    if [ "$(thp_mode)" = always ]; then
        ok "$PF_BIN/without_thp" "$@"
    else
        ok "$@"
    fi
}

# Prints the number of pagefit's lines in `err` before the summary.
warnings() {
    awk '/^pagefit: summary/ { exit } /^pagefit:/ { lines++ } END { print lines + 0 }' err || fail "cannot read err"
}
