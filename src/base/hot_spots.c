#include "base/hot_spots.h"

#include <string.h>

/* Two function entries are equal even if their hottest source lines differ. */
static bool is_same(const struct pf_spot *a, const struct pf_spot *b)
{
    return a->kind == b->kind && a->address == b->address && strcmp(a->name, b->name) == 0 &&
           strcmp(a->object, b->object) == 0 && strcmp(a->caller, b->caller) == 0 &&
           (a->kind == PF_SPOT_FUNCTION || strcmp(a->source, b->source) == 0);
}

void pf_spots_add(struct pf_spot *list, size_t *count, size_t capacity, const struct pf_spot *spot)
{
    size_t place = 0;
    while (place < *count && !is_same(&list[place], spot))
        place++;
    struct pf_spot sum = *spot;
    if (place < *count) {
        sum = list[place].weight >= spot->weight ? list[place] : *spot;
        if (__builtin_add_overflow(list[place].weight, spot->weight, &sum.weight))
            sum.weight = UINT64_MAX;
        sum.bytes = pf_max(list[place].bytes, spot->bytes);
        sum.inferred = list[place].inferred || spot->inferred;
    } else if (*count < capacity) {
        ++*count;
    } else if (list[--place].weight >= spot->weight) {
        return;
    }
    for (; place && list[place - 1].weight < sum.weight; place--)
        list[place] = list[place - 1];
    list[place] = sum;
}

const char *pf_spot_kind_name(enum pf_spot_kind kind)
{
    static const char *const names[PF_SPOT_KINDS] = {"function", "static", "common", "heap",
                                                     "mapping",  "stack",  "other"};
    return names[kind];
}

const char *pf_sample_cause_name(enum pf_sample_cause cause)
{
    static const char *const names[PF_SAMPLE_CAUSES] = {"time", "dtlb_misses", "itlb_misses"};
    return names[cause];
}
