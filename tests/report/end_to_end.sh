#!/bin/sh
# The summary and --report of an unmodified program, under the launcher and under a bare preload.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
export OMP_NUM_THREADS=2
program=$PF_BIN/report_workload
mib=1048576

# Both arrays are 32 MiB, and the one on the heap is freed before the end.
check_report() {
    is "$(json "$1" format)" = 1 "the format"
    is "$(json "$1" threads.length)" = 2 "threads"
    is "$(json "$1" threads.1.omp_thread)" = 1 "the second thread"
    for region in heap bss; do
        is "$(json "$1" regions.kind=$region.resident_bytes)" -ge $((30 * mib)) "the $region"
    done
}

ok "$PF_CLI" run --report r.json "$program"
check_report r.json
has_times out . 1
is "$(grep -vc '^pagefit: ' err)" = 0 "lines that are not marked as pagefit's"
is "$(wc -l <err)" -le 16 "the summary's length"
has err '^pagefit: summary of report_workload'
has err ' heap +[0-9.]+ MiB +[0-9]+% on '
has err ' threads +2 .*CPU'
mv err summary
ok "$PF_CLI" report r.json
is "$(grep '^pagefit:   [a-eh-mpt]' out)" = "$(grep '^pagefit:   [a-eh-mpt]' summary)" "the summary, shown again"

# The manual names every field.
sed -n 's/^ *"\([a-z_]*\)":.*/\1/p' r.json | sort -u >fields
has fields '^format$'
cat "$PF_TESTS/../docs/reports.md" "$PF_TESTS/../docs/numa.md" >manual
while read -r field; do
    has manual "\`$field\`"
done <fields

ok "$PF_CLI" run --pages base --quiet --report base.json "$program"
lacks err .
check_report base.json
is "$(json base.json regions.kind=heap.source)" = base "the source under --pages base"
is "$(json base.json regions.kind=heap.large_bytes)" = 0 "large bytes under --pages base"
is "$(json base.json regions.kind=heap.page_size)" = "$(getconf PAGESIZE)" "the size under --pages base"

ok env LD_PRELOAD="$PF_SHIM" PAGEFIT_REPORT='bare-%h-%r.json' "$program"
lacks err 'summary'
check_report "bare-$(uname -n)-0.json"

echo "Under a bare preload, helpers write no report."
mkdir small
for name in each-%p.json one.json; do
    ok env LD_PRELOAD="$PF_SHIM" PAGEFIT_REPORT="small/$name" sh -c 'hostname; date; ls; true'
    prints_nothing ls -A small
done
ok env LD_PRELOAD="$PF_SHIM" PAGEFIT_REPORT=small/%p.json sh -c "hostname; '$program'; date; true"
set -- small/*
is $# = 1 "reports"
check_report "$1"

echo "%j is the batch job's id, and other letters are refused."
ok env -u FLUX_JOB_ID SLURM_JOB_ID=4711 "$PF_CLI" run --report 'job-%j-%%p.json' "$program"
is "$(json job-4711-%p.json batch_job)" = 4711 "the batch job"
ok env -u FLUX_JOB_ID PBS_JOBID=../7.server LD_PRELOAD="$PF_SHIM" PAGEFIT_REPORT=%j.json "$program"
check_report _._7.server.json
for name in r%x.json r%; do
    exits 125 "$PF_CLI" run --report $name "$program"
    has err 'a % must begin %p'
    ok env LD_PRELOAD="$PF_SHIM" PAGEFIT_REPORT=$name "$program"
    has err 'a % must begin %p'
    [ ! -e $name ] || fail "$name was written"
done

ok "$PF_CLI" run --quiet --report /dev/stdout "$program"
is "$(sed -n '1s/ .*//p' out)" = sum "the program's line, which comes first"
sed 1d out >streamed.json
check_report streamed.json

mkfifo fifo
cat fifo >piped.json &
ok "$PF_CLI" run --report fifo "$program"
wait
check_report piped.json

latin1=$(printf 'caf\351')
ln -s "$program" "$latin1"
ok "$PF_CLI" run --report r.json "./$latin1"
is "$(json r.json program)" = './caf?' "a name that is not UTF-8"

# A report that cannot be written costs one line, and not the program's status.
ok env LD_PRELOAD="$PF_SHIM" PAGEFIT_REPORT=/dev/full "$program"
has_times err 'cannot write the report /dev/full: No space' 1

for rank in 0 2; do
    ok env PMI_RANK=$rank PMI_SIZE=3 "$PF_CLI" run --report job.json "$program"
done
ok "$PF_CLI" report job.0.json job.2.json
has out 'missing the report of rank 1\.'
