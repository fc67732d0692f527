/* What an x86 CPU says of its data TLB. Other CPUs tell a program nothing. */
#pragma once

#include "cli/tlb/knees.h"

enum { PF_TLB_CPUID_SIZES = 3 }; /* 4K, 2M and 1G */

struct pf_tlb_geometry {
    bool has_cpuid, hypervisor;
    unsigned entries[PF_TLB_CPUID_SIZES][PF_TLB_LEVELS];
};

/* Gives EAX, EBX, ECX and EDX, or returns false for a leaf that the CPU lacks. */
typedef bool pf_cpuid(unsigned leaf, unsigned subleaf, unsigned out[4]);

/* This CPU's. */
pf_cpuid pf_tlb_cpuid;

void pf_tlb_read_geometry(pf_cpuid *cpuid, struct pf_tlb_geometry *out);

/* The entries at a level, which counts from 0; or 0 if CPUID gives none. */
unsigned pf_tlb_cpuid_entries(const struct pf_tlb_geometry *geometry, size_t page_size, unsigned level);
