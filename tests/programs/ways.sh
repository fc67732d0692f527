# shellcheck shell=sh
# Sourced by the tests that run a program plainly and in each way under pagefit, with the default settings.
# Nothing here reads pagefit's report.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

# Debian's programs, with none of the caller's own files.
export PATH=/usr/bin:/bin:/usr/sbin:/sbin HOME="$scratch/home" TZ=UTC WITNESS_LOG="$scratch/witnessed"
mkdir "$HOME"
# shellcheck disable=SC2034
ways='run env preload'
launcher=$(readlink -f "$PF_CLI")

# launch WAY COMMAND...: a program that hangs ends with status 124.
launch() {
    preload=$PF_BIN/programs_witness.so way=$1
    shift
    case $way in
    run) set -- "$PF_CLI" run "$@" ;;
    env) set -- "$PF_CLI" run env "$@" ;;
    preload) preload="$PF_SHIM:$preload" ;;
    esac
    timeout -k 5 60 env LD_PRELOAD="$preload" "$@"
}

# observe WAY LINE: runs the line of shell in an empty folder. All that came of it goes to the file WAY.seen, but for
# pagefit's own lines. Even a bare preload says when it cannot have a page size.
observe() {
    : >"$WITNESS_LOG"
    mkdir work
    cd work || exit
    status=0
    eval "launch $1 $2" </dev/null >../out 2>../err || status=$?
    cd ..
    {
        echo "status $status"
        sed '/^pagefit: /d' err
        echo "--- files"
        find work -type f -exec cksum {} + | sort
        echo "--- output"
        cat out
    } >"$1.seen"
    rm -rf work
}

# observe_plain STATUS LINE: the control run. It sets $program to the executable that ran.
observe_plain() {
    observe plain "$2"
    is "$status" -eq "$1" "the status of the plain $2"
    lacks "$WITNESS_LOG" '^with '
    read -r _ program <"$WITNESS_LOG" || fail "no dynamic program ran: $2"
    [ "$(wc -l <plain.seen)" -gt 3 ] || [ -s out ] || fail "nothing came of: $2"
}

# as_plain WAY LINE: whether all is as in that control run, and the shim was in the program and in all its helpers.
as_plain() {
    observe "$1" "$2"
    if ! cmp -s plain.seen "$1.seen"; then
        printf 'DIFFERS, by %s: %s\n' "$1" "$2"
        diff -a plain.seen "$1.seen" | head -n 12 | cut -c -200
        return 1
    fi
    if ! grep -qFx "with $program" "$WITNESS_LOG" || grep -vFx "without $launcher" "$WITNESS_LOG" | grep '^without '; then
        printf 'NO SHIM, by %s: %s\n' "$1" "$2"
        return 1
    fi
}
