# shellcheck shell=sh disable=SC2034
# Packages from conda-forge, in a build folder and with no root.

# Prints micromamba, mamba or conda, or fails. A shell that has them as functions names their files in these variables.
conda_tool() {
    for tool in micromamba "${MAMBA_EXE:-}" mamba "${CONDA_EXE:-}" conda; do
        [ -z "$tool" ] || ! command -v "$tool" || return 0
    done
    return 1
}

# conda_fetch FOLDER SPEC...: makes FOLDER/conda hold those, unless it does already.
conda_fetch() (
    folder=$1
    shift
    [ "$(cat "$folder/conda/specs" 2>/dev/null)" != "$*" ] || exit 0
    tool=$(conda_tool) || {
        say "This needs micromamba, mamba or conda on PATH. micromamba is one file, which needs no root"
        exit 1
    }
    say "Fetching from conda-forge into $folder/conda: $*"
    # CMake would remember the libraries and compilers of before.
    rm -rf "$folder/conda" "$folder/CMakeCache.txt" "$folder/CMakeFiles"
    mkdir -p "$folder"
    # hwloc needs libxml2, whose usual build brings 30 MB of ICU.
    export CONDA_PKGS_DIRS="$folder/conda-packages" MAMBA_PINNED_PACKAGES='icu<0.0a0' CONDA_PINNED_PACKAGES='icu<0.0a0'
    "$tool" create --yes --quiet --prefix "$folder/conda" --override-channels --channel conda-forge "$@" >&2 || {
        rm -rf "$folder/conda"
        exit 1
    }
    echo "$*" >"$folder/conda/specs"
)

# conda_use FOLDER: for the rest of the script. An installation of that build takes its libraries along.
conda_use() {
    export PATH="$1/conda/bin:$PATH" CMAKE_PREFIX_PATH="$1/conda${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
    bundle_from=$1/conda
}

# conda_provide FOLDER MISSING LIST...: fetches the missing entries, and uses them.
conda_provide() {
    conda_folder=$1 entries=$2 compilers=
    shift 2
    for entry in $entries; do
        case $(check_of "$entry") in compiler:*) compilers=yes ;; esac
    done
    # conda's compilers see none of the machine's libraries, and do not mix with its compilers.
    if [ -n "$compilers" ]; then
        for entry in $(listed_packages "$@"); do
            case $(check_of "$entry") in compiler:* | header:*) entries="$entries $entry" ;; esac
        done
    fi
    # shellcheck disable=SC2086 # one word each
    specs=$(names_in 5 $entries | sort)
    [ -n "$specs" ] || return 0
    # shellcheck disable=SC2086
    conda_fetch "$conda_folder" $specs patchelf || return
    conda_use "$conda_folder"
    [ -z "$compilers" ] || export CC="$conda_folder/conda/bin/gcc"
    [ ! -e "$conda_folder/conda/bin/g++" ] || export CXX="$conda_folder/conda/bin/g++"
    # With no such file, CMake finds no Fortran, which is better than the machine's.
    [ -z "$compilers" ] || export FC="$conda_folder/conda/bin/gfortran"
}
