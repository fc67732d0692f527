#!/bin/sh
# What the tuner picks, by figures that come from the kernel's view of the program.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
# shellcheck source=tests/tune/lib.sh
. "$PF_TESTS/tune/lib.sh"
need_thp

cp "$PF_BIN/tune_subject" app
large=$(($(cat /sys/kernel/mm/transparent_hugepage/hpage_pmd_size) >> 20))M

echo "A dense block gains from large pages."
tune 0 --metric '^small' ./app dense
gives best.options.pages auto
gives "settings.name=--pages $large.status" ranked
gives settings.name=plain.speedup_low null
if [ "$(thp_mode)" = madvise ]; then
    gives significant true
    gives verdict faster
    has out "^ +1\\* +--pages auto +1.000 +[4-7].00x +[4-7].00 to [4-7].00 +6 +[0-9.]+ MiB +[0-9.]+ s +- +[0-9]+%  <- best setting"
fi
is "$(tail -n 1 out)" = "    pagefit run --pages auto --counters off ./app dense" "the last line"
mv out table
ok "$PF_CLI" report t.json
cmp out table || fail "the saved tuning reads differently"

echo "One byte in every 2 MiB is best on base pages, and a profile remembers it."
tune 0 --metric 'resident (\d+)' --save ./app sparse
gives best.options.pages base
gives significant true
has out "^--pages base wins"
has out 'Saved as'
is "$(json t.json "settings.name=--pages $large.peak_bytes")" -gt "$(($(json t.json best.peak_bytes) + 8000000))" "peak memory"
ok env LD_PRELOAD="$PF_SHIM" ./app sparse
is "$(figure large)" -eq 0 "percent on large pages"
has err 'using the profile'

echo "Neither that profile nor a preload reaches the runs, and --higher turns the ranking round."
ok env LD_PRELOAD="$PF_SHIM" PAGEFIT_PAGES=base "$PF_CLI" tune --json -q --rounds 1 --metric resident --higher ./app sparse
lacks err .
has out '"command": "pagefit run --pages (auto|'"$large"') --profile none ./app sparse"'
is "$(json out best.median | cut -d. -f1)" -ge 4 "the resident size"
ok "$PF_CLI" profile remove ./app

echo "Equal figures are called noise."
tune 0 --metric figure echo figure 5
gives significant false
gives verdict noise
has out 'No setting wins.*noise'

echo "Wall time is the default."
tune 0 --pages base sleep 0.05
is "$(json t.json settings.name=plain.median | awk '{ print ($1 >= 0.05) }')" -eq 1 "the time of a plain run"
gives settings.length 2

leaves_nothing
[ "$(nproc)" -ge 2 ] || skip "binding needs two CPUs"
echo "A binding is tried on top of the pages."
tune 0 --metric cpus --pages base --regions none env OMP_NUM_THREADS="$(($(nproc) + 1))" ./app sparse team
gives best.options.bind spread
gives command "env OMP_NUM_THREADS=$(($(nproc) + 1)) pagefit run --pages base --regions none --bind spread --counters off ./app sparse team"
tune 0 --metric cpus --pages base --regions none env OMP_NUM_THREADS=2 OMP_PROC_BIND=true ./app sparse team
gives 'settings.name=--bind spread.status' fell-back
