#!/bin/sh
# A setuid program takes nothing from its caller: no variable, config file or profile.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"
set_thp madvise

cp "$PF_BIN/safety_privileged" preloaded
cp "$PF_BIN/safety_privileged_linked" linked
mkdir -p config/pagefit
chmod -R 777 config

# try PROGRAM HEEDED [VARIABLE=VALUE...]: the settings keep the heap off large pages.
try() {
    program=$1 heeded=$2
    shift 2
    ok as_user env "$@" "./$program"
    if [ "$heeded" = yes ]; then
        is "$(figure privileged)$(figure large_percent)" = 00 "privilege, and percent on large pages"
    else
        is "$(figure privileged)" -eq 1 "privilege"
        is "$(figure large_percent)" -ge 80 "percent on large pages"
        is "$(figure hwloc)" -eq 0 "hwloc is loaded"
        lacks err 'MISSPELT|summary|profile'
    fi
}

# Without the setuid bit, as the control, and with it.
both() {
    chmod 755 "$1"
    try "$1" yes "$2" "$3"
    [ "$3" != "PAGEFIT_REPORT=$PWD/r.json" ] || rm r.json
    chmod 4755 "$1"
    try "$1" no "$2" "$3" PAGEFIT_PAGES=base PAGEFIT_MISSPELT=1 PAGEFIT_VERBOSE=1 PAGEFIT_BIND=spread "PAGEFIT_JOB=1:0:0:0:0:0:0"
    [ ! -e r.json ] || fail "the caller had a file written"
}

ok as_user env PAGEFIT_MISSPELT=1 ./linked
has err MISSPELT
is "$(figure hwloc)" -eq 1 "hwloc is loaded"
chmod 4755 linked
try linked no PAGEFIT_MISSPELT=1
is "$(figure bound)" -eq 0 "binding, which needs hwloc"

ok as_user "$PF_CLI" profile set ./preloaded --pages base
echo "$PF_SHIM" >/etc/ld.so.preload
trap 'rm /etc/ld.so.preload' EXIT
both preloaded A=1 A=1
rm -r config/pagefit/profiles
both preloaded HUGETLB_MORECORE=no "PAGEFIT_REPORT=$PWD/r.json"
echo 'regions = bss' >config/pagefit/pagefit.conf
both preloaded A=1 A=1
