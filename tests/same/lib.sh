# shellcheck shell=sh
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"

# become WAY COMMAND...: executes it plainly, by the launcher, behind env, or under a bare preload.
become() {
    way=$1
    shift
    case $way in
    plain) exec "$@" ;;
    run) exec "$PF_CLI" run "$@" ;;
    env) exec "$PF_CLI" run env "$@" ;;
    preload) exec env LD_PRELOAD="$PF_SHIM" "$@" ;;
    esac
}

way() (
    become "$@"
)

ways='run env preload'

# as_plain COMMAND...: it succeeds in every way, with the output of the plain run.
as_plain() {
    ok "$@"
    mv out plain.out
    for each in $ways; do
        ok way "$each" "$@"
        cmp -s out plain.out || fail "the output of the plain run was: $(cat plain.out)"
    done
}
