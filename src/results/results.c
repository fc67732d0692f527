#include "results/results.h"

#include "job/job.h"
#include "job/role.h"
#include "job/settings.h"
#include "os/packages.h"
#include "os/spare_stack.h"
#include "os/vm.h"
#include "results/gather.h"
#include "results/json_probe.h"
#include "results/streams.h"
#include "sample/profiler.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct pf_report *report;
static bool holds_locks;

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
    return !sigisemptyset(&blocked) || holds_locks;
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

static void finish_head(const char *pattern, bool notable, bool abrupt)
{
    bool one_each = pf_report_is_one_each(pattern);
    if (one_each)
        save(pattern, abrupt);
    pf_job_collect(report, notable);
    summarise(abrupt);
    /* A rank that the head started has written its own. */
    if (pattern[0] && !one_each && report->rank == pf_own_rank()->rank)
        save(pattern, abrupt);
}

static void finish_other(const char *pattern, bool abrupt)
{
    const struct pf_job *job = pf_job();
    bool one_each = pf_report_is_one_each(pattern), forked = pf_job()->forks;
    bool delivered = pf_job_deliver(report);
    bool speaks = !delivered && !forked && (job->member || pf_settings()->verbosity == PF_VERBOSE);
    if (speaks)
        summarise(abrupt);
    bool own_file = !forked && (!delivered || report->rank != job->head_rank);
    if (pattern[0] && (one_each || own_file))
        save(pattern, abrupt);
}

static void finish(void *is_abrupt)
{
    const struct pf_job *job = pf_job();
    bool abrupt = *(bool *)is_abrupt || holds_locks;
    if (!(report = pf_vm_map_table(sizeof *report))) {
        pf_error("there is no memory left for the summary");
        return;
    }
    pf_gather_binding(&report->binding);
    bool notable = report->binding.thread_count || pf_has_large_regions() || (pf_has_openmp() && !job->forks);
    if (job->head || notable) {
        pf_gather(report, abrupt);
        if (pf_settings()->counters == PF_COUNTERS_SAMPLE)
            pf_profiler_finish(abrupt && may_be_in_handler(), &report->hot_spots);
        pf_log_to(pf_stream(STDERR_FILENO));
        if (job->head)
            finish_head(pf_settings()->report, notable, abrupt);
        else
            finish_other(pf_settings()->report, abrupt);
    }
}

/* A crash handler's stack has a few KiB. While we are off it, the kernel would take it to be free, so no
 * other handler may start. */
static void finish_with_room(bool abrupt)
{
    stack_t signal_stack;
    if (sigaltstack(NULL, &signal_stack) != 0 || !(signal_stack.ss_flags & SS_ONSTACK)) {
        finish(&abrupt);
        return;
    }
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pf_on_spare_stack(finish, &(bool){true});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool has_something_to_say(void)
{
    const struct pf_job *job = pf_job();
    if (pf_settings()->disable || (!pf_is_active() && !job->head))
        return false;
    return job->member || pf_settings()->report[0] || pf_settings()->verbosity == PF_VERBOSE;
}

void pf_results_write(bool abrupt, bool with_locks)
{
    holds_locks = with_locks;
    if (has_something_to_say())
        finish_with_room(abrupt);
}
