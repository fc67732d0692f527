#!/bin/sh
# --events: good and bad names. None of this needs a CPU that PAPI knows.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

# refused LIST REGEX
refused() {
    exits 125 "$PF_CLI" run --events "$1" touch started
    has_times err . 1
    has err "$2"
    [ ! -e started ] || fail "the program was started"
}
refused PAPI_TOT_CYC,PAPI_TLB_DMM 'PAPI_TLB_DMM: .*Did you mean PAPI_TLB_DM\?'
refused perf::MINOR-FALTS 'Did you mean perf::MINOR-FAULTS\?'
refused minor-falts 'Did you mean MINOR-FAULTS\?'
refused nonsense 'nonsense: PAPI knows no such event.*papi_native_avail'
refused rapl:::PACKAGE_ENERGY:PACKAGE0 'other components'
refused a,b,c,d,e,f,g,h,i 'at most 8 names'

# Each thread takes 1,000 page faults.
export OMP_NUM_THREADS=2
ok "$PF_BIN/team_faults"
ok "$PF_CLI" run --events perf::MINOR-FAULTS --report r.json "$PF_BIN/team_faults"
is "$(json r.json counters.events.page_faults)" = perf::PAGE-FAULTS "the event for page faults"
is "$(json r.json counters.extra.0.count)" -ge 2000 "a generic event"
is "$(json r.json counters.extra.0.count)" -le 2600 "a generic event"

# PAPI 7.0 counts on Zen 4, but cannot list its events. Any x86 CPU can pose as one, if libpfm has its table.
export LIBPFM_FORCE_PMU=amd64_fam19h_zen4
unset LIBPFM_DISABLED_PMUS
"$PF_BIN/own_papi" >pmus || true
if grep -qx "pmu $LIBPFM_FORCE_PMU" pmus; then
    refused RETIRED_INSTRUCTONS 'Did you mean RETIRED_INSTRUCTIONS\?'
fi
