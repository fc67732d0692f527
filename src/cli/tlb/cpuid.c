#include "cli/tlb/cpuid.h"

#ifdef __x86_64__
#include <cpuid.h>

bool pf_tlb_cpuid(unsigned leaf, unsigned subleaf, unsigned out[4])
{
    return __get_cpuid_count(leaf, subleaf, &out[0], &out[1], &out[2], &out[3]);
}
#else
bool pf_tlb_cpuid(unsigned leaf, unsigned subleaf, unsigned out[4])
{
    (void)leaf, (void)subleaf, (void)out;
    return false;
}
#endif

enum { EAX, EBX, ECX, EDX };
enum { FOR_4K, FOR_2M, FOR_1G };

/* Some CPUs list several arrays at one level. A run of reads fills the largest. */
static void record(struct pf_tlb_geometry *geometry, unsigned size, unsigned level, unsigned entries)
{
    if (level < PF_TLB_LEVELS && entries > geometry->entries[size][level])
        geometry->entries[size][level] = entries;
}

/* Intel leaves these at 0. */
static void read_amd(pf_cpuid *cpuid, struct pf_tlb_geometry *out)
{
    unsigned regs[4];
    unsigned unit = cpuid(0x80000021, 0, regs) && regs[EAX] >> 14 & 1 ? 32 : 1;
    if (cpuid(0x80000005, 0, regs)) {
        record(out, FOR_4K, 0, regs[EBX] >> 16 & 0xff);
        record(out, FOR_2M, 0, regs[EAX] >> 16 & 0xff);
    }
    if (cpuid(0x80000006, 0, regs)) {
        record(out, FOR_4K, 1, (regs[EBX] >> 16 & 0xfff) * unit);
        record(out, FOR_2M, 1, (regs[EAX] >> 16 & 0xfff) * unit);
    }
    if (cpuid(0x80000019, 0, regs)) {
        record(out, FOR_1G, 0, regs[EAX] >> 16 & 0xfff);
        record(out, FOR_1G, 1, (regs[EBX] >> 16 & 0xfff) * unit);
    }
}

/* Since Ice Lake, each subleaf describes one TLB. */
static void read_intel_list(pf_cpuid *cpuid, struct pf_tlb_geometry *out)
{
    enum { DATA = 1, UNIFIED = 3, LOADS = 4, MOST_SUBLEAVES = 64 };
    static const unsigned size_bits[PF_TLB_CPUID_SIZES] = {0, 1, 3};
    unsigned regs[4], last = 0;
    for (unsigned subleaf = 0; subleaf <= pf_min(last, MOST_SUBLEAVES) && cpuid(0x18, subleaf, regs);
         subleaf++) {
        last = subleaf ? last : regs[EAX];
        unsigned type = regs[EDX] & 0x1f, level = regs[EDX] >> 5 & 7;
        for (unsigned size = 0; size < PF_TLB_CPUID_SIZES; size++)
            if ((type == DATA || type == UNIFIED || type == LOADS) && regs[EBX] >> size_bits[size] & 1)
                record(out, size, level - 1, (regs[EBX] >> 16) * regs[ECX]);
    }
}

/* Before that, each byte names one. These are the data TLBs from Nehalem on. */
static void read_intel_bytes(pf_cpuid *cpuid, struct pf_tlb_geometry *out)
{
    static const struct {
        unsigned byte, level, entries[PF_TLB_CPUID_SIZES];
    } known[] = {
        {0x03, 0, {64}},       {0x5a, 0, {0, 32}},      {0x63, 0, {0, 32, 4}},
        {0x6a, 0, {64}},       {0x6b, 1, {256}},        {0x6c, 1, {0, 128}},
        {0x6d, 1, {0, 0, 16}}, {0xc1, 1, {1024, 1024}}, {0xc3, 1, {1536, 1536, 16}},
        {0xca, 1, {512}},
    };
    unsigned regs[4];
    if (!cpuid(2, 0, regs))
        return;
    /* The first byte is a count, and a register with its top bit set holds nothing. */
    for (unsigned at = 1; at < sizeof regs; at++)
        for (size_t i = 0; i < PF_COUNT(known) && !(regs[at / 4] >> 31); i++)
            for (unsigned size = 0; size < PF_TLB_CPUID_SIZES; size++)
                if ((regs[at / 4] >> at % 4 * 8 & 0xff) == known[i].byte)
                    record(out, size, known[i].level, known[i].entries[size]);
}

void pf_tlb_read_geometry(pf_cpuid *cpuid, struct pf_tlb_geometry *out)
{
    unsigned regs[4];
    *out = (struct pf_tlb_geometry){.has_cpuid = cpuid(1, 0, regs)};
    out->hypervisor = out->has_cpuid && regs[ECX] >> 31;
    read_amd(cpuid, out);
    read_intel_list(cpuid, out);
    read_intel_bytes(cpuid, out);
}

unsigned pf_tlb_cpuid_entries(const struct pf_tlb_geometry *geometry, size_t page_size, unsigned level)
{
    static const size_t sizes[PF_TLB_CPUID_SIZES] = {4 * PF_KIB, 2 * PF_MIB, PF_GIB};
    for (size_t i = 0; i < PF_TLB_CPUID_SIZES; i++)
        if (sizes[i] == page_size)
            return geometry->entries[i][level];
    return 0;
}
