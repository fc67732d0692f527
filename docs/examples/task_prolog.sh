#!/bin/sh
# Slurm's TaskProlog: each line "export NAME=VALUE" that it prints goes into the task's environment.
shim=/opt/pagefit/lib/libpagefit-preload.so
case ${LD_PRELOAD:-} in
*libpagefit-preload*) ;;
*) [ ! -r $shim ] || echo "export LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$shim" ;;
esac
