/* The description of an instruction set. All three are built on every host, so that any machine can test
 * them. */
#pragma once

#include "sample/step.h"

struct cs_insn;

struct pf_isa {
    int architecture, mode; /* Capstone's */
    unsigned fixed_length;  /* or 0 */
    unsigned register_count;
    int stack_pointer;

    /* `out` arrives with its pc and length set, and otherwise as a no-op. */
    void (*translate)(const struct cs_insn *instruction, struct pf_step *out);

    /* Decodes instructions that Capstone does not know, including their length; or NULL. */
    void (*guess)(const uint8_t *bytes, size_t size, struct pf_step *out);
};

void pf_isa_x86_64_guess(const uint8_t *bytes, size_t size, struct pf_step *out);

extern const struct pf_isa pf_isa_x86_64, pf_isa_arm64, pf_isa_ppc64le;

/* NULL on any other machine, and in a build without Capstone. */
static inline const struct pf_isa *pf_native_isa(void)
{
#if !PF_HAVE_CAPSTONE
    return NULL;
#elif defined __x86_64__
    return &pf_isa_x86_64;
#elif defined __aarch64__
    return &pf_isa_arm64;
#elif defined __powerpc64__ && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return &pf_isa_ppc64le;
#else
    return NULL;
#endif
}
