# shellcheck shell=sh
# A real Slurm of one node, from Debian's packages. Its daemons run as root, so it gets a guest, which has only loopback.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"

[ "${PF_GUEST:-}" = x86-slurm ] || fail "this script runs only in the guest x86-slurm"

# await COMMAND...: until it succeeds.
await() {
    deadline=$(($(date +%s) + 60))
    while [ "$(date +%s)" -lt $deadline ]; do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.1
    done
    tail ./*.log >&2
    fail "waited in vain for: $*"
}

daemon() {
    "$@" >"$1.log" 2>&1 </dev/null &
}

is_idle() {
    [ "$(sinfo --noheader --format %T)" = idle ]
}

start_slurm() {
    # getaddrinfo takes a machine with only 127.0.0.1 to have no IPv4.
    ip address add 127.0.0.2/8 dev lo
    printf '%s\n' '127.0.0.1 localhost guest' >/etc/hosts
    plugins=$(echo /opt/lib/*/slurm-wlm)
    export PATH="$PATH:/opt/bin:/opt/sbin" LD_LIBRARY_PATH="$plugins:${plugins%/*}" SLURM_CONF="$PWD/slurm.conf"
    mkdir state spool
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=guest(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$PWD/munge.socket
PluginDir=$plugins
PlugStackConfig=/dev/null
MailProg=/bin/true
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeHostname=guest NodeAddr=127.0.0.1 Sockets=2
PartitionName=all Nodes=node Default=YES
END
    (umask 77 && head -c 128 /dev/urandom >munge.key)
    daemon munged --foreground --force --socket "$PWD/munge.socket" --key-file "$PWD/munge.key" \
        --pid-file "$PWD/munge.pid" --seed-file "$PWD/munge.seed"
    await test -S munge.socket
    daemon slurmctld-wlm -D
    await scontrol show partition
    daemon slurmd-wlm -D -N node -d /opt/sbin/slurmstepd-wlm
    await is_idle
}
