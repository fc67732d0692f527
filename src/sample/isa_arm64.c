#include "sample/isa.h"

#if PF_HAVE_CAPSTONE

#include <capstone/capstone.h>
#include <string.h>

enum { SP = 31 };

static int number_of(unsigned name)
{
    if (name - ARM64_REG_X0 <= 28)
        return (int)(name - ARM64_REG_X0);
    if (name - ARM64_REG_W0 <= 30)
        return (int)(name - ARM64_REG_W0);
    switch (name) {
    case ARM64_REG_X29:
        return 29;
    case ARM64_REG_X30:
        return 30;
    case ARM64_REG_SP:
        return SP;
    case ARM64_REG_INVALID:
    case ARM64_REG_XZR:
    case ARM64_REG_WZR:
        return PF_NO_REGISTER;
    default:
        return PF_UNTRACKED;
    }
}

static bool is_narrow(unsigned name)
{
    return name - ARM64_REG_W0 <= 30;
}

/* base + sign * index, where `operand` says how the index is extended and shifted. */
static struct pf_sum indexed(int base, unsigned index, const cs_arm64_op *operand, int sign)
{
    unsigned shift = operand->shift.type == ARM64_SFT_INVALID ? 0 : operand->shift.value;
    bool simple = (!shift || operand->shift.type == ARM64_SFT_LSL) && shift < 31 &&
                  (operand->ext == ARM64_EXT_INVALID || operand->ext == ARM64_EXT_UXTW ||
                   operand->ext == ARM64_EXT_SXTW || !is_narrow(index));
    if (!simple)
        return pf_sum_indexed(base, PF_UNTRACKED, sign);
    struct pf_sum sum = pf_sum_indexed(base, number_of(index), sign * (1 << shift));
    if (is_narrow(index))
        sum.index_width = operand->ext == ARM64_EXT_SXTW ? PF_LOW_SIGNED : PF_LOW_UNSIGNED;
    return sum;
}

static struct pf_sum plus(int base, const cs_arm64_op *operand, int sign)
{
    if (operand->type == ARM64_OP_REG)
        return indexed(base, operand->reg, operand, sign);
    unsigned shift = operand->shift.type == ARM64_SFT_LSL ? operand->shift.value : 0;
    return pf_sum_of(base, (int64_t)((uint64_t)sign * ((uint64_t)operand->imm << shift)));
}

static bool starts_with(const cs_insn *instruction, const char *prefix)
{
    return strncmp(instruction->mnemonic, prefix, strlen(prefix)) == 0;
}

static void translate_access(const cs_insn *instruction, size_t place, struct pf_step *out)
{
    const cs_arm64 *arm = &instruction->detail->arm64;
    const cs_arm64_op *operand = &arm->operands[place];
    int base = number_of(operand->mem.base);
    struct pf_sum address = indexed(base, operand->mem.index, operand, 1);
    address.offset = operand->mem.disp;
    out->accesses[out->access_count++] = address;
    if (instruction->id == ARM64_INS_LDR && !is_narrow(arm->operands[0].reg))
        out->pointer_to = (int8_t)number_of(arm->operands[0].reg);
    /* An exclusive store writes its status. */
    size_t written = !starts_with(instruction, "st") ? place : strchr(instruction->mnemonic, 'x') != NULL;
    for (size_t i = 0; i < written; i++)
        if (arm->operands[i].type == ARM64_OP_REG)
            pf_step_clobber(out, number_of(arm->operands[i].reg));
    if (place + 1 < arm->op_count)
        pf_step_set(out, base, PF_WHOLE, plus(base, operand + 1, 1));
    else if (arm->writeback)
        pf_step_set(out, base, PF_WHOLE, address);
}

static bool translate_flow(const cs_insn *instruction, struct pf_step *out)
{
    const cs_arm64 *arm = &instruction->detail->arm64;
    switch (instruction->id) {
    case ARM64_INS_B:
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ:
        out->flow = strcmp(instruction->mnemonic, "b") == 0 ? PF_FLOW_JUMP : PF_FLOW_BRANCH;
        out->target = (uint64_t)arm->operands[arm->op_count - 1].imm;
        return true;
    case ARM64_INS_BL:
    case ARM64_INS_BLR:
    case ARM64_INS_BR:
    case ARM64_INS_RET:
    case ARM64_INS_SVC:
    case ARM64_INS_BRK:
        out->flow = PF_FLOW_LEAVES;
        return true;
    default:
        return false;
    }
}

