/* Buffers sampled memory references until the next migration round. On overflow it keeps a uniform random
 * sample (reservoir sampling), so a long iteration is still covered evenly. One thread at a time may call
 * these. */
#pragma once

#include "base/util.h"

struct pf_reference {
    uintptr_t address;
    int tid, cpu;
};

/* Starts or stops the sampling. Returns NULL, or why there will be no references. */
const char *pf_references_enable(bool on);

/* Returns the references since the last call. They stay valid until the next. */
size_t pf_references_take(const struct pf_reference **out);

void pf_references_after_fork(void);
