#include "results/snapshots.h"

#include "base/lock.h"
#include "job/job.h"
#include "job/mailbox.h"
#include "job/settings.h"
#include "os/process.h"
#include "os/vm.h"
#include "os/worker.h"
#include "results/gather.h"
#include "results/json_probe.h"
#include "results/schedule.h"

#include <limits.h>

enum { FIRST_MS = 250, LONGEST_MS = 15000, REST_FOR_WORK = 200 };

static uint64_t take(void);

static struct pf_task task = {.run = take};
static struct {
    bool started;
    atomic_bool ended;
    struct pf_lock taking;
    uint64_t own_due_ms, job_due_ms; /* of the two files, by pf_os_now_ms; or 0 */
} state;

/* A failure is left for the last report to tell of. */
static void save(const struct pf_report *report)
{
    char path[PATH_MAX];
    if (pf_report_path(report, pf_settings()->report, path, sizeof path) == 0 && !pf_report_is_stream(path))
        pf_json_save_by_probe(report, path);
}

/* Returns whether a write is due, and if so sets the time of the next. */
static bool is_due(uint64_t *due_ms, uint64_t started_ms)
{
    const struct pf_rank *rank = pf_own_rank();
    uint64_t now = pf_os_now_ms();
    if (!*due_ms)
        *due_ms = started_ms + pf_next_write_ms(0, rank->rank, rank->size);
    if (now < *due_ms)
        return false;
    *due_ms = started_ms + pf_next_write_ms(now - started_ms, rank->rank, rank->size);
    return true;
}

/* The mailbox stays locked, so that this cannot overwrite the head's last word. */
static void save_job(const struct pf_report *own)
{
    struct pf_report *job = pf_vm_map_table(sizeof *job);
    if (!job)
        return;
    *job = *own;
    pf_mailbox_get(job);
    job->partial = true;
    if (job->rank == pf_job()->head_rank)
        save(job);
    pf_vm_unmap(job, sizeof *job);
}

bool pf_deliver(const struct pf_report *report)
{
    const char *pattern = pf_settings()->report;
    struct pf_mailbox *mailbox = pf_mailbox_open();
    state.job_due_ms = 0;
    if (!mailbox)
        return false;
    bool is_awaited = !mailbox->is_collected;
    if (is_awaited && pf_matters_to_job(report)) {
        struct pf_process_row row = pf_row_of(report);
        pf_mailbox_put(&row, report);
    }
    if (is_awaited && *pattern && !pf_report_is_one_each(pattern) && report->rank == pf_job()->head_rank) {
        if (is_due(&mailbox->write_due_ms, pf_job()->head_started_ms))
            save_job(report);
        state.job_due_ms = mailbox->write_due_ms;
    }
    return pf_mailbox_close() && is_awaited;
}

bool pf_has_own_file(const struct pf_report *report, bool delivered)
{
    const char *pattern = pf_settings()->report;
    const struct pf_job *job = pf_job();
    return *pattern && (job->head || pf_is_notable(report)) &&
           (pf_report_is_one_each(pattern) ||
            (!job->forks && (!delivered || report->rank != job->head_rank)));
}

static void take_into(struct pf_report *report)
{
    report->partial = true;
    pf_gather_binding(report);
    if (!pf_job()->member && !pf_is_notable(report))
        return;
    task.optional = false;
    pf_gather(report, true);
    if (!pf_has_own_file(report, pf_deliver(report)))
        state.own_due_ms = 0;
    else if (is_due(&state.own_due_ms, pf_job()->started_ms))
        save(report);
}

/* They get rarer with age, and with their cost, which is that of walking the page tables. */
static uint64_t take(void)
{
    uint64_t cpu_before = pf_os_thread_cpu_ns();
    if (!pf_trylock(&state.taking))
        return PF_NEVER;
    struct pf_report *report = state.ended ? NULL : pf_vm_map_table(sizeof *report);
    if (report) {
        take_into(report);
        pf_vm_unmap(report, sizeof *report);
    }
    pf_unlock(&state.taking);
    uint64_t now = pf_os_now_ms(),
             rest = pf_min(pf_max((now - pf_job()->started_ms) / 2, FIRST_MS), LONGEST_MS);
    uint64_t next = now + pf_max(rest, (pf_os_thread_cpu_ns() - cpu_before) / PF_MS * REST_FOR_WORK);
    if (state.own_due_ms)
        next = pf_min(next, state.own_due_ms);
    if (state.job_due_ms)
        next = pf_min(next, state.job_due_ms);
    /* The coarse clock may lag by a tick. */
    return state.ended ? PF_NEVER : (pf_max(next, now) - now + 10) * PF_MS;
}

void pf_snapshots_start(bool needs_worker)
{
    state.started = true;
    task.optional = !needs_worker;
    pf_worker_schedule(&task, FIRST_MS * PF_MS);
}

void pf_snapshots_after_fork_in_child(void)
{
    if (!state.started)
        return;
    state = (__typeof__(state)){0};
    pf_snapshots_start(false);
}

void pf_snapshots_end(void)
{
    enum { PATIENCE_MS = 5000 };
    state.ended = true;
    uint64_t deadline = pf_os_now_ms() + PATIENCE_MS;
    for (unsigned turn = 0; !pf_trylock(&state.taking) && pf_worker_is_running() && pf_os_now_ms() < deadline;
         turn++)
        pf_os_yield(turn);
}
