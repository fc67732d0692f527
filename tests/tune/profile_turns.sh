#!/bin/sh
# Commands that change one profile at the same time lose nothing.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
cp /bin/true app
settings='--pages=base --bind=close --keep-heap --counters=off --source=thp --strict'

options() {
    "$PF_CLI" profile --json >list.json
    json list.json profiles.0.options
}

# at_once [WRAPPER...]: a command for each setting.
at_once() {
    children=
    for setting in $settings; do
        "$@" "$PF_CLI" profile set ./app "$setting" >/dev/null &
        children="$children $!"
    done
    for child in $children; do
        wait "$child" || fail "a command failed"
    done
    is "$(options)" = "$expected" "the settings"
    ok "$PF_CLI" profile remove ./app
    is "$(find config/pagefit/profiles -mindepth 1 | wc -l)" -eq 0 "what is left"
}

# eventually COMMAND...
eventually() {
    until "$@"; do sleep 0.05; done
}

# hold ARG...: starts `pagefit profile ARG...` as $holder, which stops with its new profile not yet in place.
hold() {
    rm -f trace
    strace -D -o trace -e trace=fsync -e inject=fsync:signal=STOP "$PF_CLI" profile "$@" >/dev/null &
    holder=$!
    eventually grep -qs 'stopped by SIGSTOP' trace
}
holder=
trap '[ -z "$holder" ] || kill -KILL "$holder"; cd /; rm -rf "$scratch"' EXIT

echo "One after the other, and then at once."
for setting in $settings; do
    ok "$PF_CLI" profile set ./app "$setting"
done
expected=$(options)
ok "$PF_CLI" profile remove ./app
for _ in $(seq 10); do
    at_once
done

echo "On a file system that has no locks."
for _ in 1 2 3; do
    at_once strace -o /dev/null -e trace=fcntl,flock -e inject=fcntl,flock:error=ENOLCK
done

echo "A mistake leaves no lock."
exits 125 "$PF_CLI" profile set ./app --pages 3M
exits 1 "$PF_CLI" profile remove ./app
is "$(find config/pagefit/profiles -mindepth 1 | wc -l)" -eq 0 "what is left"

echo "A stopped command is waited for, so it cannot bring back what was removed."
cp app other
ok "$PF_CLI" profile set ./other --pages base
hold set ./other --keep-heap
"$PF_CLI" profile remove ./other >/dev/null 2>remove.err &
remover=$!
eventually test -s remove.err
has remove.err 'waiting for another pagefit'
kill -CONT "$holder"
wait "$holder" || fail "the stopped command failed"
holder=
wait "$remover" || fail "the waiting command failed"
exits 1 "$PF_CLI" profile show ./other

echo "The lock of a killed command goes to one waiter at a time."
hold set ./app --pages base
kill -KILL "$holder"
wait "$holder" || true
holder=
# Its draft is not at issue.
rm config/pagefit/profiles/*/.pagefit-*
is "$(find config/pagefit/profiles -name .lock | wc -l)" -eq 1 "locks left behind"
at_once
