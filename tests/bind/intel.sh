#!/bin/sh
# Intel's runtime, shared and static. The static one is libomp inside the program.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
# shellcheck source=tests/support/wheels.sh
. "$PF_TESTS/support/wheels.sh"
intel_openmp

ok clang -O1 -fopenmp -D_GNU_SOURCE -I"$PF_TESTS" -c "$PF_TESTS/bind/teams.c"
ok clang teams.o -o shared "$intel/libiomp5.so" -Wl,-rpath,"$intel" -pthread -ldl
ok clang teams.o -o static "$intel/libiomp5.a" -pthread -ldl -lm

for teams in ./shared ./static; do
    ok $teams team
    shows team "$both/$both"
    reversed $teams team counts helper fork=team team
    shows team "$b/$a" "$b/$a"
    shows counts 2/2/2/2/2
    shows helper "$both"
    shows childs_team "$b/$a"
    preloaded OMP_TOOL_LIBRARIES="$PF_BIN/bind_tool.so" $teams team team
    shows team "$a/$b" "$a/$b"
    shows tool_saw 4/2
    ok env KMP_AFFINITY=none "$PF_CLI" run $teams team
    shows team "$both/$both"
    has err "KMP_AFFINITY is set"
done
