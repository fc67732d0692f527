#include "results/gather.h"

#include "job/job.h"
#include "job/role.h"
#include "job/settings.h"
#include "os/affinity.h"
#include "os/process.h"
#include "os/task_stat.h"
#include "os/worker.h"
#include "pages/hugetlb/pool.h"
#include "pages/registry.h"
#include "pages/usage.h"
#include "report/words.h"
#include "results/savings.h"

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
    static struct pf_process_usage peaks;
    const struct pf_usage *usage = peaks.regions;
    int error = pf_usage_peak(&peaks);
    if (error) {
        pf_format(report->regions_unavailable, sizeof report->regions_unavailable, "%s",
                  error == -EINTR ? "the program ended from a signal handler that had interrupted pagefit"
                                  : "/proc/thread-self/smaps could not be read");
        return;
    }
    report->memory = peaks.memory;
    report->timeline = peaks.timeline;
    for (struct pf_moment *moment = report->timeline.of;
         moment < report->timeline.of + report->timeline.count; moment++)
        moment->ms -= pf_min(moment->ms, pf_job()->started_ms);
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

static void gather_settings(struct pf_report_settings *out)
{
    *out = (struct pf_report_settings){.known = true, .keep_heap = pf_settings()->keep_heap};
    struct pf_text names = PF_TEXT(out->regions);
    for (enum pf_region kind = 0; kind < PF_REGION_API; kind++)
        if (pf_config_has_region(pf_settings(), kind))
            pf_text_add(&names, "%s%s", names.length ? "," : "", pf_region_name(kind));
}

void pf_gather(struct pf_report *report, bool abrupt)
{
    const struct pf_rank *rank = pf_own_rank();
    pf_gather_counts(report, abrupt);
    pf_format(report->program, sizeof report->program, "%s", pf_own_program());
    report->elapsed_ms = pf_os_now_ms() - pf_job()->started_ms;
    gethostname(report->host, sizeof report->host - 1);
    pf_format(report->batch_job, sizeof report->batch_job, "%s", pf_own_batch_job());
    report->pid = pf_program_pid();
    report->rank = rank->rank;
    report->rank_count = rank->size;
    report->processes = 1;
    gather_settings(&report->settings);
    gather_regions(report);
    if (!pf_job()->forks)
        pf_estimate_savings(report, pf_program_faults());
    pf_gather_numa(report);
    if (!report->partial)
        mention_unused_pool();
    report->note_count = pf_notes_copy(report->notes);
}

/* It stays so, or its last report would be a partial one. */
bool pf_is_notable(const struct pf_report *report)
{
    static int notable_pid;
    if (report->binding.thread_count || pf_has_large_regions() || (pf_has_openmp() && !pf_job()->forks))
        notable_pid = pf_program_pid();
    return notable_pid == pf_program_pid();
}

bool pf_matters_to_job(const struct pf_report *report)
{
    enum { NOTABLE_CPU_MS = 100 };
    struct pf_task_stat stat;
    return pf_job()->member && (pf_is_notable(report) || (pf_program_stat(&stat) == 0 &&
                                                          stat.user_ms + stat.system_ms >= NOTABLE_CPU_MS));
}

struct pf_process_row pf_row_of(const struct pf_report *report)
{
    uint64_t started = pf_job()->started_ms;
    struct pf_process_row row = {.pid = report->pid,
                                 .state = report->partial ? PF_STATE_RUNNING : PF_STATE_ENDED,
                                 .signal = report->signal,
                                 .threads = (unsigned)pf_max(report->binding.thread_count, 1),
                                 .started_ms = started - pf_min(started, pf_job()->head_started_ms),
                                 .elapsed_ms = report->elapsed_ms,
                                 .cpu_ms = report->usage.user_ms + report->usage.system_ms,
                                 .peak_bytes =
                                     pf_max(report->usage.peak_bytes, report->memory.anonymous_bytes),
                                 .anonymous_bytes = report->memory.anonymous_bytes,
                                 .large_bytes = report->memory.large_bytes,
                                 .page_faults = report->counters.page_faults.value,
                                 .dtlb_misses = report->counters.dtlb_misses.value,
                                 .has_dtlb_misses = report->counters.dtlb_misses.available};
    pf_format(row.program, sizeof row.program, "%s", pf_base_name(report->program));
    struct pf_cpuset cpus;
    pf_report_gather_cpus(&report->binding, false, &cpus);
    if (!report->binding.thread_count) {
        pf_os_get_affinity(report->pid, &cpus);
        row.threads = (unsigned)pf_max(pf_program_threads(), 1);
    }
    struct pf_text list = PF_TEXT(row.cpus);
    pf_report_add_list(&cpus, &list);
    return row;
}
