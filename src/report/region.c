/* Arithmetic on regions and their shares. */
#include "report/report.h"

#include <string.h>

const char *pf_report_region_name(const struct pf_report_region *region)
{
    return region->kind < PF_REGION_COUNT ? pf_region_name(region->kind) : "other";
}

/* When no room is left, the bytes join the share on the smallest pages, so that the total stays right. */
static void add_share(struct pf_report_region *region, const struct pf_report_share *part)
{
    struct pf_report_share *share = region->shares, *end = share + region->share_count;
    while (share < end && (share->page_size > part->page_size ||
                           (share->page_size == part->page_size && share->source != part->source)))
        share++;
    if (share == end || share->page_size != part->page_size) {
        if (region->share_count < PF_REPORT_MAX_SHARES) {
            memmove(share + 1, share, (size_t)(end - share) * sizeof *share);
            *share = *part;
            region->share_count++;
            return;
        }
        share = end - 1;
    }
    share->bytes += part->bytes;
    share->inferred |= part->inferred;
}

void pf_report_add_shares(struct pf_report_region *region, const struct pf_report_region *part)
{
    for (size_t i = 0; i < part->share_count; i++)
        add_share(region, &part->shares[i]);
}

struct pf_report_region pf_report_all_regions(const struct pf_report *report)
{
    struct pf_report_region all = {0};
    for (size_t i = 0; i < report->region_count; i++)
        pf_report_add_shares(&all, &report->regions[i]);
    return all;
}

struct pf_memory_use pf_report_memory(const struct pf_report *report)
{
    struct pf_report_region all = pf_report_all_regions(report);
    struct pf_memory_use memory = report->memory;
    if (!memory.known)
        memory = (struct pf_memory_use){.known = !*report->regions_unavailable,
                                        .inferred = pf_report_is_inferred(&all),
                                        .anonymous_bytes = pf_report_resident_bytes(&all),
                                        .large_bytes = pf_report_large_bytes(&all)};
    memory.large_bytes = pf_min(memory.large_bytes, memory.anonymous_bytes);
    return memory;
}

uint64_t pf_report_resident_bytes(const struct pf_report_region *region)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < region->share_count; i++)
        bytes += region->shares[i].bytes;
    return bytes;
}

uint64_t pf_report_large_bytes(const struct pf_report_region *region)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < region->share_count; i++)
        if (region->shares[i].source != PF_SOURCE_BASE)
            bytes += region->shares[i].bytes;
    return bytes;
}

bool pf_report_is_inferred(const struct pf_report_region *region)
{
    bool inferred = false;
    for (size_t i = 0; i < region->share_count; i++)
        inferred |= region->shares[i].inferred;
    return inferred;
}

const struct pf_report_share *pf_report_main_share(const struct pf_report_region *region)
{
    const struct pf_report_share *large = NULL, *base = NULL;
    for (size_t i = 0; i < region->share_count; i++) {
        const struct pf_report_share *share = &region->shares[i];
        if (share->source == PF_SOURCE_BASE)
            base = share;
        else if (share->bytes > (large ? large->bytes : 0))
            large = share;
    }
    return large ? large : base;
}