static bool is(const cs_insn *instruction, const char *mnemonic)
{
    return strcmp(instruction->mnemonic, mnemonic) == 0;
}

/* By mnemonic, since Capstone's versions give aliases different numbers. */
static void translate_arithmetic(const cs_insn *instruction, struct pf_step *out)
{
    const cs_arm64_op *operands = instruction->detail->arm64.operands;
    if (is(instruction, "cmp") || is(instruction, "cmn") || is(instruction, "tst") ||
        starts_with(instruction, "ccm"))
        return;
    int to = number_of(operands[0].reg);
    int from = operands[1].type == ARM64_OP_REG ? number_of(operands[1].reg) : PF_UNTRACKED;
    struct pf_sum value = pf_sum_of(PF_UNTRACKED, 0);
    if (is(instruction, "mov") || is(instruction, "movz") || is(instruction, "adr") ||
        is(instruction, "adrp"))
        value = from == PF_UNTRACKED ? plus(PF_NO_REGISTER, &operands[1], 1) : pf_sum_of(from, 0);
    else if (is(instruction, "add") || is(instruction, "adds"))
        value = plus(from, &operands[2], 1);
    else if (is(instruction, "sub") || is(instruction, "subs"))
        value = plus(from, &operands[2], -1);
    else if (is(instruction, "lsl") && operands[2].type == ARM64_OP_IMM && (uint64_t)operands[2].imm < 31)
        value = pf_sum_indexed(PF_NO_REGISTER, from, 1 << operands[2].imm);
    else if (is(instruction, "sxtw"))
        value = (struct pf_sum){
            .base = PF_NO_REGISTER, .index = (int8_t)from, .scale = 1, .index_width = PF_LOW_SIGNED};
    pf_step_set(out, to, is_narrow(operands[0].reg) ? PF_LOW_UNSIGNED : PF_WHOLE, value);
}

static void translate(const cs_insn *instruction, struct pf_step *out)
{
    const cs_arm64 *arm = &instruction->detail->arm64;
    if (translate_flow(instruction, out))
        return;
    for (size_t i = 0; i < arm->op_count; i++) {
        if (arm->operands[i].type == ARM64_OP_MEM) {
            translate_access(instruction, i, out);
            return;
        }
    }
    if (arm->op_count && arm->operands[0].type == ARM64_OP_REG)
        translate_arithmetic(instruction, out);
}

/* Capstone 4 has no SVE. All SVE loads and stores with a general base register encode it in the same bits.
 * Any other unknown instruction is assumed to clobber the register in the Rd field. */
static void guess(const uint8_t *bytes, size_t size, struct pf_step *out)
{
    uint32_t word;
    if (size < sizeof word)
        return;
    memcpy(&word, bytes, sizeof word);
    unsigned group = word >> 25, form = word >> 13 & 7;
    bool contiguous_load = group == 0x52, store = group == 0x72, gather = group == 0x42 || group == 0x62;
    int base = (int)(word >> 5 & 31);
    out->length = sizeof word;
    if ((contiguous_load || store) && form == 2)
        out->accesses[out->access_count++] =
            pf_sum_indexed(base, (int)(word >> 16 & 31), 1 << (word >> 23 & 3));
    else if (contiguous_load || store || gather)
        out->accesses[out->access_count++] = pf_sum_indexed(base, PF_UNTRACKED, 1);
    else if (group != 0x32) /* floating point */
        pf_step_clobber(out, (word & 31) == SP ? PF_NO_REGISTER : (int)(word & 31));
}

const struct pf_isa pf_isa_arm64 = {.architecture = CS_ARCH_ARM64,
                                    .mode = CS_MODE_LITTLE_ENDIAN,
                                    .fixed_length = 4,
                                    .register_count = 32,
                                    .stack_pointer = SP,
                                    .translate = translate,
                                    .guess = guess};

#endif
