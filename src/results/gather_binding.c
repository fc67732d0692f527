/* The report's threads, and whether they had to share CPUs. */
#include "results/gather.h"

#include "base/log.h"
#include "bind/monitor.h"
#include "bind/thread_log.h"
#include "os/affinity.h"

#include <string.h>

/* A list that is too long ends in "..." after a whole item. */
static void format_cpus(const struct pf_cpuset *cpus, char *buffer, size_t capacity)
{
    struct pf_text text = pf_text_on(buffer, capacity);
    pf_cpuset_format(cpus, &text);
    char *comma = text.length + 1 == capacity ? memrchr(buffer, ',', capacity - sizeof "...") : NULL;
    if (comma)
        memcpy(comma + 1, "...", sizeof "...");
}

/* What the threads of one table show of crowding. */
struct crowding {
    struct pf_cpuset masks;    /* their union */
    struct pf_cpuset occupied; /* CPUs that some thread never left */
    unsigned threads;
    int shared_cpu;
};

static void add_to_crowding(struct crowding *crowding, const struct pf_thread_cpus *thread)
{
    /* A free thread may well start next to another, so it takes many samples to mean anything. */
    enum { ENOUGH_SAMPLES = 100 };
    crowding->threads++;
    pf_cpuset_or(&crowding->masks, &thread->mask);
    const struct pf_cpuset *used = pf_cpuset_count(&thread->mask) > 1 && thread->samples >= ENOUGH_SAMPLES
                                       ? &thread->seen
                                       : &thread->mask;
    if (pf_cpuset_count(used) != 1)
        return;
    int cpu = pf_cpuset_next(used, -1);
    if (pf_cpuset_has(&crowding->occupied, (unsigned)cpu) && crowding->shared_cpu < 0)
        crowding->shared_cpu = cpu;
    pf_cpuset_add(&crowding->occupied, (unsigned)cpu);
}

static void note_crowding(const struct crowding *crowding)
{
    /* Under a bare preload, speak up only about what pagefit was told to do. */
    enum pf_note_level level = pf_bind_policy_is_explicit() ? PF_NOTE_WARNING : PF_NOTE_INFO;
    unsigned cpus = pf_cpuset_count(&crowding->masks);
    if (crowding->shared_cpu >= 0)
        pf_note(level, "bind-shared",
                "two or more of the %u threads shared CPU %d, and so took turns. Use fewer threads, or give "
                "them more CPUs.",
                crowding->threads, crowding->shared_cpu);
    else if (crowding->threads > cpus)
        pf_note(level, "bind-shared", "%u threads shared %u CPUs, and so took turns. Try OMP_NUM_THREADS=%u.",
                crowding->threads, cpus, cpus);
}

static bool is_listed(const struct pf_report_binding *binding, int tid)
{
    for (size_t i = 0; i < binding->thread_count; i++)
        if (binding->threads[i].tid == tid)
            return true;
    return false;
}

static void add_threads(enum pf_thread_kind kind, struct pf_report *report)
{
    struct pf_report_binding *out = &report->binding;
    struct crowding crowding = {.shared_cpu = -1};
    for (size_t i = 0; i < PF_MAX_THREAD_LOGS && out->thread_count < PF_REPORT_MAX_THREADS; i++) {
        struct pf_thread_cpus cpus;
        if (!pf_thread_logs_read(kind, i, &cpus) ||
            (kind == PF_THREAD_OF_OTHER_TEAM && is_listed(out, cpus.tid)))
            continue;
        struct pf_report_thread *thread = &out->threads[out->thread_count++];
        *thread = (struct pf_report_thread){.omp_thread = kind == PF_THREAD_OF_LEADING_TEAM ? (int)i : -1,
                                            .tid = cpus.tid,
                                            .node = pf_os_node_of(&cpus.seen)};
        format_cpus(&cpus.mask, thread->cpus, sizeof thread->cpus);
        format_cpus(&cpus.seen, thread->seen, sizeof thread->seen);
        add_to_crowding(&crowding, &cpus);
    }
    /* Other teams need not have run at the same time. */
    if (!report->partial && kind != PF_THREAD_OF_OTHER_TEAM)
        note_crowding(&crowding);
}

void pf_gather_binding(struct pf_report *report)
{
    struct pf_report_binding *out = &report->binding;
    const char *why_free = report->partial ? NULL : pf_bind_monitor_end(), *policy = pf_thread_logs_policy();
    pf_format(out->policy, sizeof out->policy, "%s", policy[0] && !why_free ? policy : "none");
    pf_format(out->reason, sizeof out->reason, "%s", why_free ? why_free : pf_thread_logs_reason());
    out->thread_count = 0;
    for (enum pf_thread_kind kind = 0; kind < PF_THREAD_KINDS; kind++)
        add_threads(kind, report);
    if (!out->thread_count && !out->reason[0] && pf_bind_policy_is_explicit())
        pf_format(out->reason, sizeof out->reason,
                  "no OpenMP team was seen; plain threads need --bind-pthreads");
}
