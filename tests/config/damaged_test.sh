#!/bin/sh
# A config file or a report that is no such thing is refused at once, and never stops a preloaded job.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

mkdir -p config/pagefit
file=config/pagefit/pagefit.conf

# refused CONFIG_MESSAGE REPORT_MESSAGE
refused() {
    exits 125 timeout 20 "$PF_CLI" run true
    has_times err . 1
    has err "pagefit.conf: .*$1"
    ok timeout 20 env LD_PRELOAD="$PF_SHIM" PAGEFIT_STRICT=1 echo ran
    has out ran
    has_times err . 1
    has err "$1.*The whole file is ignored"
    lacks out '"format"'
    exits 125 timeout 20 "$PF_CLI" report $file
    has_times err . 1
    has err "$2"
    rm -r $file
}

mkfifo $file
refused 'a pipe' 'nothing wrote to'
mkdir $file
refused 'a folder' 'Name the reports in it'
ln -s /dev/zero $file
refused 'a device' 'not valid JSON'
truncate -s 50G $file
refused 'larger than 64 KiB' 'larger than 256 MiB'
{ printf 'report = -\n' && head -c 2000 "$PF_CLI"; } >$file
refused 'no text' 'not valid JSON'
{ printf 'report = -\n' && seq 1000; } >$file
refused 'no settings' 'not valid JSON'
printf '\377\376{\0}\0' >$file
refused 'UTF-16' 'UTF-16'

ln -s /dev/null $file
ok "$PF_CLI" run --quiet true
lacks err .

# A report is still read after an editor has saved it, and from a pipe whose writer is slow.
saved=$PF_TESTS/report/saved/format-1.json
ok "$PF_CLI" report "$saved"
mv out expected
{ printf '\357\273\277' && sed 's/$/\r/' "$saved"; } >windows.json
ok "$PF_CLI" report windows.json
cmp out expected || fail "a byte order mark changed the report"
{ sleep 1.2 && cat "$saved"; } | "$PF_CLI" report /dev/stdin >out
cmp out expected || fail "a pipe changed the report"
