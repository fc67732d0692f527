/* pagefit tune: finds the best settings for a program, shows why, and may save them. */
#include "cli/commands.h"

#include "cli/json_output.h"
#include "cli/profile/files.h"
#include "cli/program.h"
#include "cli/report/check.h"
#include "cli/shim.h"
#include "cli/tune/text.h"
#include "cli/tune/tuning.h"
#include "config/script.h"
#include "report/encode.h"
#include "report/words.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NOTHING_COMPARED = 1, SIGNALLED = 128 };

static void check_program(struct pf_tuning *tuning)
{
    static struct pf_program program;
    struct pf_tune_request *request = &tuning->request;
    const char *name = request->command.words[request->command.program_at];
    pf_program_require(request->command.words[0], &program);
    pf_program_require(name, &program);
    if (strcmp(pf_base_name(name), "pagefit") == 0)
        pf_die("leave 'pagefit run' out of the command, and give its options to 'pagefit tune'");
    if (program.barrier) {
        char clause[300];
        struct pf_text text = PF_TEXT(clause);
        pf_program_describe_barrier(&program, &text);
        pf_die("%s, so pagefit cannot be preloaded into it, and there is nothing to tune. %s", clause,
               pf_barrier_fix(program.barrier));
    }
    if (request->save && !request->program && pf_is_go_between(name))
        pf_die("--save would make a profile for %s, which other programs use too. Name the program that it "
               "starts "
               "with --program PATH.",
               name);
    const char *word = pf_script_of(request->command.words + request->command.program_at);
    char script[PATH_MAX] = "";
    if (word)
        pf_format(script, sizeof script, "%s%s", word[0] == '/' ? "" : "./", word);
    if (request->save && !request->program && !word && pf_is_interpreter(name))
        pf_die("--save would make a profile for %s, and so for every script that it runs. Put the code in a "
               "file, "
               "or give --program %s if that is what you want.",
               name, name);
    pf_profile_locate(request->program ? request->program : word ? script : name, false, tuning->executable);
    if (request->report)
        pf_check_report_path(request->report, program.path);
    if (request->save && !pf_profile_prepare(tuning->executable))
        exit(PF_EXIT_FAILURE);
}

static void read_machine(struct pf_tuning *tuning)
{
    struct pf_tune_machine *machine = &tuning->machine;
    const struct pf_tune_request *request = &tuning->request;
    pf_tune_machine_read(machine);
    machine->config = &request->settings.config;
    machine->same_mask = request->command.program_at == 0;
    for (size_t id = 0; id < PF_OPTION_COUNT; id++)
        machine->fixed |= (unsigned)(request->fixed[id] != NULL) << id;
    tuning->candidates.count = 1;
}

static size_t add_candidates(void *context, size_t stage, size_t leader)
{
    struct pf_tuning *tuning = context;
    return pf_tune_add_candidates(&tuning->candidates, &tuning->machine, stage, leader,
                                  &tuning->records[leader].traits);
}

static void search(struct pf_tuning *tuning)
{
    const struct pf_tune_request *request = &tuning->request;
    struct pf_search *search = &tuning->search;
    search->higher_is_better = request->higher_is_better;
    search->rounds = request->rounds;
    search->add_candidates = add_candidates;
    search->experiment = (struct pf_experiment){.measure = pf_tune_measure,
                                                .context = tuning,
                                                .budget = request->budget,
                                                .seed = {(unsigned short)getpid()}};
    tuning->runner = (struct pf_runner){.envp = request->envp, .tick = pf_tune_progress, .context = tuning};
    pf_runner_open(&tuning->runner);
    pf_input_open(&tuning->runner.input);
    pf_tune_say(tuning, "tuning %s, for %s at most. Ctrl-C shows what was measured.",
                request->command.words[request->command.program_at],
                pf_duration_word((uint64_t)(1000 * request->budget)).text);
    pf_search_run(search);
    pf_tune_clear_bar();
    pf_runner_close(&tuning->runner);
    if (search->short_of_time)
        tuning->stopped = "budget";
}

static void add_notes(struct pf_tuning *tuning)
{
    const struct pf_tune_machine *machine = &tuning->machine;
    double seconds =
        pf_series_stats(pf_search_series(&tuning->search, PF_SEARCH_PLAIN, PF_SEARCH_FIGURE)).median;
    for (size_t i = 0; i < machine->sizes.hugetlb_count; i++)
        if (machine->sizes.hugetlb[i] == machine->sizes.default_hugetlb && !machine->pool_has_pages[i])
            pf_tune_note(
                tuning,
                "The %s pool has no free pages, so it was not tried; 'pagefit doctor' shows how to fill it.",
                pf_size_word(machine->sizes.hugetlb[i]).text);
    if (seconds < 0.1 && !tuning->request.patterns[0].typed)
        pf_tune_note(tuning,
                     "A run takes under 0.1 s, so start-up weighs heavily. Use a larger input, or --metric.");
    if (tuning->runner.interruption)
        pf_tune_note(tuning, "The tuning was interrupted. This is what had been measured.");
    else if (tuning->stopped && strcmp(tuning->stopped, "budget") == 0)
        pf_tune_note(tuning,
                     "The budget ran out. Raise --budget to about a hundred runs, or use a smaller input.");
}

