#!/bin/sh
# boot.sh GUEST BUILD boots a guest with the build's programs, and saves it as it waits for a script. For a guest
# that cannot resume, it saves only the initramfs.
set -eu
lab=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/guest/guests.sh
. "$lab/guests.sh"

# Loaded by name at run time, so no program lists them.
loaded_libraries="libhwloc.so libpapi.so libjansson.so libelf.so libhugetlbfs.so libnuma.so libgomp.so
    libomp.so libgfortran.so libgcc_s.so libcapstone.so libdw.so"

# The guest's files are laid out as links under $root, which cpio follows.
add_tree() {
    mkdir -p "$root$2"
    cp -Rs "$1/." "$root$2"
}

add_file() {
    mkdir -p "$root${2%/*}"
    ln -sf "$1" "$root$2"
}

# add_library PATTERN: adds what matches in the first folder that has any.
add_library() {
    if [ "$cross" = yes ]; then
        set -- "$1" "/usr/$triplet/lib" "$sysroot/usr/lib/$triplet" "$sysroot/lib/$triplet"
    else
        set -- "$1" "/usr/lib/$triplet" "/lib/$triplet" /usr/lib /usr/local/lib
    fi
    pattern=$1
    shift
    for folder; do
        for library in "$folder"/$pattern; do
            [ ! -f "$library" ] || ln -sf "$library" "$root/lib/"
        done
        [ ! -f "$library" ] || return 0
    done
}

# Adds what the files so far link, and what those link in turn. The build's own libraries are found in
# no folder, and need not be.
add_linked_libraries() {
    : >"$work/seen"
    while find -L "$root" -type f \( -perm -u+x -o -name '*.so*' \) -exec readelf -d {} + 2>/dev/null |
        sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u | grep -vxFf "$work/seen" >"$work/new"; do
        while read -r name; do
            add_library "$name"
        done <"$work/new"
        cat "$work/new" >>"$work/seen"
    done
}

add_system() {
    mkdir -p "$root/lib"
    add_file "$lab/init.sh" /init
    add_file "$sysroot/bin/busybox" /bin/busybox
    add_file "$sysroot/bin/dash" /bin/sh
    for folder in ${applications:+bin sbin lib}; do
        add_tree "$sysroot/usr/$folder" "/opt/$folder"
    done
    for name in $loaded_libraries; do
        add_library "$name.[0-9]"
        add_library "$name.[0-9][0-9]"
    done
    add_library 'libpapi.so.[0-9].[0-9]'
    add_linked_libraries
    add_library "${loader##*/}"
    [ -e "$root$loader" ] || add_file "$root/lib/${loader##*/}" "$loader"
}

add_project() {
    for folder in bin lib lib64 libexec tests/bin; do
        [ ! -d "$build/$folder" ] || add_tree "$build/$folder" "/build/$folder"
    done
    add_tree "${lab%/*}" /tests
    add_tree "${lab%/*/*}/docs/examples" /examples
    # Every megabyte slows the boot, and guests run no MPI.
    find "$root" \( -name '*.a' -o -name code-large -o -xtype l \) -delete
    find "$root/build" ! -type d -exec readelf -d {} + 2>/dev/null |
        awk '/^File: / { file = substr($0, 7) } /NEEDED.*libmpi/ { print file }' | xargs -r -d '\n' rm -f
}

monitor_commands() {
    await_init
    printf '%s\n' stop 'migrate_set_parameter max-bandwidth 100G' 'migrate "exec:cat >state"' 'info migrate' quit
}

[ $# -eq 2 ] || die "usage: boot.sh GUEST BUILD"
guest=$1
describe_guest "$guest" "$2"
need cpio cpio
need readelf binutils

umask 022
mkdir -p "${saved%/*}"
use_work_folder "$saved.XXXXXX"
root=$work/root
add_project
add_system
(cd "$root" && find . | cpio --quiet -o -H newc -L -R 0:0 >"$work/initramfs")
cd "$work"
if [ $resumes = no ]; then
    mv initramfs "$saved"
    exit 0
fi
monitor_commands | emulate 300 -initrd initramfs -serial file:console -monitor stdio >monitor
if ! grep -aq 'tatus:.*completed' monitor; then
    cat console monitor || true
    die "$guest did not boot, or could not be saved"
fi
mv state "$saved"
