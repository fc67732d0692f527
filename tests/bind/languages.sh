#!/bin/sh
# C++ and Fortran, OpenBLAS's helpers, and the cost of a region.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"

for program in bind_cxx_gcc bind_cxx_clang bind_fortran; do
    ok "$PF_BIN/$program"
    shows team "$both/$both"
    reversed "$PF_BIN/$program"
    shows team "$b/$a"
    [ $program = bind_fortran ] || shows helper "$both"
done

for teams in "$PF_BIN/bind_teams_gcc" "$PF_BIN/bind_teams_clang"; do
    # OpenBLAS starts a helper as it is loaded, but only if it sees two CPUs.
    for steps in "load=libopenblas.so.0 team" "team load=libopenblas.so.0"; do
        rm -f out "done"
        # shellcheck disable=SC2086 # several steps
        LD_PRELOAD=$PF_SHIM PAGEFIT_COUNTERS=off PAGEFIT_BIND=close "$teams" $steps main await=done >out &
        until grep -qs main out; do sleep 0.1; done
        cat /proc/$!/task/*/status >tasks
        touch "done"
        wait $!
        shows team "$a/$b"
        awk -v own="$(basename "$teams" | cut -c 1-15)" '$1 == "Name:" { name = $2 }
            $1 == "Cpus_allowed_list:" && name == own { print $2 }' tasks >masks
        has_times masks "^$a$" 1
        has_times masks "^$b$" 1
        has masks "^$both$"
    done

    # Once the threads are pinned, more regions make no more calls in them. The worker's go by the clock.
    for regions in 10 300; do
        ok strace -f -o all -e trace=sched_setaffinity,sched_getaffinity,getcpu,gettid,prctl \
            env LD_PRELOAD="$PF_SHIM" PAGEFIT_BIND=close "$teams" repeat=$regions
        awk 'NR == FNR { if (/PR_SET_NAME, "pagefit"/) worker = $1; next } $1 != worker' all all >"calls$regions"
    done
    has calls10 sched_setaffinity
    # How the team's first calls interleave varies by a few.
    is "$(grep -c '(' calls300)" -le $(($(grep -c '(' calls10) + 4)) "system calls"
done
