#!/bin/sh
# sweep.sh FOLDER: `pagefit bench --sweep`, on a benchmark whose figure tells the settings that it got.
# shellcheck source=tests/bench/tree.sh
. "$PF_TESTS/bench/tree.sh"

cat >"$folder/cg-static" <<'END'
#!/bin/sh
rate=$((10 * ${OMP_NUM_THREADS:-1}))
[ "${PAGEFIT_PAGES:-}" != auto ] || rate=$((2 * rate))
[ "${PAGEFIT_BIND:-}" != close ] || rate=$((3 * rate))
printf 'problem made up\nthreads %s\nfigure rate %s GB/s\nmemory 400 100 5000000000\n' "${OMP_NUM_THREADS:-1}" $rate
echo check passed
END
chmod +x "$folder/cg-static"
sweep() {
    ok "$pagefit" bench cg-static --rounds 2 --sweep pages=base,auto --sweep bind=none,close --sweep threads=1,5 "$@"
}

echo "Every combination runs, and is held against the plain run with as many threads."
sweep --csv
has out '^benchmark,figure,unit,column,pages,bind,threads,median,min,max,spread,speedup,large_share,peak_bytes,'
is "$(tail -n +2 out | cut -d , -f 5-8,12 | paste -sd ' ')" = ",,1,10,1 base,none,1,10,1 base,close,1,30,3 \
auto,none,1,20,2 auto,close,1,60,6 ,,5,50,1 base,none,5,50,1 base,close,5,150,3 auto,none,5,100,2 \
auto,close,5,300,6" "the rows"
has out ',6,0.25,5000000000,false,false,6,6,faster$'
sweep
has out '^  pagefit threads=5 pages=auto bind=close +300.0 +0.0% +6.00x +6.00 to 6.00 +4768 +25%$'
sweep --json
is "$(json out columns.9.environment)" = '{"OMP_NUM_THREADS":"5","PAGEFIT_PAGES":"auto","PAGEFIT_BIND":"close"}' \
    "a column's settings"
is "$(json out benchmarks.0.columns.9.threads)" -eq 5 "its threads"

echo "An axis that is not swept keeps the option's value, and a swept one does not leak."
ok "$pagefit" bench cg-static --rounds 1 --csv --sweep bind=none,close --pages auto
is "$(tail -n +2 out | cut -d , -f 8 | paste -sd ' ')" = "20 20 60" "the rates"

echo "Without values, it takes those of the machine."
ok taskset -c "$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)" \
    "$pagefit" bench cg-static --rounds 1 --csv --sweep all
is "$(tail -n +2 out | cut -d , -f 7 | sort -u)" = 1 "the teams on one CPU"
has_times out ',base,(none|spread|close),' 3

echo "A size that a run did not get is marked."
ok "$PF_CLI" bench random-static --quick --rounds 1 --sweep pages=base,1G
has out 'pages=1G .*fell back$'
lacks out 'pages=base .*fell back'

echo "A name with a comma or a quote stays one field."
cp "$PF_BIN/libbench_bad_malloc.so" 'a,"b".so'
ok "$pagefit" bench cg-static --rounds 1 --csv --against './a,"b".so'
has out '^cg-static,rate,GB/s,"a,""b"".so",,,1,'
