#include "job/mailbox.h"

#include "job/job.h"
#include "os/process.h"
#include "os/task_stat.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* A stopped process may hold the lock, or be about to end, for any length of time. */
enum { PATIENCE_MS = 4000 };

/* In the file, the leader's report follows it. */
static struct pf_mailbox mailbox;
static int file;
static bool has_failed;
static int counted_pid; /* this process is among `processes` */

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static bool lock(void)
{
    for (uint64_t deadline = pf_os_now_ms() + PATIENCE_MS; flock(file, LOCK_EX | LOCK_NB) != 0;
         pause_briefly())
        if (errno != EWOULDBLOCK || pf_os_now_ms() > deadline)
            return false;
    return true;
}

struct pf_mailbox *pf_mailbox_open(void)
{
    /* Past the limit on file sizes, a write raises SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < sizeof mailbox + sizeof(struct pf_report) ||
        (file = pf_job_open_mailbox()) < 0)
        return NULL;
    if (!lock()) {
        close(file);
        return NULL;
    }
    if (pread(file, &mailbox, sizeof mailbox, 0) != sizeof mailbox ||
        mailbox.report_size != sizeof(struct pf_report) || mailbox.table.count > PF_MAX_PROCESS_ROWS)
        memset(&mailbox, 0, sizeof mailbox);
    mailbox.report_size = sizeof(struct pf_report);
    has_failed = false;
    return &mailbox;
}

/* A child that another thread has just forked shares the lock, which would outlast a mere close. */
bool pf_mailbox_close(void)
{
    has_failed |= pwrite(file, &mailbox, sizeof mailbox, 0) != sizeof mailbox;
    flock(file, LOCK_UN);
    close(file);
    return !has_failed;
}

static void count(int pid)
{
    mailbox.processes += counted_pid != pid && !pf_processes_find(&mailbox.table, pid);
    counted_pid = pid;
}

void pf_mailbox_put(const struct pf_process_row *row, const struct pf_report *report)
{
    count(row->pid);
    pf_processes_put(&mailbox.table, row);
    if (row->cpu_ms < mailbox.leader_cpu_ms)
        return;
    has_failed |= pwrite(file, report, sizeof *report, sizeof mailbox) != sizeof *report;
    mailbox.leader = has_failed ? 0 : row->pid;
    mailbox.leader_cpu_ms = has_failed ? 0 : row->cpu_ms;
}

void pf_mailbox_get(struct pf_report *report)
{
    bool is_own = mailbox.leader == report->pid && pf_processes_find(&mailbox.table, report->pid);
    if (mailbox.leader && !is_own && pread(file, report, sizeof *report, sizeof mailbox) != sizeof *report)
        pf_error("the report of the job's busiest process could not be read");
    report->processes = (unsigned)pf_max(mailbox.processes, 1);
    report->by_process = mailbox.table;
    for (struct pf_process_row *row = report->by_process.of;
         row < report->by_process.of + mailbox.table.count; row++)
        if (row->state != PF_STATE_ENDED && !pf_os_process_lives(row->pid))
            row->state = PF_STATE_KILLED;
}

void pf_mailbox_announce_end(void)
{
    if (!pf_mailbox_open())
        return;
    count(getpid());
    if (!pf_processes_find(&mailbox.table, getpid()))
        pf_processes_put(&mailbox.table, &(struct pf_process_row){.pid = getpid(), .state = PF_STATE_ENDING});
    struct pf_process_row *row = pf_processes_find(&mailbox.table, getpid());
    if (row)
        row->state = PF_STATE_ENDING;
    pf_mailbox_close();
}

static bool is_one_ending(void)
{
    bool found = false;
    if (!pf_mailbox_open())
        return false;
    for (const struct pf_process_row *row = mailbox.table.of; row < mailbox.table.of + mailbox.table.count;
         row++)
        found = found || (row->state == PF_STATE_ENDING && pf_os_process_lives(row->pid));
    pf_mailbox_close();
    return found;
}

void pf_mailbox_await_ends(bool after_signal)
{
    enum { DELIVERY_MS = 150 };
    uint64_t start = pf_os_now_ms();
    for (uint64_t waited = 0;
         (after_signal && waited < DELIVERY_MS) || (waited < PATIENCE_MS && is_one_ending());
         waited = pf_os_now_ms() - start)
        pause_briefly();
}
