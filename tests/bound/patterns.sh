#!/bin/sh
# Resident memory is at most 1.1 times plain glibc's, plus 64 MiB, plus 4 MiB for each running thread.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
# shellcheck source=tests/bound/lib.sh
. "$PF_TESTS/bound/lib.sh"
[ "$(thp_mode)" != always ] || skip "here a plain run is on huge pages too; a guest covers that"
need_thp
patterns=$PF_BIN/bound_patterns
export OMP_NUM_THREADS=2

within_bound 2 "$patterns" static_corner
within_bound 2 "$patterns" corner
is "$(region heap thin_bytes)" -ge 8000000 "bytes that were left on base pages"
is "$(region heap excess_bytes)" -ge 2000000 "bytes that large pages cost"
has err 'stayed on base pages, being thinly used'
for case in table buffers read_all_over lure lure_of_zeroes punches_holes shrink grows_thinly idle_threads survivors \
    phases awkward_sizes frees_then_touches given_back_in_time thin_after_memset thin_after_temporaries tiny_in_gaps; do
    within_bound 1 "$patterns" $case
done

echo "A size that the user names is given at the first touch, and the test can tell."
fit --pages 2M "$patterns" table
is "$(figure peak_kib)" -ge 300000 "KiB on eager pages"

echo "What fits a limit on address space under glibc, with a tenth to spare, fits here."
for case in grows_under_limit shrink survivors; do
    ok "$patterns" $case
    limit=$(($(figure space_kib) * 1024 * 11 / 10))
    ok prlimit --as=$limit "$PF_CLI" run --counters off "$patterns" $case
done
