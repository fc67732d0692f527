/* Computes the addresses that a thread was accessing, from its sampled registers. */
#pragma once

#include "sample/code.h"
#include "sample/sampler.h"

/* Fills in `addresses`, `access_pc` and `data_address` of a sample whose `pc` is set. */
void pf_operands_find(struct pf_code *code, const uint64_t *registers, struct pf_sample *sample);
