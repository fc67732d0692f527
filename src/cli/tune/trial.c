/* Makes one run of one setting, and judges it: whether it counts, and with what figure. */
#include "cli/tune/evidence.h"
#include "cli/tune/tuning.h"
#include "report/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

struct trial {
    struct pf_tuning *tuning;
    size_t setting;
    struct pf_process process;
    struct pf_evidence evidence;
};

static enum pf_run_result stop(struct pf_tuning *tuning, const char *why)
{
    tuning->stopped = why;
    return PF_RUN_STOP;
}

/* Without the plain program there is nothing to compare with, so its failure is shown in full. */
static enum pf_run_result give_up(struct pf_tuning *tuning, const char *reason)
{
    pf_tune_clear_bar();
    pf_runner_show_output(&tuning->runner);
    pf_error("without pagefit, %s", reason);
    pf_tune_note(tuning, "The tuning ended early: without pagefit, %s.", reason);
    return stop(tuning, "failure");
}

PF_PRINTF(3, 4)
static enum pf_run_result reject(const struct trial *trial, enum pf_tune_status status, const char *format,
                                 ...)
{
    struct pf_tune_record *record = &trial->tuning->records[trial->setting];
    char plain_reason[sizeof record->reason];
    struct pf_text reason =
        trial->setting == PF_SEARCH_PLAIN ? PF_TEXT(plain_reason) : PF_TEXT(record->reason);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&reason, format, arguments);
    va_end(arguments);
    if (trial->setting == PF_SEARCH_PLAIN)
        return give_up(trial->tuning, plain_reason);
    record->status = status;
    return status == PF_TUNE_FELL_BACK ? PF_RUN_FELL_BACK : PF_RUN_FAILED;
}

static enum pf_run_result reject_exit(const struct trial *trial)
{
    char how[64], buffer[300];
    struct pf_text text = PF_TEXT(how);
    pf_process_describe_exit(&trial->process, &text);
    int status = trial->process.status;
    bool quoted = trial->setting != PF_SEARCH_PLAIN && WIFEXITED(status);
    const char *tail = quoted ? pf_output_tail(trial->tuning->runner.err, buffer, sizeof buffer) : "";
    const char *last = strrchr(tail, '\n') ? strrchr(tail, '\n') + 1 : tail;
    /* That status is pagefit's own refusal under --strict. */
    bool refused =
        quoted && WEXITSTATUS(status) == PF_EXIT_FAILURE && trial->tuning->request.settings.config.strict;
    return reject(trial, refused ? PF_TUNE_FELL_BACK : PF_TUNE_FAILED, "the program %s%s%s", how,
                  last[0] ? ": " : "", last);
}

static enum pf_run_result read_figure(const struct trial *trial, double *figure)
{
    const struct pf_pattern *metric = &trial->tuning->request.patterns[0];
    *figure = trial->process.seconds;
    if (!metric->typed)
        return PF_RUN_MEASURED;
    struct pf_metric_reading reading = pf_metric_read(metric, trial->tuning->runner.out);
    if (!reading.matched)
        reading = pf_metric_read(metric, trial->tuning->runner.err);
    if (!reading.matched)
        return reject(trial, PF_TUNE_FAILED, "no line of the output matches --metric '%s'", metric->typed);
    if (!isfinite(reading.value))
        return reject(
            trial, PF_TUNE_FAILED,
            "--metric finds no plain number in '%s'. Put a group around one, as in 'time = ([0-9.]+)'",
            reading.line);
    if (reading.value <= 0)
        return reject(trial, PF_TUNE_FAILED,
                      "--metric reads %g in '%s', and a speed-up needs figures above 0", reading.value,
                      reading.line);
    if (trial->tuning->runs == 1)
        pf_tune_say(trial->tuning, "--metric reads %g in '%s'. %s", reading.value, reading.line,
                    trial->tuning->request.higher_is_better ? "Higher is better."
                                                            : "Lower is better; if not, add --higher.");
    *figure = reading.value;
    return PF_RUN_MEASURED;
}

/* The first run, which is the plain program's, sets what is expected. */
static enum pf_run_result check_output(const struct trial *trial)
{
    struct pf_tuning *tuning = trial->tuning;
    const struct pf_tune_request *request = &tuning->request;
    struct pf_digest digest = pf_digest_of(trial->tuning->runner.out, request->patterns,
                                           request->pattern_count, request->command.has_ranks);
    if (tuning->runs == 1) {
        tuning->expected = digest;
        if (!digest.count)
            pf_tune_note(tuning, "--check had nothing to compare: the program printed no line that counts.");
        return PF_RUN_MEASURED;
    }
    char place[96];
    struct pf_text where = PF_TEXT(place);
    bool differs = pf_digests_differ(&tuning->expected, &digest, &where);
    free(digest.lines);
    if (differs && trial->setting == PF_SEARCH_PLAIN)
        return reject(trial, PF_TUNE_WRONG_OUTPUT,
                      "the output differs from run to run, %s. Name the lines that vary with --ignore REGEX",
                      place);
    return differs ? reject(trial, PF_TUNE_WRONG_OUTPUT, "it differs from the plain program's %s", place)
                   : PF_RUN_MEASURED;
}

