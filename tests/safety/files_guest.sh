#!/bin/sh
# What another user leaves in a shared folder is never written to, and a full disk is no harm to the job. The
# kernel's own guards are off, as they are by default.
# shellcheck source=tests/guest/lib.sh
. "$PF_TESTS/guest/lib.sh"
for guard in symlinks regular fifos; do
    echo 0 >/proc/sys/fs/protected_$guard
done
mkdir -m 1777 shared
echo precious >target

# ends_well REPORT [AS...]: under a bare preload, which cannot refuse to start.
ends_well() {
    report=$1
    shift
    exits 7 "$@" env LD_PRELOAD="$PF_SHIM" PAGEFIT_REPORT="$PWD/$report" "$PF_BIN/runtime_endings" exits_at_once
}

as_user sh -c 'cd shared; ln -s ../target link; ln -s ../new dangling; mkfifo fifo; touch file; chmod 666 file'
ln -s shared/link own_link
for report in shared/link shared/dangling shared/fifo shared/file own_link; do
    exits 125 "$PF_CLI" run --report $report true
    has err 'another user has that name'
done
for report in shared/dangling shared/fifo shared/file; do
    ends_well $report
    has err 'cannot write the report .*Permission denied'
done
is "$(cat target shared/file)" = precious "the other files"
[ ! -e new ] || fail "a planted link was followed"

echo "A user's own link works there."
as_user ln -s mine shared/own
ends_well shared/own as_user
has shared/mine '"format": 1'

echo "The names for perf go into a file of our own, or nowhere."
chmod 666 target
for plant in 'ln -s' ln; do
    # shellcheck disable=SC2016 # the inner shell expands them
    ok sh -c 'echo "pid $$"; $1 "$PWD/target" /tmp/perf-$$.map; shift; exec "$@"' - "$plant" \
        "$PF_BIN/as_user" "$PF_CLI" run --counters off --regions text "$PF_BIN/memory_image" text
    has err "perf-$(figure pid).map cannot be written"
    is "$(cat target)" = precious "the planted link's target"
done

echo "A full disk."
mkdir small
mount -t tmpfs -o size=16k tmpfs small
trap 'cd /; umount "$scratch/small"' EXIT
echo earlier >small/r.json
exits 1 sh -c 'cat /dev/zero >small/filler'
has err 'No space left'
exits 7 "$PF_CLI" run --counters off --report small/r.json "$PF_BIN/launched"
has err 'cannot write the report .*No space left'
is "$(cat small/r.json)" = earlier "the earlier report"
is "$(find small -type f | wc -l)" -eq 2 "files on the disk"
# shellcheck disable=SC2016 # the inner shell expands it
exits 7 sh -c 'exec "$@" 2>small/log' - "$PF_CLI" run --counters off "$PF_BIN/launched"
