# shellcheck shell=sh
# For tests of `pagefit tune`, after lib.sh.

# tune STATUS [OPTION...] COMMAND...: a short tuning, with the table in `out` and the JSON in t.json.
tune() {
    wanted_status=$1
    shift
    rm -f t.json
    exits "$wanted_status" "$PF_CLI" tune --rounds 2 --counters off --report t.json "$@"
}

# gives PATH VALUE: a member of that JSON.
gives() {
    is "$(json t.json "$1")" = "$2" "$1"
}

mkdir tmp
export TMPDIR="$PWD/tmp"
leaves_nothing() {
    prints_nothing find tmp . -name '*pagefit-tune-*'
}
