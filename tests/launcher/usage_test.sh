#!/bin/sh
# A mistake gets one line and env(1)'s status, and the program does not start.
# shellcheck source=tests/launcher/lib.sh
. "$PF_TESTS/launcher/lib.sh"

ok "$PF_CLI" --version
has out '^pagefit [0-9]+\.[0-9]+\.[0-9]+$'
ok "$PF_CLI" --help
has out '^  run '
ok "$PF_CLI" help run
has out '--pages SIZE'
ok env PAGEFIT_PAGES=3M "$PF_CLI" run -h
exits 125 "$PF_CLI"
has err '^usage: '
# shellcheck disable=SC2016
exits 125 sh -c '"$PF_CLI" --help >/dev/full'

refused 125 "Did you mean 'pagefit run'" rnu
refused 125 'To run it: pagefit run /' "$PF_BIN/launched"
refused 125 'Options follow the command' --pages 2M run
refused 125 'no program' run --strict
refused 125 'no program' run --
refused 125 'Did you mean --pages' run --page-size=2M echo ran
refused 125 'Did you mean --pages' run -pages 2M echo ran
refused 125 "unknown option '--no-pages'" run --no-pages echo ran
refused 125 'Did you mean --heap' run -heap echo ran
refused 125 'Did you mean --strict' run --stri echo ran
refused 125 'takes no value' run --dry-run=no echo ran
refused 125 'needs a value' run --pages
refused 125 'needs a value' run --report --strict echo ran
refused 125 'needs a value' run --report -q echo ran
refused 125 'needs a value' run --bind -- echo ran
refused 125 'missing' run --pages '' echo ran
refused 125 "--pages echo: 'echo' is no page size" run --pages echo ran
refused 125 '--pages 3M: .*this kernel offers [0-9]+K \(base\)' run --quiet --pages 3M echo ran
refused 125 '--heap=3M: ' run --heap=3M echo ran
refused 125 'write --heap=2M' run --heap 2M echo ran
refused 125 'one page size' run --heap=2M,1G echo ran
refused 125 'yes or no' run --strict=very echo ran
refused 125 'no memory on node 999' run --place node:999 echo ran
refused 125 'not a hugetlbfs mount' run --mount . echo ran
refused 125 'no binding' run --bind "$(printf 'two\nlines')" echo ran

# Warnings do not come with an error, and a flag hides no mistake.
(
    export HUGETLB_SHARE=1 PAGEFIT_PAGES=big
    refused 125 'PAGEFIT_PAGES=big: ' run echo ran
    refused 125 'PAGEFIT_PAGES=big: ' run --pages 2M echo ran
)
mkdir -p config/pagefit
printf '\nsource = pool\n' >config/pagefit/pagefit.conf
refused 125 'pagefit.conf:2: source = pool: ' run echo ran
rm -r config

cp "$PF_BIN/launched" app
refused 125 'folder does not exist' run --report absent/r.json ./app
refused 125 'folder does not exist' run --report absent/ ./app
refused 125 'is a folder' run --report . ./app
refused 125 'Not a directory' run --report app/r.json ./app
refused 125 'the program itself' run --report app ./app
refused 125 'not open for writing' run --report /dev/fd/9 ./app 9</dev/null

refused 127 'no such file' run ./absent
refused 127 'not found' run ''
refused 127 'not found in PATH' run absent
refused 127 "'-x'" run -- -x
exits 127 env PATH=/absent "$PF_CLI" run app
has err 'write \./app'
echo data >plain
refused 126 'Permission denied' run ./plain
refused 126 'Is a directory' run "$scratch"
exits 126 env PATH="$scratch" "$PF_CLI" run plain
printf '#!/absent/shell\n' >orphan
printf '#!/bin/sh\r\n' >windows
chmod +x orphan windows
refused 127 'interpreter /absent/shell does not exist' run ./orphan
refused 127 'CR LF' run ./windows
