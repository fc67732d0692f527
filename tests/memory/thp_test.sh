#!/bin/sh
# thp_test.sh LINKER...: with no pool and no root, each region is on THP by the kernel's account, and is not without
# pagefit.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
need_thp
regions=$PF_BIN/memory_regions

# gains REGION OPTION PROGRAM [ARG...]: also checks that the report tells the same story.
gains() {
    kind=$1 option=$2
    shift 2
    control "$@"
    hardly_large
    fit "$option" "$@"
    mostly_large
    is "$(region "$kind" source)" = thp "the source of $kind"
    is $(($(region "$kind" large_bytes) * 100 / $(region "$kind" resident_bytes))) -ge 70 "percent of $kind reported"
    is "$(warnings)" -eq 0 "warnings"
}

for kib in 1 512 12288 65536; do
    gains heap --pages=auto "$PF_BIN/memory_coverage" $kib
done
gains heap --pages=auto "$PF_BIN/memory_new"
gains heap --pages=auto "$PF_BIN/memory_fortran" allocate
gains bss --pages=auto "$PF_BIN/memory_fortran" common
for program in "$regions" "$regions-no-pie" "$regions-medium"; do
    gains bss --pages=auto "$program" bss
done
gains bss --pages=auto "$regions" late_library
gains mmap --regions=mmap "$regions" mapping
gains stack --regions=stack "$regions" thread_stack
# shellcheck disable=SC3045 # every sh that we meet has ulimit -s
(ulimit -s 131072 && gains stack --regions=stack "$regions" main_stack)
gains data --regions=data "$PF_BIN/memory_image" data
gains text --regions=text "$PF_BIN/memory_image" text
rm "/tmp/perf-$(json r.json pid).map"

# The report is of the peak, and its bytes are the kernel's.
fit "$regions" heap 200
is $(($(region heap large_bytes) / 1048576 - $(figure thp_mib))) -le 4 "MiB more reported than the kernel saw"
is $(($(region heap large_bytes) / 1048576)) -ge "$(figure thp_mib)" "MiB on large pages, reported of a freed array"
is $(($(region heap resident_bytes) / 1048576)) -ge 200 "MiB reported of a freed array"
mostly_large

for kind in heap bss; do
    ok env LD_PRELOAD="$PF_SHIM" "$regions" $kind
    mostly_large
    lacks err .
    fit --pages base "$regions" $kind
    is "$(figure thp_mib)" -eq 0 "MiB of THP under --pages base"
    is "$(region $kind large_bytes)" -eq 0 "large bytes reported under --pages base"
done
fit --pages heap=base "$regions" bss
mostly_large

is $# -ge 1 "linkers"
for linker; do
    ok env WITH_THREAD=1 "$PF_CLI" run --regions all "$PF_BIN/memory_library_user-$linker"
    has_times out '^constructed$' 1
    mostly_large
done
ok env LD_PRELOAD="$PF_SHIM $PF_BIN/libmemory_first.so" "$regions" heap
has out 'early blocks survived'
mostly_large

# A profiler of malloc keeps working, on either side of the shim in the launcher's LD_PRELOAD.
profiler=$PF_BIN/libmalloc_profiler.so
for preloads in "$profiler $PF_SHIM" "$PF_SHIM $profiler"; do
    ok env LD_PRELOAD="$preloads" "$PF_CLI" run "$regions" heap
    mostly_large
    is "$(figure calls)" -gt 0 "the profiler's calls"
done

fit --regions all "$regions" mapping_calls
fit --regions all "$regions" segment
for hazard in forks forks_with_threads discards protects keeps_from_child; do
    ok "$PF_BIN/memory_hazards" $hazard
    fit "$PF_BIN/memory_hazards" $hazard
done

fit --pages bss=1G "$regions" bss
mostly_large
is "$(warnings)" -eq 1 "warnings"
has err '(no aligned 1G page fits|has no 1G pages).* so \.bss is on 2M'
exits 125 "$PF_CLI" run --strict --pages bss=1G "$regions" bss
lacks out .
