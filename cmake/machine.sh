# shellcheck shell=sh
# What a machine of any distribution has, by trying it, and what the rest is called there. See package-names.txt.
: "${root:?}"

# names_in COLUMN ENTRY...: one a line, each once.
names_in() {
    column=$1
    shift
    for entry; do
        entry=${entry#optional:}
        awk -v name="${entry%%|*}" -v column="$column" \
            '$1 == name { gsub(",", "\n", $column); print $column; known = 1 } END { if (!known) print name }' \
            "$root/cmake/package-names.txt"
    done | awk '$0 != "-" && !seen[$0]++'
}

# Prints apt-get, dnf, zypper, or nothing.
package_manager() {
    for manager in apt-get dnf zypper; do
        if command -v $manager >/dev/null; then
            echo $manager
            return
        fi
    done
}

# local_names ENTRY...: on one line. An unknown distribution gets Debian's.
local_names() {
    case $(package_manager) in
    dnf) names_in 3 "$@" ;;
    zypper) names_in 4 "$@" ;;
    *) names_in 1 "$@" ;;
    esac | paste -sd ' '
}

# links COMPILER FILE TEXT [FLAG...]: whether it makes a program of that source.
links() (
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    compiler=$1 file=$folder/$2
    printf '%s\n' "$3" >"$file"
    shift 3
    $compiler "$@" "$file" -o "$folder/program"
)

has_compiler() {
    case $1 in
    c) links "${CC:-cc}" a.c 'int main(void) { return 0; }' -fopenmp ;;
    static) links "${CC:-cc}" a.c 'int main(void) { return 0; }' -static ;;
    c++) links "${CXX:-c++}" a.cpp 'int main() { return 0; }' ;;
    fortran) links "${FC:-gfortran}" a.f90 end ;;
    esac
}

# Modules name their folders in CPATH, which the compiler reads, or in CMAKE_PREFIX_PATH.
has_header() (
    header=$1 IFS=:
    set --
    for prefix in ${CMAKE_PREFIX_PATH:-}; do
        set -- "$@" "-I$prefix/include"
    done
    unset IFS
    echo "#include <$header>" | ${CC:-cc} "$@" -E -xc -
)

# passes CHECK. It takes all of the compilers that the check names, but any one of its programs.
passes() {
    subjects=$(echo "${1#*:}" | tr , ' ')
    case $1 in
    header:*) has_header "$subjects" ;;
    cmake:*) cmake --version | awk -v least="$subjects" 'NR == 1 { split($3, is, "."); split(least, want, ".")
        enough = is[1] * 100 + is[2] >= want[1] * 100 + want[2] } END { exit !enough }' ;;
    compiler:*)
        for subject in $subjects; do
            has_compiler "$subject" || return
        done
        ;;
    program:*)
        for subject in $subjects; do
            ! PATH=$PATH:/usr/sbin:/sbin command -v "$subject" || return 0
        done
        return 1
        ;;
    *) return 1 ;;
    esac
} >/dev/null 2>&1

check_of() {
    names_in 2 "$1" | paste -sd ,
}

# lacking LIST...: the entries that fail their checks.
lacking() {
    for listed in $(listed_packages "$@"); do
        passes "$(check_of "$listed")" || echo "$listed"
    done
}
