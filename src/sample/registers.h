/* The known register values while instructions are emulated forwards or backwards. */
#pragma once

#include "sample/step.h"

enum pf_certainty {
    PF_UNKNOWN,
    PF_NEAR, /* a known pointer plus an unknown offset */
    PF_EXACT,
};

struct pf_value {
    uint64_t bits;
    enum pf_certainty certainty;
};

struct pf_registers {
    struct pf_value of[PF_MAX_REGISTERS];
};

/* Evaluates an address expression. */
struct pf_value pf_registers_sum(const struct pf_registers *registers, const struct pf_sum *sum);

/* Applies an instruction's effect on the registers, or reverses it. */
void pf_registers_run(struct pf_registers *registers, const struct pf_step *step);
void pf_registers_undo(struct pf_registers *registers, const struct pf_step *step);

/* Copies from `other` each register that it knows with more certainty. */
void pf_registers_merge(struct pf_registers *registers, const struct pf_registers *other);
