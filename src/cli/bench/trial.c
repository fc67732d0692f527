#include "cli/bench/trial.h"

#include "cli/allocate.h"
#include "cli/bench/output.h"
#include "cli/measure/footprint.h"
#include "cli/measure/scratch.h"
#include "report/words.h"

#include <argz.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The status for a failed benchmark, and a benchmark's own for a bad argument. */
enum { BENCHMARK_FAILED = 1, BAD_ARGUMENT = 2 };

static void read_stream(FILE *stream, char *buffer, size_t capacity)
{
    ssize_t length = stream ? pread(fileno(stream), buffer, capacity - 1, 0) : 0;
    buffer[length > 0 ? length : 0] = '\0';
}

struct pf_process pf_bench_launch(struct pf_runner *runner, const struct pf_bench_column *column,
                                  char *const *argv, struct pf_bench_output *output)
{
    char **variables =
        pf_allocate(argz_count(column->variables, column->variables_length) + 1, sizeof *variables);
    argz_extract(column->variables, column->variables_length, variables);
    struct pf_process process = pf_runner_run(runner, (struct pf_job){.argv = argv, .variables = variables});
    free(variables);
    read_stream(runner->out, output->out, sizeof output->out);
    read_stream(runner->err, output->err, sizeof output->err);
    return process;
}

struct trial {
    struct pf_bench_result *result;
    const struct pf_bench_column *column;
    double *values;
    struct pf_process process;
    struct pf_bench_output output;
    struct pf_footprint footprint; /* of a job */
};

static bool is_job(const struct trial *trial)
{
    return trial->result->benchmark->traits & PF_TRAIT_JOB;
}

static void sample_job(void *context)
{
    struct trial *trial = context;
    pf_footprint_sample(&trial->footprint, trial->result->all->runner.session);
}

/* A job is measured from outside. Its check is that it prints what it first did, which was without pagefit.
 */
static bool read_job(struct trial *trial)
{
    struct pf_bench_result *result = trial->result;
    if (!result->expected) {
        result->expected = pf_need(strdup(trial->output.out));
        result->figures[result->figure_count++] = (struct pf_bench_figure){"time", "s", false};
        pf_format(result->problem, sizeof result->problem, "a job");
    }
    trial->values[0] = trial->process.seconds;
    trial->values[PF_BENCH_SPEED] = 1 / trial->process.seconds;
    trial->values[PF_BENCH_PEAK_BYTES] =
        fmax(trial->footprint.peak_bytes, 1024.0 * (double)trial->process.usage.ru_maxrss);
    trial->values[PF_BENCH_KERNEL_SHARE] = trial->footprint.large_bytes / trial->footprint.anonymous_bytes;
    return strcmp(result->expected, trial->output.out) == 0;
}

static void read_report(const struct pf_report *report, void *context)
{
    struct trial *trial = context;
    double large = 0, resident = 0;
    bool inferred = false, fell_back = false;
    for (const struct pf_report_region *region = report->regions;
         region < report->regions + report->region_count; region++) {
        large += (double)pf_report_large_bytes(region);
        resident += (double)pf_report_resident_bytes(region);
        inferred |= pf_report_is_inferred(region);
    }
    for (const struct pf_note *note = report->notes; note < report->notes + report->note_count; note++) {
        fell_back |= note->level == PF_NOTE_FALLBACK;
        if (note->level != PF_NOTE_INFO)
            pf_bench_note(trial->result->all, note->topic, "%s", note->message);
    }
    trial->values[PF_BENCH_REPORT_SHARE] = resident > 0 ? large / resident : NAN;
    trial->values[PF_BENCH_INFERRED] = inferred;
    trial->values[PF_BENCH_FELL_BACK] = fell_back;
}

static void launch(struct trial *trial, char *program)
{
    enum { LAUNCHER_WORDS = 5 };
    struct pf_bench_results *all = trial->result->all;
    struct pf_report_folder reports;
    pf_report_folder_make(&reports, false);
    char size[24],
        *argv[LAUNCHER_WORDS + 5] = {all->runner.self, "run", "--report", reports.file, "--", program};
    char **next = argv + LAUNCHER_WORDS + 1;
    pf_format(size, sizeof size, "%zu", all->plan->size);
    all->runner.tick = is_job(trial) ? sample_job : NULL;
    all->runner.context = trial;
    if (all->plan->quick && !is_job(trial))
        *next++ = "--quick";
    if (all->plan->size && !is_job(trial)) {
        *next++ = "--size";
        *next = size;
    }
    trial->process = pf_bench_launch(&all->runner, trial->column,
                                     argv + (trial->column->kind == PF_COLUMN_PAGEFIT ? 0 : LAUNCHER_WORDS),
                                     &trial->output);
    all->runner.tick = NULL;
    pf_report_folder_drain(&reports, read_report, trial);
}

