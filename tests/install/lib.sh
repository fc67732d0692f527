# shellcheck shell=sh
# For tests that install, pack or build pagefit, in place of support/lib.sh.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"

here=$(pwd -P) job=memory_coverage
# The launcher makes a link there when the shim's path has a blank.
export TMPDIR="$here"
unset DESTDIR LD_LIBRARY_PATH

# keeping_manifest COMMAND...: installing replaces the build's manifest, which may be the user's only record of a
# real installation. This puts it back.
keeping_manifest() (
    manifest=$PF_BUILD/install_manifest.txt result=0
    [ ! -e "$manifest" ] || mv "$manifest" manifest
    "$@" || result=$?
    rm -f "$manifest"
    [ ! -e manifest ] || mv manifest "$manifest"
    exit $result
)

# main_job PAGEFIT: an OpenMP program under that command gets large pages, by its own reading of smaps.
main_job() {
    control "$PF_BIN/$job" 512
    hardly_large
    rm -f r.json
    ok "$1" run --report r.json "$PF_BIN/$job" 512
    has err "^pagefit: summary of $job"
    is "$(json r.json threads.length)" -eq 8 "threads in the report"
    if [ "$(thp_mode)" = never ]; then
        echo "This machine offers no transparent huge pages, so the pages are not checked."
        return
    fi
    mostly_large
    is "$(region heap large_bytes)" -gt 0 "the report's large bytes"
}

# works PROGRAM LIBRARY: a build of consumer/uses_api.c gives the answer, and loads that file, or `none`.
works() {
    ok "$1"
    is "$(cat out)" = "$("$PF_CLI" --version | cut -d ' ' -f 2) $(getconf PAGESIZE)" "the output of $1"
    ldd "$1" >out 2>&1 || has out "not a dynamic executable"
    loaded=$(sed -n 's/.*libpagefit[^ ]* => \(.*\) (0x.*/\1/p' out | xargs -r -d '\n' realpath -s)
    is "${loaded:-none}" = "$2" "the library of $1"
}

# The libraries that a build can do without: a line "NAME HEADER PACKAGE" for each.
optional_libraries() {
    sed -nE 's/^pagefit_may_use\(([^ ]+ [^ ]+ [^ ]+).*/\1/p' "$PF_TESTS/../cmake/Dependencies.cmake"
}
