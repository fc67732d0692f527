#include "base/cpuset.h"

#include <errno.h>
#include <string.h>

unsigned pf_cpuset_count(const struct pf_cpuset *set)
{
    return pf_cpuset_common(set, set);
}

unsigned pf_cpuset_common(const struct pf_cpuset *a, const struct pf_cpuset *b)
{
    unsigned count = 0;
    for (size_t i = 0; i < PF_COUNT(a->words); i++)
        count += (unsigned)__builtin_popcountl(a->words[i] & b->words[i]);
    return count;
}

bool pf_cpuset_equal(const struct pf_cpuset *a, const struct pf_cpuset *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

void pf_cpuset_or(struct pf_cpuset *set, const struct pf_cpuset *other)
{
    for (size_t i = 0; i < PF_COUNT(set->words); i++)
        set->words[i] |= other->words[i];
}

void pf_cpuset_and(struct pf_cpuset *set, const struct pf_cpuset *other)
{
    for (size_t i = 0; i < PF_COUNT(set->words); i++)
        set->words[i] &= other->words[i];
}

int pf_cpuset_next(const struct pf_cpuset *set, int after)
{
    for (int cpu = after + 1; cpu < PF_MAX_CPUS; cpu = (cpu | (PF_CPUSET_WORD_BITS - 1)) + 1) {
        unsigned long rest = set->words[cpu / PF_CPUSET_WORD_BITS] >> cpu % PF_CPUSET_WORD_BITS;
        if (rest)
            return cpu + __builtin_ctzl(rest);
    }
    return -1;
}

int pf_cpuset_parse(struct pf_slice list, struct pf_cpuset *out)
{
    *out = (struct pf_cpuset){0};
    for (struct pf_slice range, start; pf_slice_split(&list, ",", &range);) {
        uint64_t first = 0;
        pf_slice_split(&range, "-", &start);
        int error = pf_parse_uint(start, &first);
        uint64_t last = first;
        if (!error && range.data)
            error = pf_parse_uint(range, &last);
        if (error || last < first)
            return error ? error : -EINVAL;
        if (last >= PF_MAX_CPUS)
            return -ERANGE;
        while (first <= last)
            pf_cpuset_add(out, (unsigned)first++);
    }
    return 0;
}

void pf_cpuset_format(const struct pf_cpuset *set, struct pf_text *out)
{
    const char *separator = "";
    for (int cpu = pf_cpuset_next(set, -1); cpu >= 0; cpu = pf_cpuset_next(set, cpu)) {
        int first = cpu;
        while (pf_cpuset_has(set, (unsigned)cpu + 1))
            cpu++;
        pf_text_add(out, "%s%d", separator, first);
        if (cpu > first)
            pf_text_add(out, "-%d", cpu);
        separator = ",";
    }
}
