/* Capstone 4 lacks much of AVX-512, which tuned loops use heavily. But all VEX and EVEX instructions share
 * one encoding, so their length and memory operand can be decoded without knowing the operation. */
#include "sample/isa.h"

#include <string.h>

struct prefix {
    size_t length;
    unsigned map;
    unsigned high_register, high_index, high_base; /* 0 or 8 */
    int displacement_unit;
};

static struct prefix read_prefix(const uint8_t *bytes)
{
    unsigned high = ~(unsigned)bytes[1];
    struct prefix prefix = {3, bytes[1] & 7, high >> 4 & 8, high >> 3 & 8, high >> 2 & 8, 1};
    if (bytes[0] == 0xc5)
        return (struct prefix){2, 1, prefix.high_register, 0, 0, 1};
    if (bytes[0] == 0x62) {
        /* A short displacement counts in whole vectors, or in elements if one is broadcast. */
        prefix.length = 4;
        prefix.displacement_unit = bytes[3] & 0x10 ? 4 << (bytes[2] >> 7) : 16 << (bytes[3] >> 5 & 3);
    }
    return prefix;
}

static int number_of(unsigned encoding)
{
    static const int low[] = {0, 2, 3, 1, 7, 6, 4, 5};
    return encoding < 8 ? low[encoding] : (int)encoding;
}

static bool is_among(uint8_t opcode, const char *opcodes)
{
    return opcode && strchr(opcodes, opcode);
}

/* `at` is the ModRM byte. Returns the byte after the operand. */
static const uint8_t *read_address(const uint8_t *at, struct prefix prefix, struct pf_sum *out, bool *from_pc)
{
    unsigned mode = *at >> 6, base = *at++ & 7;
    *out = pf_sum_of(PF_NO_REGISTER, 0);
    *from_pc = mode == 0 && base == 5;
    if (base == 4) {
        unsigned index = (*at >> 3 & 7) | prefix.high_index;
        *out =
            pf_sum_indexed(PF_NO_REGISTER, index == 4 ? PF_NO_REGISTER : number_of(index), 1 << (*at >> 6));
        base = *at++ & 7;
    }
    bool has_base = mode != 0 || base != 5;
    if (has_base)
        out->base = (int8_t)number_of(base | prefix.high_base);
    if (mode == 1) {
        out->offset = (int8_t)*at++ * prefix.displacement_unit;
    } else if (mode == 2 || !has_base) {
        int32_t offset;
        memcpy(&offset, at, sizeof offset);
        out->offset = offset;
        at += sizeof offset;
    }
    return at;
}

void pf_isa_x86_64_guess(const uint8_t *bytes, size_t size, struct pf_step *out)
{
    uint8_t copy[16] = {0};
    memcpy(copy, bytes, pf_min(size, sizeof copy));
    if (!is_among(copy[0], "\x62\xc4\xc5"))
        return;
    struct prefix prefix = read_prefix(copy);
    uint8_t opcode = copy[prefix.length];
    const uint8_t *modrm = copy + prefix.length + 1, *end = modrm + 1;
    bool from_pc = false, first_map = prefix.map == 1;
    if (*modrm >> 6 != 3) {
        end = read_address(modrm, prefix, &out->accesses[out->access_count++], &from_pc);
        if (prefix.map == 2 && is_among(opcode, "\x90\x91\x92\x93\xa0\xa1\xa2\xa3"))
            out->accesses[0] = pf_sum_indexed(out->accesses[0].base, PF_UNTRACKED, out->accesses[0].scale);
    } else if (first_map ? opcode == 0x7e : prefix.map == 3 && is_among(opcode, "\x14\x15\x16\x17")) {
        pf_step_clobber(out, number_of((*modrm & 7) | prefix.high_base));
    }
    if (first_map && is_among(opcode, "\x2c\x2d\x50\x78\x79\x93\xc5\xd7"))
        pf_step_clobber(out, number_of((*modrm >> 3 & 7) | prefix.high_register));
    end += prefix.map == 3 || (first_map && is_among(opcode, "\x70\x71\x72\x73\xc2\xc4\xc5\xc6"));
    out->length = (uint8_t)(end - copy);
    if (from_pc)
        out->accesses[0].offset += (int64_t)(out->pc + out->length);
}
