/* The result of a tuning as JSON, from which its table is printed too. */
#include "cli/tune/tune.h"

#include "cli/json_output.h"
#include "cli/measure/stats.h"
#include "os/machine.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const status_names[] = {
    [PF_TUNE_RANKED] = "ranked",       [PF_TUNE_FELL_BACK] = "fell-back",       [PF_TUNE_FAILED] = "failed",
    [PF_TUNE_TIMED_OUT] = "timed-out", [PF_TUNE_WRONG_OUTPUT] = "wrong-output",
};

static const char *const verdict_names[] = {
    [PF_VERDICT_UNCONFIRMED] = "unconfirmed", [PF_VERDICT_NOISE] = "noise",   [PF_VERDICT_PLAIN] = "plain",
    [PF_VERDICT_AVOIDS_LOSS] = "avoids-loss", [PF_VERDICT_FASTER] = "faster",
};

static json_t *real_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *whole_or_null(double value)
{
    return isfinite(value) ? json_integer(llround(value)) : json_null();
}

/* NAN for a setting that has no rank. */
static double speedup_of(const struct pf_tuning *tuning, size_t setting)
{
    return tuning->records[setting].status == PF_TUNE_RANKED
               ? exp(pf_search_gain(&tuning->search, setting).mean)
               : NAN;
}

/* Copies the figures that count, or one of the details of those runs. Returns their number. */
static size_t gather(const struct pf_tuning *tuning, size_t setting, int detail, double *values)
{
    const struct pf_search *search = &tuning->search;
    const double *figures = search->entrants[setting].figures;
    size_t count = 0;
    for (size_t round = pf_search_first_round(search, setting); round < search->round; round++)
        if (figures[round] != 0 && !isnan(speedup_of(tuning, setting)))
            values[count++] = detail < 0 ? figures[round] : tuning->records[setting].details[round][detail];
    return count;
}

static double median_of(const struct pf_tuning *tuning, size_t setting, int detail)
{
    double values[PF_SEARCH_MAX_ROUNDS];
    size_t count = gather(tuning, setting, detail, values);
    return count ? pf_stats_of(values, count).median : NAN;
}

static json_t *figures_json(const struct pf_tuning *tuning, size_t setting)
{
    double values[PF_SEARCH_MAX_ROUNDS];
    json_t *figures = json_array();
    for (size_t i = 0, count = gather(tuning, setting, -1, values); i < count; i++)
        json_array_append_new(figures, json_real(values[i]));
    return figures;
}

static json_t *options_json(const struct pf_tuning *tuning, size_t setting)
{
    json_t *options = json_object();
    for (size_t id = 0; id < PF_OPTION_COUNT && setting != PF_SEARCH_PLAIN; id++) {
        const char *value = tuning->candidates.of[setting].values[id];
        if (value[0] || tuning->request.fixed[id])
            json_object_set_new(options, pf_options[id].name,
                                pf_json_text(value[0] ? value : tuning->request.fixed[id]));
    }
    return options;
}

/* From 1, or 0 for none. Of equals, the simpler comes first. */
static size_t rank_of(const struct pf_tuning *tuning, size_t setting)
{
    double speedup = speedup_of(tuning, setting);
    size_t rank = !isnan(speedup);
    for (size_t other = 0; other < tuning->search.count; other++)
        rank +=
            speedup_of(tuning, other) > speedup || (speedup_of(tuning, other) == speedup && other < setting);
    return rank;
}

static double margin_of(const struct pf_tuning *tuning, size_t setting)
{
    return setting == PF_SEARCH_PLAIN
               ? NAN
               : exp(pf_gain_margin(pf_search_gain(&tuning->search, setting), PF_SEARCH_RISK));
}

static json_t *setting_json(const struct pf_tuning *tuning, size_t setting)
{
    const struct pf_entrant *entrant = &tuning->search.entrants[setting];
    const struct pf_tune_record *record = &tuning->records[setting];
    size_t rank = rank_of(tuning, setting);
    bool untried = !rank && record->status == PF_TUNE_RANKED;
    const char *no_time = tuning->search.stopped ? "the tuning ended first" : "the budget had no room for it";
    double speedup = speedup_of(tuning, setting), margin = margin_of(tuning, setting);
    const struct pf_json_member members[] = {
        {"name", pf_json_text(pf_tune_name(tuning, setting).text)},
        {"options", options_json(tuning, setting)},
        {"status", json_string(untried ? "untried" : status_names[record->status])},
        {"reason", pf_json_text(untried ? no_time : record->reason)},
        {"rank", rank ? json_integer((json_int_t)rank) : json_null()},
        {"confirmed", json_boolean(entrant->confirmed)},
        {"dropped", json_boolean(entrant->dropped && !entrant->confirmed)},
        {"figures", figures_json(tuning, setting)},
        {"median", real_or_null(median_of(tuning, setting, -1))},
        {"speedup", real_or_null(speedup)},
        {"speedup_low", real_or_null(speedup / margin)},
        {"speedup_high", real_or_null(speedup * margin)},
        {"peak_bytes", whole_or_null(median_of(tuning, setting, PF_TUNE_PEAK_BYTES))},
        {"system_seconds", real_or_null(median_of(tuning, setting, PF_TUNE_SYSTEM_SECONDS))},
        {"dtlb_misses", whole_or_null(median_of(tuning, setting, PF_TUNE_DTLB_MISSES))},
        {"large_share", real_or_null(median_of(tuning, setting, PF_TUNE_LARGE_SHARE))},
    };
    return pf_json_object(members, PF_COUNT(members));
}

