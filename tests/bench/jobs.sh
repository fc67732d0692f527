#!/bin/sh
# `pagefit bench --job`: a user's program is timed, checked by its output, and measured from outside.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

cat >'my job.sh' <<'END'
#!/bin/sh
echo "arguments: $#"
dd if=/dev/zero bs=100M count=1 status=none | sleep 1.5
END
cat >tells <<'END'
#!/bin/sh
echo "${LD_PRELOAD:+preloaded}"
END
chmod +x 'my job.sh' tells

ok "$PF_CLI" bench --job 'my job.sh' --rounds 1 --quick --json
is "$(json out benchmarks.0.name) $(json out benchmarks.0.figures.0.unit)" = "my job s" "the name and the unit"
for column in plain pagefit; do
    is $(($(json out benchmarks.0.columns.name=$column.peak_bytes) >> 20)) -ge 100 "MiB of a grandchild, in $column"
    is $(($(json out benchmarks.0.columns.name=$column.peak_bytes) >> 20)) -le 180 "MiB of a grandchild, in $column"
done
exits 1 "$PF_CLI" bench --job tells --rounds 1
has err 'tells \(pagefit\) printed something else'
exits 125 "$PF_CLI" bench --job absent
exits 125 "$PF_CLI" bench --job tells stream
