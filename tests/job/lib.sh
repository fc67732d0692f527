# shellcheck shell=sh disable=SC2034
# After lib.sh.
worker=$PF_BIN/job_worker

# until_true COMMAND...
until_true() {
    for _ in $(seq 600); do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.05
    done
    fail "waited in vain for: $*"
}

# start COMMAND...: in the background, until a worker is ready. It sets $job, and $pid to that worker's.
start() {
    rm -f ready r.json
    echo "+ $* &"
    "$@" >job.out 2>job.err &
    job=$!
    until_true test -e ready
    pid=$(cat ready)
}

# ends STATUS: of that job.
ends() {
    exits "$1" wait "$job"
    cp job.out out
    cp job.err err
}
