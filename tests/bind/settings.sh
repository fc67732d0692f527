#!/bin/sh
# settings.sh PROGRAM: the user's variables, bad CPUs, and what the report says.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
teams=$PF_BIN/$1

reversed --report r.json "$teams" team=1 team
is "$(json r.json threads.length)" -eq 2 "threads"
is "$(json r.json threads.1.omp_thread)" -eq 1 "thread number"
is "$(json r.json threads.0.cpus)/$(json r.json threads.1.cpus)" = "$b/$a" "reported masks"
is "$(json r.json threads.0.seen)/$(json r.json threads.1.seen)" = "$b/$a" "CPUs seen"
lacks err shared

run --bind "$a" "$teams" team
has_times err "threads shared CPU $a" 1
run "$teams" team=3
has err "3 threads shared 2 CPUs"
preloaded "$teams" team=3
silent

for setting in "OMP_PLACES={$b},{$a}" "GOMP_CPU_AFFINITY=$b $a"; do
    ok env "$setting" "$PF_CLI" run --report r.json "$teams" team
    shows team "$b/$a"
    has err "${setting%%=*} is set"
    is "$(json r.json threads.0.cpus)/$(json r.json threads.1.cpus)" = "$b/$a" "reported masks"
    preloaded "$setting" PAGEFIT_BIND=close "$teams" team
    shows team "$b/$a"
    has_times err "${setting%%=*} is set.*'close' is not applied" 1
done
for setting in OMP_PROC_BIND=false KMP_AFFINITY=none; do
    preloaded "$setting" "$teams" team
    shows team "$both/$both"
    silent
done

for way in "$PF_CLI run --quiet" "env LD_PRELOAD=$PF_SHIM"; do
    # shellcheck disable=SC2086 # a command and its arguments
    xl() {
        options=$1
        shift
        ok env XLSMPOPTS="$options" "$@" $way "$teams" team
    }
    xl "startproc=$b:stride=1"
    shows team "$b/$both"
    xl ": STARTPROC = $a : stride=$((b - a)) : spins=0"
    shows team "$a/$b"
    xl "procs=$b,$a:parthds=3"
    shows team "$b/$a/$b"
    xl "procs=$b,$a:parthds=3" OMP_NUM_THREADS=1
    shows team "$b"
    xl "startproc=$a:stride=1" OMP_PROC_BIND=false
    shows team "$both/$both"
done

exits 125 taskset -c "$a" "$PF_CLI" run --bind "$a,$b" "$teams" team
has_times err . 1
has err "needs CPU $b, but this job may use only CPUs $a"
lacks out team
ok env XLSMPOPTS="startproc=$((b + 1))" "$PF_CLI" run "$teams" team
has_times err "needs CPU $((b + 1))" 1
shows team "$a/$b"
preloaded PAGEFIT_BIND="$b,$((b + 1))" "$teams" team team=1 team
has_times err . 1
has err "needs CPU $((b + 1))"
shows team "$a/$b" "$a/$b"
exits 125 env LD_PRELOAD="$PF_SHIM" PAGEFIT_STRICT=1 PAGEFIT_BIND="$((b + 1))" "$teams" team

# Two jobs of one thread, alive together, are both left to the scheduler.
for job in 1 2; do
    OMP_NUM_THREADS=1 "$PF_CLI" run --quiet "$teams" team await=done >"job$job" &
done
until [ -s job1 ] && [ -s job2 ]; do sleep 0.1; done
touch "done"
wait
cat job1 job2 >out
shows team "$both" "$both"

# hwloc runs outside the program's process, and leaves no variable behind.
preloaded "$teams" team maps
has out libpagefit-preload
lacks out 'hwloc|libxml|HWLOC_'

# A machine that lacks the job's CPUs is as good as no hwloc.
elsewhere="HWLOC_SYNTHETIC=pu:2(indexes=2000,2001)"
preloaded "$elsewhere" "$teams" team
shows team "$both/$both"
has_times err "threads are not pinned" 1
exits 125 env "$elsewhere" "$PF_CLI" run --strict --pages base "$teams" team
has err "threads are not pinned"
