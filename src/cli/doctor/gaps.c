#include "cli/doctor/gaps.h"

#include "base/text.h"
#include "cli/shell_word.h"
#include "os/packages.h"

#include <inttypes.h>
#include <string.h>

enum need { NEEDED, OPTIONAL };

#define FIX(gap, ...) pf_format((gap)->command, sizeof(gap)->command, __VA_ARGS__)

/* A topic that has a `page_size` is named for it. */
PF_PRINTF(5, 6)
static struct pf_gap *add_gap(struct pf_gaps *gaps, enum need need, const char *topic, size_t page_size,
                              const char *problem, ...)
{
    struct pf_gap *gap = &gaps->of[gaps->count++];
    *gap = (struct pf_gap){.optional = need == OPTIONAL};
    pf_format(gap->topic, sizeof gap->topic, page_size ? "%s-%s" : "%s", topic, pf_size_word(page_size).text);
    struct pf_text text = PF_TEXT(gap->problem);
    va_list arguments;
    va_start(arguments, problem);
    pf_text_addv(&text, problem, arguments);
    va_end(arguments);
    return gap;
}

static bool can_take_a_page(const struct pf_doctor_settings *settings, size_t page_size)
{
    for (size_t i = 0; i < settings->pools.count; i++)
        if (settings->pools.of[i].page_size == page_size)
            return pf_pool_available(&settings->pools.of[i].pages) && settings->limits[i].room >= page_size;
    return false;
}

struct pf_backing pf_doctor_default_pages(const struct pf_doctor_settings *settings)
{
    struct pf_candidates candidates;
    pf_candidates_build(&settings->sizes, &(struct pf_page_choice){PF_PAGES_AUTO, PF_SOURCE_AUTO},
                        &candidates);
    const struct pf_backing *candidate = candidates.list;
    while (candidate->source == PF_SOURCE_HUGETLB && !can_take_a_page(settings, candidate->page_size))
        candidate++;
    return *candidate;
}

static void fix_thp(struct pf_gap *gap, const struct pf_thp_size *thp)
{
    if (thp->has_own_switch)
        FIX(gap, "echo madvise | sudo tee " PF_THP_FOLDER "/hugepages-%zukB/enabled", thp->size / PF_KIB);
    else
        FIX(gap, "echo madvise | sudo tee " PF_THP_FOLDER "/enabled");
}

static void check_thp(const struct pf_doctor_settings *settings, struct pf_gaps *gaps)
{
    const struct pf_page_sizes *sizes = &settings->sizes;
    const struct pf_thp_size *pmd = pf_os_find_thp(sizes, sizes->pmd),
                             *small = pf_os_find_thp(sizes, PF_DOCTOR_SMALL_THP);
    if (!pmd) {
        add_gap(gaps, NEEDED, "thp", 0,
                "This kernel has no THP, so large pages can come only from a pool. Use a kernel built with "
                "CONFIG_TRANSPARENT_HUGEPAGE.");
        return;
    }
    if (sizes->thp_disabled)
        add_gap(
            gaps, NEEDED, "thp-disabled", 0,
            "A parent process has disabled THP for all that it starts (PR_SET_THP_DISABLE). Start the job "
            "from one that has not.");
    if (pmd->mode == PF_THP_NEVER)
        fix_thp(add_gap(gaps, NEEDED, "thp", 0, "%s THP is off, so large pages can come only from a pool.",
                        pf_size_word(pmd->size).text),
                pmd);
    if (strcmp(settings->thp_defrag, "never") == 0 || strcmp(settings->thp_defrag, "defer") == 0) {
        struct pf_gap *gap = add_gap(
            gaps, NEEDED, "thp-defrag", 0,
            "THP defrag is '%s', so a job gets base pages once memory is fragmented.", settings->thp_defrag);
        FIX(gap, "echo defer+madvise | sudo tee " PF_THP_FOLDER "/defrag");
    }
    if (small && small->mode == PF_THP_NEVER)
        fix_thp(add_gap(gaps, OPTIONAL, "thp", PF_DOCTOR_SMALL_THP, "64K THP is off; --pages 64K needs it."),
                small);
}

/* Enough for a trial, and little enough to leave the machine its memory. 0 if one page is too much. */
static uint64_t modest_amount(const struct pf_doctor_settings *settings, size_t page_size)
{
    if (page_size > settings->free_memory / 4)
        return 0;
    uint64_t amount = page_size;
    while (amount < 4 * PF_GIB && amount * 2 <= settings->free_memory / 8)
        amount *= 2;
    return amount;
}

static bool is_lopsided(const struct pf_pool_state *pool)
{
    if (pool->pages.total < pool->node_count || pf_pool_unreserved(&pool->pages) < pool->pages.total)
        return false;
    for (size_t i = 0; i < pool->node_count; i++)
        if (pool->nodes[i].has_cpus && !pool->nodes[i].pages.total)
            return true;
    return false;
}

