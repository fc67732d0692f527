#!/bin/sh
# The man pages are well formed, and have the commands and flags that --help lists, and no others.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

for section in 3 1; do
    ok groff -man -ww -Tascii -P-cbou -rLL=200n "$PF_TESTS/../docs/man/pagefit.$section"
    lacks err .
done
mv out manual

flags() {
    grep -Eo -e '--[a-z][a-z-]*[a-z]' | grep -vx -e --help | sort -u
}

# The headings of a command's part, and of its entries, which stand left of their text.
entries() {
    awk -v name="$1" '/^[A-Z]|^   pagefit / { inside = $2 == name || (name == "run" && $0 == "OPTIONS") }
                      inside && /^       -/ && previous == "" { sub(/ +[A-Z][a-z].*/, ""); print }
                      { previous = $0 }' manual
}

ok "$PF_CLI" --help
sed -nE 's/^  ([a-z]+) .*/\1/p' out >commands
has commands '^run$'
sed -nE 's/^   pagefit ([a-z]+).*/\1/p' manual >described
ok diff commands described

while read -r command; do
    echo "The flags of $command."
    "$PF_CLI" "$command" --help | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p' | flags >listed
    has listed .
    entries "$command" | flags >described
    ok diff listed described
done <commands
