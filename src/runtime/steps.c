#include "runtime/steps.h"

#include "bind/binding.h"
#include "bind/openmp_settings.h"
#include "bind/quota.h"
#include "counters/counters.h"
#include "heap/heap.h"
#include "image/image.h"
#include "image/perf_map.h"
#include "job/job.h"
#include "job/role.h"
#include "job/settings.h"
#include "numa/library.h"
#include "numa/migration.h"
#include "os/fatal_signals.h"
#include "os/hooks.h"
#include "os/mempolicy.h"
#include "os/openmp.h"
#include "os/probe.h"
#include "os/process.h"
#include "pages/allowance.h"
#include "pages/hugetlb/mounts.h"
#include "pages/node_usage.h"
#include "pages/pages.h"
#include "pages/placement.h"
#include "pages/usage.h"
#include "results/results.h"
#include "results/snapshots.h"
#include "results/streams.h"
#include "sample/profiler.h"
#include "stack/stack.h"

#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    atomic_bool libc_is_ready; /* libraries can be loaded */
    atomic_bool has_seen_openmp;
    bool text_moved;         /* since the perf map was written */
    atomic_uint counting_in; /* 1 more than pf_job()->forks, in the process that has begun to count */
} state;

void pf_start_os(char **envp)
{
    pf_os_use_real_clock();
    pf_probe_enable(envp);
    pf_hooks_start();
}

static unsigned allowed_cpus(void)
{
    struct pf_cpuset cpus = {0};
    syscall(SYS_sched_getaffinity, 0, sizeof cpus, &cpus);
    return pf_cpuset_count(&cpus);
}

