#!/bin/sh
# table.sh TABLE LEAST: each line's output, errors, files and status are as without pagefit. The table names at least
# so many executables.
# shellcheck source=tests/programs/ways.sh
. "$PF_TESTS/programs/ways.sh"
table=$PF_TESTS/programs/$1

# What the lines work on.
# shellcheck disable=SC2034
root=$PF_TESTS/.. plugin=$scratch/in/plugin.so in=$scratch/in
mkdir in
cd in || exit
cp "$PF_BIN/programs_plugin.so" plugin.so
cp "$PF_TESTS/programs/plugin.c" "$PF_TESTS"/programs/inputs/* .
awk 'BEGIN { for (i = 1; i <= 200000; i++) printf "%d w%x\n", i * 7919 % 100003, i * i % 65521 }' >long
head -n 5000 long >short
sort short >sorted
sed '0~97s/w/changed /' short >edited
diff -u short edited >changes || true
sed 's/\(.*\) \(.*\)/{"n": \1, "word": "\2"}/' short >rows.json
{ echo '<rows>' && sed 's|\(.*\) \(.*\)|<row n="\1">\2</row>|' short && echo '</rows>'; } >rows.xml
gcc -g -fPIC -c plugin.c
gcc -fPIC -S plugin.c
tar -cf files.tar short edited
zip -q files.zip short edited
printf '%s\n' "$in/short" "$in/edited" >names
export GIT_CONFIG_NOSYSTEM=1
git init -q repo
for version in short edited; do
    cp $version repo/file
    git -C repo add file
    git -C repo -c user.name=test -c user.email=test@example.invalid commit -qm $version
done
cd ..

differences=0
while read -r expected line <&3; do
    case $expected in '' | \#*) continue ;; esac
    observe_plain "$expected" "$line" 3<&-
    echo "$program" >>programs
    for way in $ways; do
        as_plain "$way" "$line" 3<&- || differences=$((differences + 1))
    done
done 3<"$table"

rm out err
count=$(sort -u programs | wc -l)
echo "$(wc -l <programs) commands of $count executables"
is "$count" -ge "$2" "executables"
is "$differences" -eq 0 "runs that were not as the plain one"
