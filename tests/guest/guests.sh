# shellcheck shell=sh disable=SC2034
# What each guest is, where its parts are kept, and how QEMU runs it. Sourced by the lab's commands, which set $lab
# to this folder.

cache=${XDG_CACHE_HOME:-${HOME:-$(getent passwd "$(id -u)" | cut -d : -f 6)}/.cache}/pagefit/guests

die() {
    echo "guest lab: $*" >&2
    exit 125
}

# need PROGRAM PACKAGE
need() {
    command -v "$1" >/dev/null || die "$1 is missing. Install it with: sudo apt-get install $2"
}

# two_nodes SIZE CPUS CPUS: QEMU's options for two NUMA nodes with SIZE GiB each.
two_nodes() {
    echo "-m $(($1 * 2))G" \
        "-object memory-backend-ram,id=m0,size=$1G,reserve=off -numa node,nodeid=0,memdev=m0,cpus=$2" \
        "-object memory-backend-ram,id=m1,size=$1G,reserve=off -numa node,nodeid=1,memdev=m1,cpus=$3"
}

# Four nodes of two CPUs each. 0 is nearest to 2, and 1 to 3.
four_nodes() {
    echo "-m 2G"
    for node in 0 1 2 3; do
        echo "-object memory-backend-ram,id=m$node,size=512M,reserve=off" \
            "-numa node,nodeid=$node,memdev=m$node,cpus=$((node * 2))-$((node * 2 + 1))"
    done
    printf ' -numa dist,src=%s,dst=%s,val=%s' 0 1 24 0 2 16 0 3 32 1 2 32 1 3 16 2 3 24
}

describe_machine() {
    suite=bookworm resumes=yes kernel_config='' applications=
    case $1 in
    x86 | x86-slurm | x86-old | x86-mthp | x86-1g | x86-4node)
        arch=amd64 triplet=x86_64-linux-gnu loader=/lib64/ld-linux-x86-64.so.2
        qemu=qemu-system-x86_64 qemu_package=qemu-system-x86
        # Without erms and fsrm nothing uses `rep stosb`, which emulation does a byte at a time.
        machine="-M q35 -cpu max,vendor=GenuineIntel,-cx16,-erms,-fsrm,-la57 -smp 8,sockets=2,cores=2,threads=2"
        memory=$(two_nodes 1 0-3 4-7)
        kernel_package=linux-image-cloud-amd64 kernel_options=console=ttyS0
        ;;
    arm64 | arm64-64k)
        arch=arm64 triplet=aarch64-linux-gnu loader=/lib/ld-linux-aarch64.so.1
        qemu=qemu-system-aarch64 qemu_package=qemu-system-arm
        machine="-M virt -cpu cortex-a57 -smp 4,sockets=2,cores=2"
        memory=$(two_nodes 1 0-1 2-3)
        kernel_package=linux-image-cloud-arm64 kernel_options=console=ttyAMA0
        ;;
    ppc64le)
        arch=ppc64el triplet=powerpc64le-linux-gnu loader=/lib64/ld64.so.2
        qemu=qemu-system-ppc64 qemu_package=qemu-system-ppc
        machine="-M pseries,x-vof=on,cap-hpt-max-page-size=16M -cpu power8 -smp 2,sockets=2"
        # Emulation has no Spectre mitigations, and QEMU warns of each unless told not to expect it.
        machine="$machine -M cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off"
        memory=$(two_nodes 1 0 1)
        kernel_package=linux-image-powerpc64le kernel_options=console=hvc0
        # QEMU 7.2 does not restore the decrementer, so a resumed guest may never get a timer interrupt.
        resumes=no
        ;;
    *) die "there is no guest '$1'. The guests are x86, x86-slurm, x86-old, x86-mthp, x86-1g, x86-4node, arm64, arm64-64k and ppc64le." ;;
    esac
    case $1 in
    x86-slurm)
        memory=$(two_nodes 1 0 1) machine="${machine% -smp *} -smp 2,sockets=2"
        applications="bsdutils libmunge2 munge slurm-client slurm-wlm-basic-plugins slurmctld slurmd"
        ;;
    x86-old) suite=bullseye ;;
    x86-mthp) suite=trixie ;;
    arm64-64k)
        # A huge page is 512 MiB here.
        memory=$(two_nodes 3 0-1 2-3)
        kernel_package=linux-source kernel_config=${lab:?}/$1.config
        ;;
    x86-4node) memory=$(four_nodes) machine="${machine% -smp *} -smp 8,sockets=4,cores=2" ;;
    x86-1g)
        # A smaller first node has no aligned gigabyte that is free of the kernel and the PCI hole.
        memory=$(two_nodes 5 0-3 4-7)
        kernel_options="$kernel_options hugepagesz=1G hugepages=0:1,1:1"
        ;;
    esac
}

