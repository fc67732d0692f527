/* The hugetlb pool that the peers of `pagefit bench` need, of the default page size. */
#pragma once

#include "cli/bench/results.h"

/* Grows the pool if it is short and the user agrees, and sets `pool_bytes`. If it stays short, a note says
 * what that means for `users`. However this process ends, the pool then gets its former size. */
void pf_bench_pool_borrow(struct pf_bench_results *results, const char *users);

/* Restores the pool now, if it was changed. */
void pf_bench_pool_return(void);

/* A hugetlbfs folder that the benchmarks can write to, with a slash at its end, or NULL. */
const char *pf_bench_pool_mount(void);
