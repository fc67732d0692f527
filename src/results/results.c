#include "results/results.h"

#include "job/job.h"
#include "job/mailbox.h"
#include "job/role.h"
#include "job/settings.h"
#include "os/packages.h"
#include "os/spare_stack.h"
#include "os/vm.h"
#include "results/gather.h"
#include "results/json_probe.h"
#include "results/snapshots.h"
#include "results/streams.h"
#include "sample/profiler.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct pf_report *report;
static struct pf_ending ending;

/* exit takes the loader's lock itself, so there jansson may as well be loaded if no probe can run. */
static void save_now(const char *path, bool abrupt)
{
    int error = pf_json_save_by_probe(report, path);
    if (error == -ECHILD && !abrupt)
        error = pf_report_save(report, path);
    if (error == -ELIBACC)
        pf_error("cannot write the report %s: jansson is not installed. To fix it: %s", path,
                 pf_os_install_command("libjansson4").text);
    else if (error)
        pf_error("cannot write the report %s: %s", path,
                 error == -ECHILD ? "no process could be started for it" : pf_error_text(-error));
}

/* A handler runs with its own signal blocked, unless it asked not to. */
static bool may_be_in_handler(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    struct sigaction action;
    for (int signal = 1; signal < NSIG; signal++)
        if (sigaction(signal, NULL, &action) == 0 && (action.sa_flags & SA_NODEFER))
            return true;
    return !sigisemptyset(&blocked) || ending.with_locks || ending.signal;
}

/* Where both go to one file, the program's last lines belong before the summary. This is exit's own next
 * step: it closes nothing, and waits for no stream's lock. */
static void flush_output(bool abrupt)
{
    if (!abrupt)
        fcloseall();
}

static void save(const char *pattern, bool abrupt)
{
    char path[PATH_MAX];
    char stream[32];
    if (pf_report_descriptor(pattern) >= 0) {
        flush_output(abrupt);
        pf_format(stream, sizeof stream, "/dev/fd/%d", pf_stream(pf_report_descriptor(pattern)));
        pattern = stream;
    }
    if (pf_report_path(report, pattern, path, sizeof path) != 0)
        pf_error("cannot write the report %s: the path is too long", pattern);
    else
        save_now(path, abrupt);
}

static void summarise(bool abrupt)
{
    int fd = pf_stream(STDERR_FILENO);
    if (pf_settings()->verbosity != PF_QUIET && pf_own_rank()->rank <= 0 && fd >= 0) {
        flush_output(abrupt);
        pf_report_print(report, fd);
    }
}

static void collect(void)
{
    struct pf_process_row row = pf_row_of(report);
    bool matters = pf_matters_to_job(report);
    /* A signal for the whole job reaches a script and its programs at about the same time. */
    pf_mailbox_await_ends(ending.signal && !pf_is_notable(report));
    struct pf_mailbox *mailbox = pf_mailbox_open();
    if (!mailbox)
        return;
    if (matters)
        pf_mailbox_put(&row, report);
    pf_mailbox_get(report);
    report->signal = report->signal ? report->signal : row.signal;
    mailbox->is_collected = true;
    pf_mailbox_close();
}

static void finish_head(const char *pattern, bool abrupt)
{
    bool one_each = pf_report_is_one_each(pattern);
    if (one_each)
        save(pattern, abrupt);
    collect();
    summarise(abrupt);
    /* A rank that the head started has written its own. */
    if (pattern[0] && !one_each && report->rank == pf_own_rank()->rank)
        save(pattern, abrupt);
}

static void finish_other(const char *pattern, bool abrupt)
{
    const struct pf_job *job = pf_job();
    bool delivered = pf_deliver(report);
    if (!delivered && !job->forks && pf_is_notable(report) &&
        (job->member || pf_settings()->verbosity == PF_VERBOSE))
        summarise(abrupt);
    if (pf_has_own_file(report, delivered))
        save(pattern, abrupt);
}

static void finish(void *is_abrupt)
{
    const struct pf_job *job = pf_job();
    bool abrupt = *(bool *)is_abrupt || ending.with_locks;
    if (!(report = pf_vm_map_table(sizeof *report))) {
        pf_error("there is no memory left for the summary");
        return;
    }
    pf_snapshots_end();
    report->signal = (unsigned)ending.signal;
    pf_gather_binding(report);
    if (!job->head && !pf_is_notable(report) && !pf_matters_to_job(report))
        return;
    if (ending.signal && !job->head)
        pf_mailbox_announce_end();
    pf_gather(report, abrupt);
    if (pf_settings()->counters == PF_COUNTERS_SAMPLE)
        pf_profiler_finish(abrupt && may_be_in_handler(), &report->hot_spots);
    pf_log_to(pf_stream(STDERR_FILENO));
    (job->head ? finish_head : finish_other)(pf_settings()->report, abrupt);
}

/* A crash handler's stack has a few KiB. While we are off it, the kernel would take it to be free, so no
 * other handler may start. */
static void finish_with_room(bool abrupt)
{
    stack_t signal_stack;
    if (syscall(SYS_sigaltstack, NULL, &signal_stack) != 0 || !(signal_stack.ss_flags & SS_ONSTACK)) {
        finish(&abrupt);
        return;
    }
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pf_on_spare_stack(finish, &(bool){true});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool pf_results_are_wanted(void)
{
    const struct pf_job *job = pf_job();
    if (pf_settings()->disable || (pf_settings()->excluded && !job->head))
        return false;
    return job->member || pf_settings()->report[0] || pf_settings()->verbosity == PF_VERBOSE;
}

void pf_results_write(struct pf_ending how)
{
    ending = how;
    if (pf_results_are_wanted())
        finish_with_room(how.abrupt);
}
