# shellcheck shell=sh
# Sourced by the scripts that start from a fresh machine. They first set $root to the top of the source tree.
: "${root:?}"
# shellcheck source=cmake/machine.sh
. "$root/cmake/machine.sh"
# shellcheck source=cmake/conda.sh
. "$root/cmake/conda.sh"

say() {
    echo "==> $*" >&2
}

# The entries of the package lists, one a line.
listed_packages() {
    sed 's/#.*//; s/[[:space:]]//g; /^$/d' "$@" | sort -u
}

# Every name that an installed package of this architecture has or provides.
installed_packages() {
    dpkg-query -W -f '${db:Status-Status} ${Architecture} ${Package}, ${Provides}\n' |
        sed -nE "s/^installed (all|$(dpkg --print-architecture)) //p" | tr ',' '\n' | awk 'NF { print $1 }'
}

# missing_packages LIST...: the entries that are not installed.
missing_packages() {
    installed=$(installed_packages)
    for entry in $(listed_packages "$@"); do
        echo "$installed" | grep -Fx -e "$(echo "${entry#optional:}" | tr '|' '\n')" >/dev/null || echo "$entry"
    done
}

# missing_required_packages LIST...: the same, without the optional ones.
missing_required_packages() {
    missing_packages "$@" | sed '/^optional:/d'
}

# installable_name ENTRY: the first of its names that apt can install. With none, a required entry gives its first
# name, for apt to complain of, and an optional one gives nothing.
installable_name() {
    case $1 in *\|* | optional:*)
        for name in $(echo "${1#optional:}" | tr '|' ' '); do
            if LC_ALL=C apt-cache policy "$name" | grep 'Candidate: [^(]' >/dev/null; then
                echo "$name"
                return
            fi
        done
        ;;
    esac
    case $1 in
    optional:*) say "apt has no ${1#optional:}, which is optional" ;;
    *) echo "${1%%|*}" ;;
    esac
}

# apt_install ENTRY...: through sudo, unless we are root.
apt_install() {
    entries=$*
    names=$(echo "$entries" | sed 's/optional://g; s/|[^ ]*//g')
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300
    if [ "$(id -u)" -ne 0 ]; then
        if ! command -v sudo >/dev/null; then
            say "Packages are missing, and there is no sudo to install them with. As root, run:" \
                "apt-get update && apt-get install $names"
            return 1
        fi
        set -- sudo "$@"
    fi
    say "Installing missing packages: $names"
    # One broken source fails the update, though the others may have all that we need.
    "$@" update || say "apt-get update failed; trying with the package lists at hand"
    # shellcheck disable=SC2046 # one word each, or none
    "$@" install -y --no-install-recommends $(for entry in $entries; do installable_name "$entry"; done)
}

# install_packages LIST...: installs those that are missing, and fails only for lack of a required one. If none is
# missing, it calls neither apt nor sudo.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        say "This is not Debian or Ubuntu, so nothing gets installed. You need the equivalents of:" \
            "$(listed_packages "$@" | paste -sd ' ')"
        return
    fi
    missing=$(missing_packages "$@")
    [ -n "$missing" ] || return 0
    # shellcheck disable=SC2086 # one word each
    apt_install $missing || {
        failure=$?
        [ -z "$(missing_required_packages "$@")" ] || return $failure
        say "Going on without the optional packages"
    }
}

# name_packages ENTRY...: says what to ask an administrator for.
name_packages() {
    manager=$(package_manager)
    if [ -n "$manager" ]; then
        say "Packages are missing. As root, run: $manager install $(local_names "$@")"
    else
        say "Packages are missing. You need the equivalents of Debian's: $(local_names "$@")"
    fi
    [ "$manager" != dnf ] || say "On RHEL, some of them are in the repositories CRB or PowerTools, and EPEL"
    say "Or load their modules, or put micromamba, mamba or conda on PATH, which need no root"
}

# provide FOLDER LIST...: for a build in that folder, on any distribution. Only root on Debian or Ubuntu goes straight
# to apt. It fails only for lack of a required package.
provide() {
    build_folder=$1
    shift
    if [ "$(id -u)" -eq 0 ] && command -v dpkg-query >/dev/null; then
        install_packages "$@"
        return
    fi
    absent=$(lacking "$@")
    [ -n "$absent" ] || return 0
    # shellcheck disable=SC2086 # one word each
    if conda_tool >/dev/null && conda_provide "$build_folder" "$absent" "$@"; then
        return
    elif command -v dpkg-query >/dev/null && command -v sudo >/dev/null && apt_install $absent; then
        return
    fi
    # shellcheck disable=SC2086
    name_packages $absent
    ! echo "$absent" | grep -v ^optional: >/dev/null || return 1
    say "Going on without the optional packages"
}

# for_host_tests FUNCTION: calls it with the package lists of the build and the host tests.
for_host_tests() {
    "$@" "$root/cmake/packages.txt" "$root/tests/packages.txt"
}

# for_all_tests FUNCTION [LIST...]: the same for all tests, with any further lists.
for_all_tests() {
    for_host_tests "$@" "$root"/tests/*/packages.txt
}

# configure FOLDER [CMAKE_ARG...]
configure() {
    ! command -v ninja >/dev/null || export CMAKE_GENERATOR=Ninja
    cmake -S "$root" --log-level=WARNING -DPAGEFIT_BUNDLE_FROM="${bundle_from:-}" -B "$@" >/dev/null
}

# build FOLDER [CMAKE_ARG...]. A login node has many cores, and many users.
build() {
    say "Building in $1"
    configure "$@"
    cmake --build "$1" --parallel "$(nproc | awk '{ print $1 < 16 ? $1 + 1 : 16 }')" >&2
}
