#!/bin/sh
# Nothing that happens to pagefit's own output changes how the job ends.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

# A pipe whose reader has gone, on descriptor 4.
mkfifo pipe
exec 3<>pipe
exec 4>pipe 3<&-
exits 141 env --default-signal=PIPE sh -c 'echo control >&4'
exits 153 env --default-signal=XFSZ sh -c 'ulimit -c 0; ulimit -f 0; echo control'

# ends_well SHELL_COMMAND REPORT: a job with a warning, a summary and a report, after that command.
ends_well() {
    for how in "$PF_CLI run" "env LD_PRELOAD=$PF_SHIM"; do
        # shellcheck disable=SC2086 # two words
        exits 7 env --default-signal=PIPE,XFSZ PAGEFIT_MISSPELT=1 PAGEFIT_VERBOSE=1 PAGEFIT_REPORT="$2" \
            sh -c "ulimit -c 0; $1; exec \"\$@\"" - $how "$PF_BIN/runtime_endings" exits_at_once
    done
}

ends_well : "$PWD/r.json"
has err 'PAGEFIT_MISSPELT'
has err '^pagefit: summary'
cp r.json earlier.json

ends_well 'exec 2>&4' /dev/stderr
ends_well : /dev/fd/4
has err 'cannot write the report .*Broken pipe'
ends_well 'exec 2>/dev/full' /dev/full
ends_well 'exec 2>&-' "$PWD/other.json"
ends_well 'ulimit -f 0' /dev/stderr
ends_well 'ulimit -f 1' /dev/stderr
ends_well 'ulimit -f 1' "$PWD/r.json"
cmp r.json earlier.json || fail "the earlier report was harmed"
prints_nothing find . -name '.pagefit*'
