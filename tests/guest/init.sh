#!/bin/sh
# A guest's first process: sets the system up, reads a job from the console, runs it, and prints its status.
set -e
export PATH=/bin:/build/bin HOME=/root
/bin/busybox --install -s /bin
# The files came with their modes on the host, which may shut other users out.
chmod -R a+rX /bin /lib* /build /tests

mkdir -p /proc /sys /dev /tmp /etc /root /mnt /usr
ln -s /bin /lib /usr/
printf '%s defaults 0 0\n' 'proc /proc proc' 'sysfs /sys sysfs' 'devtmpfs /dev devtmpfs' 'tmpfs /tmp tmpfs' \
    'cgroup2 /sys/fs/cgroup cgroup2' >/etc/fstab
mount -a
mkdir /dev/shm /dev/pts
mount -t devpts devpts /dev/pts || true
mount -t tmpfs tmpfs /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
echo '+cpu +cpuset +hugetlb +memory' >/sys/fs/cgroup/cgroup.subtree_control
echo 2 >/proc/sys/kernel/perf_event_paranoid
echo guest >/proc/sys/kernel/hostname
ip link set lo up

printf '%s\n' root:x:0:0::/root:/bin/sh user:x:1000:1000::/tmp:/bin/sh >/etc/passwd
printf '%s\n' root:x:0: user:x:1000: >/etc/group

# Here the guest is saved.
stty -onlcr -echo
echo 'guest lab: ready'
while read -r line && [ "$line" != . ]; do
    echo "$line"
done | base64 -d >/job

host_build=
# shellcheck source=/dev/null
. /job
# The programs' run paths name the build folder as it is on the host.
if [ ! -e "$host_build" ]; then
    mkdir -p "${host_build%/*}/"
    ln -s /build "$host_build"
fi
for PF_SHIM in /build/lib*/libpagefit-preload.so /build/lib/*/libpagefit-preload.so; do
    [ ! -f "$PF_SHIM" ] || break
done
export PF_SHIM PF_CLI=/build/bin/pagefit PF_BIN=/build/tests/bin PF_TESTS=/tests PF_BUILD=/build

status=0
sh "$@" </dev/null || status=$?
printf '\nguest lab: the script exited with %d\n' $status
# A change of settings waits until the console has sent everything.
stty onlcr
poweroff -f
