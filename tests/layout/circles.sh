#!/bin/sh
# circles.sh OBJECT_FOLDER: no files of the command depend on each other in a circle, by includes or by calls.
# A source and the header of the same name count as one file.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"

# includes_in ROOT: a line "USER USED" for each include within ROOT/src/cli.
includes_in() (
    cd "$1/src"
    grep -r --include='*.[ch]' '^#include "cli/' cli | sed -E 's/\.[ch]:#include "(.*)\.h".*/ \1/'
)

# uses_among OBJECT...: the same for each function or variable that one object takes from another.
uses_among() {
    nm -AgP "$@" | sed -E 's|^.*/src/(cli/.*)\.c\.o:|\1|' |
        awk '$3 == "U" { uses[$1 " " $2] } $3 != "U" { home[$2] = $1 }
             END { for (use in uses) { split(use, part, " "); if (part[2] in home) print part[1], home[part[2]] } }'
}

includes_in "$PF_TESTS/.." >includes
has includes '^cli/flags cli/syntax$'
# Objects of files that have been deleted stay in the build folder.
objects=$1
set --
for source in $(cd "$PF_TESTS/.." && find src/cli -name '*.c'); do
    set -- "$@" "$objects/$source.o"
done
uses_among "$@" >uses
has uses '^cli/main cli/run$'
sort -u includes uses >all
ok tsort all

echo "Control: a circle of one include and one call."
mkdir -p src/cli
echo '#include "cli/main.h"' >src/cli/run.c
includes_in . | sort -u - uses >all
exits 1 tsort all
has err 'cli/run$'
