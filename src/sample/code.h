/* Reads and decodes this process's instructions, with a cache. Code may have been unmapped or replaced since
 * it was sampled, so it is read with process_vm_readv and compared with the cached bytes every time. Only
 * pf_code_open allocates. One thread at a time may use it. */
#pragma once

#include "sample/isa.h"

struct pf_code;

/* Copies from this process's memory, and returns false where a load would fault. */
bool pf_read_safely(void *to, uint64_t from, size_t size);

/* On failure it returns NULL, and stores the reason in `error`. */
struct pf_code *pf_code_open(const struct pf_isa *isa, const char **trouble);

const struct pf_isa *pf_code_isa(const struct pf_code *code);

/* Copies the code around `pc` into a window. The next two functions decode only within it. */
void pf_code_look_at(struct pf_code *code, uint64_t pc);

/* The instruction that starts at `pc`. */
bool pf_code_step(struct pf_code *code, uint64_t pc, struct pf_step *out);

/* Up to `most` of the instructions that lie just before `pc`, nearest first. Returns their number. */
size_t pf_code_steps_before(struct pf_code *code, uint64_t pc, struct pf_step *out, size_t most);

/* Clears the cache in a forked child, since another thread may have been writing it. */
void pf_code_forget(struct pf_code *code);
