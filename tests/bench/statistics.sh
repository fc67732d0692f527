#!/bin/sh
# statistics.sh FOLDER: `pagefit bench` in a copy of the tree, whose benchmarks print figures that we chose.
# shellcheck source=tests/bench/tree.sh
. "$PF_TESTS/bench/tree.sh"

mkdir tmp
cp "$PF_BIN/libbench_bad_malloc.so" other.so
export TMPDIR="$scratch/tmp"

# Its nth run in a column prints the nth line of that column's file, and is logged.
cat >"$folder/stream-static" <<'END'
#!/bin/sh
case ${LD_PRELOAD:-} in
'') column=plain ;;
*other.so*) column=other ;;
*) column=pagefit ;;
esac
echo "${0##*-}:$column" >>order
echo "$column ${PAGEFIT_PAGES:-} $* $(grep THP_enabled /proc/self/status)" >>seen
value=$(sed -n "$(grep -c "${0##*-}:$column" order)p" $column)
printf 'problem made up\nthreads 7\nfigure rate %s GB/s\nfigure cost %s us/block\n' "$value" "$value"
. ./ending
END
chmod +x "$folder/stream-static"
cp "$folder/stream-static" "$folder/stream-malloc"
echo 'echo check passed' >ending
printf '%s\n' 12 8 10 20 >plain
printf '%s\n' 25 40 30 36 >pagefit
printf '%s\n' 0 9 0 0 >other

# bench STATUS ARG...
bench() {
    rm -f order seen
    wanted=$1
    shift
    exits "$wanted" "$pagefit" bench "$@"
    prints_nothing ls tmp
}

# cells FIGURE COLUMN MEMBER...
cells() {
    path=benchmarks.0.figures.name=$1.columns.$2
    shift 2
    for member; do
        json out "$path.$member"
    done | awk '/^[0-9]/ { $0 += 0 } { print }' | paste -sd ' '
}

echo "Each round runs every column once, the first round in order."
bench 0 stream --rounds 3 --against ./other.so --json
is "$(head -n 3 order | paste -sd ' ')" = "static:plain static:pagefit static:other" "the first round"
for first in 4 7; do
    is "$(sed -n "$first,+2p" order | sort | paste -sd ' ')" = "static:other static:pagefit static:plain" "a round"
done

echo "The statistics of an odd number of rounds."
is "$(json out rounds) $(json out benchmarks.length) $(json out benchmarks.0.threads)" = "3 2 7" "the counts"
is "$(json out benchmarks.0.problem)" = "made up" "the problem"
is "$(cells rate name=plain values median min max spread)" = "[12.0,8.0,10.0] 10 8 12 0.4" "plain"
is "$(cells rate name=pagefit median spread speedup)" = "30 0.5 3.1498" "a rate: the cube root of 25/12 * 40/8 * 30/10"
is "$(cells rate name=pagefit verdict within_noise)" = "undecided true" "three rounds so far apart"
is "$(cells cost name=pagefit speedup)" = 0.31748 "a cost"
is "$(cells cost 2 median spread speedup within_noise)" = "0 null null true" "a median of 0"

echo "Of an even number, as a table."
bench 0 static-stream --rounds=4 --against ./other.so
has out '^ +plain +pagefit +other.so$'
has out '^stream-static: made up, 7 threads, '
has out '^  rate +GB/s +11.00 +109.1% +33.00 +45.5% +2.74x +1.24 to 6.05 +0 +- +- +-$'
has out '^  cost +us/block +11.00 +109.1% +33.00 +45.5% +0.37x +0.17 to 0.81 +0 +- +- +-$'
has err '^pagefit: stream-static, 1 of 1$'

echo "Without --rounds, it adds rounds until there is a verdict, or the budget ends."
cp plain saved-plain
cp pagefit saved-pagefit
# series LOW HIGH: pagefit's figures alternate between the two, and plain's are 100.
series() {
    yes 100 | head -n 200 >plain
    yes "$(printf '%s\n' "$@")" | head -n 200 >pagefit
}
verdict() {
    echo "$(json out rounds) $(cells rate name=pagefit verdict)"
}
series 200 201
bench 0 stream-static --json
is "$(verdict)" = "5 faster" "a clear gain"
series 100 100.1
bench 0 stream-static --json
is "$(verdict)" = "5 level" "a clear tie"
series 30 108
bench 0 stream-static --json --budget 1ms
is "$(verdict)" = "5 undecided" "a loss in the noise, with no budget"
bench 0 stream-static --json --budget 1h
is "$(verdict)" = "40 slower" "the same, with time to find out"
mv saved-plain plain
mv saved-pagefit pagefit

echo "One round has no spread, and proves nothing."
bench 0 stream-static --rounds 1 --json -q
is "$(cells rate name=pagefit spread within_noise)" = "null true" "one round"
lacks err .

echo "Options reach the runs."
bench 0 --pages base stream-static --rounds 1 --quick --size 4K --json
has seen '^pagefit base --quick --size 4096 '
has seen '^plain .* --quick --size 4096 '
is "$(json out options)" = '["--pages","base"]' "the options"

echo "The plain run inherits nothing from a shim or another preload."
rm order seen
ok env LD_PRELOAD=libm.so.6 "$pagefit" run --pages base -- "$pagefit" bench stream-static --rounds 1
is "$(paste -sd ' ' order)" = "static:plain static:pagefit" "the columns, told by their LD_PRELOAD"
has seen "^plain .*$(grep THP_enabled /proc/self/status)\$"
has err 'leaving LD_PRELOAD=libm.so.6:.* out of every run'

echo "The report is found inside a job of several ranks."
export OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2
bench 0 stream-static --rounds 1
unset OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_SIZE

# fails ENDING MESSAGE: a benchmark that ends so is an error, and no figures get printed.
fails() {
    echo "$1" >ending
    bench 1 stream-static --rounds 2 --json
    has err "^pagefit: stream-static $2"
    lacks out .
}
fails 'echo check FAILED; exit 1' '\(plain\) did not pass its own check'
fails 'true' '\(plain\) did not pass its own check'
fails 'echo figure odd nan s; echo check passed' '\(plain\) did not pass its own check'
fails 'echo check passed; echo last words >&2; exit 3' '\(plain\) ended with status 3'
has err '^last words$'
# shellcheck disable=SC2016 # the benchmark expands these
fails 'echo check passed; [ $column = plain ] || kill -KILL $$' '\(pagefit\) was killed'

echo "An interrupted command leaves no files."
# shellcheck disable=SC2016 # likewise
echo 'echo check passed; [ $column = plain ] || kill -TERM $PPID' >ending
bench 143 stream-static

echo "A missing benchmark stops the command before it runs any."
bench 125 stream matmul
has err 'cannot run .*/matmul-naive-static: .*PAGEFIT_BENCHMARKS'
[ ! -e order ] || fail "a benchmark ran"
