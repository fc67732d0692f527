#include "sample/registers.h"

static const struct pf_value unknown = {0, PF_UNKNOWN};

static struct pf_value value_of(const struct pf_registers *registers, int number)
{
    if (number == PF_NO_REGISTER)
        return (struct pf_value){0, PF_EXACT};
    return number == PF_UNTRACKED ? unknown : registers->of[number];
}

static struct pf_value cut(struct pf_value value, enum pf_width width)
{
    if (width == PF_WHOLE)
        return value;
    value.bits = width == PF_LOW_SIGNED ? (uint64_t)(int64_t)(int32_t)value.bits : (uint32_t)value.bits;
    return value.certainty == PF_EXACT ? value : unknown;
}

struct pf_value pf_registers_sum(const struct pf_registers *registers, const struct pf_sum *sum)
{
    struct pf_value base = value_of(registers, sum->base);
    struct pf_value index = cut(value_of(registers, sum->index), sum->index_width);
    if (index.certainty == PF_NEAR && sum->scale != 1)
        index = unknown;
    /* An unknown index is taken as 1, which is inside the array whether that starts at 0 or, as in Fortran,
     * at 1. */
    uint64_t bits = base.bits + (index.certainty ? index.bits : 1) * (uint64_t)(int64_t)sum->scale +
                    (uint64_t)sum->offset;
    if (base.certainty == PF_EXACT && index.certainty == PF_EXACT)
        return (struct pf_value){bits, PF_EXACT};
    /* An approximate result must look like a pointer: no program is linked below 4 MiB. If two registers are
     * simply added, the known one may be the offset, so the bound is higher. */
    bool symmetric = sum->scale == 1 && sum->base != PF_NO_REGISTER && sum->index != PF_NO_REGISTER;
    bool has_pointer = base.certainty || sum->index == PF_NO_REGISTER || sum->scale == 1;
    bool plausible = bits >= (symmetric ? 4 * PF_GIB : 4 * PF_MIB) && bits >> 56 == 0;
    return has_pointer && plausible ? (struct pf_value){bits, PF_NEAR} : unknown;
}

static void clobber(struct pf_registers *registers, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        registers->of[__builtin_ctz(mask)] = unknown;
}

void pf_registers_run(struct pf_registers *registers, const struct pf_step *step)
{
    if (step->destination >= 0)
        registers->of[step->destination] =
            cut(pf_registers_sum(registers, &step->value), step->destination_width);
    clobber(registers, step->clobbered);
}

/* Only an addition to the register itself can be undone. */
void pf_registers_undo(struct pf_registers *registers, const struct pf_step *step)
{
    clobber(registers, step->clobbered);
    if (step->destination < 0)
        return;
    struct pf_value *value = &registers->of[step->destination], after = *value;
    const struct pf_sum *sum = &step->value;
    bool as_base = sum->base == step->destination, as_index = sum->index == step->destination;
    bool added = as_base != as_index && (as_base || (sum->scale == 1 && sum->index_width == PF_WHOLE));
    *value = (struct pf_value){0, PF_EXACT};
    struct pf_value addend = pf_registers_sum(registers, sum);
    if (added && after.certainty && addend.certainty == PF_EXACT)
        *value = cut((struct pf_value){after.bits - addend.bits, after.certainty}, step->destination_width);
    else
        *value = unknown;
}

void pf_registers_merge(struct pf_registers *registers, const struct pf_registers *other)
{
    for (size_t i = 0; i < PF_MAX_REGISTERS; i++)
        if (other->of[i].certainty > registers->of[i].certainty)
            registers->of[i] = other->of[i];
}
