#!/bin/sh
# packages.sh CPACK LIBDIR VERSION: the tarball, the .deb and the RPM, unpacked here and not installed.
# shellcheck source=tests/install/lib.sh
. "$PF_TESTS/install/lib.sh"
libdir=$2 version=$3

umask 077
ok keeping_manifest "$1" --config "$PF_BUILD/CPackConfig.cmake" -B "$here/made"
lacks err Warning
umask 022

# runs_from PREFIX
runs_from() {
    main_job "$1/bin/pagefit"
    ok "$1/bin/pagefit" run cat /proc/self/maps
    has out " $1/$libdir/libpagefit-preload.so\$"
    ok "$1/bin/pagefit" bench stream-malloc --quick --rounds 1
    ok readelf -d "$1/bin/pagefit" "$1/$libdir"/*.so "$1/$libdir"/pagefit/benchmarks/*
    mv out dynamic
    exits 1 grep -F "$PF_BUILD" dynamic
}

echo "The tarball holds one folder."
name=pagefit-$version-linux-$(uname -m)
mkdir unpacked
ok tar -C unpacked -xf "made/$name.tar.gz"
is "$(ls unpacked)" = "$name" "the top of the tarball"
runs_from "$here/unpacked/$name"

echo "The .deb."
deb=made/pagefit_${version}_$(dpkg --print-architecture).deb
ok dpkg-deb --contents "$deb"
mv out contents
exits 1 grep -Ev '^(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root .* \./usr/' contents
ok dpkg-deb --extract "$deb" root
runs_from "$here/root/usr"

# asks FIELD LIBRARY: a package in that field has a file of the library.
asks() {
    dpkg-deb --field "$deb" "$1" | tr , '\n' | awk '{ print $1 ":'"$(dpkg --print-architecture)"'" }' >packages
    ok xargs -a packages dpkg-query --listfiles
    has out "/lib$2\\.so\\.[0-9]"
}
for library in c elf gomp hwloc jansson; do
    [ $library != gomp ] || ! ldd "root/usr/$libdir/pagefit/benchmarks/stream-malloc" | grep -q libomp || continue
    asks Depends $library
done
optional_libraries | awk '{ sub(/^LIB/, "", $1); print tolower($1) }' >optional
has optional '^papi$'
while read -r library; do
    asks Recommends "$library"
done <optional
ok dpkg-deb --field "$deb" Depends Recommends
lacks out '-dev'
lacks out '^Depends:.*(papi|hugetlbfs)'

echo "The runtime loads no library that the package leaves out."
tr -c 'a-z0-9.' '\n' <"root/usr/$libdir/libpagefit-preload.so" | sed -n 's/^lib\([a-z]*\)\.so\..*/\1/p' | sort -u >loaded
has loaded '^hwloc$'
printf '%s\n' c dl pthread elf gomp omp hwloc jansson | cat - optional >known
exits 1 grep -vxFf known loaded

echo "The RPM."
ok rpm --query --package --queryformat '%{LICENSE}\n[%{REQUIRENAME}\n][%{RECOMMENDNAME}\n]' made/pagefit-"$version"-*.rpm
has out '^MIT$'
has out '^libhwloc\.so'
has out '^libpapi\.so'
mkdir rpm
rpm2cpio made/pagefit-"$version"-*.rpm | (cd rpm && cpio --quiet -id)
main_job "$here/rpm/usr/bin/pagefit"

echo "The module, in Environment Modules."
eval "$(MODULEPATH="$here/unpacked/$name/share/modulefiles" modulecmd sh load pagefit)"
is "$(command -v pagefit)" = "$here/unpacked/$name/bin/pagefit" "the module's command"
ok env LD_PRELOAD=libpagefit-preload.so cat /proc/self/maps
has out "unpacked/$name/$libdir/libpagefit-preload.so"
