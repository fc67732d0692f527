/* What `pagefit tune` shows while it works. */
#include "cli/tune/tuning.h"

#include "report/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *const stage_names[PF_SEARCH_STAGES + 1] = {"pages", "regions", "binding", "placement",
                                                              "confirming"};
static bool bar_is_shown;

void pf_tune_clear_bar(void)
{
    if (bar_is_shown)
        fputs("\r\033[K", stderr);
    bar_is_shown = false;
}

void pf_tune_say(const struct pf_tuning *tuning, const char *format, ...)
{
    if (tuning->request.settings.config.verbosity == PF_QUIET)
        return;
    char message[900];
    struct pf_text text = PF_TEXT(message);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&text, format, arguments);
    va_end(arguments);
    pf_tune_clear_bar();
    pf_error("%s", message);
}

static size_t rounds_in_stage(const struct pf_search *search)
{
    return search->experiment.round - search->stage_start;
}

/* It ends when its rounds or its time run out, so it is as far along as the further of those. */
static double share_done(const struct pf_search *search, double spent)
{
    double of_stage = (double)rounds_in_stage(search) / (double)pf_max(search->stage_rounds, 1);
    return fmin(1, fmax(((double)search->stage + of_stage) / (PF_SEARCH_STAGES + 1),
                        spent / search->experiment.budget));
}

static void draw_bar(const struct pf_tuning *tuning, double spent)
{
    enum { CELLS = 20 };
    const struct pf_search *search = &tuning->search;
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    char cells[CELLS + 1] = "", line[200];
    double share = share_done(search, spent);
    memset(cells, '#', (size_t)(share * CELLS));
    pf_format(line, pf_min(sizeof line, window.ws_col ? window.ws_col : 80),
              "[%-*s] %2.0f%%  %s  %s, round %zu: %s", CELLS, cells, 100 * share,
              pf_duration_word((uint64_t)(1000 * spent)).text, stage_names[search->stage],
              rounds_in_stage(search) + 1, pf_tune_name(tuning, tuning->running).text);
    fprintf(stderr, "\r%s\033[K", line);
    bar_is_shown = true;
}

void pf_tune_progress(void *context)
{
    static size_t stages_named;
    const struct pf_tuning *tuning = context;
    const struct pf_search *search = &tuning->search;
    double spent = search->experiment.spent + pf_seconds_now() - tuning->run_started;
    const char *terminal = getenv("TERM");
    if (tuning->request.settings.config.verbosity == PF_QUIET)
        return;
    if (isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0)) {
        draw_bar(tuning, spent);
    } else if (tuning->runs && search->stage >= stages_named) {
        stages_named = search->stage + 1;
        pf_error("%s: up to %zu round%s, after %s", stage_names[search->stage], search->stage_rounds,
                 search->stage_rounds == 1 ? "" : "s", pf_duration_word((uint64_t)(1000 * spent)).text);
    }
}
