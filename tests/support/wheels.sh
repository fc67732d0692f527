# shellcheck shell=sh
# Packages from PyPI. Source it after lib.sh.

# wheel NAME VERSION: sets $venv to an environment that adds just this wheel to Debian's Python. It is fetched once.
wheel() {
    venv=$PF_BUILD/$1-$2
    (
        flock 9
        if [ ! -e "$venv/complete" ]; then
            ok /usr/bin/python3 -m venv --clear --system-site-packages "$venv"
            ok "$venv/bin/python" -m pip install --no-deps --only-binary :all: --ignore-installed "$1==$2"
            touch "$venv/complete"
        fi
    ) 9>"$venv.lock"
}

# Sets $intel to the folder of Intel's OpenMP runtime, shared and static.
intel_openmp() {
    [ "$(uname -m)" = x86_64 ] || skip "Intel's runtime needs an x86-64 CPU"
    wheel intel-openmp 2026.3.0
    # shellcheck disable=SC2034 # for the caller
    intel=$venv/lib
}
