#!/bin/sh
# quota.sh PROGRAM...: a team of 8 under a quota of 2 CPUs keeps its size, is not pinned, and does not spin.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"
unset OMP_WAIT_POLICY
export OMP_DISPLAY_ENV=true

# team QUOTA PROGRAM
team() {
    ok in_cgroup "cpu.max=$1 100000" "$PF_CLI" run --counters off --report r.json "$PF_BIN/$2" team
}

for program; do
    team 200000 "$program"
    is "$(json r.json threads.length) $(json r.json threads.1.cpus)" = "8 0-7" "the team's size and a mask"
    has err 'CPU quota .*OMP_NUM_THREADS=2'
    has err "OMP_WAIT_POLICY ?= ?'PASSIVE'"
done

# libgomp shows PASSIVE in any case, but not this count.
export OMP_DISPLAY_ENV=verbose
ok in_cgroup "cpu.max=200000 100000" env LD_PRELOAD="$PF_SHIM" "$PF_BIN/$1" team
has err "GOMP_SPINCOUNT = '0'"

echo "Not if the user has chosen how to wait, nor where the team fits."
OMP_WAIT_POLICY=active team 200000 "$1"
lacks err "GOMP_SPINCOUNT = '0'"
team 800000 "$1"
lacks err "GOMP_SPINCOUNT = '0'|quota"
has err 'pinned'
