#!/bin/sh
# prepare.sh GUEST BUILD fetches what the cache lacks of a guest, cross-builds the project for it, and boots it.
# It needs no root, and leaves the machine's own apt state alone.
set -eu
lab=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/guest/guests.sh
. "$lab/guests.sh"

keyring=/usr/share/keyrings/debian-archive-keyring.gpg

debian_address() {
    # shellcheck disable=SC2016 # apt expands it
    address=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
    echo "${address:-http://deb.debian.org/debian}"
}

# open_suite SUITE: points apt at a state of our own. The machine's proxy settings still hold, but its
# pins and hooks must not.
open_suite() {
    need apt-get apt
    [ -r $keyring ] || die "$keyring is missing. Install it with: sudo apt-get install debian-archive-keyring"
    state=$work/apt
    mkdir -p "$state/lists/partial" "$state/empty"
    echo "deb [arch=$arch signed-by=$keyring] $(debian_address) $1 main" >"$state/sources.list"
    cat >"$state/apt.conf" <<EOF
Dir::State "$state"; Dir::State::status "/dev/null"; Dir::Cache "$state";
Dir::Cache::pkgcache "pkgcache.bin"; Dir::Cache::srcpkgcache "";
Dir::Etc::SourceList "$state/sources.list"; Dir::Etc::SourceParts "$state/empty";
Dir::Etc::Preferences "$state/none"; Dir::Etc::PreferencesParts "$state/empty";
#clear APT::Update;
#clear APT::Architectures;
#clear APT::Default-Release;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::CNF;
APT::Architecture "$arch"; APT::Architectures { "$arch"; };
APT::Sandbox::User "$(id -un)"; APT::Update::Error-Mode "any";
APT::Get::AllowUnauthenticated "false"; Acquire::AllowInsecureRepositories "false";
Acquire::Languages "none"; Acquire::Retries "3";
EOF
    apt-get -c "$state/apt.conf" -qq update || die "could not read Debian's index of $1 for $arch"
}

download() {
    (cd "$work" && apt-get -c "$state/apt.conf" -qq download "$@") || die "could not download $*"
}

# The metapackage names the kernel of the day.
download_kernel() {
    open_suite "$suite"
    package=$(apt-cache -c "$state/apt.conf" depends "$kernel_package" | awk '/Depends: linux-/ { print $2; exit }')
    [ -n "$package" ] || die "$kernel_package in $suite names no kernel"
    download "$package"
}

fetch_kernel() {
    download_kernel
    # tar stops before the modules, and dpkg-deb would complain of the broken pipe.
    dpkg-deb --fsys-tarfile "$work"/*.deb 2>/dev/null | tar -x -C "$work" --occurrence --wildcards './boot/vmlinu*'
    mv "$work"/boot/vmlinu* "$1/image"
}

build_kernel() {
    for tool in bc bison flex make; do
        need $tool $tool
    done
    download_kernel
    mkdir "$work/linux"
    dpkg-deb --fsys-tarfile "$work"/*.deb | tar -xO --wildcards './usr/src/linux-source-*.tar.xz' |
        tar -xJ -C "$work/linux" --strip-components 1
    cd "$work/linux"
    export ARCH="$arch" CROSS_COMPILE="$triplet-"
    make -s tinyconfig >/dev/null
    cat "$kernel_config" >>.config
    make -s olddefconfig 2>/dev/null
    ! grep ^CONFIG "$kernel_config" | grep -vxFf .config || die "the kernel did not take these options"
    make -s -j "$(nproc)" Image || die "the kernel's build failed"
    mv "arch/$arch/boot/Image" "$1/image"
}

fetch_sysroot() {
    open_suite bookworm
    # shellcheck disable=SC2086 # a list
    download $sysroot_packages
    for package in "$work"/*.deb; do
        dpkg-deb -x "$package" "$1"
    done
    # An absolute link would lead out of the sysroot, to the host's file.
    find "$1" -type l -lname '/*' | while read -r link; do
        ln -sfr "$1$(readlink "$link")" "$link"
    done
}

# cached FOLDER FETCH: a folder appears whole or not at all, and is fetched once however many ask.
cached() (
    [ ! -d "$1" ] || exit 0
    mkdir -p "$cache"
    exec 9>"$1.lock"
    flock 9
    [ ! -d "$1" ] || exit 0
    echo "guest lab: fetching $1"
    work=$1.partial
    rm -rf "$work"
    trap 'rm -rf "$work"' EXIT
    mkdir -p "$work/result"
    "$2" "$work/result"
    mv "$work/result" "$1"
)

host_setting() {
    sed -n "s/^$1:[A-Z]*=//p" "$host_build/CMakeCache.txt"
}

cross_build() (
    # These are meant for the host's compiler.
    unset CC CXX FC CFLAGS CXXFLAGS FFLAGS LDFLAGS PKG_CONFIG_PATH
    mkdir -p "$build"
    exec 9>"$build.lock"
    flock 9
    if ! grep -qsxF "PAGEFIT_SYSROOT:PATH=$sysroot" "$build/CMakeCache.txt" || [ ! -f "$build/CTestTestfile.cmake" ]; then
        rm -rf "$build"
        cmake -S "$lab/../.." -B "$build" -G "$(host_setting CMAKE_GENERATOR)" \
            -DCMAKE_TOOLCHAIN_FILE="$lab/Toolchain.cmake" -DPAGEFIT_TRIPLET="$triplet" \
            -DPAGEFIT_SYSROOT:PATH="$sysroot" -DPAGEFIT_BENCHMARKS=OFF -DBUILD_TESTING=ON -DPAGEFIT_ALL_TESTS=OFF \
            -DCMAKE_C_FLAGS_RELWITHDEBINFO="-O1 -DNDEBUG" \
            -DPAGEFIT_WERROR="$(host_setting PAGEFIT_WERROR)" >/dev/null
    fi
    cmake --build "$build" --parallel "$(nproc)" >"$build.log" 2>&1 || {
        tail -n 60 "$build.log"
        die "the build for $arch failed. Its whole output is in $build.log"
    }
)

[ $# -eq 2 ] || die "usage: prepare.sh GUEST BUILD"
describe_guest "$1" "$2"
need "$qemu" "$qemu_package"
if [ "$cross" = yes ]; then
    compiler_packages="gcc-$(echo "$triplet" | tr _ -) libc6-dev-$arch-cross"
    need "$triplet-gcc" "$compiler_packages"
    [ -f "$("$triplet-gcc" -print-file-name=libc.so)" ] ||
        die "$triplet-gcc has no C library. Install it with: sudo apt-get install $compiler_packages"
fi
if [ -n "$kernel_config" ]; then
    cached "$kernel" build_kernel
else
    cached "$kernel" fetch_kernel
fi
cached "$sysroot" fetch_sysroot
[ "$cross" = no ] || cross_build
exec sh "$lab/boot.sh" "$@"
