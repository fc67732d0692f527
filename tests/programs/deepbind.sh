#!/bin/sh
# numpy, opened with RTLD_DEEPBIND, works and has its arrays on large pages.
# shellcheck source=tests/programs/array.sh
. "$PF_TESTS/programs/array.sh"

# numpy would ask for huge pages itself.
export NUMPY_MADVISE_HUGEPAGE=0
cp "$PF_TESTS/programs/deepbind_job.py" .
same_on_large_pages 'python3 ../deepbind_job.py'
