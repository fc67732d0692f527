/* Decodes instructions with Capstone, which is loaded on first use. */
#pragma once

#include "sample/isa.h"

struct pf_decoder {
    const struct pf_isa *isa;
    size_t handle;
    struct cs_insn *instruction;
};

/* Whether Capstone can be loaded. */
bool pf_decoder_loads(void);

/* Returns NULL, or the reason for the failure. `isa` may be NULL. */
const char *pf_decoder_open(const struct pf_isa *isa, struct pf_decoder *out);

/* Stores an instruction of length 0 if the bytes are invalid. It allocates nothing. */
void pf_decoder_decode(struct pf_decoder *decoder, const uint8_t *bytes, size_t size, uint64_t pc,
                       struct pf_step *out);
