#include "results/gather.h"

#include "job/job.h"
#include "job/settings.h"
#include "os/process.h"
#include "pages/hugetlb/pool.h"
#include "pages/registry.h"
#include "pages/usage.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

_Static_assert((int)PF_USAGE_MAX_SHARES <= (int)PF_REPORT_MAX_SHARES, "a report holds every share");

static void add_region(struct pf_report *report, enum pf_region kind, const struct pf_usage *usage)
{
    size_t wanted = kind == PF_REGION_API ? PF_PAGES_AUTO : pf_settings()->choice[kind].page_size;
    struct pf_report_region *region = &report->regions[report->region_count++];
    *region = (struct pf_report_region){
        .kind = kind, .fell_back = pf_fell_back(kind), .mapped_bytes = usage->mapped};
    region->wanted_page_size = wanted == PF_PAGES_BASE ? pf_os_base_page_size() : wanted;
    for (; region->share_count < usage->share_count; region->share_count++) {
        const struct pf_usage_share *share = &usage->shares[region->share_count];
        region->shares[region->share_count] = (struct pf_report_share){.page_size = share->backing.page_size,
                                                                       .source = share->backing.source,
                                                                       .bytes = share->bytes,
                                                                       .inferred = share->inferred};
    }
    uint64_t large = pf_report_large_bytes(region), on_base = pf_report_resident_bytes(region) - large;
    region->has_use = pf_promotion_is_on_demand(kind) && !pf_registry_source_bytes(PF_SOURCE_HUGETLB);
    region->thin_bytes = pf_min(usage->promotion.thin, on_base);
    region->split_bytes = pf_min(usage->promotion.forked, on_base - region->thin_bytes);
    region->excess_bytes = pf_min(usage->promotion.unproven, large);
}

static void gather_regions(struct pf_report *report)
{
    static struct pf_usage usage[PF_REGION_COUNT];
    int error = pf_usage_peak(usage);
    if (error) {
        pf_format(report->regions_unavailable, sizeof report->regions_unavailable, "%s",
                  error == -EINTR ? "the program ended from a signal handler that had interrupted pagefit"
                                  : "/proc/thread-self/smaps could not be read");
        return;
    }
    for (enum pf_region kind = 0; kind < PF_REGION_COUNT; kind++)
        if (usage[kind].mapped && (kind == PF_REGION_API || pf_region_choice(kind) ||
                                   (kind > PF_REGION_BSS && usage[kind].resident >= 4 * PF_MIB)))
            add_region(report, kind, &usage[kind]);
}

/* Its pages are lost to everything else, whether they are used or not. */
static void mention_unused_pool(void)
{
    const struct pf_page_choice *choice = pf_region_choice(PF_REGION_HEAP);
    if (!choice || choice->source != PF_SOURCE_AUTO || choice->page_size == PF_PAGES_BASE ||
        !pf_registry_source_bytes(PF_SOURCE_THP))
        return;
    const struct pf_page_sizes *sizes = pf_page_sizes();
    for (size_t i = 0; i < sizes->hugetlb_count; i++) {
        struct pf_pool pool;
        size_t size = sizes->hugetlb[i];
        if (!pf_hugetlb_was_tried(size) && pf_os_pool(size, PF_ALL_NODES, &pool) == 0 &&
            pool.free > pool.reserved)
            pf_note(PF_NOTE_INFO, "unused-pool",
                    "the %s pool has %" PRIu64
                    " pages that lie unused. To use them: --source hugetlb --pages %s",
                    pf_size_word(size).text, pool.free - pool.reserved, pf_size_word(size).text);
    }
}

void pf_gather(struct pf_report *report, bool abrupt)
{
    const struct pf_rank *rank = pf_own_rank();
    pf_gather_counts(report, abrupt);
    pf_format(report->program, sizeof report->program, "%s", pf_own_program());
    report->elapsed_ms = pf_os_now_ms() - pf_job()->started_ms;
    gethostname(report->host, sizeof report->host - 1);
    pf_format(report->batch_job, sizeof report->batch_job, "%s", pf_own_batch_job());
    report->pid = getpid();
    report->rank = rank->rank;
    report->rank_count = rank->size;
    report->processes = 1;
    gather_regions(report);
    pf_gather_numa(report);
    mention_unused_pool();
    report->note_count = pf_notes_copy(report->notes);
}
