#!/bin/sh
# targets.sh FOLDER: the targets of `pagefit bench --peers`, on benchmarks that print figures that we chose.
# shellcheck source=tests/bench/tree.sh
. "$PF_TESTS/bench/tree.sh"

# A benchmark, its unit, and its figure:peak in MB under plain, pagefit, mimalloc and jemalloc.
cat >figures <<'END'
stream-static     GB/s 10:200 40:210 10:200 10:200
stream-malloc     GB/s 10:200 20:240 10:200 25:200
alloc-small       M/s  10:10  9:90   18:10  4:10
scale-blocks-1x   ms   10:20  5:30   9:20   9:20
scale-blocks-10x  ms   120:180 55:195 9:20  9:20
END
cat >"$folder/stream-static" <<'END'
#!/bin/sh
case ${LD_PRELOAD:-} in
'') field=3 ;;
*mimalloc*) field=5 ;;
*jemalloc*) field=6 ;;
*) field=4 ;;
esac
[ "${0##*/}:$field" != "${CRASH:-}" ] || exit 3
awk -v name="${0##*/}" -v field=$field '$1 == name {
    split($field, pair, ":")
    printf "problem made up\nthreads 2\nfigure speed %s %s\nmemory 400 100 %d\n", pair[1], $2, pair[2] * 1e6
}' figures
printf 'allocator %s\ncheck passed\n' "${LD_PRELOAD:-libc.so.6}"
END
chmod +x "$folder/stream-static"
for name in stream-malloc alloc-small scale-blocks-1x scale-blocks-10x; do
    cp "$folder/stream-static" "$folder/$name"
done

bench() {
    ok "$pagefit" bench stream alloc-small scale-blocks --only-peers jemalloc,mimalloc --pool 0 --quick \
        --rounds 2 "$@"
}
target() {
    printf '%.3f %s %s' "$(json out "targets.name=$1.value")" "$(json out "targets.name=$1.met")" \
        "$(json out "targets.name=$1.cases.0.where")"
}

bench --json
# The cube root of 4 * 2 * 0.5, and the square root of the last two.
is "$(target mean)" = "1.587 true mimalloc" "the mean"
is "$(target heap_mean)" = "1.000 false mimalloc" "the mean without static forms"
is "$(target each)" = "0.500 false alloc-small against mimalloc" "the worst workload"
is "$(target small_objects)" = "0.500 false alloc-small against mimalloc" "small objects"
is "$(target plain)" = "0.900 false alloc-small" "against plain"
is "$(target peak_memory)" = "1.200 false stream-malloc" "the peak, which passes over small programs"
is "$(target blocks_time)" = "11.000 false plain glibc has 12.00" "the growth of time"
is "$(target blocks_memory)" = "6.500 true plain glibc has 9.00" "the growth of memory"
is "$(json out targets.name=threads_time.value)" = null "what was not run"
is "$(json out targets.name=launcher_ms.cases.length)" -eq 1 "the start-up's measurements"

echo "The table names every case that is not met, and no other."
bench
has out '^stream-malloc +10.00 GB/s +2 +2.00x +=1.00x +2.50x$'
has out '^stream-malloc +191 +25% +229 +25% +191 +25% +191 +25%$'
has out '^geometric mean, against the best single peer +>= +1.25 +1.587 +1.59 to 1.59 +met +mimalloc$'
has out '^ +0.800 +0.80 to 0.80 +missed +stream-malloc against jemalloc$'
lacks out 'stream-static against'
has out '^time at ten times the threads .* not measured$'

echo "What is undecided meets no target, however good it looks."
bench --json --rounds 1
is "$(target mean) $(json out targets.name=mean.status)" = "1.587 false mimalloc undecided" "the mean of one round"

echo "A peer that crashes loses only that figure. pagefit gets no such mercy."
export CRASH=stream-malloc:6
bench --json
is "$(json out benchmarks.name=stream-malloc.figures.0.columns.name=jemalloc.median)" = null "its figure"
is "$(json out targets.name=each.cases.1.where)" = "stream-malloc against mimalloc" "the best peer left"
has out 'stream-malloc \(jemalloc\) ended with status 3'
export CRASH=stream-malloc:4
exits 1 "$pagefit" bench stream --only-peers jemalloc --quick
