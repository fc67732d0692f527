# shellcheck shell=sh
# Sourced by the tests of real programs. Each defines `job`, which runs its program after the words that it is
# given, if any, and prints the results. Timings are no results.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"

# numpy would ask for huge pages itself.
export NUMPY_MADVISE_HUGEPAGE=0

# mpi_job COMMAND...: two ranks, on shared memory and loopback alone, however few the cores are.
mpi_job() {
    OMP_NUM_THREADS=1 mpirun.openmpi --allow-run-as-root -n 2 --host localhost:2 --oversubscribe --bind-to none \
        --mca plm isolated --mca pml ob1 --mca btl self,vader --mca osc sm --mca oob_tcp_if_include lo \
        --mca mpi_yield_when_idle 1 "$@"
}

# watched_job [WORD...]: the job succeeds. The kernel's account of its processes is left in `peaks`; see watch.py.
watched_job() {
    rm -f stop
    /usr/bin/python3 "$PF_TESTS/programs/watch.py" $$ stop >peaks &
    watcher=$!
    ok job "$@"
    touch stop
    wait $watcher || fail "the watcher failed"
    awk '$2 >= 4000' peaks
}

# on_large_pages PROGRAM: prints how many of those processes match PROGRAM, held 4 MB, and had half on large pages.
on_large_pages() {
    awk -v program="^($1)\$" '$1 ~ program && $2 >= 4000 && 2 * $3 >= $2 { n++ } END { print n + 0 }' peaks
}

# compare PROGRAM RANKS: runs the job plainly, under the defaults, and with every region. The results are the same,
# and the plain ones are left in `expected`. Under pagefit, each rank has a process that matches PROGRAM and is on
# large pages by the kernel's account, and leaves a report of it.
compare() {
    program=$1 ranks=$2
    watched_job
    cp out expected
    has expected .
    [ "$(thp_mode)" = always ] || is "$(on_large_pages "$program")" -eq 0 "processes on large pages without pagefit"
    for regions in "" all; do
        rm -f report-*.json
        watched_job "$PF_CLI" run ${regions:+--regions "$regions"} --report "$scratch/report-%r.json" --
        diff expected out >&2 || fail "the results differ, with regions '${regions:-default}'"
        [ "$(thp_mode)" = never ] || is "$(on_large_pages "$program")" -ge "$ranks" "processes on large pages"
        set -- report-*.json
        is $# -eq "$ranks" "the number of reports"
        for report; do
            json "$report" program >name
            has name "$program"
            is "$(json "$report" regions.kind=heap.resident_bytes)" -ge 4000000 "the heap in $report"
            [ -z "$regions" ] || is "$(json "$report" regions.kind=text.kind)" = text "a region of 'all'"
        done
    done
}
