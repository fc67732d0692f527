#include "sample/ranking.h"

#include "sample/names.h"

#include <stdlib.h>

/* Sites that differ only in outer frames merge into one hot spot, so more are symbolized than are kept. */
enum { NAMED_SITES = 4 * PF_MAX_SPOTS };

static int by_place(const void *first, const void *second)
{
    const struct pf_place *a = &((const struct pf_named_place *)first)->place;
    const struct pf_place *b = &((const struct pf_named_place *)second)->place;
    return a->object != b->object ? (a->object > b->object) - (a->object < b->object)
                                  : (a->offset > b->offset) - (a->offset < b->offset);
}

static int by_symbol(const void *first, const void *second)
{
    const struct pf_named_place *a = first, *b = second;
    return by_place(&(struct pf_named_place){.place = {a->symbol.address, a->place.object}},
                    &(struct pf_named_place){.place = {b->symbol.address, b->place.object}});
}

static int heaviest_first(const void *first, const void *second)
{
    const struct pf_named_place *a = first, *b = second;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight) : by_place(a, b);
}

/* Sorts, and merges equal entries into the heaviest of them, with their total weight. Returns the new count.
 */
static size_t combine(struct pf_named_place *places, size_t count, int (*compare)(const void *, const void *))
{
    qsort(places, count, sizeof *places, compare);
    size_t kept = 0;
    for (size_t i = 0; i < count;) {
        struct pf_named_place heaviest = places[i];
        uint64_t sum = 0;
        for (; i < count && compare(&heaviest, &places[i]) == 0; i++) {
            sum += places[i].weight;
            if (places[i].weight > heaviest.weight)
                heaviest = places[i];
        }
        heaviest.weight = sum;
        places[kept++] = heaviest;
    }
    return kept;
}

static void rank_symbols(struct pf_named_place *places, size_t count, enum pf_spot_kind kind,
                         struct pf_spots *out)
{
    count = combine(places, count, by_place);
    pf_names_find(places, count, kind == PF_SPOT_FUNCTION);
    count = combine(places, count, by_symbol);
    qsort(places, count, sizeof *places, heaviest_first);
    for (size_t i = 0; i < pf_min(count, PF_MAX_SPOTS); i++) {
        struct pf_spot spot = {.kind = kind, .weight = places[i].weight};
        pf_names_describe(&places[i], &spot);
        pf_spots_add(out->of, &out->count, PF_MAX_SPOTS, &spot);
    }
}

/* For sites, a location's `object` holds the kind and its `offset` the site number. */
static void rank_sites(struct pf_named_place *places, size_t count, struct pf_spot *named,
                       struct pf_spots *out)
{
    count = combine(places, count, by_place);
    qsort(places, count, sizeof *places, heaviest_first);
    size_t named_count = 0;
    for (size_t i = 0; i < pf_min(count, NAMED_SITES); i++) {
        struct pf_spot spot = {.kind = places[i].place.object, .weight = places[i].weight};
        const struct pf_site *site = pf_site((unsigned)places[i].place.offset);
        if (site) {
            spot.inferred = site->inferred;
            spot.bytes = site->largest;
            pf_names_describe_site(site, &spot);
        }
        pf_spots_add(named, &named_count, NAMED_SITES, &spot);
    }
    for (size_t i = 0; i < named_count; i++)
        pf_spots_add(out->of, &out->count, PF_MAX_SPOTS, &named[i]);
}

enum part { CODE, STATIC_DATA, BLOCKS };

static size_t select_places(const struct pf_reservoir *reservoir, enum part part, struct pf_named_place *out)
{
    size_t count = 0;
    for (const struct pf_hit *hit = reservoir->hits; hit < reservoir->hits + reservoir->count; hit++) {
        bool is_static = hit->data_kind == PF_SPOT_STATIC;
        struct pf_place place =
            part == CODE ? (struct pf_place){hit->code, hit->code_object}
                         : (struct pf_place){hit->data, is_static ? hit->data_object : hit->data_kind};
        if (part == CODE ? hit->has_code : hit->has_data && is_static == (part == STATIC_DATA))
            out[count++] = (struct pf_named_place){.place = place, .weight = hit->weight};
    }
    return count;
}

bool pf_rank_hits(const struct pf_reservoir *reservoir, struct pf_spot_table *out)
{
    out->samples = reservoir->samples;
    for (size_t i = 0; i < reservoir->count; i++)
        out->total += reservoir->hits[i].weight;
    struct pf_named_place *places = calloc(reservoir->count + 1, sizeof *places);
    struct pf_spot *named = calloc(NAMED_SITES, sizeof *named);
    bool has_room = places && named;
    if (has_room) {
        rank_symbols(places, select_places(reservoir, CODE, places), PF_SPOT_FUNCTION, &out->functions);
        rank_symbols(places, select_places(reservoir, STATIC_DATA, places), PF_SPOT_STATIC, &out->data);
        rank_sites(places, select_places(reservoir, BLOCKS, places), named, &out->data);
    }
    free(places);
    free(named);
    return has_room;
}
