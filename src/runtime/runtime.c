#include "runtime/runtime.h"

#include "base/cpuset.h"
#include "base/thread_state.h"
#include "config/site.h"
#include "counters/counters.h"
#include "counters/threads.h"
#include "heap/arena.h"
#include "heap/heap.h"
#include "image/image.h"
#include "image/perf_map.h"
#include "numa/census.h"
#include "numa/library.h"
#include "numa/place.h"
#include "os/clone.h"
#include "os/debug_tools.h"
#include "os/hooks.h"
#include "os/mempolicy.h"
#include "os/modules.h"
#include "os/process.h"
#include "os/worker.h"
#include "pages/allowance.h"
#include "pages/huge_table.h"
#include "pages/hugetlb.h"
#include "pages/pages.h"
#include "pages/promotion.h"
#include "pages/usage.h"
#include "runtime/binding.h"
#include "runtime/binding_pins.h"
#include "runtime/config_checks.h"
#include "runtime/fork.h"
#include "runtime/job.h"
#include "runtime/migration.h"
#include "runtime/mounts.h"
#include "runtime/probe.h"
#include "runtime/streams.h"
#include "sample/profiler.h"
#include "stack/stack.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct pf_config config;
static struct pf_rank rank;
static atomic_bool configured, active, before_main_done, has_openmp, has_made_threads;
static const char *program;
static uint64_t started_ms;
static atomic_uint_least64_t counting_since_ms;
static bool text_moved;

static void configure(const char *name, char **envp)
{
    program = name;
    started_ms = pf_os_now_ms();
    pf_site_locate(pf_module_path_at(configure), PF_LIB_FOLDER);
    pf_config_load(&config, envp, name, &pf_machine_checks);
    pf_rank_read(envp, &rank);
    pf_hugetlb_share_among((unsigned)rank.local_rank, (unsigned)rank.local_size);
    pf_fork_setup();
    configured = true;
}

static void configure_without_shim(void)
{
    configure(program_invocation_name, environ);
    if (!pf_sanitizer_is_present() && !pf_valgrind_is_present())
        pf_worker_allow();
}

const struct pf_config *pf_runtime_config(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!configured)
        pthread_once(&once, configure_without_shim);
    return &config;
}

const struct pf_rank *pf_runtime_rank(void)
{
    pf_runtime_config();
    return &rank;
}

bool pf_runtime_active(void)
{
    return active;
}

const struct pf_page_choice *pf_runtime_page_choice(enum pf_region region)
{
    return active && pf_config_has_region(&config, region) ? &config.choice[region] : NULL;
}

void pf_runtime_leave_region(enum pf_region region)
{
    config.regions &= ~(1U << region);
}

void pf_runtime_describe(struct pf_report *report)
{
    pf_format(report->program, sizeof report->program, "%s", program);
    report->elapsed_ms = pf_os_now_ms() - started_ms;
    report->counters.missed_ms = counting_since_ms ? counting_since_ms - started_ms : 0;
}

static unsigned allowed_cpus(void)
{
    struct pf_cpuset cpus = {0};
    syscall(SYS_sched_getaffinity, 0, sizeof cpus, &cpus);
    return pf_cpuset_count(&cpus);
}

