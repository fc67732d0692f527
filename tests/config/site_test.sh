#!/bin/sh
# pagefit for all of a site: switching it off, leaving programs alone, and mistakes that are not the user's.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
need_thp

libdir=site/$(basename "$(dirname "$PF_SHIM")")
mkdir -p site/bin site/etc "$libdir"
cp "$PF_CLI" site/bin
cp "$PF_SHIM" "$libdir"
cp "$PF_BIN/bound_fills" solver
ln -s solver other_name
cli=$PWD/site/bin/pagefit shim=$PWD/$libdir/libpagefit-preload.so
export OMP_NUM_THREADS=2

# gets large|small COMMAND...: for the solver, or what runs it.
gets() {
    pages=$1
    shift
    if [ "$pages" = small ]; then
        control env NO_WAIT=1 "$@" in_order 64
        hardly_large
    else
        ok "$@" in_order 64
        mostly_large
    fi
}

gets large env LD_PRELOAD="$shim" ./solver
gets small env LD_PRELOAD="$shim" PAGEFIT_DISABLE=1 PAGEFIT_PAGES=3M PAGEFIT_STRICT=1 PAGEFIT_REPORT=r.json ./solver
lacks err .
gets small env PAGEFIT_DISABLE=1 PAGEFIT_PAGES=3M "$cli" run --report r.json ./solver
lacks err .
[ ! -e r.json ] || fail "a report was written"
ok env PAGEFIT_DISABLE=1 "$cli" run env
lacks out 'LD_PRELOAD|PAGEFIT_JOB'

for list in solver 'ssh, sol*' "$PWD/s[a-z]lver" '*/solver'; do
    gets small env LD_PRELOAD="$shim" PAGEFIT_EXCLUDE="$list" ./other_name
done
gets large env LD_PRELOAD="$shim" PAGEFIT_EXCLUDE=solve,sh sh -c './solver "$@"; true' sh

echo "A user's list adds to the site's."
echo 'exclude = solver' >site/etc/pagefit.conf
gets small env LD_PRELOAD="$shim" PAGEFIT_EXCLUDE=ssh ./solver
gets small "$cli" run --exclude ssh ./solver
gets large "$cli" run --exclude none ./solver

echo "A bad site file warns once a job, and stops none."
for mistake in 'pages = 3M' 'colour = red' 'bind = 4000'; do
    echo "$mistake" >site/etc/pagefit.conf
    gets large "$cli" run ./solver
    has_times err 'pagefit.conf|4000' 1
done
echo 'pages = 3M' >site/etc/pagefit.conf
for job in 7 8; do
    ok env LD_PRELOAD="$shim" SLURM_JOB_ID=$job sh -c 'ls; date; sh -c "ls; date"'
    has_times err . 1
    has err 'pagefit.conf.*3M'
done
rm site/etc/pagefit.conf

echo "Nor does another tool's variable."
for setting in HUGETLB_FORCE_ELFMAP=yes++ HUGETLB_MORECORE=please HUGETLB_DEFAULT_PAGE_SIZE=3M XLSMPOPTS=stride=x; do
    ok env $setting "$cli" run echo ran
    has out ran
    has_times err "${setting%%=*}" 1
done
ok env HUGETLB_FORCE_ELFMAP=yes+ "$cli" run --dry-run
lacks err 'yes\+'
has out 'regions .*text'