static void keep_details(const struct trial *trial, double *details)
{
    struct pf_tuning *tuning = trial->tuning;
    const struct pf_evidence *evidence = &trial->evidence;
    const struct rusage *usage = &trial->process.usage;
    bool remote = tuning->request.command.is_remote;
    /* The kernel leaves hugetlb pages out of the resident size. */
    details[PF_TUNE_PEAK_BYTES] =
        remote ? NAN : (double)((uint64_t)usage->ru_maxrss * PF_KIB + evidence->hugetlb_bytes);
    details[PF_TUNE_SYSTEM_SECONDS] =
        remote ? NAN : (double)usage->ru_stime.tv_sec + (double)usage->ru_stime.tv_usec / 1e6;
    details[PF_TUNE_DTLB_MISSES] =
        evidence->reports && !evidence->uncounted[0] ? (double)evidence->dtlb_misses : NAN;
    details[PF_TUNE_LARGE_SHARE] =
        evidence->resident_bytes ? (double)evidence->large_bytes / (double)evidence->resident_bytes : NAN;
    tuning->records[trial->setting].traits = evidence->traits;
    pf_tune_note(tuning, "%s", evidence->own_malloc);
    if (evidence->uncounted[0])
        pf_tune_note(tuning, "TLB misses are unavailable: %s.", evidence->uncounted);
}

static enum pf_run_result judge(const struct trial *trial, double *values)
{
    if (trial->process.end == PF_PROCESS_OVERDUE)
        return reject(trial, PF_TUNE_TIMED_OUT,
                      "the program was still running after %s; --timeout sets the limit",
                      pf_duration_word((uint64_t)(1000 * trial->process.seconds)).text);
    if (trial->process.status != 0)
        return reject_exit(trial);
    if (trial->setting != PF_SEARCH_PLAIN && !trial->evidence.reports)
        return reject(trial, PF_TUNE_FELL_BACK,
                      "the run left no report, so pagefit may not have acted on it");
    if (trial->evidence.shortfall[0])
        return reject(trial, PF_TUNE_FELL_BACK, "%s", trial->evidence.shortfall);
    enum pf_run_result result = read_figure(trial, &values[PF_SEARCH_FIGURE]);
    if (result == PF_RUN_MEASURED && trial->tuning->request.check)
        result = check_output(trial);
    if (result == PF_RUN_MEASURED)
        keep_details(trial, values);
    return result;
}

/* The longest that a run may take. */
static double timeout_of(const struct pf_tuning *tuning)
{
    double plain = pf_run_cost(&tuning->search.experiment, PF_SEARCH_PLAIN);
    return tuning->request.timeout > 0 ? tuning->request.timeout : plain > 0 ? 10 + 10 * plain : INFINITY;
}

static void launch(struct trial *trial, double limit)
{
    struct pf_tuning *tuning = trial->tuning;
    struct pf_report_folder reports;
    pf_report_folder_make(&reports, tuning->request.command.has_ranks);
    struct pf_tune_words words = {
        7, {tuning->runner.self, "run", "--quiet", "--profile", "none", "--report", reports.file}, {""}};
    pf_tune_add_flags(tuning, trial->setting, true, &words);
    words.of[words.count] = "--";
    char **argv = pf_command_with(&tuning->request.command,
                                  trial->setting == PF_SEARCH_PLAIN ? (char *[]){NULL} : words.of);
    trial->process = pf_runner_run(&tuning->runner, (struct pf_job){.argv = argv, .limit = limit});
    free(argv);
    pf_evidence_collect(&trial->evidence, &reports,
                        tuning->candidates.of[trial->setting].values[PF_OPTION_BIND]);
    /* The runner knows only the largest process, and ranks on this machine add up. */
    if (!tuning->request.command.is_remote)
        tuning->runner.peak_bytes = pf_max(tuning->runner.peak_bytes, trial->evidence.resident_bytes);
}

enum pf_run_result pf_tune_measure(void *context, size_t setting, struct pf_run *out)
{
    struct pf_tuning *tuning = context;
    const struct pf_experiment *experiment = &tuning->search.experiment;
    double left = fmax(experiment->budget - experiment->spent, 1e-3), timeout = timeout_of(tuning);
    tuning->running = setting;
    tuning->run_started = pf_seconds_now();
    pf_tune_progress(tuning);
    struct trial trial = {.tuning = tuning, .setting = setting};
    launch(&trial, fmin(left, timeout));
    out->seconds = pf_seconds_now() - tuning->run_started;
    if (trial.process.end != PF_PROCESS_ENDED)
        pf_tune_clear_bar();
    if (pf_process_was_aborted(&trial.process))
        return stop(tuning, tuning->runner.interruption ? "interrupt" : "failure");
    if (trial.process.end == PF_PROCESS_OVERDUE && left < timeout)
        return stop(tuning, "budget");
    tuning->runs++;
    enum pf_run_result result = judge(&trial, out->values);
    if (tuning->request.settings.config.verbosity == PF_VERBOSE && result != PF_RUN_STOP)
        pf_tune_say(tuning, "%s: %s", pf_tune_name(tuning, setting).text,
                    result == PF_RUN_MEASURED ? pf_value_word(out->values[PF_SEARCH_FIGURE]).text
                                              : tuning->records[setting].reason);
    return result;
}
