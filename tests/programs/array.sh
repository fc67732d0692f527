# shellcheck shell=sh
# Sourced by the tests of jobs that fill a large array, and then give it to $SHARE_SCRIPT.
# shellcheck source=tests/programs/ways.sh
. "$PF_TESTS/programs/ways.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
export SHARE_SCRIPT="$PF_TESTS/programs/large_share.py" SHARE_FILE="$scratch/share"

# same_on_large_pages LINE. Without THP, the job must still be the same.
same_on_large_pages() {
    export SHARE_SECONDS=0
    observe_plain 0 "$1"
    if [ "$(thp_mode)" != always ]; then
        mv share out
        hardly_large
    fi
    [ "$(thp_mode)" = never ] || SHARE_SECONDS=5
    for way in $ways; do
        rm -f share
        as_plain "$way" "$1" || fail "it is not the same program"
        mv share out
        [ "$(thp_mode)" = never ] || mostly_large
    done
}
