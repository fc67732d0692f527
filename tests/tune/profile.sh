#!/bin/sh
# Profiles: who uses them, at which precedence, and when they are passed over.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
need_thp

here=$(pwd -P)
cp "$PF_BIN/tune_subject" app
cp app other
ln -s app link

# gets large|base COMMAND...: the pages that the kernel gave the program's block.
gets() {
    pages=$1
    shift
    ok "$@" dense
    if [ "$pages" = large ]; then is "$(figure large)" -ge 80 "large share"; else is "$(figure large)" -eq 0 "large share"; fi
}
preloaded() {
    env LD_PRELOAD="$PF_SHIM" "$@"
}
field() {
    "$PF_CLI" profile --json >list.json
    json list.json "profiles.0.$1"
}

ok "$PF_CLI" run ./app dense
lacks err profile
ok "$PF_CLI" profile
has out 'no profiles'
exits 1 "$PF_CLI" profile show ./app

# Used, and said so, by the launcher and by a preload, under any name of the file.
ok "$PF_CLI" profile set ./link --pages base
has out "^$here/app\$"
for way in "$PF_CLI run" preloaded "preloaded env"; do
    for name in ./app ./link; do
        # shellcheck disable=SC2086
        gets base $way $name
        has_times err "using the profile of $here/app: --pages base" 1
    done
done
gets base env PATH="$here:$PATH" "$PF_CLI" run --report r.json app
has r.json '"topic": "profile"'
gets large preloaded ./other
lacks err .
gets base preloaded PAGEFIT_QUIET=1 ./app
lacks err .

# Above the config files, and below everything else.
echo 'pages = auto' >config/pagefit/pagefit.conf
gets base "$PF_CLI" run ./app
gets large "$PF_CLI" run --pages auto ./app
lacks err profile
gets large preloaded PAGEFIT_PAGES=auto ./app
gets large preloaded HUGETLB_MORECORE=thp ./app
gets large "$PF_CLI" run --profile none ./app
gets base "$PF_CLI" run --profile ./app ./other
gets large "$PF_CLI" run --profile ./other ./app
has_times err 'has no profile' 1

ok env PAGEFIT_BIND=close PAGEFIT_SOURCE=junk "$PF_CLI" doctor ./app
has out "^  pages +base +$scratch/config/pagefit/profiles/app-.*:4\$"
has out '^  bind +close +PAGEFIT_BIND$'
has out '^  regions +heap,bss +default$'
has out '^  problem +PAGEFIT_SOURCE=junk: '
ok "$PF_CLI" doctor --json
is "$(json out settings.values.pages.from)" = "$scratch/config/pagefit/pagefit.conf:1" "the origin"
echo 'profile = none' >config/pagefit/pagefit.conf
gets large preloaded ./app
rm config/pagefit/pagefit.conf

# `set` adds to what is there, and takes nothing from the environment.
ok env PAGEFIT_STRICT=1 "$PF_CLI" profile set --keep-heap ./app --pages text=2M --bind close
is "$(field options.pages) $(field options.bind) $(field options.keep-heap)" = "base,text=2M close yes" "the settings"
lacks list.json strict
file=$(field file)
cp "$file" good
exits 125 "$PF_CLI" profile set ./app --pages 3M
exits 125 "$PF_CLI" profile set ./app --report "$(printf 'a\nstrict')"
exits 125 "$PF_CLI" profile set ./app pages=2M
exits 125 "$PF_CLI" profile set ./other
exits 125 "$PF_CLI" profile set ./absent --pages 2M
exits 125 "$PF_CLI" profile sho ./app
has err 'profile show'

# A write that fails leaves the old profile, and no draft.
! sh -c 'ulimit -f 0; exec "$PF_CLI" profile set ./app --pages 2M' >/dev/null 2>&1 || fail "it wrote past the limit"
cmp good "$file" || fail "the profile was harmed"
is "$(find config -type f | wc -l)" -eq 1 "files"

# A rebuilt program.
cp other app
for way in "$PF_CLI run --strict" preloaded; do
    # shellcheck disable=SC2086
    gets large $way ./app
    has_times err 'was rebuilt or replaced' 1
done
is "$(field state)" = rebuilt "the state"
ok "$PF_CLI" profile set ./app
gets base preloaded ./app
cp "$file" good

# A damaged profile is refused whole, and stops nothing.
refused() {
    for way in "$PF_CLI run" "preloaded PAGEFIT_STRICT=1"; do
        # shellcheck disable=SC2086
        gets large $way ./app
        has_times err "the profile .* is not used: .*$1" 1
    done
    is "$(field state)" = damaged "the state"
    exits 125 "$PF_CLI" profile set ./app --strict
    rm -r "$file"
}
head -n 6 good >"$file" && refused 'cut short'
sed 's/^format = 1/format = 2/' good >"$file" && refused 'newer pagefit'
sed 's/^bind = .*/bind = far/' good >"$file" && refused 'bind = far'
cp app "$file" && refused ''
cp good "$file" && truncate -s 20G "$file" && refused 'larger than'
mkfifo "$file" && refused 'a pipe'
mkdir "$file" && refused 'a folder'
gets large preloaded ./app
lacks err .

# Another type of machine that shares the home keeps a profile of its own.
foreign=${file%/*}/00000000.conf
sed 's/^machine = .*/machine = POWER8, 160 CPUs, 2 nodes, 64K pages/' good >"$foreign"
gets large "$PF_CLI" run ./app
has_times err 'only for another type of machine' 1
is "$(field state)" = other-machine "the state"
ok "$PF_CLI" profile set ./app --pages base
gets base preloaded ./app
ok "$PF_CLI" profile remove ./app
has out 'which --all removes'
exits 1 "$PF_CLI" profile remove ./app
rm app
ok "$PF_CLI" profile remove --all ./app
is "$(find config/pagefit/profiles -mindepth 1 | wc -l)" -eq 0 "what is left"

# A script's profile reaches the programs that it starts. Its name may hold anything.
script=$(printf './a "b" #c;\n%%41\377')
printf '#!/bin/sh\n./other "$@"\n' >"$script"
chmod +x "$script"
ok "$PF_CLI" profile set "$script" --pages base
gets base "$PF_CLI" run "$script"
ok "$PF_CLI" profile remove "$script"

# Looking for a profile that is not there takes two system calls.
ok strace -o with -E LD_PRELOAD="$PF_SHIM" true
ok strace -o without -E LD_PRELOAD="$PF_SHIM" -E PAGEFIT_PROFILE=none true
is "$(($(wc -l <with) - $(wc -l <without)))" -eq 2 "further system calls"

echo "Tuning a script leaves the interpreter's other scripts alone."
cp "$PF_BIN/tune_subject" python3
printf '#!/bin/sh\nexec ./python3 dense\n' >python3.11
chmod +x python3.11
touch one.py two.py dense
ok "$PF_CLI" tune --rounds 1 --pages base --metric resident --save --report t.json ./python3.11 -u one.py
is "$(json t.json program)" = "$here/one.py" "the owner of the profile"
gets base "$PF_CLI" run ./python3.11 -u one.py
gets large "$PF_CLI" run ./python3.11 -u two.py
gets large "$PF_CLI" run ./python3.11 -m module one.py
exits 125 "$PF_CLI" tune --save ./python3.11 -m module
has err 'for every script that it runs'
echo "So it is under a bare preload. Here the script is the file 'dense'."
gets large preloaded ./python3
ok "$PF_CLI" profile set dense --pages base
gets base preloaded ./python3
