#!/bin/sh
# Memory that no malloc sees: TBB's allocator, and kmp_malloc, through which Intel Fortran allocates under OpenMP.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
# shellcheck source=tests/support/wheels.sh
. "$PF_TESTS/support/wheels.sh"
need_thp

check() {
    control "$PF_BIN/memory_allocators" "$@"
    is "$(figure arrays_percent) $(figure objects_percent)" = "0 0" "percent on large pages without pagefit"
    fit "$PF_BIN/memory_allocators" "$@"
    is "$(figure arrays_percent)" -ge 90 "percent of arrays on large pages"
    is "$(figure objects_percent)" -ge 90 "percent of small objects on large pages"
}

check libtbbmalloc.so.2 scalable_malloc
check libomp.so.5 kmp_malloc
intel_openmp
check "$intel/libiomp5.so" kmp_malloc
