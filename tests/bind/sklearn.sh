#!/bin/sh
# sklearn.sh debian|wheel: scikit-learn loads libgomp by dlopen, and its wheel brings a renamed copy.
# shellcheck source=tests/bind/lib.sh
. "$PF_TESTS/bind/lib.sh"
# shellcheck source=tests/support/wheels.sh
. "$PF_TESTS/support/wheels.sh"
python=/usr/bin/python3 runtime='libgomp\.so'

if [ "$1" = wheel ]; then
    wheel scikit-learn 1.5.2
    python=$venv/bin/python runtime='scikit_learn\.libs/libgomp-'
fi

# On SMT siblings, scikit-learn would take one thread.
export OMP_NUM_THREADS=2
ok "$python" "$PF_TESTS/bind/kmeans.py"
shows sizes 2000/2000
lacks out "^mask ($a|$b)$"

# Under `auto`, the first thread would be free again by the time that it prints the masks.
run --bind close --report r.json "$python" "$PF_TESTS/bind/kmeans.py"
shows sizes 2000/2000
shows told 2
has out "^openmp 2 .*$runtime"
has_times out "^mask $a$" 1
has_times out "^mask $b$" 1
has out "^mask $both$"
is "$(json r.json threads.0.cpus)/$(json r.json threads.1.cpus)" = "$a/$b" "reported masks"
