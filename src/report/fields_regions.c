/* The fields of regions. */
#include "report/fields.h"

#include "os/page_sizes.h"

static const char *source_name(unsigned source)
{
    return pf_source_name(source);
}

static const char *kind_name(unsigned kind)
{
    return pf_report_region_name(&(struct pf_report_region){.kind = kind});
}

/* The rows stand in columns, which the formatter would undo. */
/* clang-format off */

#define SOURCES .name = source_name, .capacity = PF_SOURCE_BASE + 1, .other = PF_SOURCE_AUTO

#define PF_OWNER struct pf_report_share
static const struct pf_field share_fields[] = {
    PF_ROW("page_size", BYTES, NONE, PF_AT(page_size), PF_OR_NULL),
    PF_ROW("source",    ENUM,  NONE, PF_AT(source), SOURCES),
    PF_ROW("bytes",     BYTES, NONE, PF_AT(bytes)),
    PF_ROW("inferred",  FLAG,  NONE, PF_AT(inferred)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_region_item
const struct pf_field pf_region_fields[] = {
    PF_ROW("kind",             ENUM,  NONE,  PF_AT(region.kind), .name = kind_name,
                                             .capacity = PF_REGION_COUNT, .other = PF_REGION_COUNT),
    PF_ROW("source",           ENUM,  NONE,  PF_AT(main.source), SOURCES),
    PF_ROW("page_size",        BYTES, NONE,  PF_AT(main.page_size), PF_OR_NULL),
    PF_ROW("resident_bytes",   BYTES, NONE,  PF_AT(resident_bytes)),
    PF_ROW("large_bytes",      BYTES, NONE,  PF_AT(main.bytes)),
    PF_ROW("mapped_bytes",     BYTES, SUM,   PF_AT(region.mapped_bytes)),
    PF_ROW("thin_bytes",       BYTES, SUM,   PF_AT(region.thin_bytes), PF_IF(region.has_use)),
    PF_ROW("excess_bytes",     BYTES, SUM,   PF_AT(region.excess_bytes), PF_IF(region.has_use)),
    PF_ROW("split_bytes",      BYTES, SUM,   PF_AT(region.split_bytes)),
    PF_ROW("wanted_page_size", BYTES, NONE,  PF_AT(region.wanted_page_size), PF_OR_NULL),
    PF_ROW("fell_back",        FLAG,  MAX,   PF_AT(region.fell_back)),
    PF_ROW("inferred",         FLAG,  NONE,  PF_AT(main.inferred)),
    PF_ROW("pages",            LIST,  NONE,  PF_ARRAY(region.shares), PF_LENGTH(region.share_count),
                                             .members = share_fields),
    {0},
};
#undef PF_OWNER

/* clang-format on */

_Static_assert(offsetof(struct pf_region_item, region) == 0, "the table must also merge a bare region");

void pf_report_add_region(struct pf_report *report, const struct pf_report_region *part)
{
    struct pf_report_region *region = report->regions, *end = region + report->region_count;
    while (region < end && region->kind != part->kind)
        region++;
    if (region == end) {
        *region = (struct pf_report_region){.kind = part->kind, .wanted_page_size = part->wanted_page_size};
        report->region_count++;
    }
    pf_merge(pf_region_fields, region, part, region == end);
    pf_report_add_shares(region, part);
}

static bool get_region(const void *root, const void *owner, size_t index, void *item)
{
    (void)root;
    const struct pf_report *report = owner;
    if (index >= report->region_count || *report->regions_unavailable)
        return false;
    struct pf_region_item *out = item;
    const struct pf_report_region *region = &report->regions[index];
    const struct pf_report_share *share = pf_report_main_share(region);
    *out = (struct pf_region_item){*region,
                                   {share ? share->page_size : pf_os_base_page_size(),
                                    share ? share->source : PF_SOURCE_BASE, pf_report_large_bytes(region),
                                    pf_report_is_inferred(region)},
                                   pf_report_resident_bytes(region)};
    if (region->wanted_page_size == PF_PAGES_BASE)
        out->region.wanted_page_size = pf_os_base_page_size();
    return true;
}

/* The totals are the least that a report holds, so they win over shares that are absent or do not add up.
 * They give one share on large pages, and leave the rest on base pages. */
static const char *put_region(void *owner, size_t index, const void *item)
{
    (void)index;
    const struct pf_region_item *from = item;
    struct pf_report_region region = from->region;
    struct pf_report_share large = from->main;
    if (large.bytes > from->resident_bytes)
        return "\"large_bytes\" is not within \"resident_bytes\"";
    if (pf_report_resident_bytes(&region) != from->resident_bytes ||
        pf_report_large_bytes(&region) != large.bytes) {
        bool is_base = large.source == PF_SOURCE_BASE;
        region.shares[0] = is_base ? (struct pf_report_share){.bytes = large.bytes} : large;
        region.shares[1] = (struct pf_report_share){is_base ? large.page_size : 0, PF_SOURCE_BASE,
                                                    from->resident_bytes - large.bytes, false};
        region.share_count = 2;
    }
    pf_report_add_region(owner, &region);
    return NULL;
}

const struct pf_adapter pf_region_adapter = {get_region, put_region, 0};
