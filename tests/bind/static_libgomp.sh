#!/bin/sh
# libgomp inside the program.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
teams=$PF_BIN/bind_teams_static_gomp

ok "$teams" team maps
shows team "$both/$both"
lacks out 'libgomp\.so'

reversed --report r.json "$teams" team counts helper fork team
shows team "$b/$a" "$b/$a"
shows counts 2/2/2/2/2
shows helper "$both"
shows fork "$both"
is "$(json r.json threads.1.cpus)" = "$a" "the worker's reported mask"
preloaded "$teams" team
shows team "$a/$b"

# A team that grows is planned anew, the earlier workers too.
run --bind close "$teams" team=2 team=4
cp out static
run --bind close "$PF_BIN/bind_teams_gcc" team=2 team=4
prints_nothing diff out static

run --bind none "$teams" team
shows team "$both/$both"
has err "binding is switched off"