/* A variable is stronger than a profile. */
static void note_overrides(struct pf_tuning *tuning, const struct pf_tune_words *saved)
{
    for (size_t id = 0; id < PF_OPTION_COUNT; id++) {
        const char *origin = tuning->request.settings.origins[id].text;
        if (saved->flags[id][0] && !tuning->request.fixed[id] && origin[0] >= 'A' && origin[0] <= 'Z')
            pf_tune_note(tuning, "While %s is set, it overrides the profile.", origin);
    }
}

/* Returns false if it should have been saved, and could not be. */
static bool save(struct pf_tuning *tuning)
{
    const struct pf_search *search = &tuning->search;
    if (search->outcome == PF_OUTCOME_UNCONFIRMED) {
        pf_tune_note(
            tuning,
            "No profile was saved, as no setting was confirmed. To save one by hand: pagefit profile set");
        return true;
    }
    char origin[96] = "pagefit tune: no setting was shown to match the plain program";
    struct pf_tune_words words = {1, {"tune"}, {""}};
    if (search->recommended == PF_SEARCH_PLAIN) {
        /* The nearest that a run under pagefit comes to the plain program. */
        words = (struct pf_tune_words){5,
                                       {"tune", "--regions", "none", "--bind", "none"},
                                       {[PF_OPTION_REGIONS] = "--regions", [PF_OPTION_BIND] = "--bind"}};
        pf_tune_note(tuning,
                     "The profile is --regions none --bind none, so pagefit leaves the program alone.");
    } else {
        pf_format(origin, sizeof origin, "pagefit tune: %.2fx over the plain program%s",
                  exp(pf_search_gain(search, search->best, PF_SEARCH_PLAIN).mean),
                  search->outcome == PF_OUTCOME_FASTER ? "" : ", within the noise");
        pf_tune_add_flags(tuning, search->best, true, &words);
    }
    if (!pf_profile_save(tuning->executable, words.of, false, origin))
        return false;
    pf_profile_path(tuning->executable, tuning->profile);
    note_overrides(tuning, &words);
    if (pf_is_interpreter(tuning->executable))
        pf_tune_note(tuning, "The profile is that of %s, so it applies to all that this interpreter runs.",
                     tuning->executable);
    return true;
}

static bool write_report(const json_t *json, const char *path)
{
    char *text = json_dumps(json, PF_REPORT_JSON_FLAGS), *line = NULL;
    int error = text && asprintf(&line, "%s\n", text) >= 0 ? pf_report_write(path, line) : -ENOMEM;
    if (error)
        pf_error("cannot write the report %s: %s", path, strerror(-error));
    free(text);
    free(line);
    return !error;
}

/* Returns false if a file could not be written. */
static bool deliver(struct pf_tuning *tuning)
{
    const struct pf_tune_request *request = &tuning->request;
    add_notes(tuning);
    bool written = !request->save || save(tuning);
    json_t *json = pf_tune_json(tuning);
    if (request->report)
        written &= write_report(json, request->report);
    if (request->json)
        pf_json_print(json_incref(json));
    else
        pf_tuning_print(json);
    json_decref(json);
    return written;
}

int pf_command_tune(int argc, char **argv)
{
    static struct pf_tuning tuning;
    char shim[PATH_MAX];
    pf_tune_read_options(argc, argv, &tuning.request);
    pf_shim_find(shim);
    check_program(&tuning);
    read_machine(&tuning);
    tuning.notes = json_array();
    search(&tuning);

    bool measured = tuning.search.experiment.variants[PF_SEARCH_PLAIN].runs;
    bool failed = tuning.stopped && strcmp(tuning.stopped, "failure") == 0;
    if (!measured && tuning.runner.interruption)
        pf_error("interrupted in the first run, so nothing was measured");
    else if (!measured && !failed)
        pf_error("one run takes longer than the whole budget. Raise --budget, or use a smaller input.");
    if (measured && !deliver(&tuning))
        return PF_EXIT_FAILURE;
    if (tuning.runner.interruption)
        return SIGNALLED + tuning.runner.interruption;
    return failed || tuning.search.best == PF_SEARCH_PLAIN ? NOTHING_COMPARED : 0;
}
