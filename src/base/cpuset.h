/* A set of CPU or node numbers, with the layout of the kernel's masks. Unlike cpu_set_t, it is large enough
 * for the kernel's largest NR_CPUS. */
#pragma once

#include "base/parse.h"
#include "base/text.h"

enum { PF_MAX_CPUS = 8192, PF_CPUSET_WORD_BITS = 8 * sizeof(unsigned long) };

struct pf_cpuset {
    unsigned long words[PF_MAX_CPUS / PF_CPUSET_WORD_BITS];
};

/* `cpu` is below PF_MAX_CPUS. */
static inline void pf_cpuset_add(struct pf_cpuset *set, unsigned cpu)
{
    set->words[cpu / PF_CPUSET_WORD_BITS] |= 1UL << cpu % PF_CPUSET_WORD_BITS;
}

static inline bool pf_cpuset_has(const struct pf_cpuset *set, unsigned cpu)
{
    return cpu < PF_MAX_CPUS && (set->words[cpu / PF_CPUSET_WORD_BITS] >> cpu % PF_CPUSET_WORD_BITS & 1);
}

unsigned pf_cpuset_count(const struct pf_cpuset *set);

/* How many members the two sets have in common. */
unsigned pf_cpuset_common(const struct pf_cpuset *a, const struct pf_cpuset *b);
bool pf_cpuset_equal(const struct pf_cpuset *a, const struct pf_cpuset *b);

/* Both change `set`: to the union, and to the intersection. */
void pf_cpuset_or(struct pf_cpuset *set, const struct pf_cpuset *other);
void pf_cpuset_and(struct pf_cpuset *set, const struct pf_cpuset *other);

/* The lowest member above `after`, or -1. Start with -1. */
int pf_cpuset_next(const struct pf_cpuset *set, int after);

/* Reads and writes the kernel's list form, "0,2,4-6". Parsing returns 0, -EINVAL or -ERANGE. */
int pf_cpuset_parse(struct pf_slice list, struct pf_cpuset *out);
void pf_cpuset_format(const struct pf_cpuset *set, struct pf_text *out);
