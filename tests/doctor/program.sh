#!/bin/sh
# pagefit doctor PROGRAM
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

examine() {
    ok "$PF_CLI" doctor --json -- "$1"
    mv out found
}

echo "The runtime is found through a library, and the program is not run."
examine "$PF_BIN/doctor_patient"
ok test ! -e was_run
is "$(json found program.can_preload) $(json found program.own_malloc)" = "true null" "preload and malloc"
ldd "$PF_BIN/doctor_patient" >linked
has linked "$(json found program.openmp).* => $(json found program.openmp_file) "
is "$(json found program.regions.kind=bss.bytes)" -ge $((64 << 20)) ".bss"

echo "The aligned interior is what a running program finds."
fit=program.regions.kind=bss.fits.size=2M
if [ -d /sys/kernel/mm/hugepages/hugepages-2048kB ]; then
    is "$(json found $fit.least_bytes)" -eq $((62 << 20)) "fit of a PIE"
    examine "$PF_BIN/doctor_patient_fixed"
    ok "$PF_BIN/doctor_patient_fixed" $((2 << 20))
    is "$(json found $fit.least_bytes) $(json found $fit.most_bytes)" = "$(figure interior) $(figure interior)" fit
fi

examine "$PF_BIN/doctor_patient_malloc"
is "$(json found program.own_malloc)" = "$PF_BIN/doctor_patient_malloc" "the file with a malloc"

echo "A preloaded shim is not the program's malloc, and a script is its interpreter."
printf '#!/bin/sh\necho done\n' >"-it's odd"
chmod +x ./-*
ok env LD_PRELOAD="$PF_SHIM" PATH="$PWD:${PF_CLI%/*}:$PATH" pagefit doctor --json -- "-it's odd"
is "$(json out program.binary) $(json out program.openmp) $(json out program.own_malloc)" = "/bin/sh null null" script
ok env PATH="$PWD:${PF_CLI%/*}:$PATH" sh -c "$(json out program.command)"
has out '^done$'

echo "What stands in the way is named."
sed 's/libdoctor_solver/libdoctor_absent/' "$PF_BIN/doctor_patient" >orphan
echo 'int main(void) { return 0; }' | cc -static -x c -o static -
echo 'char table[8 << 20] = {1}; int main(void) { return 0; }' | cc -x c -o tables -
head -c 700 "$PF_BIN/doctor_patient" >"$(printf 'cut\377')"
chmod +x orphan cut*
ok "$PF_CLI" doctor ./orphan
has out 'libdoctor_absent.so is not found'
ok "$PF_CLI" doctor ./static
has out 'preload +no: ./static is statically linked. Link it without -static.'
lacks out 'Try:'
examine ./cut*
is "$(json found program.path) $(json found program.libraries)" = './cut? null' "a truncated program"
if [ -d /sys/kernel/mm/hugepages/hugepages-2048kB ]; then
    ok "$PF_CLI" doctor ./tables
    has out '^  Try: pagefit run --regions heap,bss,data ./tables$'
fi

exits 127 "$PF_CLI" doctor ./nothing
has err "cannot examine './nothing': No such file"
exits 126 "$PF_CLI" doctor ./linked
lacks out .
