# shellcheck shell=sh
# After lib.sh and memory.sh.

# within_bound THREADS PROGRAM [ARG...]: at its peak, and at the moment that it has chosen.
within_bound() {
    threads=$1
    shift
    control "$@"
    plain_peak=$(figure peak_kib) plain_then=$(figure then_kib)
    fit "$@"
    slack=$(((64 + 4 * threads) * 1024))
    echo "  peak $plain_peak and $(figure peak_kib) KiB; then $plain_then and $(figure then_kib) KiB"
    is "$(figure peak_kib)" -le $((plain_peak * 11 / 10 + slack)) "KiB at the peak"
    is "$(figure then_kib)" -le $((plain_then * 11 / 10 + slack)) "KiB afterwards"
}
