#!/bin/sh
# by_thread.sh [perf]: counts by thread, in an unmodified program, and also under `perf stat`. Each burst is 1,000
# page faults.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/counters/presets.sh
. "$PF_TESTS/counters/presets.sh"
program=$PF_BIN/counted_threads

play() {
    ok prlimit --nofile=1024 "$PF_CLI" run --report r.json "$program" "$@"
}

row() {
    json r.json "counters.by_thread.$1"
}

# check_mixed KEY [ROWS]
check_mixed() {
    is "$(row length)" = 7 "rows"
    for i in ${2:-0 1 2 3 4 5 6}; do
        about "$(row "$i.$1")" $((i + 1)) "$1 of row $i"
        is "$(row "$i.cpu_us")" -gt 0 "the CPU time of row $i"
    done
    is "$(row 2.omp_thread) $(row 2.ended) $(row 3.omp_thread) $(row 3.ended)" = "2 false null true" "the threads' kinds"
    is "$(row 2.tid)" = "$(json r.json threads.2.tid)" "a thread's id"
}

# Without perf events, the kernel's own account of each thread serves.
ok "$PF_BIN/without_perf" "$PF_CLI" run --report r.json "$program" mixed
is "$(json r.json counters.events.page_faults)" = getrusage "the source"
check_mixed page_faults '1 2 3 4 5 6'
is "$(row 0.page_faults)" -ge 1000 "the main thread's, with those of loading the program"
is "$(row 0.dtlb_misses)" = null "a count that nothing measured"

presets NOT_DERIVED,perf::PAGE-FAULTS DERIVED_ADD,perf::PAGE-FAULTS,perf::MINOR-FAULTS
echo 'PRESET,PAPI_TOT_INS,DERIVED_POSTFIX,N0|4|*|,perf::MINOR-FAULTS' >>presets.csv
play mixed
check_mixed dtlb_misses
about "$(json r.json counters.dtlb_misses)" 28 "the total"
is "$(printf %.0f "$(row 6.per_1000_instructions.itlb_misses)")" = 500 "a thread's misses per 1000 instructions"
is "$(printf %.0f "$(json r.json counters.per_second.dtlb_misses)")" -ge $((28000000 / $(json r.json elapsed_ms))) "misses per second"
has err 'DTLB misses +28,[0-9]{3}  [0-9.,]+( [kM])?/s, 250 per 1000 instructions  perf::PAGE-FAULTS$'
has err 'instructions +11[0-9],[0-9]{3} .* 4\*perf::MINOR-FAULTS$'
has err 'by thread +CPU time +DTLB misses +ITLB misses +page faults'
has err '^pagefit:     2 .* 3,[0-9]{3} +6,[0-9]{3} '
has err '^pagefit:     tid [0-9]+ .* 7,[0-9]{3} +14,[0-9]{3} '
sed -n '/DTLB misses/,/tid/p;$p' err >said
ok "$PF_CLI" report r.json
is "$(sed -n '/DTLB misses/,/tid/p;$p' out)" = "$(cat said)" "the counts and the advice, shown again"

play forks
about "$(json r.json counters.dtlb_misses)" 2 "the total without a child process"

# Before glibc 2.34, the threads of timers come from pthread_create too.
play hidden
if grep -q libpthread.so "$program"; then
    is "$(row 2.cpu_us)" -ge 200000 "the CPU time of a timer's thread"
else
    is "$(row 1.thread_count) $(row 1.dtlb_misses)" = "null null" "threads that were not counted"
    is "$(row 1.cpu_us)" -ge 200000 "their CPU time"
    has err 'note +the counts leave out threads'
fi

play squeezed
is "$(json r.json counters.dtlb_misses)" = null "a total that lacks a thread"
has err 'too few descriptors'
is "$(json r.json counters.page_faults)" -ge 3000 "page faults, by the kernel's own account"

# However many threads there are, the total is whole, and the program keeps most of its descriptors.
play churn 400
is "$(figure free)" -ge 970 "free descriptors after churn"
last=$(($(row length) - 1))
is "$last" -ge 1019 "rows of single threads"
is $((last + $(row $last.thread_count))) = 1605 "the threads in all rows"
is "$(json r.json counters.dtlb_misses)" -ge 20000 "the total, with that of the last threads"
has err '^pagefit:     1599 others '
is "$(wc -l <err)" -le 24 "the summary's length"

play crowd 100
is "$(figure free)" -ge 760 "free descriptors beside a crowd"
about "$(row 0.dtlb_misses)" 1 "an early thread"
is "$(json r.json counters.dtlb_misses)" -ge 100000 "the crowd's total"
is "$(json r.json counters.dtlb_misses)" -lt 103000 "the crowd's total"
last=$(($(row length) - 1))
is $((last + $(row $last.thread_count))) = 101 "the threads in all rows"

if [ "${1:-}" = perf ]; then
    ok perf stat -e page-faults:u -x, -o perf.csv "$PF_CLI" run --report r.json "$program" mixed
    check_mixed dtlb_misses
    is "$(sed -n 's/,.*page-faults.*//p' perf.csv)" -ge 28000 "perf's own count"
fi
