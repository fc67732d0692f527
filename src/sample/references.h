/* Keeps the sampler's references until the next round. When more come than fit, it keeps an even sample of
 * them all, so a long iteration is still seen whole. All but the sampler's side is for one thread at a time.
 */
#pragma once

#include "base/util.h"

struct pf_reference {
    uintptr_t address;
    int tid, cpu;
};

/* Starts or stops the sampling. Returns NULL, or why there will be no references. */
const char *pf_references_enable(bool on);

/* Hands over all so far. They last until the next call. */
size_t pf_references_take(const struct pf_reference **out);

void pf_references_after_fork(void);
