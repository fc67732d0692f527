#!/bin/sh
# Julia opens its libraries with RTLD_DEEPBIND. It works, and has its arrays on large pages.
# Debian has no Julia, so conda-forge's is fetched, once for all build folders.
version=1.12
user_home=${HOME:-$(getent passwd "$(id -u)" | cut -d : -f 6)} micromamba=$(command -v micromamba)
cache=${XDG_CACHE_HOME:-$user_home/.cache}/pagefit/julia-$version
# shellcheck source=tests/programs/array.sh
. "$PF_TESTS/programs/array.sh"

mkdir -p "$cache"
{
    flock 3
    if [ ! -e "$cache/complete" ]; then
        [ -n "$micromamba" ] ||
            fail "micromamba is missing, which fetches Julia. Install it, as the mamba project describes, in a folder on PATH"
        rm -rf "$cache/env"
        ok env HOME="$user_home" "$micromamba" create --yes --quiet --root-prefix "$cache/mamba" --prefix "$cache/env" \
            --override-channels --channel conda-forge "julia=$version"
        touch "$cache/complete"
    fi
} 3>"$cache/lock"
ln -s "$cache/env/bin/julia" julia

line="../julia -e 'println(1)'"
observe_plain 0 "$line"
is "$(cat out)" = 1 "the output"
for way in $ways; do
    as_plain "$way" "$line" || fail "it is not the same program"
done

cp "$PF_TESTS/programs/julia_job.jl" .
same_on_large_pages '../julia ../julia_job.jl'