/* Whether a plain run has to take its large pages from this pool. */
static bool is_relied_on(const struct pf_doctor_machine *machine, const struct pf_pool_state *pool)
{
    const struct pf_page_sizes *sizes = &machine->settings.sizes;
    return pool->is_default && (!sizes->pmd || sizes->thp_disabled);
}

static void check_pool(const struct pf_doctor_machine *machine, const struct pf_pool_state *pool,
                       struct pf_gaps *gaps)
{
    struct pf_word size = pf_size_word(pool->page_size);
    uint64_t amount = modest_amount(&machine->settings, pool->page_size);
    if (!pf_pool_available(&pool->pages) && amount) {
        bool relied_on = is_relied_on(machine, pool);
        struct pf_gap *gap = add_gap(
            gaps, relied_on ? NEEDED : OPTIONAL, "pool", pool->page_size,
            "The %s pool has no free page; %s%s needs some. Give --for the memory of your job.", size.text,
            relied_on          ? "a run without THP"
            : pool->is_default ? "--source hugetlb"
                               : "--pages ",
            pool->is_default ? "" : size.text);
        FIX(gap, "sudo pagefit pool --size %s --for %s", size.text, pf_size_word(amount).text);
    } else if (is_lopsided(pool)) {
        struct pf_gap *gap =
            add_gap(gaps, OPTIONAL, "pool-nodes", pool->page_size,
                    "Some nodes have no %s pages, so their threads would use distant memory.", size.text);
        FIX(gap, "sudo pagefit pool --size %s --pages %" PRIu64, size.text, pool->pages.total);
    }
}

static void check_limit(const struct pf_doctor_machine *machine, size_t index, struct pf_gaps *gaps)
{
    const struct pf_pool_state *pool = &machine->settings.pools.of[index];
    const struct pf_hugetlb_limit *limit = &machine->settings.limits[index];
    uint64_t pages = limit->room / pool->page_size;
    if (!limit->file[0] || (pages && pages >= pf_pool_unreserved(&pool->pages)))
        return;
    struct pf_gap *gap = add_gap(
        gaps, is_relied_on(machine, pool) ? NEEDED : OPTIONAL, "cgroup", pool->page_size,
        "A cgroup leaves this job %s of %s pages. In a batch job or container, ask for huge pages with it.",
        pf_bytes_word(limit->room).text, pf_size_word(pool->page_size).text);
    struct pf_text command = PF_TEXT(gap->command);
    pf_text_add(&command, "echo %s | sudo tee ", strstr(limit->file, "limit_in_bytes") ? "-1" : "max");
    pf_add_shell_word(&command, limit->file);
}

static void check_mount(const struct pf_doctor_settings *settings, const struct pf_pool_state *pool,
                        struct pf_gaps *gaps)
{
    if (!pool->is_default && !pool->pages.total)
        return;
    for (size_t i = 0; i < settings->mount_count; i++)
        if (settings->mounts[i].page_size == pool->page_size && settings->mounts[i].writable)
            return;
    struct pf_word size = pf_size_word(pool->page_size);
    struct pf_gap *gap =
        add_gap(gaps, OPTIONAL, "mount", pool->page_size,
                "You can write to no hugetlbfs mount with %s pages; --mount and named shared "
                "regions need one.",
                size.text);
    FIX(gap,
        "sudo mkdir -p /dev/hugepages-%s && sudo mount -t hugetlbfs -o pagesize=%s,mode=1777 none "
        "/dev/hugepages-%s",
        size.text, size.text, size.text);
}

static void check_shared_memory(const struct pf_doctor_machine *machine, struct pf_gaps *gaps)
{
    const struct pf_doctor_settings *settings = &machine->settings;
    if (settings->sizes.pmd && !settings->sizes.shmem_thp) {
        struct pf_gap *gap = add_gap(gaps, OPTIONAL, "shmem-thp", 0,
                                     "THP is off for shared memory; --regions shm needs it, or a pool.");
        FIX(gap, "echo advise | sudo tee %s", settings->shmem_file);
    }
    if (machine->trials.hugetlb_shm_denied) {
        struct pf_gap *gap =
            add_gap(gaps, OPTIONAL, "shm-group", 0,
                    "Only group %ld may put SysV segments on hugetlb pages, and you are not in it.",
                    settings->shm_group);
        /* Another group's right is not ours to take away. */
        if (settings->shm_group)
            FIX(gap, "sudo usermod -aG %ld \"$(id -un %u)\"  # then log in again", settings->shm_group,
                machine->trials.user);
        else
            FIX(gap, "sudo sysctl -w vm.hugetlb_shm_group=%u", machine->trials.group);
    }
}