# describe_guest GUEST BUILD sets, besides the machine's variables:
#   kernel, sysroot   folders in the cache
#   build             the build folder whose programs the guest runs
#   cross             yes, if that is not BUILD itself
#   saved             the file that holds the booted guest, or the initramfs of one that cannot resume
describe_guest() {
    need dpkg dpkg
    describe_machine "$1"
    [ -f "$2/CMakeCache.txt" ] || die "$2 is not a build folder. Make one with: cmake -B $2 && cmake --build $2"
    host_build=$(cd "$2" && pwd)
    build=$host_build cross=no saved=$host_build/guest/$1.state

    # The shell and tools are linked dynamically, so that the shim gets into them as it does on a host.
    sysroot_packages="busybox dash${applications:+ $applications}"
    # A guest of the host's architecture takes the host's libraries. The others take the C library and
    # libgomp of their cross compiler, so only the rest is fetched.
    if [ "$arch" != "$(dpkg --print-architecture)" ]; then
        build=$host_build/guest/$arch cross=yes
        sysroot_packages="$sysroot_packages libcmocka0 libcmocka-dev libelf1 libelf-dev libhugetlbfs0
            libhugetlbfs-dev libhwloc15 libhwloc-dev libjansson4 libjansson-dev libnuma1 libnuma-dev
            libpapi7.0 libpapi-dev libpfm4 libudev1 zlib1g zlib1g-dev libcapstone4 libcapstone-dev
            libdw1 libdw-dev libbz2-1.0 liblzma5"
    fi
    kernel=$cache/kernel-$suite-$arch${kernel_config:+-$(cksum <"$kernel_config" | cut -d ' ' -f 1)}
    sysroot=$cache/sysroot-$arch-$(echo "$sysroot_packages" | cksum | cut -d ' ' -f 1)
}

# use_work_folder TEMPLATE sets $work, which ends with the script.
use_work_folder() {
    work=$(mktemp -d "$1")
    work=$(realpath "$work")
    trap 'rm -rf "$work"' EXIT
    trap 'exit 125' HUP INT TERM
}

# Returns once init waits for a job, or QEMU has ended.
await_init() {
    until grep -aqs '^guest lab: ready' "$work/console" || [ -e "$work/qemu_status" ]; do
        sleep 0.1
    done
}

# Any oops panics, and a panic ends QEMU. On tmpfs, a program's text would be shared memory, which gets THP
# by other rules than a file does.
common_options="quiet oops=panic panic=-1 rootfstype=ramfs"
# These only save time. With random addresses, QEMU would translate libc again for every process.
common_options="$common_options norandmaps mitigations=off init_on_alloc=0 cryptomgr.notests"
common_options="$common_options initcall_blacklist=init_kprobe_trace,cubictcp_register"

# emulate SECONDS OPTION... leaves QEMU's status in $work/qemu_status. It has one emulation thread, since several
# hang at times. Without the global state, a guest that was stopped to be saved runs when it is loaded.
emulate() {
    limit=$1 qemu_status=0
    shift
    # shellcheck disable=SC2086 # lists of options
    timeout --foreground -k 5 "$limit" "$qemu" -accel tcg,thread=single -nic none -nodefaults -display none -no-reboot \
        -global migration.store-global-state=off \
        $machine $memory -kernel "$kernel/image" -append "$kernel_options $common_options" "$@" || qemu_status=$?
    echo $qemu_status >"$work/qemu_status"
}
