#include "cli/watch/observe.h"

#include "cli/watch/family.h"
#include "cli/watch/tlb_rates.h"
#include "os/affinity.h"
#include "os/file.h"
#include "os/openmp.h"
#include "os/process.h"
#include "os/smaps.h"
#include "report/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static struct pf_page_sizes sizes;

static uint64_t cpu_ms_of(const struct pf_task_stat *stat)
{
    return stat->user_ms + stat->system_ms;
}

static void sleep_ms(uint64_t ms)
{
    nanosleep(&(struct timespec){(time_t)(ms / 1000), (long)(ms % 1000 * 1000000)}, NULL);
}

static void add_share(struct pf_report_region *pages, size_t page_size, enum pf_source source, uint64_t bytes)
{
    if (bytes)
        pf_report_add_shares(pages, &(struct pf_report_region){
                                        .share_count = 1, .shares = {{page_size, source, bytes, false}}});
}

static bool add_mapping(const struct pf_mapping *mapping, void *context)
{
    struct pf_observation *out = context;
    bool is_hugetlb = mapping->page_size > sizes.base;
    size_t size = mapping->end - mapping->start,
           on_base = mapping->anonymous - pf_min(mapping->anonymous, mapping->anonymous_large);
    pf_os_count_mapping(mapping, mapping->kind, &out->memory);
    add_share(&out->pages, is_hugetlb ? mapping->page_size : sizes.pmd,
              is_hugetlb ? PF_SOURCE_HUGETLB : PF_SOURCE_THP, mapping->anonymous_large);
    add_share(&out->pages, sizes.base, PF_SOURCE_BASE, on_base);
    if (sizes.pmd && size >= 2 * sizes.pmd && mapping->anonymous >= size / 2)
        out->could_be_large += on_base;
    return true;
}

static int read_memory(int pid, struct pf_observation *out)
{
    out->memory = (struct pf_memory_use){0};
    out->pages = (struct pf_report_region){0};
    out->could_be_large = 0;
    return pf_os_each_mapping_of(pid, add_mapping, out);
}

static bool note_library(const char *line, void *context)
{
    struct pf_observation *out = context;
    const char *path = strchr(line, '/');
    out->under_pagefit |= path && strncmp(pf_base_name(path), "libpagefit", 10) == 0;
    out->has_openmp |= path && pf_openmp_family_of(path) != PF_OPENMP_NONE;
    return true;
}

/* pagefit's worker is left out. */
static bool add_thread(const char *name, void *context)
{
    struct pf_observation *out = context;
    struct pf_task_stat stat;
    uint64_t tid = 0;
    if (pf_parse_uint(pf_slice_of(name), &tid) != 0 ||
        pf_os_task_stat(out->process.pid, (int)tid, &stat) != 0 ||
        (strcmp(stat.name, "pagefit") == 0 && (int)tid != out->process.pid))
        return true;
    struct pf_watched_thread *thread = &out->threads[out->thread_count++];
    *thread =
        (struct pf_watched_thread){.tid = (int)tid, .last_cpu = stat.last_cpu, .cpu_ms = cpu_ms_of(&stat)};
    pf_format(thread->name, sizeof thread->name, "%s", stat.name);
    pf_os_get_affinity(thread->tid, &thread->cpus);
    return out->thread_count < PF_COUNT(out->threads);
}

/* Fills in all of `out` that needs no waiting. */
static int read_process(const struct pf_relative *relative, struct pf_observation *out)
{
    struct pf_process_row *row = &out->process;
    *row = (struct pf_process_row){.pid = relative->pid,
                                   .state = PF_STATE_RUNNING,
                                   .cpu_ms = cpu_ms_of(&relative->stat),
                                   .page_faults = relative->stat.faults};
    pf_format(row->program, sizeof row->program, "%s", relative->stat.name);
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    uint64_t now_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    row->started_ms = relative->stat.started_ms;
    row->elapsed_ms = now_ms - pf_min(now_ms, row->started_ms);

    char path[48];
    out->thread_count = 0;
    pf_format(path, sizeof path, "/proc/%d/task", row->pid);
    pf_os_each_entry(path, add_thread, out);
    row->threads = (unsigned)out->thread_count;
    struct pf_cpuset cpus = {0};
    for (size_t i = 0; i < out->thread_count; i++)
        pf_cpuset_or(&cpus, &out->threads[i].cpus);
    struct pf_text list = PF_TEXT(row->cpus);
    pf_report_add_list(&cpus, &list);

    /* A main thread that has called pthread_exit has no memory. */
    int task = row->pid, error = read_memory(task, out);
    if (!out->memory.anonymous_bytes && out->thread_count > 1)
        error = read_memory(task = out->threads[1].tid, out);
    row->anonymous_bytes = out->memory.anonymous_bytes;
    row->large_bytes = out->memory.large_bytes;
    row->peak_bytes = pf_max(pf_os_peak_bytes(task), row->anonymous_bytes);
    out->under_pagefit = out->has_openmp = false;
    pf_format(path, sizeof path, "/proc/%d/maps", task);
    pf_os_each_line(path, note_library, out);
    return error;
}

