# shellcheck shell=sh
# Sourced by every test script. It moves to an empty temporary folder, and defines the checks.
# Guests source it too, so it uses only what busybox has.
#
# The build sets: PF_CLI, the command; PF_SHIM, the preload library; PF_BIN, the folder of test programs;
# PF_TESTS, this tree; PF_BUILD, the build folder.
#
# No check passes because its input is missing: an absent file, figure or JSON member fails the test.
set -eu

# The caller's own settings must not reach the test.
for name in $(env | sed -nE 's/^((PAGEFIT|HUGETLB|GOMP|KMP|OMP|SLURM|OMPI|PMIX?|FLUX|PALS|JSM|MV2|UMIGR)_\w*|XLSMPOPTS)=.*/\1/p'); do
    unset "$name"
done
export OMP_WAIT_POLICY=passive LC_ALL=C

scratch=$(mktemp -d)
trap 'cd /; rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CONFIG_HOME="$scratch/config"

# fail MESSAGE: ends the test, and shows the last command's output. Inside $(...) or a pipeline, `exit` ends only a
# subshell, so the main shell gets a signal too.
trap 'exit 1' USR1
fail() {
    echo "FAILED: $*" >&2
    for stream in out err; do
        [ ! -s "$stream" ] || printf -- '--- %s\n%s\n' "$stream" "$(tail -n 60 "$stream")" >&2
    done
    kill -USR1 $$
    exit 1
}

# skip REASON: ends the test as skipped. Only for what the hardware or the kernel lacks.
skip() {
    echo "skipped: $*"
    exit 77
}

# exits STATUS COMMAND...: the command ends with that status. Its output is left in the files `out` and `err`.
exits() {
    wanted=$1
    shift
    echo "+ $*"
    status=0
    "$@" >out 2>err || status=$?
    [ "$status" -eq "$wanted" ] || fail "status $status, not $wanted: $*"
}

# ok COMMAND...: the command succeeds.
ok() {
    exits 0 "$@"
}

# prints_nothing COMMAND...: the command succeeds, with no output. It leaves `out` and `err` alone.
prints_nothing() {
    printed=$("$@") || fail "status $?: $*"
    [ -z "$printed" ] || fail "$* printed: $printed"
}

# count_lines FILE REGEX: sets $found to the number of lines that match the extended regular expression.
count_lines() {
    # Busybox's grep takes a folder for an empty file.
    [ ! -d "$1" ] || fail "$1 is a folder"
    found=$(grep -Ec -e "$2" "$1") || [ $? -eq 1 ] || fail "cannot search $1 for /$2/"
}

# has FILE REGEX: some line matches.
has() {
    count_lines "$1" "$2"
    [ "$found" -gt 0 ] || fail "$1 lacks /$2/"
}

# lacks FILE REGEX: the file exists, and no line matches.
lacks() {
    count_lines "$1" "$2"
    [ "$found" -eq 0 ] || fail "$1 has /$2/"
}

# has_times FILE REGEX N: exactly N lines match.
has_times() {
    count_lines "$1" "$2"
    [ "$found" -eq "$3" ] || fail "$1 has /$2/ $found times, not $3"
}

# is VALUE OPERATOR VALUE WHAT: a comparison as in test(1). An empty value fails, since that is what a failed $(...)
# gives. To expect no output, use prints_nothing.
is() {
    if [ -z "$1" ] || [ -z "$3" ]; then
        fail "$4: a value is empty in '$1' $2 '$3'"
    fi
    test "$1" "$2" "$3" || fail "$4: '$1' is not $2 '$3'"
}

# figure NAME: prints the value on the first line "NAME VALUE" of `out`.
figure() {
    awk -v name="$1" '$1 == name { print $2; seen = 1; exit } END { exit !seen }' out || fail "out has no figure '$1'"
}

# has_figure NAME: whether `out` has such a line. For use in a condition.
has_figure() {
    count_lines out "^$1 "
    [ "$found" -gt 0 ]
}

# json FILE PATH: prints one value, as in `json r.json regions.kind=heap.large_bytes` or `json r.json threads.0.cpus`.
# json_get.c describes the paths.
json() {
    "$PF_BIN/json_get" "$@" || fail "cannot read $2 from $1"
}