/* Advice covers our regions. This covers the rest of the process, where THP is `always`. */
static void disable_thp_if_unwanted(const struct pf_config *config)
{
    for (enum pf_region region = 0; region < PF_REGION_API; region++)
        if (pf_config_has_region(config, region) && config->choice[region].page_size != PF_PAGES_BASE)
            return;
    if (config->regions)
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

void pf_start_pages(void)
{
    const struct pf_config *config = pf_settings();
    if (pf_job()->member || config->report[0] || config->verbosity == PF_VERBOSE)
        pf_usage_enable();
    disable_thp_if_unwanted(config);
    /* A size that the user has named is given at the first touch. */
    unsigned on_demand = 0;
    for (enum pf_region region = PF_REGION_HEAP; region <= PF_REGION_BSS; region++)
        on_demand |= (unsigned)(config->choice[region].page_size == PF_PAGES_AUTO) << region;
    for (enum pf_region region = PF_REGION_STACK; region <= PF_REGION_MMAP && config->adopts; region++)
        on_demand |= (unsigned)(config->choice[region].page_size == PF_PAGES_AUTO &&
                                config->choice[region].source != PF_SOURCE_HUGETLB &&
                                config->choice[PF_REGION_HEAP].page_size != PF_PAGES_BASE)
                     << region;
    pf_promotion_setup(on_demand);
    pf_allowance_setup(allowed_cpus(), (unsigned)pf_own_rank()->local_size);
}

void pf_open_mounts(void)
{
    if (pf_settings()->mount[0])
        pf_mounts_open(pf_settings());
}

void pf_start_heap(void)
{
    const struct pf_config *config = pf_settings();
    const struct pf_page_choice *choice = &config->choice[PF_REGION_HEAP];
    pf_heap_setup(&(struct pf_heap_settings){
        .choice = *choice,
        .reserve = config->reserve,
        .cpus = allowed_cpus(),
        .skips_initial_arena =
            config->morecore && choice->source == PF_SOURCE_HUGETLB && !pf_looks_like_helper(),
        .shrinks_at_free = config->shrink_heap,
    });
    pf_heap_keep(PF_KEEP_BY_OPTION, config->keep_heap);
}

void pf_map_reserve(void)
{
    const struct pf_config *config = pf_settings();
    const struct pf_page_choice *choice = pf_region_choice(PF_REGION_HEAP);
    if (!choice || !(config->strict || config->reserve) || !pf_is_application())
        return;
    if (config->strict && !pf_heap_has_grown())
        pf_pages_check(PF_REGION_HEAP, choice);
    pf_heap_map_reserve();
}

void pf_start_results(void)
{
    if (pf_job()->head)
        pf_streams_remember(pf_report_descriptor(pf_settings()->report));
}

/* A mount takes libhugetlbfs, which cannot be loaded before libc is ready. */
void pf_start_image(void)
{
    const struct pf_config *config = pf_settings();
    if (!config->mount[0] || state.libc_is_ready)
        state.text_moved |= pf_image_scan(&(struct pf_image_settings){config->regions, config->choice});
}

void pf_scan_image(void)
{
    static PF_THREAD_LOCAL volatile bool scanning;
    pf_role_update();
    /* A runtime that has just been loaded is about to read its variables. */
    if (pf_has_openmp() && environ && !atomic_exchange(&state.has_seen_openmp, true))
        pf_quota_stop_spinning(pf_openmp_team_size(environ, pf_settings()->team_size
                                                                ? pf_settings()->team_size
                                                                : allowed_cpus()),
                               (unsigned)pf_own_rank()->local_size);
    if (scanning)
        return;
    scanning = true;
    pf_start_image();
    pf_placement_apply_to_new_objects();
    if (state.text_moved && state.libc_is_ready) {
        state.text_moved = false;
        pf_perf_map_write();
    }
    scanning = false;
}

void pf_scan_image_before_main(void)
{
    state.libc_is_ready = true;
    pf_scan_image();
}

void pf_start_stack(void)
{
    if (pf_config_has_region(pf_settings(), PF_REGION_STACK))
        pf_stack_fit_main(&pf_settings()->choice[PF_REGION_STACK]);
}

void pf_watch_stack(void)
{
    if (pf_is_application())
        pf_stack_adopt_main();
}

void pf_start_bind(void)
{
    const struct pf_config *config = pf_settings();
    pf_bind_start(&(struct pf_bind_settings){.policy = config->bind,
                                             .pthreads = config->bind_pthreads,
                                             .monitor = pf_probe_is_enabled() && !config->excluded,
                                             .team_size = config->team_size,
                                             .rank = *pf_own_rank()});
}

void pf_start_numa(void)
{
    const struct pf_config *config = pf_settings();
    if ((config->place.kind == PF_PLACE_FIRST_TOUCH && !config->migrate) || !pf_os_has_several_nodes())
        return;
    pf_node_usage_enable();
    pf_placement_start(config->place);
    /* Migration may start with any later thread, when no library may be loaded. */
    if (config->migrate && !pf_is_wrapper()) {
        pf_libnuma_load();
        pf_sampler_load_decoder();
    }
    if (config->migrate && pf_is_application())
        pf_migration_start_once();
}

static bool wants_profile(void)
{
    return pf_settings()->counters == PF_COUNTERS_SAMPLE && (!pf_is_wrapper() || pf_is_application());
}

void pf_prepare_profiler(void)
{
    if (wants_profile())
        pf_profiler_prepare();
}

void pf_start_counters(void)
{
    if (pf_settings()->counters != PF_COUNTERS_OFF)
        pf_counters_setup(pf_settings()->events);
}

/* Only a plain sum of events can be sampled. */
static struct pf_miss_event miss_event(enum pf_event event)
{
    const struct pf_derived_event *derived = pf_counters_event(event);
    size_t count = 0;
    while (derived && count < derived->term_count && derived->weights[count] == 1)
        count++;
    bool whole = count && count == derived->term_count && count <= PF_SAMPLE_MAX_TERMS;
    return whole ? (struct pf_miss_event){derived->terms, count, derived->name} : (struct pf_miss_event){0};
}

static bool has_yet_to_count(void)
{
    return pf_settings()->counters != PF_COUNTERS_OFF && state.counting_in != pf_job()->forks + 1;
}

static void begin_counting(void)
{
    if (atomic_exchange(&state.counting_in, pf_job()->forks + 1) == pf_job()->forks + 1)
        return;
    if (pf_settings()->counters == PF_COUNTERS_SAMPLE || pf_has_openmp() || pf_has_large_regions())
        pf_counters_start();
    else
        pf_counters_start_quickly();
    if (wants_profile())
        pf_profiler_start(miss_event(PF_EVENT_DTLB_MISSES), miss_event(PF_EVENT_ITLB_MISSES));
}

/* Under a bare preload, counting was asked for by name, so any process counts. */
void pf_count_application(void)
{
    if (has_yet_to_count() && (!pf_job()->member || pf_is_application() || !pf_looks_like_helper()))
        begin_counting();
}

/* The workers of a pool are counted like their parent. */
void pf_count_child(void)
{
    bool was_counted = pf_counters_started_ms();
    pf_counters_after_fork_in_child();
    if (was_counted && pf_job()->member && pf_settings()->counters == PF_COUNTERS_COUNT)
        begin_counting();
}

void pf_prepare_for_any_end(void)
{
    if (!pf_results_are_wanted())
        return;
    bool may_work = pf_has_openmp() || pf_has_large_regions() ||
                    (pf_job()->member && !pf_is_wrapper() && !pf_is_system_utility());
    if (may_work)
        pf_fatal_signals_cover_stack();
    pf_snapshots_start(may_work && pf_settings()->report[0]);
}

void pf_start_late_steps(const void *routine)
{
    pf_role_update();
    /* A forked child is a helper until it has a team. */
    if (pf_job()->forks && !pf_openmp_may_be_at(routine))
        return;
    if (has_yet_to_count() && pf_is_application())
        begin_counting();
    if (pf_settings()->migrate && state.libc_is_ready && !pf_is_wrapper())
        pf_migration_start_once();
}
