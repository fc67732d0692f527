#!/bin/sh
# Tasks of the real srun and sbatch, and the task prolog that the administrators' guide shows.
# shellcheck source=tests/slurm/lib.sh
. "$PF_TESTS/slurm/lib.sh"
teams=$PF_BIN/bind_teams_gcc

sed "s|/opt/pagefit/lib/libpagefit-preload.so|$PF_SHIM|" /examples/task_prolog.sh >prolog
chmod +x prolog
start_slurm

# tasks ARG...: srun, with the lines in the order of the ranks.
tasks() {
    ok srun --label "$@"
    sort -o out out
    sed -i 's/^[0-9]*: //' out
}

tasks -n 2 --cpu-bind=none "$teams" team=1
shows team1 "$both" "$both"
tasks -n 2 --cpu-bind=none "$PF_CLI" run --report '%j-%r.json' "$teams" team=1
shows team1 "$a" "$b"
has_times err 'summary of' 1
is "$(json 2-1.json threads.0.cpus)" = "$b" "the mask of job 2's rank 1"
tasks -n 2 -c 1 --cpu-bind=map_cpu:1,0 "$PF_CLI" run "$teams" team
shows team "$b" "$a"
tasks -n 1 -c 2 "$PF_CLI" run "$teams" team
shows team "$a/$b"

echo "A batch script is no rank, but what it starts with srun is."
cat >job <<END
#!/bin/sh
"$PF_CLI" run "$teams" team
srun --cpu-bind=none "$PF_CLI" run "$teams" team=1 | sort
touch ended
END
ok sbatch -n 2 --output out.batch job
await test -e ended
cp out.batch out
shows team "$a/$b"
shows team1 "$a" "$b"

echo "The shell of --pty is one task, and an srun that is typed there has ranks again."
cat >typed <<END
"$PF_CLI" run "$teams" team >alone
srun --overlap --cpu-bind=none sh -c '"$PF_CLI" run "$teams" team=1; true' </dev/null | sort >ranks
exit
END
ok script -qec 'srun -n 2 --cpu-bind=none --pty sh' /dev/null <typed
cat alone ranks >out
shows team "$a/$b"
shows team1 "$a" "$b"

echo "The prolog switches pagefit on, and a user can switch it off."
tasks -n 2 --cpu-bind=none --task-prolog "$PWD/prolog" "$teams" team=1
shows team1 "$a" "$b"
silent
PAGEFIT_DISABLE=1 tasks -n 2 --cpu-bind=none --task-prolog "$PWD/prolog" "$teams" team=1
shows team1 "$both" "$both"

echo "scancel leaves a summary and a report, of the program that a task's script has started."
srun -n 1 -c 2 --job-name cancelled "$PF_CLI" run --report r.json sh -c "$PF_BIN/job_worker fill=32 team ready wait; true" 2>job.err &
await test -e ready
ok scancel --name cancelled
exits 143 wait $!
has_times job.err 'summary of job_worker.*ended by SIGTERM' 1
is "$(json r.json signal)" -eq 15 signal
