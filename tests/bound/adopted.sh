#!/bin/sh
# By default, a program's own mappings and its stacks get large pages where they are filled.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
[ "$(thp_mode)" = madvise ] || skip "this machine does not give THP on request"
program=$PF_BIN/bound_adopted
export OMP_STACKSIZE=128M

for case in one_mapping remapped arenas main_stack worker_stack; do
    fit prlimit --stack=$((256 << 20)) env EXPECT_LARGE=1 "$program" $case
    is "$(figure large_percent)" -ge 85 "percent on large pages"
    ! has_figure later_mib || is "$(figure later_mib)" -le 80 "MiB once half of 128 arenas are gone and the rest have grown"
done
is "$(region stack large_bytes)" -ge 80000000 "the report's stack"

echo "Not without pagefit, nor if --regions or the program says otherwise."
control "$program" arenas
hardly_large
fit --regions heap,bss "$program" arenas
hardly_large
fit "$program" refused
hardly_large

for case in thin_mapping thin_arenas; do
    fit "$program" $case
    is "$(figure resident_mib)" -le 16 "MiB of a thinly used gigabyte"
done
fit "$program" thin_and_remapped
is "$(figure resident_mib)" -le 112 "MiB where 96 were touched"
