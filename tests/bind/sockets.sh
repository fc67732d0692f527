#!/bin/sh
# sockets.sh PROGRAM...: in the guest with 2 sockets of 2 cores of 2 threads. CPUs 0 and 1 are one core.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"
export PAGEFIT_COUNTERS=off # they are slow to start in a guest

# gives TEAM COMMAND...
gives() {
    team=$1
    shift
    ok "$@"
    is "$(figure team)" = "$team" "masks"
}

# hear COUNT: waits for a line from each of that many ranks, and puts their values in $teams_seen.
hear() {
    teams_seen='' rank=0
    while [ $rank -lt "$1" ]; do
        read -r _ value <rank$rank
        teams_seen=${teams_seen:+$teams_seen }$value rank=$((rank + 1))
    done
}

# ranks MASK...: runs a rank on each mask, all at once. They write to FIFOs, since polling is slow in a guest.
mkfifo rank0 rank1 rank2 rank3
ranks() {
    rank=0
    for mask; do
        OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_SIZE=$# OMPI_COMM_WORLD_LOCAL_RANK=$rank \
            OMPI_COMM_WORLD_LOCAL_SIZE=$# taskset -c "$mask" "$PF_CLI" run --quiet "$teams" main \
            await=go team await=done 1<>rank$rank &
        rank=$((rank + 1))
    done
    hear $# # as MPI_Init would hold them
    : >go
    hear $#
    : >"done"
    wait
    rm go "done"
    echo "+ ranks on $*: $teams_seen"
}

for program; do
    teams=$PF_BIN/$program
    gives 0-7/0-7/0-7/0-7/0-7/0-7/0-7/0-7 "$teams" team
    gives 0/1/2/3/4/5/6/7 as_user "$PF_CLI" run --report r.json "$teams" idler team helper spawn
    is "$(figure workers_helper) $(figure system)" = "0-7 0-7" "masks of a helper and a child"
    is "$(json r.json threads.3.node) $(json r.json threads.4.node)" = "0 1" "nodes"
    rm r.json
    gives 1/4/5 env LD_PRELOAD="$PF_SHIM" taskset -c 1,4,5 "$teams" team

    ok "$PF_CLI" run --bind spread "$teams" team=2 team=4 team=3
    is "$(figure team2) $(figure team4) $(figure team3)" = "0/4 0/2/4/6 0/2/4" "masks"
    ok "$PF_CLI" run "$teams" team=4 team=2
    is "$(figure team4) $(figure team2)" = "0/2/4/6 0-7/0-7" "masks"
done

teams=$PF_BIN/$1
gives 0/1/2 env OMP_NUM_THREADS=3 "$PF_CLI" run --bind close "$teams" team
gives 0/2/4/6/1 env OMP_NUM_THREADS=5 "$PF_CLI" run --bind cores "$teams" team
gives 1/4/7/0-7 env XLSMPOPTS=startproc=1:stride=3:parthds=4 "$PF_CLI" run "$teams" team
gives 2/3/6 in_cgroup cpuset.cpus=2,3,6 "$PF_CLI" run "$teams" team

export OMP_NUM_THREADS=2
ranks 0-7 0-7 0-7 0-7
is "$teams_seen" = "0/1 2/3 4/5 6/7" "four ranks on one mask"
ranks 0-3 4-7 0-3 4-7
is "$teams_seen" = "0/1 4/5 2/3 6/7" "ranks dealt out over the sockets"
ranks 0-3 0-3 4-7 4-7
is "$teams_seen" = "0/1 2/3 4/5 6/7" "ranks in blocks"
ranks 4-7 0-3
is "$teams_seen" = "4/6 0/2" "a socket each"
ranks 2-3,6-7 2-3,6-7
is "$teams_seen" = "2/3 6/7" "two ranks on one sparse mask"

# The other ranks are nowhere to be seen. Two could each have a socket, but four could not.
alone="env OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_LOCAL_RANK=1 taskset -c 4-7 env"
# shellcheck disable=SC2086 # a command and its arguments
{
    gives 4/6 $alone OMPI_COMM_WORLD_LOCAL_SIZE=2 "$PF_CLI" run "$teams" team
    gives 4-7/4-7 $alone OMPI_COMM_WORLD_LOCAL_SIZE=4 "$PF_CLI" run --bind cores "$teams" team
}
has_times err "not known which other ranks have this rank's mask" 1

OMP_NUM_THREADS=1
ranks 0-7 0-7
is "$teams_seen" = "0-3 4-7" "small teams keep to their shares"

ok env OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_LOCAL_RANK=1 OMPI_COMM_WORLD_LOCAL_SIZE=4 "$PF_CLI" run --dry-run
has out 'shared by 4 ranks; this one gets 2-3'
has out '\[0:r 1:r\] \[2:t0 3:-\]'

# SMT off leaves gaps in the numbers.
for cpu in 1 3 5 7; do echo 0 >/sys/devices/system/cpu/cpu$cpu/online; done
unset OMP_NUM_THREADS
gives 0/2/4/6 "$PF_CLI" run "$teams" team
gives 2/4/6/0-7 env XLSMPOPTS=startproc=2:stride=2 "$PF_CLI" run "$teams" team
gives 0/0-7/2/0-7 env XLSMPOPTS=startproc=0:stride=1 "$PF_CLI" run "$teams" team
has err 'CPU 1, which this job may not use'
