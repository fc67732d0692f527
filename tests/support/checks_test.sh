#!/bin/sh
# The checks of lib.sh fail when they should, and above all when their input is missing.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

# verdict STATUS LINE: a test script that has this line ends with that status.
verdict() {
    cat >script <<END
. "\$PF_TESTS/support/lib.sh"
. "\$PF_TESTS/support/memory.sh"
echo 'size 5' >out
echo '{"size": 5}' >r.json
$2
END
    echo "$2"
    exits "$1" sh script
    [ "$1" -eq 0 ] || has err '^FAILED: '
}

while read -r wanted_status line; do
    verdict "$wanted_status" "$line"
done <<'END'
0 has out size; lacks out other; has_times out size 1; has_times out other 0
1 has out other
1 lacks out size
1 has_times out size 2
1 has missing size
1 lacks missing size
1 has_times missing size 0
1 lacks . size
1 lacks out '('
0 is "$(figure size)" -eq "$(json r.json size)" size
1 is 5 -lt 5 size
1 is "$(false)" = "$(false)" outputs
1 is "$(false)" != null output
1 is $(($(figure other) + 1)) -le 5 sum
1 is $(($(json r.json other) + 1)) -le 5 sum
1 is "x$(warnings)" != x1 warnings
1 if [ "$(json missing size)" = 5 ]; then :; fi
1 echo | lacks out size | cat
0 has_figure size; if has_figure other; then exit 3; fi
1 rm out; has_figure size || true
0 prints_nothing true
1 prints_nothing echo text
1 prints_nothing ls missing
1 ok false
1 exits 2 true
END
