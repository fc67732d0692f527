#!/bin/sh
# What takes root or another user: core dumps, the OOM killer, and others' processes.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"
# shellcheck source=tests/job/lib.sh
. "$PF_TESTS/job/lib.sh"

echo "The kernel logs the same fault, and dumps a core."
echo 1 >/proc/sys/debug/exception-trace
echo core.%s >/proc/sys/kernel/core_pattern
# shellcheck disable=SC3045 # every shell has it
ulimit -c unlimited
exits 139 "$PF_CLI" run "$worker" segv
has err 'summary of job_worker, ended by SIGSEGV'
ok test -s core.11
ok dmesg
has out 'job_worker.*(segfault|unhandled).*(at 8 |\(11\)|translation fault)'
exits 134 "$PF_CLI" run "$worker" team abort
has err 'ended by SIGABRT'
ok test -s core.6

echo "The first process of a namespace ignores what it does not handle."
ok unshare -pf "$PF_CLI" run sh -c 'kill $$; echo alive'
has out alive

start in_cgroup memory.max=200M "$PF_CLI" run --report r.json "$worker" fill=32 ready wait
until_true test -e r.json
exits 125 as_user "$PF_CLI" watch "$pid"
has err 'is not yours'
ok "$PF_CLI" watch "$pid"
has out 'job_worker, under pagefit'
echo 1M >"/sys/fs/cgroup$(cut -d : -f 3 "/proc/$pid/cgroup")/memory.max"
ends 137
is "$(json r.json partial)" = true "the report that the OOM killer leaves"
