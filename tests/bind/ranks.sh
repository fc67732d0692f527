#!/bin/sh
# Ranks by their launchers' variables.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
teams=$PF_BIN/bind_teams_gcc

export SLURM_JOB_ID=9 SLURM_NTASKS=7 SLURM_TASKS_PER_NODE='2(x3),1' SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NODEID=0
run "$teams" team
shows team "$a/$b"

# task RANK [VARIABLE=VALUE...] COMMAND...
task() {
    rank=$1
    shift
    ok env SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=7 SLURM_STEP_TASKS_PER_NODE='2(x3),1' SLURM_PROCID="$rank" \
        SLURM_NODEID=$((rank / 2)) SLURM_LOCALID=$((rank % 2)) "$@"
}

task 0 "$PF_CLI" run --report 'rank%r.json' "$teams" team=1 team helper
shows team1 "$a"
shows team "$a/$a"
shows helper "$both"
has err "threads shared CPU $a"
task 5 OMP_NUM_THREADS=1 "$PF_CLI" run --report 'rank%r.json' "$teams" team
shows team "$b"
silent
is "$(json rank5.json threads.0.cpus)" = "$b" "reported mask"
task 5 OMP_NUM_THREADS=1 LD_PRELOAD="$PF_SHIM" sh -c "'$teams' team; true"
shows team "$b"
task 6 "$PF_CLI" run "$teams" team
shows team "$a/$b"

# A team that outnumbers its share is kept in it only if its threads soon stop spinning.
unset OMP_WAIT_POLICY
task 1 OMP_DISPLAY_ENV=verbose "$PF_CLI" run "$teams" team
shows team "$b/$b"
has err "GOMP_SPINCOUNT = '100'"
for setting in OMP_WAIT_POLICY=active GOMP_SPINCOUNT=infinite; do
    task 1 $setting "$PF_CLI" run "$teams" team
    shows team "$both/$both"
done
task 1 LD_PRELOAD="$PF_SHIM" "$teams" team=2
shows team2 "$both/$both"
task 6 "$PF_CLI" run env
lacks out GOMP_SPINCOUNT
task 1 "$PF_CLI" run --bind none env
lacks out GOMP_SPINCOUNT

# The other launchers run inside an allocation, whose variables they leave. # is the rank.
export OMP_WAIT_POLICY=passive SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 SLURM_STEP_TASKS_PER_NODE=1
while read -r variables; do
    for rank in 0 1; do
        # shellcheck disable=SC2046 # one word each
        ok env $(echo "$variables" | tr '#' $rank) OMP_NUM_THREADS=1 "$PF_CLI" run "$teams" team
        shows team "$(allowed_cpu $((rank + 1)))"
    done
done <<END
PALS_RANKID=# PALS_LOCAL_RANKID=# PALS_LOCAL_SIZE=2
FLUX_TASK_RANK=# FLUX_TASK_LOCAL_ID=# FLUX_JOB_SIZE=6 FLUX_JOB_NNODES=3
MV2_COMM_WORLD_RANK=# MV2_COMM_WORLD_SIZE=2 MV2_COMM_WORLD_LOCAL_RANK=# MV2_COMM_WORLD_LOCAL_SIZE=2
JSM_NAMESPACE_RANK=# JSM_NAMESPACE_SIZE=2 JSM_NAMESPACE_LOCAL_RANK=# JSM_NAMESPACE_LOCAL_SIZE=2
PMI_RANK=# PMI_SIZE=2 MPI_LOCALRANKID=# MPI_LOCALNRANKS=2
END

# Ranks that cannot be counted must not all take the first CPU.
unset SLURM_STEP_ID SLURM_STEP_NUM_TASKS SLURM_STEP_TASKS_PER_NODE
for variable in PMIX_RANK ALPS_APP_PE PALS_RANKID; do
    ok env $variable=0 "$PF_CLI" run "$teams" team
    shows team "$both/$both"
    has err "it is not known which other ranks"
done
