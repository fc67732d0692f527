#include "bind/thread_log.h"

#include "base/lock.h"
#include "base/text.h"
#include "os/affinity.h"
#include "os/process.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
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
    struct pf_thread_log *_Atomic logs[PF_MAX_THREAD_LOGS];
};

static struct log_table team, plain, others;
static struct log_table *const tables[PF_THREAD_KINDS] = {&team, &plain, &others};
static struct pf_lock lock; /* for writers */
static char policy[PF_POLICY_NAME_SIZE];
static const char *_Atomic reason = "";

void pf_thread_log_sample(struct pf_thread_log *log)
{
    int cpu = sched_getcpu();
    if (cpu >= 0 && cpu < PF_MAX_CPUS)
        pf_cpuset_add(&log->seen, (unsigned)cpu);
    log->samples++;
}

static struct pf_thread_log *log_at(struct log_table *table, unsigned index)
{
    if (!table->logs[index])
        table->logs[index] = calloc(1, sizeof(struct pf_thread_log));
    return table->logs[index];
}

static struct pf_thread_log *log_for(unsigned index, unsigned team_size, struct pf_thread_place placement)
{
    struct log_table *table = team_size ? &team : &plain;
    if ((team_size && team_size < team.count) || index >= PF_MAX_THREAD_LOGS)
        return NULL;
    if (team_size || !team.count) {
        pf_format(policy, sizeof policy, "%.*s", PF_SLICE_ARGS(placement.policy));
        reason = placement.reason;
    }
    table->count = (unsigned)pf_max(table->count, team_size ? team_size : index + 1);
    return log_at(table, index);
}

static struct pf_thread_log *begin(struct pf_thread_log *log)
{
    struct pf_cpuset mask;
    if (!log || pf_os_get_affinity(0, &mask) != 0)
        return NULL;
    if (!pf_cpuset_equal(&mask, &log->mask)) {
        log->mask = mask;
        log->seen = (struct pf_cpuset){0};
        log->samples = 0;
    }
    log->tid = pf_os_own_tid();
    log->open = true;
    pf_thread_log_sample(log);
    return log;
}

struct pf_thread_log *pf_thread_log_open(unsigned index, unsigned team_size, struct pf_thread_place placement)
{
    pf_lock(&lock);
    struct pf_thread_log *log = begin(log_for(index, team_size, placement));
    pf_unlock(&lock);
    return log;
}

struct pf_thread_log *pf_thread_log_open_other(void)
{
    unsigned index = 0;
    pf_lock(&lock);
    while (index < others.count && others.logs[index]->open)
        index++;
    struct pf_thread_log *log = index < PF_MAX_THREAD_LOGS ? begin(log_at(&others, index)) : NULL;
    others.count += log && index == others.count;
    pf_unlock(&lock);
    return log;
}

/* A successor with the same thread number may have taken the log over. */
void pf_thread_log_close(struct pf_thread_log *log)
{
    struct pf_cpuset mask;
    pf_lock(&lock);
    if (log->tid == pf_os_own_tid() && pf_os_get_affinity(0, &mask) == 0) {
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

void pf_thread_logs_reset(void)
{
    lock = (struct pf_lock){0};
    /* Only what was used is written, to spare a small child the page faults. */
    for (struct log_table *const *table = tables; table < tables + PF_THREAD_KINDS; table++) {
        if (!(*table)->count)
            continue;
        memset((void *)*table, 0, sizeof **table);
        policy[0] = '\0';
        reason = "";
    }
}

const char *pf_thread_logs_policy(void)
{
    return policy;
}

const char *pf_thread_logs_reason(void)
{
    return reason;
}

bool pf_thread_logs_read(enum pf_thread_kind kind, size_t index, struct pf_thread_cpus *out)
{
    const struct log_table *table = tables[kind];
    const struct pf_thread_log *log = index < table->count ? table->logs[index] : NULL;
    if (!log || !log->tid)
        return false;
    *out = (struct pf_thread_cpus){.tid = log->tid, .samples = log->samples, .seen = log->seen};
    int last = log->open ? pf_os_last_cpu(log->tid) : -1;
    if (last < 0 || pf_os_get_affinity(log->tid, &out->mask) != 0)
        out->mask = log->mask;
    if (last >= 0 && last < PF_MAX_CPUS)
        pf_cpuset_add(&out->seen, (unsigned)last);
    return true;
}
