#!/bin/sh
# Random patterns of allocation and touch, held against glibc. BOUND_SEEDS="FIRST LAST" runs others.
# shellcheck source=tests/support/lib.sh
. "$PF_TESTS/support/lib.sh"
# shellcheck source=tests/support/memory.sh
. "$PF_TESTS/support/memory.sh"
# shellcheck source=tests/bound/lib.sh
. "$PF_TESTS/bound/lib.sh"
[ "$(thp_mode)" != always ] || skip "here a plain run is on huge pages too; a guest covers that"

# shellcheck disable=SC2086 # two words
for SEED in $(seq ${BOUND_SEEDS:-1 10}); do
    export SEED
    echo "seed $SEED"
    within_bound 1 "$PF_BIN/bound_seeded"
done
