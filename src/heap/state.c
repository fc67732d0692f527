#include "heap/state.h"

struct pf_heap pf_heap;
struct pf_tcache pf_tcache_before_first_use, pf_tcache_after_exit;

PF_THREAD_LOCAL struct pf_thread_heap pf_thread = {.fast = &pf_tcache_before_first_use,
                                                   .cache = &pf_tcache_before_first_use};
