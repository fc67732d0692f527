#!/bin/sh
# The folders include each other in order, and each library has one user.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

# gawk takes thirty times as long.
faults_in() (
    cd "$1"
    find src preload -name '*.[ch]' -exec mawk -f "$PF_TESTS/layout/includes.awk" {} +
)

ok faults_in "$PF_TESTS/.."
lacks out .

# The benchmarks are unmodified programs.
exits 1 grep -il pagefit "$PF_TESTS"/../benchmarks/*.[ch]

echo "Control: a tree with one fault of each kind."
mkdir -p src/base src/heap src/bind src/stray preload
echo '#include "os/file.h"' >src/base/upward.c
echo '#  include <image/bss.h>' >src/heap/sideways.h
echo '#include "../runtime/runtime.h"' >src/heap/roundabout.c
echo '#include <hwloc/bitmap.h>' >preload/header.c
echo 'dlopen("libpapi.so.7.0", 0);' >src/bind/loader.c
echo 'int stray;' >src/stray/new.c
printf '#include %s\n' '"bind/plan.h"' '"os/file.h"' '<hwloc.h>' '<sys/mman.h>' >src/bind/good.c
ok faults_in .
has out 'upward.c:1: base may not include os'
has out 'sideways.h:1: heap may not include image'
has out 'roundabout.c:1: include a header, by its path'
has out 'header.c:1: only bind may use hwloc'
has out 'loader.c:1: only counters may use papi'
has out 'new.c:1: stray has no place'
has_times out . 6
