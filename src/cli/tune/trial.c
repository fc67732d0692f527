/* Makes one run of one setting. */
#include "cli/measure/stats.h"
#include "cli/scratch.h"
#include "cli/tune/judge.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A run during which this command was suspended is made again. */
enum { MOST_TRIES = 5 };

/* A file with no name, which is closed on exec; or NULL. */
static FILE *open_scratch_file(const struct pf_tuning *tuning)
{
    char path[PATH_MAX];
    pf_format(path, sizeof path, "%s/output", tuning->scratch);
    FILE *file = fopen(path, "a+e");
    if (file)
        unlink(path);
    return file;
}

/* Ranks on other machines cannot reach this one's TMPDIR, but they share the current folder. */
static void make_report_folder(struct pf_tuning *tuning)
{
    char here[PATH_MAX];
    if (tuning->request.command.has_ranks && getcwd(here, sizeof here) && !strchr(here, '%')) {
        pf_format(tuning->reports, sizeof tuning->reports, "%s/.pagefit-tune-XXXXXX", here);
        if (mkdtemp(tuning->reports))
            return;
    }
    memcpy(tuning->reports, tuning->scratch, sizeof tuning->reports);
}

void pf_tune_trials_open(struct pf_tuning *tuning)
{
    if (!realpath("/proc/self/exe", tuning->self))
        pf_die("cannot find this command's own file: %s", strerror(errno));
    /* None of our files may get the number of a standard stream that was closed. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            pf_die("cannot open /dev/null: %s", strerror(errno));
    tuning->runner =
        (struct pf_runner){.envp = tuning->request.envp, .tick = pf_tune_progress, .context = tuning};
    pf_runner_open(&tuning->runner);
    char folder[PATH_MAX];
    pf_scratch_make("tune", folder);
    if (!realpath(folder, tuning->scratch))
        memcpy(tuning->scratch, folder, sizeof folder);
    make_report_folder(tuning);
    FILE *record = open_scratch_file(tuning);
    pf_input_open(&tuning->runner.input, record ? fcntl(fileno(record), F_DUPFD_CLOEXEC, 0) : -1);
    if (record)
        fclose(record);
}

void pf_tune_trials_close(struct pf_tuning *tuning)
{
    pf_tune_clear_bar();
    rmdir(tuning->reports);
    rmdir(tuning->scratch);
    close(tuning->runner.input.record);
    free(tuning->expected.lines);
    pf_runner_close(&tuning->runner);
}

/* The longest that a run may take. */
static double timeout_of(const struct pf_tuning *tuning)
{
    const struct pf_entrant *plain = &tuning->search.entrants[PF_SEARCH_PLAIN];
    if (tuning->request.timeout > 0)
        return tuning->request.timeout;
    return plain->runs ? 10 + 10 * plain->seconds / (double)plain->runs : INFINITY;
}

static void launch(struct pf_trial *trial, double limit)
{
    struct pf_tuning *tuning = trial->tuning;
    char report[PATH_MAX];
    pf_format(report, sizeof report, "%s/run.json", tuning->reports);
    struct pf_tune_words words = {
        7, {tuning->self, "run", "--quiet", "--profile", "none", "--report", report}, {""}};
    pf_tune_add_flags(tuning, trial->setting, true, &words);
    words.of[words.count] = "--";
    char **argv = pf_command_with(&tuning->request.command,
                                  trial->setting == PF_SEARCH_PLAIN ? (char *[]){NULL} : words.of);
    trial->process = pf_runner_run(&tuning->runner, argv, fileno(trial->out), fileno(trial->err), limit);
    free(argv);
    pf_evidence_collect(&trial->evidence, tuning->reports,
                        tuning->candidates.of[trial->setting].values[PF_OPTION_BIND]);
}

static enum pf_run_result stop(struct pf_tuning *tuning, const char *why)
{
    tuning->stopped = why;
    return PF_RUN_STOP;
}

static enum pf_run_result conclude(const struct pf_trial *trial, bool budget_is_the_limit, double *figure)
{
    struct pf_tuning *tuning = trial->tuning;
    if (trial->process.end == PF_PROCESS_LOST) {
        pf_tune_clear_bar();
        pf_error("cannot start the program, or keep its input and output in %s: %s", tuning->scratch,
                 strerror(trial->process.status));
        return stop(tuning, "failure");
    }
    if (trial->process.end == PF_PROCESS_PAUSED) {
        pf_tune_clear_bar();
        pf_error("the job was suspended in %d runs in a row, so they cannot be timed", MOST_TRIES);
        return stop(tuning, "failure");
    }
    if (trial->process.end == PF_PROCESS_INTERRUPTED)
        return stop(tuning, "interrupt");
    if (trial->process.end == PF_PROCESS_OVERDUE && budget_is_the_limit)
        return stop(tuning, "budget");
    tuning->runs++;
    enum pf_run_result result = pf_trial_judge(trial, figure);
    if (tuning->request.settings.config.verbosity == PF_VERBOSE && result != PF_RUN_STOP)
        pf_tune_say(tuning, "%s: %s", pf_tune_name(tuning, trial->setting).text,
                    result == PF_RUN_MEASURED ? pf_value_word(*figure).text
                                              : tuning->records[trial->setting].reason);
    return result;
}

enum pf_run_result pf_tune_measure(void *context, size_t setting, double *figure, double *seconds)
{
    struct pf_tuning *tuning = context;
    double left = tuning->search.budget - tuning->search.spent, timeout = timeout_of(tuning);
    enum pf_run_result result = PF_RUN_STOP;
    tuning->running = setting;
    for (int tries = 1, again = true; again; tries++) {
        tuning->run_started = pf_seconds_now();
        pf_tune_progress(tuning);
        struct pf_trial trial = {tuning, setting, open_scratch_file(tuning), open_scratch_file(tuning),
                                 {0},    {0}};
        if (trial.out && trial.err)
            launch(&trial, fmin(left, timeout));
        else
            trial.process = (struct pf_process){.end = PF_PROCESS_LOST, .status = errno};
        again = trial.process.end == PF_PROCESS_PAUSED && tries < MOST_TRIES;
        if (!again)
            result = conclude(&trial, left < timeout, figure);
        if (trial.out)
            fclose(trial.out);
        if (trial.err)
            fclose(trial.err);
    }
    *seconds = pf_seconds_now() - tuning->run_started;
    return result;
}