static json_t *settings_json(const struct pf_tuning *tuning)
{
    json_t *settings = json_array();
    size_t count = tuning->search.count;
    for (size_t place = 1; place <= count + 1; place++)
        for (size_t setting = 0; setting < count; setting++)
            if (rank_of(tuning, setting) == place % (count + 1))
                json_array_append_new(settings, setting_json(tuning, setting));
    return settings;
}

static void add_default_loss(const struct pf_tuning *tuning, struct pf_text *out)
{
    struct pf_value best = pf_tune_name(tuning, tuning->search.best),
                    usual = pf_tune_name(tuning, PF_SEARCH_DEFAULT);
    const struct pf_search *search = &tuning->search;
    double ratio = search->entrants[PF_SEARCH_DEFAULT].confirmed
                       ? exp(pf_search_gain_over(search, search->best, PF_SEARCH_DEFAULT).mean)
                       : NAN;
    if (isnan(ratio))
        pf_text_add(out, "%s is the best setting that works; pagefit's default, %s, does not.", best.text,
                    usual.text);
    else
        pf_text_add(out, "%s wins: %.2fx over pagefit's default, %s.", best.text, ratio, usual.text);
}

static json_t *conclusion_json(const struct pf_tuning *tuning)
{
    const struct pf_search *search = &tuning->search;
    char sentences[1024];
    struct pf_text text = PF_TEXT(sentences), *out = &text;
    struct pf_value best = pf_tune_name(tuning, search->best);
    double speedup = speedup_of(tuning, search->best), margin = margin_of(tuning, search->best);
    if (search->best == PF_SEARCH_PLAIN) {
        pf_text_add(out, "No setting could be shown to work, so there is no winner.");
    } else if (search->verdict == PF_VERDICT_UNCONFIRMED) {
        pf_text_add(
            out,
            "%s was ahead among the settings, but fresh runs have not confirmed it, so that may be noise.",
            best.text);
    } else if (search->verdict == PF_VERDICT_FASTER) {
        pf_text_add(out,
                    "%s wins: %.2fx over the plain program (%.2f to %.2f), confirmed in %zu fresh rounds.",
                    best.text, speedup, speedup / margin, speedup * margin,
                    pf_search_gain(search, search->best).rounds);
    } else if (search->significant) {
        add_default_loss(tuning, out);
        pf_text_add(out, search->verdict == PF_VERDICT_PLAIN
                             ? " The plain program is better still, so it needs no pagefit."
                             : " It is level with the plain program, within the noise.");
    } else if (search->verdict == PF_VERDICT_PLAIN) {
        pf_text_add(out,
                    "No setting wins: the differences between the best are noise, and the plain program is "
                    "%.2fx ahead of them.",
                    1 / speedup);
    } else {
        pf_text_add(out, "No setting wins: the differences between the best and the plain program are noise, "
                         "or below 1%%.");
    }
    return pf_json_text(sentences);
}

static json_t *command_json(const struct pf_tuning *tuning)
{
    const struct pf_tune_request *request = &tuning->request;
    struct pf_tune_words words = {2, {"pagefit", "run"}, {""}};
    pf_tune_add_flags(tuning, tuning->search.best, true, &words);
    /* An older profile would add settings that were not measured. */
    if (request->has_profile && !tuning->profile[0]) {
        words.of[words.count++] = "--profile";
        words.of[words.count++] = "none";
    }
    if (request->command.words[request->command.program_at][0] == '-')
        words.of[words.count++] = "--";
    bool plain = tuning->search.best == PF_SEARCH_PLAIN || tuning->search.verdict == PF_VERDICT_PLAIN;
    char **argv = pf_command_with(&request->command, words.of + (plain ? words.count : 0));
    char *line = pf_shell_line(argv);
    json_t *json = pf_json_text(line);
    free(line);
    free(argv);
    return json;
}

static json_t *arguments_json(const struct pf_command *command)
{
    json_t *words = json_array();
    for (size_t i = 0; i < command->count; i++)
        json_array_append_new(words,
                              command->words[i][0] ? pf_json_text(command->words[i]) : json_string(""));
    return words;
}

json_t *pf_tune_json(const struct pf_tuning *tuning)
{
    const struct pf_search *search = &tuning->search;
    char host[HOST_NAME_MAX + 1] = "", machine[PF_MACHINE_TYPE_MAX];
    struct pf_text text = PF_TEXT(machine);
    gethostname(host, sizeof host - 1);
    pf_os_machine_type(&text);
    const struct pf_json_member members[] = {
        {"format", json_integer(1)},
        {"kind", json_string("tuning")},
        {"version", json_string(PF_VERSION)},
        {"host", pf_json_text(host)},
        {"machine", pf_json_text(machine)},
        {"program", pf_json_text(tuning->executable)},
        {"arguments", arguments_json(&tuning->request.command)},
        {"metric", json_pack("{so sb}", "pattern", pf_json_text(tuning->request.patterns[0].typed),
                             "higher_is_better", search->higher_is_better)},
        {"budget_seconds", json_real(search->budget)},
        {"elapsed_seconds", json_real(search->spent)},
        {"runs", json_integer((json_int_t)tuning->runs)},
        {"stopped", pf_json_text(tuning->stopped)},
        {"significant", json_boolean(search->significant)},
        {"verdict", json_string(verdict_names[search->verdict])},
        {"conclusion", conclusion_json(tuning)},
        {"command", command_json(tuning)},
        {"best", setting_json(tuning, search->best)},
        {"settings", settings_json(tuning)},
        {"notes", json_incref(tuning->notes)},
        {"profile", pf_json_text(tuning->profile)},
    };
    return pf_json_object(members, PF_COUNT(members));
}
