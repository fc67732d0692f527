#!/bin/sh
# The summary of a job of several processes.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
# shellcheck source=tests/job/lib.sh
. "$PF_TESTS/job/lib.sh"
cp "$worker" solver
cp "$worker" plotter

echo "It leads with the most CPU time, not the most memory, and leaves helpers out."
run --report r.json sh -c './solver fill=16 team=300; ls; ./plotter fill=128; date'
has_times err 'summary of solver, the busiest of 2 processes' 1
has err ' 2 .* solver$'
has err ' 1 .* plotter$'
lacks err 'took turns|not counted'
is "$(json r.json by_process.0.cpu_ms)" -ge 590 "ms of CPU time"
is "$(json r.json by_process.1.peak_bytes)" -ge 134217728 "peak bytes"
is "$(json r.json by_process.1.started_ms)" -ge 290 "ms before the second process"
ok "$PF_CLI" report r.json --html page.html
has page.html plotter

echo "A pool's workers have rows, and are counted."
run --report r.json ./solver pool=2 spin=200
is "$(json r.json processes)" -eq 3 processes
is "$(json r.json by_process.1.cpu_ms)" -ge 190 "ms of CPU time"
is "$(json r.json by_process.1.cpus)" = "$both" CPUs
lacks err 'took turns|not counted'

ok taskset -c "$b" "$PF_CLI" run --report r.json ./solver pool=3 spin=200
has err "warning +3 busy processes were confined to CPU $b"
is "$(json r.json advice.kind)" = crowded advice

echo "Workers that are ended by a signal have rows too, and all count, however many."
run --report r.json ./solver fill=32 pool=70 raise=15
is "$(json r.json processes)" -eq 71 processes
has err 'and 63 more'
has err 'solver, SIGTERM$'

run --report r.json ./solver dismiss=110 dismiss=110 dismiss=110 dismiss=110
is "$(json r.json processes)" -eq 5 processes

run --report r.json ./solver two_teams
has err 'threads +2 '