/* Advice covers our regions. This covers the rest of the process, where THP is `always`. */
static void disable_thp_if_unwanted(void)
{
    for (enum pf_region region = 0; region < PF_REGION_API; region++)
        if (pf_config_has_region(&config, region) && config.choice[region].page_size != PF_PAGES_BASE)
            return;
    if (config.regions)
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

/* A size that the user has named stays eager. */
static void start_promotion(void)
{
    unsigned on_demand = 0;
    for (enum pf_region region = PF_REGION_HEAP; region <= PF_REGION_BSS; region++)
        on_demand |= (unsigned)(config.choice[region].page_size == PF_PAGES_AUTO) << region;
    pf_promotion_setup(on_demand);
    pf_allowance_setup(allowed_cpus(), (unsigned)rank.local_size);
}

static void scan_image(void)
{
    text_moved |= pf_image_scan(&(struct pf_image_settings){config.regions, config.choice});
}

void pf_runtime_start(char **argv, char **envp)
{
    struct pf_thread_state state;
    pf_thread_state_save(&state);
    pf_os_use_real_clock();
    pf_probe_enable();
    pf_hooks_start();
    if (!configured)
        configure(argv && argv[0] ? argv[0] : "", envp);
    pf_job_join(envp);
    if (pf_job()->head)
        pf_streams_remember(pf_report_descriptor(config.report));
    if (!config.excluded) {
        if (pf_job()->member || config.report[0] || config.verbosity == PF_VERBOSE)
            pf_usage_enable();
        disable_thp_if_unwanted();
        start_promotion();
        pf_heap_setup(
            &(struct pf_heap_settings){config.choice[PF_REGION_HEAP], config.reserve, allowed_cpus()});
        pf_heap_keep(PF_KEEP_BY_OPTION, config.keep_heap);
        /* A mount takes libhugetlbfs, which cannot be loaded yet. */
        if (!config.mount[0])
            scan_image();
        if (pf_config_has_region(&config, PF_REGION_STACK))
            pf_stack_fit_main(&config.choice[PF_REGION_STACK]);
        if (config.counters != PF_COUNTERS_OFF)
            pf_counters_setup(config.events, pf_probe_events);
        pf_binding_start();
        active = true;
    }
    pf_thread_state_restore(&state);
}

static bool is_wrapper(void)
{
    static const char *const names[] = {"sh",   "bash", "dash",   "zsh",     "ksh",     "csh",    "tcsh",
                                        "env",  "time", "nice",   "nohup",   "timeout", "stdbuf", "taskset",
                                        "make", "srun", "mpirun", "mpiexec", "numactl", "perf",   "gdb"};
    struct pf_slice rest = pf_slice_of(pf_base_name(program)), name = rest;
    pf_slice_split(&rest, ".", &name);
    for (size_t i = 0; i < PF_COUNT(names); i++)
        if (pf_slice_is(name, names[i]))
            return true;
    return false;
}

/* Whether this looks like the program that the job is about, and not one of its shells and helpers. */
static bool is_the_application(void)
{
    /* A profile is also wanted of what `env` or `numactl` has put in its own place. */
    bool named = pf_job()->launched || (pf_job()->head && config.counters == PF_COUNTERS_SAMPLE);
    return (named && !is_wrapper()) || has_openmp || pf_runtime_has_large_regions();
}

bool pf_runtime_has_large_regions(void)
{
    const size_t beyond_the_nursery = 8 * PF_MIB;
    size_t bytes = 0;
    PF_EACH_RANGE (range) {
        if (range.region == PF_REGION_STACK)
            continue;
        bytes += range.backing.source == PF_SOURCE_BASE ? range.size : beyond_the_nursery;
    }
    return bytes >= beyond_the_nursery || pf_heap_has_grown();
}

/* Only a plain sum of events can be sampled. */
static struct pf_miss_event miss_event(enum pf_event event)
{
    const struct pf_derived_event *recipe = pf_counters_event(event);
    size_t count = 0;
    while (recipe && count < recipe->term_count && recipe->weights[count] == 1)
        count++;
    bool whole = count && count == recipe->term_count && count <= PF_SAMPLE_MAX_TERMS;
    return whole ? (struct pf_miss_event){recipe->terms, count, recipe->name} : (struct pf_miss_event){0};
}

static void start_counters(void)
{
    uint_least64_t never = 0;
    if (config.counters == PF_COUNTERS_OFF ||
        !atomic_compare_exchange_strong(&counting_since_ms, &never, pf_os_now_ms()))
        return;
    bool sampling = config.counters == PF_COUNTERS_SAMPLE;
    if (sampling || has_openmp || pf_runtime_has_large_regions())
        pf_counters_start();
    else
        pf_counters_start_quickly();
    if (sampling && (!is_wrapper() || is_the_application()))
        pf_profiler_start(miss_event(PF_EVENT_DTLB_MISSES), miss_event(PF_EVENT_ITLB_MISSES));
}

static void start_numa(void)
{
    if ((config.place.kind == PF_PLACE_FIRST_TOUCH && !config.migrate) || !pf_os_has_several_nodes())
        return;
    pf_census_enable();
    pf_place_start(config.place);
    /* Migration may start with any later thread, when no library may be loaded. */
    if (config.migrate && !is_wrapper()) {
        pf_libnuma_load();
        pf_sampler_load_decoder();
    }
    if (is_the_application())
        pf_migration_start_if_asked();
}

void pf_runtime_before_main(void)
{
    if (!active)
        return;
    struct pf_thread_state state;
    pf_thread_state_save(&state);
    if (config.mount[0])
        pf_mounts_open(&config);
    pf_binding_before_main();
    before_main_done = true;
    pf_runtime_objects_loaded();
    if (config.counters == PF_COUNTERS_SAMPLE && (!is_wrapper() || is_the_application()))
        pf_profiler_prepare();
    pf_worker_allow();
    start_numa();
    bool wanted = config.strict || config.reserve || config.counters != PF_COUNTERS_OFF;
    bool application = wanted && is_the_application();
    if (application && pf_config_has_region(&config, PF_REGION_HEAP)) {
        if (config.strict && !pf_heap_has_grown())
            pf_pages_check(PF_REGION_HEAP, &config.choice[PF_REGION_HEAP]);
        pf_heap_map_reserve();
    }
    /* Under a bare preload, counting was asked for by name. */
    if (application || !pf_job()->member)
        start_counters();
    pf_thread_state_restore(&state);
}

void pf_runtime_objects_loaded(void)
{
    static PF_THREAD_LOCAL volatile bool scanning;
    pf_profiler_objects_changed();
    if (active && !has_openmp)
        has_openmp = pf_modules_have_openmp();
    if (!active || scanning || (config.mount[0] && !before_main_done))
        return;
    int saved = errno;
    scanning = true;
    scan_image();
    pf_place_new_objects();
    if (text_moved && before_main_done) {
        text_moved = false;
        pf_perf_map_write();
    }
    scanning = false;
    errno = saved;
}

void pf_runtime_before_thread(const void *routine)
{
    struct pf_thread_state state;
    pf_thread_state_save(&state);
    has_made_threads = true;
    pf_worker_resume(true);
    /* A forked child is a helper until it has a team. */
    bool matters = !pf_fork_is_child() || pf_openmp_family_at(routine) != PF_OPENMP_NONE;
    if (matters && config.counters != PF_COUNTERS_OFF && !counting_since_ms && is_the_application())
        start_counters();
    if (matters && config.migrate && before_main_done && !is_wrapper())
        pf_migration_start_if_asked();
    pf_thread_state_restore(&state);
}

void pf_runtime_thread_started(void)
{
    const struct pf_page_choice *choice = pf_runtime_page_choice(PF_REGION_STACK);
    int saved = errno;
    if (choice)
        pf_stack_fit_thread(choice);
    pf_sampler_thread_started();
    pf_profiler_thread_started();
    errno = saved;
}

void pf_runtime_after_fork(void)
{
    started_ms = pf_os_now_ms();
    counting_since_ms = 0;
    has_made_threads = false;
}

bool pf_runtime_holds_locks(void)
{
    return pf_registry_held() || pf_heap_lock_held() || pf_huge_lock_held() || pf_pins_lock_held();
}

bool pf_runtime_make_ready_for_one_thread(void)
{
    int saved = errno;
    /* A program that has changed its root may have no /proc to count them by. */
    unsigned threads = pf_fork_is_known_process() && !pf_runtime_holds_locks() ? pf_program_threads() : 2;
    bool alone = threads ? threads == 1 : !has_made_threads;
    if (alone)
        pf_counters_leave_worker();
    errno = saved;
    return alone;
}

bool pf_runtime_suspend_worker(void)
{
    bool alone = pf_worker_is_running() && pf_runtime_make_ready_for_one_thread();
    if (alone)
        pf_worker_suspend();
    return alone;
}

void pf_runtime_confine(void)
{
    if (!pf_fork_is_known_process() || pf_runtime_holds_locks())
        return;
    if (pf_worker_is_running())
        pf_runtime_make_ready_for_one_thread();
    pf_worker_suspend();
    pf_clone_forbid();
}
