# shellcheck shell=sh
# For scripts that run in a guest: all of support/lib.sh, and ways to change the machine.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

[ -n "${PF_GUEST:-}" ] || fail "this script changes the machine's settings, so it runs only in a guest"
chmod 777 "$scratch"

# as_user COMMAND...: runs it without root, with the same environment and folder.
as_user() {
    "$PF_BIN/as_user" "$@"
}

# kib SIZE: 64K, 2M or 1G as a number of KiB.
kib() {
    case $1 in
    *K) echo "${1%K}" ;;
    *M) echo $((${1%M} * 1024)) ;;
    *G) echo $((${1%G} * 1024 * 1024)) ;;
    *) fail "'$1' is not a size" ;;
    esac
}

# pool_folder SIZE [NODE]
pool_folder() {
    if [ $# -eq 1 ]; then
        echo "/sys/kernel/mm/hugepages/hugepages-$(kib "$1")kB"
    else
        echo "/sys/devices/system/node/node$2/hugepages/hugepages-$(kib "$1")kB"
    fi
}

# pool_pages nr|free|resv|surplus SIZE [NODE]: the kernel's count.
pool_pages() {
    cat "$(pool_folder "$2" ${3:+"$3"})/$1_hugepages" || fail "there is no $2 pool"
}

# set_pool SIZE PAGES [NODE]: fails unless the kernel gives them all.
set_pool() {
    echo "$2" >"$(pool_folder "$1" ${3:+"$3"})/nr_hugepages"
    is "$(pool_pages nr "$1" ${3:+"$3"})" -eq "$2" "pages in the $1 pool"
}

# set_thp always|madvise|never [SIZE]: with a size, only on a kernel with multi-size THP.
set_thp() {
    echo "$1" >"/sys/kernel/mm/transparent_hugepage${2:+/hugepages-$(kib "$2")kB}/enabled"
}

# random_layout COMMAND...: runs it with randomised addresses, which a guest lacks to save time.
random_layout() {
    echo 2 >/proc/sys/kernel/randomize_va_space
    "$@" || fail "status $?: $*"
    echo 0 >/proc/sys/kernel/randomize_va_space
}

# in_cgroup FILE=VALUE COMMAND...: runs it in a new cgroup with that setting, such as hugetlb.2MB.max=0.
in_cgroup() {
    cgroup=$(mktemp -d /sys/fs/cgroup/job.XXXXXX)
    chmod 755 "$cgroup"
    echo "${1#*=}" >"$cgroup/${1%%=*}"
    shift
    (echo 0 >"$cgroup/cgroup.procs" && "$@")
}