static enum pf_run_result stop(struct pf_bench_results *results, int status)
{
    results->status = status;
    return PF_RUN_STOP;
}

/* A peer's failure costs only its own figures. */
static enum pf_run_result fail(const struct trial *trial)
{
    struct pf_bench_results *all = trial->result->all;
    pf_runner_show_output(&all->runner);
    char what[300];
    struct pf_text text = PF_TEXT(what);
    pf_text_add(&text, "%s (%s) ", trial->result->benchmark->name, trial->column->name);
    int status = trial->process.status, code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (WIFSIGNALED(status) || (code && !strstr(trial->output.out, "check FAILED")))
        pf_process_describe_exit(&trial->process, &text);
    else
        pf_text_add(&text, is_job(trial) ? "printed something else than in its first run"
                                         : "did not pass its own check");
    if (trial->column->kind == PF_COLUMN_PEER) {
        pf_bench_note(all, what, "%s, so that peer has no figure for it", what);
        return PF_RUN_FAILED;
    }
    pf_error("%s, so there are no figures", what);
    return stop(all, code == PF_EXIT_FAILURE || code == BAD_ARGUMENT ? PF_EXIT_FAILURE : BENCHMARK_FAILED);
}

static enum pf_run_result measure(void *context, size_t column, struct pf_run *out)
{
    struct pf_bench_result *result = context;
    struct pf_bench_results *all = result->all;
    struct trial trial = {.result = result, .column = &all->plan->columns[column], .values = out->values};
    char program[PATH_MAX];
    pf_benchmark_path(result->benchmark, program);
    double start = pf_seconds_now();
    launch(&trial, program);
    out->seconds = pf_seconds_now() - start;
    if (pf_process_was_aborted(&trial.process))
        return stop(all, PF_EXIT_FAILURE);
    if (trial.process.status != 0 ||
        !(is_job(&trial) ? read_job(&trial) : pf_bench_read_output(trial.output.out, result, out->values)))
        return fail(&trial);
    pf_debug("%s (%s):", result->benchmark->name, trial.column->name);
    if (all->plan->verbosity == PF_VERBOSE)
        pf_runner_show_output(&all->runner);
    if (trial.column->kind == PF_COLUMN_PAGEFIT && isnan(out->values[PF_BENCH_FELL_BACK])) {
        pf_error("%s left no report, so pagefit may not have acted on it. For the cause: pagefit run %s",
                 result->benchmark->name, program);
        return stop(all, PF_EXIT_FAILURE);
    }
    return PF_RUN_MEASURED;
}

static bool is_open(struct pf_gain gain, double risk)
{
    return !isnan(gain.mean) && pf_verdict_of(gain, PF_LEVEL_MARGIN, risk) == PF_UNDECIDED;
}

/* A peer is compared with pagefit, and any other column with its baseline. */
static bool is_decided(const void *context, double risk)
{
    const struct pf_bench_result *result = context;
    const struct pf_bench_plan *plan = result->all->plan;
    bool open = false;
    for (size_t column = 0; column < plan->column_count; column++)
        for (size_t i = 0; i < result->figure_count; i++)
            open |= is_open(plan->columns[column].kind == PF_COLUMN_PEER ? pf_bench_lead(result, column)
                                                                         : pf_bench_gain(result, column, i),
                            risk);
    return !open;
}

void pf_bench_compare(struct pf_bench_result *result)
{
    const struct pf_bench_plan *plan = result->all->plan;
    /* A guess, until the first run has shown what it takes. */
    result->all->runner.peak_bytes = plan->quick ? 0 : 256 * PF_MIB;
    result->experiment =
        (struct pf_experiment){.measure = measure, .context = result, .seed = {(unsigned short)getpid()}};
    pf_experiment_conduct(&result->experiment, pf_lineup_of(plan->column_count), plan->effort, is_decided);
}
