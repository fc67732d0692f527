#!/bin/sh
# The profile in saved reports, and what it says when something is missing.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/sample/lib.sh
. "$PF_TESTS/sample/lib.sh"
kernels=$PF_BIN/sample_kernels

profile_rows() {
    sed -n '/^pagefit:   profile/,/^pagefit:   [a-oq-z]/p' "$1" | sed '$d'
}

sample "$kernels" matmul_heap
mv err summary
mv r.json a.json
ok "$PF_CLI" report a.json
has out ' data +[0-9]+% +heap, 8.0 MiB from matrix'
is "$(profile_rows out)" = "$(profile_rows summary)" "the profile, shown again"
json a.json profile | tr ',{' '[\n*]' | sed -n 's/^"\([a-z_]*\)":.*/\1/p' | sort -u >fields
has fields '^caller$'
while read -r field; do
    has "$PF_TESTS/../docs/profiling.md" "\`$field\`"
done <fields

echo "Merging adds up the same spot, and passes over a run that was not sampled."
sample "$kernels" matmul_heap
ok "$PF_CLI" run --report plain.json true
is "$(json plain.json profile)" = null "the profile of a run that was only counted"
lacks err profile
ok "$PF_CLI" report --json a.json r.json plain.json
for figure in samples total data.0.value functions.0.value; do
    is "$(json out $table.$figure)" = $(($(json a.json $table.$figure) + $(json r.json $table.$figure))) "the merged $figure"
done
ok "$PF_CLI" report a.json r.json
has out ' functions +[0-9]+% +multiply_row'
sed 's/"value": [0-9]*/"value": "much"/' a.json >bad.json
exits 125 "$PF_CLI" report bad.json
has err '"value" is not a whole number'

echo "Under a bare preload, behind a shell, and at _exit."
ok env LD_PRELOAD="$PF_SHIM" PAGEFIT_COUNTERS=sample PAGEFIT_REPORT=r.json "$kernels" random_access
first data name table
sample sh -c "'$kernels' exit_abruptly; true"
first data name table
sample "$kernels" exit_in_handler
has err 'profile +unavailable: the program ended from a signal handler'

# A build with conda's libraries knows their folder, so they cannot be hidden.
! grep -q '^PAGEFIT_BUNDLE_FROM:[A-Z]*=.' "$PF_BUILD/CMakeCache.txt" || exit 0

# An empty file under a library's name keeps it from loading.
without() {
    rm -rf hidden
    mkdir hidden
    for library in $(/sbin/ldconfig -p | awk -v stem="$1.so." 'index($1, stem) == 1 { print $1 }'); do
        : >"hidden/$library"
    done
    sample env LD_LIBRARY_PATH="$PWD/hidden" "$kernels" matmul_static
}

without libcapstone
has err 'data +unavailable: Capstone is not installed'
lacks err 'at accesses'
first functions name multiply_row
is "$(json r.json $table.data.length)" = 0 "arrays without a decoder"
without libdw
has err 'names +unavailable: libdw is not installed'
first data name right
without libelf
has err 'names +unavailable: libelf is not installed'
first functions object sample_kernels
