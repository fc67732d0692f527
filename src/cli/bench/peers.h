/* The other ways to get large pages or a fast malloc, each at its best settings. */
#pragma once

#include "cli/bench/results.h"

/* The values of --only-peers and of --peer-lib. They die of a bad one. */
void pf_peers_choose(struct pf_peer_choice *choice, const char *list);
void pf_peers_give_library(struct pf_peer_choice *choice, const char *assignment);

/* Adds a column for each chosen peer that a trial run shows to be in effect, and a note for each other. */
void pf_peers_add_columns(struct pf_bench_plan *plan, struct pf_bench_results *results);

/* Borrows a pool for those columns, if it may, and gives them a mount. */
void pf_peers_borrow_pool(struct pf_bench_plan *plan, struct pf_bench_results *results);

/* Adds a note for each peer that got no large pages in any benchmark. */
void pf_peers_note_small_pages(struct pf_bench_results *results);