static void check_balancing(const struct pf_doctor_settings *settings, struct pf_gaps *gaps)
{
    if (!settings->numa_balancing)
        return;
    struct pf_gap *gap =
        add_gap(gaps, OPTIONAL, "numa-balancing", 0,
                "NUMA balancing is on. It unmaps pages to see who uses them, which bound threads "
                "pay for and seldom gain from.");
    FIX(gap, "sudo sysctl -w kernel.numa_balancing=0");
}

static void check_kernel(const struct pf_doctor_machine *machine, struct pf_gaps *gaps)
{
    const struct pf_doctor_kernel *kernel = &machine->trials.kernel;
    if (machine->settings.sizes.pmd && !kernel->collapse)
        add_gap(
            gaps, NEEDED, "madv-collapse", 0,
            "This kernel lacks MADV_COLLAPSE, so arrays that are read before their first write stay on base "
            "pages. Use Linux 6.1 or later, or a pool and --source hugetlb.");
    if (machine->settings.pools.count && !kernel->moves_hugetlb)
        add_gap(gaps, OPTIONAL, "hugetlb-mremap", 0,
                "This kernel cannot move hugetlb pages, so .bss, .data and text can go only on THP. Use "
                "Linux 5.16 "
                "or later.");
}

/* The libraries that a build can do without, as in cmake/Dependencies.cmake. */
static const struct part {
    bool left_out;
    const char *option, *headers;
} parts[PF_DOCTOR_LIBRARY_COUNT] = {
    [PF_DOCTOR_PAPI] = {!PF_HAVE_PAPI, "PAPI", "libpapi-dev"},
    [PF_DOCTOR_HUGETLBFS] = {!PF_HAVE_LIBHUGETLBFS, "LIBHUGETLBFS", "libhugetlbfs-dev"},
    [PF_DOCTOR_CAPSTONE] = {!PF_HAVE_CAPSTONE, "CAPSTONE", "libcapstone-dev"},
    [PF_DOCTOR_LIBDW] = {!PF_HAVE_LIBDW, "LIBDW", "libdw-dev"},
    [PF_DOCTOR_LIBNUMA] = {!PF_HAVE_LIBNUMA, "LIBNUMA", "libnuma-dev"},
};

static void check_libraries(const struct pf_doctor_trials *trials, struct pf_gaps *gaps)
{
    for (size_t i = 0; i < PF_DOCTOR_LIBRARY_COUNT; i++) {
        const struct pf_doctor_library *library = &trials->libraries[i];
        if (library->loads)
            continue;
        const struct part *part = &parts[i];
        struct pf_gap *gap =
            add_gap(gaps, library->optional ? OPTIONAL : NEEDED, library->name, 0,
                    part->left_out ? "This pagefit was built without %s, so %s." : "%s does not load, so %s.",
                    library->name, library->use);
        if (part->left_out)
            FIX(gap, "%s  # then build pagefit with -DPAGEFIT_WITH_%s=ON",
                pf_os_install_command(part->headers).text, part->option);
        else
            FIX(gap, "%s", pf_os_install_command(library->package).text);
    }
}

static void check_counters(const struct pf_doctor_machine *machine, struct pf_gaps *gaps)
{
    const struct pf_counts *counts = &machine->trials.counts;
    if (counts->of[PF_EVENT_DTLB_MISSES].available)
        return;
    if (machine->settings.perf_paranoid > 2 && machine->trials.user != 0) {
        struct pf_gap *gap = add_gap(gaps, NEEDED, "perf-paranoid", 0,
                                     "kernel.perf_event_paranoid is %ld, so only root may count TLB misses.",
                                     machine->settings.perf_paranoid);
        FIX(gap, "sudo sysctl -w kernel.perf_event_paranoid=2");
    } else if (machine->trials.libraries[PF_DOCTOR_PAPI].loads) {
        add_gap(gaps, NEEDED, "counters", 0, "Reports will have no TLB misses, though jobs are as fast: %s.",
                counts->unavailable);
    }
}

void pf_doctor_find_gaps(const struct pf_doctor_machine *machine, struct pf_gaps *out)
{
    _Static_assert(PF_DOCTOR_MAX_GAPS >= 3 * PF_MAX_PAGE_SIZES + 16, "each pool may have three gaps");
    const struct pf_doctor_settings *settings = &machine->settings;
    out->count = 0;
    check_thp(settings, out);
    for (size_t i = 0; i < settings->pools.count; i++) {
        check_pool(machine, &settings->pools.of[i], out);
        check_limit(machine, i, out);
        check_mount(settings, &settings->pools.of[i], out);
    }
    check_shared_memory(machine, out);
    check_balancing(settings, out);
    check_kernel(machine, out);
    check_libraries(&machine->trials, out);
    check_counters(machine, out);
}
