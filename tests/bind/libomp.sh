#!/bin/sh
# What only libomp has: fork, other tools, and its layer for code built by gcc.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
teams=$PF_BIN/bind_teams_clang host=$PF_BIN/bind_host tool=$PF_BIN/bind_tool.so

reversed "$teams" team fork=team team
shows fork "$both"
shows childs_team "$b/$a"
shows team "$b/$a" "$b/$a"

# It starts afresh, and without a tool.
reversed "$teams" team pause counts team
shows counts 2/2/2/2/2
shows team "$b/$a" "$both/$both"
has_times err "so its threads are not pinned" 1

# libomp sizes its team by the mask of a thread that libgomp's team has pinned.
reversed "$host" now="$PF_BIN/bind_plugin_gcc.so" run=0 now="$PF_BIN/bind_plugin_clang.so" run=1 run=0
shows plugin "$b/$a" "$b/$a" "$b/$a"
preloaded RUN_IN_CONSTRUCTOR=1 "$host" now="$PF_BIN/bind_plugin_clang.so"
shows constructor "$a/$b"

# As conda installs it.
ok "$teams" maps
mkdir conda
ln -s "$(awk '/libomp/ { print $NF; exit }' out)" conda/libgomp.so.1
preloaded LD_LIBRARY_PATH="$scratch/conda" PAGEFIT_BIND="$b,$a" "$PF_BIN/bind_teams_gcc" dynamic nested=2 maps
lacks out 'libgomp\.so'
shows dynamic "$b/$a"
shows nested "$b/$both/$a/$both"

# Another tool sees what it would see alone.
ok env OMP_TOOL_LIBRARIES="$tool" "$teams" team team
shows tool_saw 4/2
for setting in OMP_TOOL_LIBRARIES="absent.so:$tool" LD_PRELOAD="$tool $PF_SHIM" LD_PRELOAD="$PF_SHIM $tool"; do
    preloaded "$setting" PAGEFIT_BIND="$b,$a" "$teams" team team
    shows tool started
    shows tool_saw 4/2
    shows team "$b/$a" "$b/$a"
    silent
done
reversed "$PF_BIN/bind_teams_with_tool" team team
shows tool_saw 4/2
shows team "$b/$a" "$b/$a"
preloaded TOOL_DECLINES=1 OMP_TOOL_LIBRARIES="$tool" "$teams" team
lacks out tool_saw
shows team "$a/$b"
preloaded "$host" now="$PF_BIN/bind_plugin_with_tool.so" run=0
shows tool started
ok env OMP_TOOL=disabled "$PF_CLI" run "$teams" team
has err "tool interface is switched off"
