#!/bin/sh
# NVHPC's and Cray's runtimes, for which a library of that name stands in.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
program=$PF_BIN/bind_vendor_user

reversed "$program"
shows OMP_PLACES "{$b},{$a}"
shows OMP_PROC_BIND close
has err "OMP_PROC_BIND is set, so the OpenMP runtime places the threads"
ok env OMP_PLACES=cores "$PF_CLI" run "$program"
shows OMP_PLACES cores
shows OMP_PROC_BIND unset
run --bind none "$program"
shows OMP_PLACES unset
run sh -c "'$program'; true"
has err "does not announce its teams"
