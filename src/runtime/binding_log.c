#include "runtime/binding_log.h"

#include "base/lock.h"
#include "os/affinity.h"
#include "runtime/binding.h"
#include "runtime/binding_watch.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The report reads a log while its thread may still be writing. It can then miss the newest CPU, no more. */
struct pf_thread_log {
    atomic_int tid;
    atomic_bool open;
    unsigned samples;
    struct pf_cpuset mask, seen;
};

struct log_table {
    atomic_uint count;
    struct pf_thread_log *_Atomic logs[PF_REPORT_MAX_THREADS];
};

static struct log_table team, plain;
static struct pf_lock lock; /* for writers */
static char policy[sizeof((struct pf_report_binding *)0)->policy];
static const char *_Atomic reason = "";

static int own_tid(void)
{
    return (int)syscall(SYS_gettid);
}

void pf_thread_log_sample(struct pf_thread_log *log)
{
    int cpu = sched_getcpu();
    if (cpu >= 0 && cpu < PF_MAX_CPUS)
        pf_cpuset_add(&log->seen, (unsigned)cpu);
    log->samples++;
}

static struct pf_thread_log *claim(unsigned index, unsigned team_size, struct pf_placement placement)
{
    struct log_table *table = team_size ? &team : &plain;
    if ((team_size && team_size < team.count) || index >= PF_REPORT_MAX_THREADS)
        return NULL;
    if (team_size || !team.count) {
        pf_format(policy, sizeof policy, "%.*s", PF_SLICE_ARGS(placement.policy));
        reason = placement.reason;
    }
    table->count = (unsigned)pf_max(table->count, team_size ? team_size : index + 1);
    if (!table->logs[index])
        table->logs[index] = calloc(1, sizeof(struct pf_thread_log));
    return table->logs[index];
}

struct pf_thread_log *pf_thread_log_open(unsigned index, unsigned team_size, struct pf_placement placement)
{
    struct pf_cpuset mask;
    if (pf_os_get_affinity(0, &mask) != 0)
        return NULL;
    pf_lock(&lock);
    struct pf_thread_log *log = claim(index, team_size, placement);
    if (log) {
        if (!pf_cpuset_equal(&mask, &log->mask)) {
            log->mask = mask;
            log->seen = (struct pf_cpuset){0};
            log->samples = 0;
        }
        log->tid = own_tid();
        log->open = true;
        pf_thread_log_sample(log);
    }
    pf_unlock(&lock);
    return log;
}

/* A successor with the same thread number may have taken the log over. */
void pf_thread_log_close(struct pf_thread_log *log)
{
    struct pf_cpuset mask;
    pf_lock(&lock);
    if (log->tid == own_tid() && pf_os_get_affinity(0, &mask) == 0) {
        log->mask = mask;
        log->open = false;
        pf_thread_log_sample(log);
    }
    pf_unlock(&lock);
}

void pf_thread_logs_explain(const char *text)
{
    if (!team.count)
        reason = text;
}

void pf_thread_logs_after_fork(void)
{
    lock = (struct pf_lock){0};
    /* Only what was used is written, to spare a small child the page faults. */
    for (struct log_table *const *table = (struct log_table *[]){&team, &plain, NULL}; *table; table++) {
        if (!(*table)->count)
            continue;
        memset((void *)*table, 0, sizeof **table);
        policy[0] = '\0';
        reason = "";
    }
}

/* Brings a copy of the log up to date from the kernel. */
static void read_log(const struct pf_thread_log *log, struct pf_cpuset *mask, struct pf_cpuset *seen)
{
    *seen = log->seen;
    int last = log->open ? pf_os_last_cpu(log->tid) : -1;
    if (last < 0 || pf_os_get_affinity(log->tid, mask) != 0)
        *mask = log->mask;
    if (last >= 0 && last < PF_MAX_CPUS)
        pf_cpuset_add(seen, (unsigned)last);
}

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
    struct pf_cpuset masks; /* their union */
    struct pf_cpuset homes; /* CPUs that some thread never left */
    unsigned threads;
    int shared_cpu;
};

static void add_to_crowding(struct crowding *crowding, const struct pf_cpuset *mask,
                            const struct pf_cpuset *seen, unsigned samples)
{
    /* A free thread may well start next to another, so it takes many samples to mean anything. */
    enum { TELLING_SAMPLES = 100 };
    crowding->threads++;
    for (size_t i = 0; i < PF_COUNT(mask->words); i++)
        crowding->masks.words[i] |= mask->words[i];
    const struct pf_cpuset *home = pf_cpuset_count(mask) > 1 && samples >= TELLING_SAMPLES ? seen : mask;
    if (pf_cpuset_count(home) != 1)
        return;
    int cpu = pf_cpuset_next(home, -1);
    if (pf_cpuset_has(&crowding->homes, (unsigned)cpu) && crowding->shared_cpu < 0)
        crowding->shared_cpu = cpu;
    pf_cpuset_add(&crowding->homes, (unsigned)cpu);
}

static void note_crowding(const struct crowding *crowding)
{
    /* Under a bare preload, speak up only about what pagefit was told to do. */
    enum pf_note_level level = pf_plans_are_explicit() ? PF_NOTE_WARNING : PF_NOTE_INFO;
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

static void report_table(const struct log_table *table, struct pf_report_binding *out)
{
    struct crowding crowding = {.shared_cpu = -1};
    for (size_t i = 0; i < pf_min(table->count, PF_REPORT_MAX_THREADS); i++) {
        const struct pf_thread_log *log = table->logs[i];
        if (!log || !log->tid || out->thread_count == PF_REPORT_MAX_THREADS)
            continue;
        struct pf_cpuset mask, seen;
        read_log(log, &mask, &seen);
        struct pf_report_thread *thread = &out->threads[out->thread_count++];
        *thread = (struct pf_report_thread){
            .omp_thread = table == &team ? (int)i : -1, .tid = log->tid, .node = pf_os_node_of(&seen)};
        format_cpus(&mask, thread->cpus, sizeof thread->cpus);
        format_cpus(&seen, thread->seen, sizeof thread->seen);
        add_to_crowding(&crowding, &mask, &seen, log->samples);
    }
    note_crowding(&crowding);
}

void pf_binding_report(struct pf_report_binding *out)
{
    const char *why_free = pf_binding_watch_end();
    pf_format(out->policy, sizeof out->policy, "%s", policy[0] && !why_free ? policy : "none");
    pf_format(out->reason, sizeof out->reason, "%s", why_free ? why_free : reason);
    out->thread_count = 0;
    report_table(&team, out);
    report_table(&plain, out);
    if (!out->thread_count && !out->reason[0] && pf_plans_are_explicit())
        pf_format(out->reason, sizeof out->reason,
                  "no OpenMP team was seen; plain threads need --bind-pthreads");
}
