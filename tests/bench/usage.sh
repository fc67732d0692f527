#!/bin/sh
# usage.sh FOLDER: the names and options of `pagefit bench`.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

listed() {
    "$PF_CLI" bench --list "$@" | cut -d ' ' -f 1 | sort | paste -sd ' '
}
is "$(listed)" = "$(cd "$PF_BUILD/$1" && echo *)" "the list, against what was built"
is "$(listed all)" = "$(listed)" "all"
is "$(listed stream)" = "stream-malloc stream-static" "one word"
is "$(listed naive-static alloc-churn churn)" = "alloc-churn matmul-naive-static" "several names"
is "$(listed alloc)" = \
    "alloc-chase alloc-churn alloc-conflict alloc-medium alloc-new alloc-realloc alloc-remote alloc-small alloc-threads" "alloc, which is not malloc"
is "$(listed --heap --no-strict --quiet --bind none --pages=base -v churn)" = alloc-churn "among run options"
ok "$PF_CLI" bench --list --json
is "$(json out benchmarks.name=stream-static.default)" = true "a default benchmark"
is "$(json out benchmarks.name=alloc-small.default)" = false "another"

ok "$PF_CLI" bench --help
has out '^usage: pagefit bench'

# refuses MESSAGE ARG...: one line, before any round.
refuses() {
    message=$1
    shift
    exits 125 "$PF_CLI" bench "$@"
    has err "^pagefit: $message"
    has_times err . 1
    lacks out .
}
refuses "'linpack' is no benchmark.*--list" linpack
refuses "'' is no benchmark" ''
refuses ".*Did you mean stream-static" straem-static
refuses ".*Did you mean --rounds" --round 3
refuses ".*Did you mean --pages" --page 2M
for rounds in 0 -1 1001 many ''; do
    refuses "--rounds '$rounds': give a number from 1 to 1000" --rounds "$rounds"
done
refuses "--rounds needs a value" --rounds --json
refuses "--pages needs a value" --pages
refuses "--json takes no value" --json=no
refuses "--size '0'" --size 0
refuses ".*--pages.*3Q" --pages 3Q
refuses "--report is an option of pagefit run alone" --report r.json
refuses "--dry-run is an option of pagefit run alone" --dry-run
echo text >text.so
refuses "--against ./text.so: it cannot be preloaded" --against ./text.so
refuses "--against libabsent.so: it cannot be preloaded" --against libabsent.so
refuses "--against 'a.so:b.so': give one library" --against a.so:b.so
refuses "--against can be given at most 8 times" --against=1 --against=2 --against=3 --against=4 --against=5 \
    --against=6 --against=7 --against=8 --against=9
refuses "--only-peers: 'hoard' is no peer. They are glibc-thp, " --only-peers jemalloc,hoard
refuses "--peer-lib 'jemalloc': give PEER=FILE" --peers --peer-lib jemalloc
refuses "--peer-lib: glibc-thp is the system's glibc" --peers --peer-lib glibc-thp=libc.so.6
refuses "--pool 'much': give a size" --peers --pool much
refuses "--yes needs --peers" --yes
refuses "give --json or --csv, not both" --json --csv
refuses "--sweep 'cores': give all, pages, bind or threads" --sweep cores
refuses "--sweep 'threads=2,0': give numbers of threads" --sweep threads=2,0
refuses "--sweep 'pages=base,': a value is missing" --sweep pages=base,
refuses "pages=3Q: " --sweep pages=3Q
refuses "--sweep .* cannot go with --peers" --sweep all --peers
refuses "that makes more than 256 columns" --sweep bind --sweep "threads=$(seq -s , 70)"

exits 125 "$PF_CLI" bench naive-static --size 7001
has err 'size must be a number from 1 to 7000'
