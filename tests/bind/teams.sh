#!/bin/sh
# teams.sh PROGRAM: thread i of the leading team is on place i, whatever the program does.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
teams=$PF_BIN/$1

ok "$teams" team counts
shows team "$both/$both"
shows counts 2/2/2/2/2

run "$teams" team counts
shows team "$a/$b"
shows counts 2/2/2/2/2
shows told_inside 1
preloaded "$teams" team
shows team "$a/$b"
silent
preloaded PAGEFIT_BIND="$b,$a" "$teams" team
shows team "$b/$a"
run --bind none "$teams" team
shows team "$both/$both"

# Each is the first region of its process, so that no earlier one can have done the pinning.
ok "$teams" standard
newer_forms="nonmonotonic_runtime reduction league"
[ "$(figure has_openmp_5)" = 1 ] || newer_forms=
for form in static auto dynamic guided runtime monotonic_dynamic monotonic_guided monotonic_runtime \
    sections $newer_forms; do
    preloaded PAGEFIT_BIND="$b,$a" "$teams" "$form"
    shows "$form" "$b/$a"
done

# Helpers that start first take no place.
reversed "$teams" idler offload idler team
shows team "$b/$a"

reversed "$teams" team=1 team=4 team=2 team=1 team=3
shows team1 "$b" "$b"
shows team4 "$b/$a/$b/$a"
shows team2 "$b/$a"
shows team3 "$b/$a/$b"
run "$teams" team=1 team=2 team=3 team=2
shows team1 "$both"
shows team2 "$a/$b" "$a/$b"
shows team3 "$both/$both/$both"

reversed "$teams" team=4 nested=2 nested=1 team=4
shows nested "$b/$both/$a/$both" "$b/$a"
shows team4 "$b/$a/$b/$a" "$b/$a/$b/$a"

# The places are one team's, for as long as its first thread lives.
reversed "$teams" team other team
shows other "$both/$both"
shows team "$b/$a" "$b/$a"
reversed "$teams" other team
shows other "$b/$a"
shows team "$b/$a"

reversed "$teams" team helper main fork vfork spawn main team exec
for child in helper c11_helper workers_helper fork execve execv execvp execvpe execl execlp execle system popen \
    posix_spawn posix_spawnp exec; do
    shows $child "$both"
done
shows main "$b" "$b"
shows team "$b/$a" "$b/$a"

# A mask that the program sets is its own, and its helpers inherit it.
for own in own own_raw; do
    run "$teams" "$own=$b" team=2
    shows team2 "$b/$b"
    run "$teams" team "$own=$b" helper spawn team=3 main
    shows helper "$b"
    shows system "$b"
    shows main "$b"
done
run "$teams" team "own=$a" helper team
shows helper "$a"
shows team "$a/$b" "$a/$both"
run "$teams" "own_worker=$a" repeat=1 team
shows team "$both/$a"
run "$teams" team "own_helper=$b" "visit=$b" team helper
shows own_helper "$b"
shows team "$a/$b" "$a/$b"
shows helper "$both"