/* That with the most CPU time; but one that is at work goes before one that waits for it. */
static const struct pf_relative *busiest_of(struct pf_family *family)
{
    enum { GLANCE_MS = 100 };
    const struct pf_relative *busiest = family->of;
    bool one_works = false;
    if (family->count > 1)
        sleep_ms(GLANCE_MS);
    for (struct pf_relative *relative = family->of; relative < family->of + family->count; relative++) {
        struct pf_task_stat now;
        if (pf_os_task_stat(relative->pid, 0, &now) != 0)
            continue;
        bool works = cpu_ms_of(&now) > cpu_ms_of(&relative->stat) + GLANCE_MS / 10;
        relative->stat = now;
        if (works != one_works ? works : cpu_ms_of(&now) > cpu_ms_of(&busiest->stat)) {
            busiest = relative;
            one_works = works;
        }
    }
    return busiest;
}

static void measure_rates(const struct pf_relative *relative, uint64_t ms, struct pf_observation *out)
{
    struct pf_task_stat before = relative->stat, stat;
    pf_tlb_rates_start(out);
    uint64_t start = pf_os_now_ns();
    if (pf_os_task_stat(relative->pid, 0, &stat) == 0)
        before = stat;
    for (struct pf_watched_thread *thread = out->threads; thread < out->threads + out->thread_count; thread++)
        if (pf_os_task_stat(relative->pid, thread->tid, &stat) == 0)
            thread->cpu_ms = cpu_ms_of(&stat);
    sleep_ms(ms);
    out->look_ms = pf_max((pf_os_now_ns() - start) / 1000000, 1);
    pf_tlb_rates_stop(out);
    bool lives = pf_os_task_stat(relative->pid, 0, &stat) == 0;
    out->rates[PF_EVENT_PAGE_FAULTS].per_second =
        lives ? (double)(stat.faults - before.faults) * 1000 / (double)out->look_ms : -1;
    for (struct pf_watched_thread *thread = out->threads; thread < out->threads + out->thread_count;
         thread++) {
        if (pf_os_task_stat(relative->pid, thread->tid, &stat) != 0)
            continue;
        thread->busy_percent =
            (unsigned)pf_min((cpu_ms_of(&stat) - thread->cpu_ms) * 100 / out->look_ms, 100);
        thread->cpu_ms = cpu_ms_of(&stat);
        thread->last_cpu = stat.last_cpu;
    }
}

int pf_observe(int pid, uint64_t ms, struct pf_observation *out)
{
    enum { NOTABLE_CPU_MS = 100, NOTABLE_BYTES = 16 * PF_MIB };
    struct pf_family family;
    int error = pf_family_of(pid, &family);
    if (error)
        return error;
    memset(out, 0, sizeof *out);
    pf_os_page_sizes(&sizes);
    const struct pf_thp_size *thp = pf_os_find_thp(&sizes, sizes.pmd);
    out->thp_is_off = !thp || thp->mode == PF_THP_NEVER;
    const struct pf_relative *busiest = busiest_of(&family);
    for (const struct pf_relative *relative = family.of; relative < family.of + family.count; relative++) {
        if (relative != busiest && read_process(relative, out) == 0 &&
            (out->process.cpu_ms >= NOTABLE_CPU_MS || out->process.peak_bytes >= NOTABLE_BYTES)) {
            pf_processes_put(&out->table, &out->process);
            out->processes++;
        }
    }
    /* A descendant may have ended meanwhile, or be closed to us. */
    if ((error = read_process(busiest, out)) && busiest != family.of)
        error = read_process(busiest = family.of, out);
    if (!error) {
        out->processes += !pf_processes_find(&out->table, busiest->pid);
        pf_processes_put(&out->table, &out->process);
        measure_rates(busiest, ms, out);
    }
    free(family.of);
    return error == -EACCES || error == -EPERM ? -EACCES : error ? -ESRCH : 0;
}
