/* A decoded instruction of any architecture, reduced to what is needed to compute addresses. */
#pragma once

#include "base/util.h"

/* General registers are numbered as in a snapshot. PF_UNTRACKED is any other, such as a gather's index. */
enum { PF_MAX_REGISTERS = 32, PF_NO_REGISTER = -1, PF_UNTRACKED = -2 };

enum pf_width {
    PF_WHOLE,
    PF_LOW_UNSIGNED,
    PF_LOW_SIGNED
}; /* 64 bits, or the low 32 zero- or sign-extended */

/* base + index * scale + offset */
struct pf_sum {
    int64_t offset;
    int32_t scale;
    int8_t base, index;
    uint8_t index_width;
};

enum pf_flow {
    PF_FLOW_ON,
    PF_FLOW_BRANCH, /* may go to `target` */
    PF_FLOW_JUMP,
    PF_FLOW_LEAVES, /* a call, a return, or an indirect jump */
};

struct pf_step {
    uint64_t pc, target;
    uint8_t length, flow;
    bool repeats;      /* a rep-prefixed string instruction, which can be interrupted midway */
    int8_t pointer_to; /* the register that it loads with a 64-bit word, if any */
    uint8_t access_count;
    struct pf_sum accesses[2];

    /* It sets `destination`, if any, to `value`, and the registers in `clobbered` to unknown values. */
    int8_t destination;
    uint8_t destination_width;
    uint32_t clobbered;
    struct pf_sum value;
};

static inline struct pf_sum pf_sum_of(int base, int64_t offset)
{
    return (struct pf_sum){.base = (int8_t)base, .index = PF_NO_REGISTER, .offset = offset};
}

static inline struct pf_sum pf_sum_indexed(int base, int index, int32_t scale)
{
    return (struct pf_sum){.base = (int8_t)base, .index = (int8_t)index, .scale = scale};
}

static inline void pf_step_clobber(struct pf_step *step, int number)
{
    if (number >= 0)
        step->clobbered |= 1U << number;
}

static inline void pf_step_set(struct pf_step *step, int number, enum pf_width width, struct pf_sum value)
{
    if (number < 0)
        return;
    step->destination = (int8_t)number;
    step->destination_width = width;
    step->value = value;
    step->clobbered &= ~(1U << number);
}
