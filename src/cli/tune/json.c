/* The result of a tuning as JSON, from which its table is printed too. */
#include "cli/tune/tuning.h"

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

static const char *const outcome_names[] = {
    [PF_OUTCOME_UNCONFIRMED] = "unconfirmed", [PF_OUTCOME_NOISE] = "noise",   [PF_OUTCOME_PLAIN] = "plain",
    [PF_OUTCOME_AVOIDS_LOSS] = "avoids-loss", [PF_OUTCOME_FASTER] = "faster",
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
static struct pf_interval speedup_of(const struct pf_tuning *tuning, size_t setting)
{
    struct pf_interval speedup = pf_gain_ratio(pf_search_gain(&tuning->search, setting, PF_SEARCH_PLAIN));
    return setting == PF_SEARCH_PLAIN ? (struct pf_interval){speedup.value, NAN, NAN} : speedup;
}

static json_t *median_json(const struct pf_tuning *tuning, size_t setting, size_t value,
                           json_t *(*as)(double))
{
    return as(pf_series_stats(pf_search_series(&tuning->search, setting, value)).median);
}

static json_t *figures_json(const struct pf_tuning *tuning, size_t setting)
{
    struct pf_series series = pf_search_series(&tuning->search, setting, PF_SEARCH_FIGURE);
    json_t *figures = json_array();
    for (size_t round = series.first_round; round < series.experiment->round; round++)
        if (!isnan(pf_series_at(series, round)))
            json_array_append_new(figures, json_real(pf_series_at(series, round)));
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
    double speedup = speedup_of(tuning, setting).value;
    size_t rank = !isnan(speedup);
    for (size_t other = 0; other < tuning->search.count; other++) {
        double theirs = speedup_of(tuning, other).value;
        rank += theirs > speedup || (theirs == speedup && other < setting);
    }
    return rank;
}

static json_t *setting_json(const struct pf_tuning *tuning, size_t setting)
{
    const struct pf_search *search = &tuning->search;
    const struct pf_tune_record *record = &tuning->records[setting];
    size_t rank = rank_of(tuning, setting);
    bool untried = !rank && record->status == PF_TUNE_RANKED;
    const char *no_time =
        search->experiment.stopped ? "the tuning ended first" : "the budget had no room for it";
    struct pf_interval speedup = speedup_of(tuning, setting);
    enum pf_verdict verdict =
        pf_verdict_of(pf_search_gain(search, setting, PF_SEARCH_PLAIN), PF_SEARCH_MARGIN, PF_INTERVAL_RISK);
    const struct pf_json_member members[] = {
        {"name", pf_json_text(pf_tune_name(tuning, setting).text)},
        {"options", options_json(tuning, setting)},
        {"status", json_string(untried ? "untried" : status_names[record->status])},
        {"reason", pf_json_text(untried ? no_time : record->reason)},
        {"rank", rank ? json_integer((json_int_t)rank) : json_null()},
        {"confirmed", json_boolean(search->confirmed[setting])},
        {"dropped", json_boolean(search->dropped[setting] && !search->confirmed[setting])},
        {"figures", figures_json(tuning, setting)},
        {"median", median_json(tuning, setting, PF_SEARCH_FIGURE, real_or_null)},
        {"speedup", real_or_null(speedup.value)},
        {"speedup_low", real_or_null(speedup.low)},
        {"speedup_high", real_or_null(speedup.high)},
        {"verdict", pf_json_text(rank && setting != PF_SEARCH_PLAIN ? pf_verdict_name(verdict) : NULL)},
        {"peak_bytes", median_json(tuning, setting, PF_TUNE_PEAK_BYTES, whole_or_null)},
        {"system_seconds", median_json(tuning, setting, PF_TUNE_SYSTEM_SECONDS, real_or_null)},
        {"dtlb_misses", median_json(tuning, setting, PF_TUNE_DTLB_MISSES, whole_or_null)},
        {"large_share", median_json(tuning, setting, PF_TUNE_LARGE_SHARE, real_or_null)},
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
    double ratio = search->confirmed[PF_SEARCH_DEFAULT]
                       ? exp(pf_search_gain(search, search->best, PF_SEARCH_DEFAULT).mean)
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
    struct pf_interval speedup = speedup_of(tuning, search->best);
    bool is_safe = search->recommended != PF_SEARCH_PLAIN;
    if (search->best == PF_SEARCH_PLAIN) {
        pf_text_add(out, "No setting could be shown to work, so there is no winner.");
    } else if (search->outcome == PF_OUTCOME_UNCONFIRMED) {
        pf_text_add(
            out,
            "%s was ahead among the settings, but fresh runs have not confirmed it, so that may be noise.",
            best.text);
    } else if (search->outcome == PF_OUTCOME_FASTER) {
        pf_text_add(out,
                    "%s wins: %.2fx over the plain program (%.2f to %.2f), confirmed in %zu fresh rounds.",
                    best.text, speedup.value, speedup.low, speedup.high,
                    pf_search_gain(search, search->best, PF_SEARCH_PLAIN).rounds);
    } else if (search->significant) {
        add_default_loss(tuning, out);
        pf_text_add(out, search->outcome == PF_OUTCOME_PLAIN
                             ? " The plain program is better still, so it needs no pagefit."
                         : is_safe ? " It is level with the plain program."
                                   : "");
    } else if (search->outcome == PF_OUTCOME_PLAIN) {
        pf_text_add(out,
                    "No setting wins: the differences between the best are noise, and the plain program is "
                    "%.2fx ahead of them.",
                    1 / speedup.value);
    } else {
        pf_text_add(out, "No setting wins: the differences between the best and the plain program are noise, "
                         "or below 1%%.");
    }
    if (!is_safe && search->best != PF_SEARCH_PLAIN && search->outcome != PF_OUTCOME_PLAIN)
        pf_text_add(out, " A loss against the plain program was not ruled out, so run it without pagefit.");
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
    bool plain = tuning->search.recommended == PF_SEARCH_PLAIN;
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
        {"budget_seconds", json_real(search->experiment.budget)},
        {"elapsed_seconds", json_real(search->experiment.spent)},
        {"runs", json_integer((json_int_t)tuning->runs)},
        {"stopped", pf_json_text(tuning->stopped)},
        {"significant", json_boolean(search->significant)},
        {"verdict", json_string(outcome_names[search->outcome])},
        {"conclusion", conclusion_json(tuning)},
        {"command", command_json(tuning)},
        {"recommended", pf_json_text(pf_tune_name(tuning, search->recommended).text)},
        {"best", setting_json(tuning, search->best)},
        {"settings", settings_json(tuning)},
        {"notes", json_incref(tuning->notes)},
        {"profile", pf_json_text(tuning->profile)},
    };
    return pf_json_object(members, PF_COUNT(members));
}
