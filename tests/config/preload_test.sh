#!/bin/sh
# Settings under a bare LD_PRELOAD.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

# preloaded STATUS [VARIABLE=VALUE...]: runs a program that prints "ran".
preloaded() {
    expected=$1
    shift
    exits "$expected" env LD_PRELOAD="$PF_SHIM" "$@" echo ran
}

preloaded 0
lacks err .

for setting in PAGEFIT_PAGES=3M PAGEFIT_BIND=far PAGEFIT_MOUNT=/proc; do
    preloaded 0 "$setting"
    has out ran
    has_times err . 1
    has err "^pagefit: $setting: "
    preloaded 0 "$setting" PAGEFIT_QUIET=1
    lacks err .
    preloaded 125 "$setting" PAGEFIT_STRICT=1 PAGEFIT_QUIET=1
    lacks out ran
    has_times err . 1
done

preloaded 0 HUGETLB_SHARE=1 PAGEFIT_STRICT=1
has_times err 'HUGETLB_SHARE is ignored' 1
preloaded 0 PAGEFIT_PAGES=3M PAGEFIT_STRICT=1 HUGETLB_RESTRICT_EXE=solver
lacks err .

# The user's file is read, and a relative report stays where the program started.
mkdir -p config/pagefit elsewhere
echo 'report = r.json' >config/pagefit/pagefit.conf
# shellcheck disable=SC2016 # the large value makes the shell more than a helper
ok env LD_PRELOAD="$PF_SHIM" sh -c 'cd elsewhere; large=$(seq 1000000)'
is "$(json r.json format)" = 1 "the report's format"
