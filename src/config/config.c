#include "config/config.h"

#include "base/privilege.h"
#include "config/profile_store.h"
#include "config/rank.h"
#include "config/script.h"
#include "config/site.h"
#include "config/sources.h"
#include "config/warned.h"

#include <errno.h>
#include <string.h>

struct pf_reading pf_reading_of(struct pf_config *out, char *const *envp, const char *program,
                                const struct pf_config_checks *checks)
{
    return (struct pf_reading){
        .config = out,
        .envp = envp,
        .program = program ? program : "",
        .site_file = pf_site_file(),
        .secure = pf_is_privileged(),
        .checks = checks,
    };
}

static void read_site_file(struct pf_reading *reading)
{
    pf_read_config_file(reading, reading->site_file);
}

static void read_user_file(struct pf_reading *reading)
{
    char path[PF_CONFIG_PATH_MAX];
    if (pf_user_path(reading, PF_USER_FILE, path))
        pf_read_config_file(reading, path);
}

/* Applies the settings that imply others, once all sources have been read. */
static void settle_page_choice(struct pf_reading *reading, enum pf_region region)
{
    const struct pf_config *config = reading->config;
    struct pf_page_choice *choice = &reading->config->choice[region];
    bool reserved = config->reserve && region == PF_REGION_HEAP;
    bool mounted = config->mount[0] && region != PF_REGION_STACK;
    if (choice->source == PF_SOURCE_AUTO && choice->page_size != PF_PAGES_BASE && (reserved || mounted)) {
        choice->source = PF_SOURCE_HUGETLB;
        pf_reading_changed(reading, PF_OPTION_SOURCE, mounted ? "implied by mount" : "implied by reserve",
                           true);
    }
    if (choice->source == PF_SOURCE_HUGETLB && choice->page_size == PF_PAGES_AUTO &&
        reading->default_hugetlb != PF_PAGES_AUTO) {
        choice->page_size = reading->default_hugetlb;
        pf_reading_changed(reading, PF_OPTION_PAGES, "HUGETLB_DEFAULT_PAGE_SIZE", true);
    }
}

static void settle_reserve(struct pf_reading *reading)
{
    struct pf_config *config = reading->config;
    const struct pf_page_choice *heap = &config->choice[PF_REGION_HEAP];
    if (!config->reserve || (pf_config_has_region(config, PF_REGION_HEAP) &&
                             heap->source == PF_SOURCE_HUGETLB && heap->page_size != PF_PAGES_BASE))
        return;
    pf_reading_problem(reading, PF_PROBLEM_IGNORED,
                       "--reserve %s is ignored: it reserves hugetlb pages for the heap, which --pages, "
                       "--source or --regions keeps off them.",
                       pf_size_word(config->reserve).text);
    config->reserve = 0;
}

/* So that no file is read, and no mistake is met. */
static bool is_disabled_by_variable(const struct pf_reading *reading)
{
    struct pf_variable variable;
    bool on;
    return pf_variable_get(reading, PF_VARIABLE_PREFIX "DISABLE", &variable) &&
           pf_parse_bool(variable.value, &on) == 0 && on;
}

static void read_sources(struct pf_reading *reading)
{
    static const struct {
        void (*read)(struct pf_reading *reading);
        bool is_others;
    } weakest_first[] = {
        {read_site_file, true},         {read_user_file, false},
        {pf_read_profile, false},       {pf_read_hugetlb_variables, true},
        {pf_read_xlsmpopts, true},      {pf_read_upmlib_variables, true},
        {pf_read_own_variables, false},
    };
    for (size_t i = 0; i < PF_COUNT(weakest_first); i++) {
        reading->named_regions = 0;
        reading->is_others = weakest_first[i].is_others;
        weakest_first[i].read(reading);
    }
}

void pf_reading_run(struct pf_reading *reading)
{
    *reading->config = (struct pf_config){.adopts = true,
                                          .regions = 1U << PF_REGION_HEAP | 1U << PF_REGION_BSS,
                                          .bind = "auto",
                                          .tuning = PF_TUNING_DEFAULTS};
    reading->problems = reading->relative_paths = reading->profiled = 0;
    reading->profile_program[0] = '\0';
    reading->default_hugetlb = PF_PAGES_AUTO;
    /* Binding would need hwloc, which a privileged process does not load. */
    if (reading->secure) {
        pf_format(reading->config->bind, sizeof reading->config->bind, "none");
    } else if (is_disabled_by_variable(reading)) {
        reading->config->disable = true;
        pf_reading_changed(reading, PF_OPTION_DISABLE, PF_VARIABLE_PREFIX "DISABLE", false);
    } else {
        read_sources(reading);
    }
    for (enum pf_region region = 0; region < PF_REGION_COUNT; region++)
        settle_page_choice(reading, region);
    settle_reserve(reading);
    if (reading->config->disable)
        reading->config->excluded = "`disable` is set";
    else if (pf_is_excluded(reading))
        reading->config->excluded = "`exclude` names it";
}

static void warn(struct pf_reading *reading, enum pf_problem kind, const char *message)
{
    if (pf_warning_is_due(reading, message))
        pf_note(PF_NOTE_WARNING, pf_fingerprint(message).text, "%s%s", message, pf_problem_outcome(kind));
}

static void die_if_bad(struct pf_reading *reading, enum pf_problem kind, const char *message)
{
    if (kind == PF_PROBLEM_BAD_VALUE)
        pf_die("%s", message);
    warn(reading, kind, message);
}

/* Under `pagefit run` the summary shows the note. A bare preload has no summary, so rank 0 prints it at once.
 */
static void mention_profile(const struct pf_reading *reading)
{
    char message[400];
    struct pf_text text = PF_TEXT(message);
    pf_profile_describe_use(reading, &text);
    if (!text.length || reading->config->excluded)
        return;
    pf_note(PF_NOTE_INFO, "profile", "%s", message);
    struct pf_rank rank;
    pf_rank_read(reading->envp, &rank);
    if (!pf_env_get(reading->envp, "PAGEFIT_JOB") && rank.rank <= 0 && reading->config->verbosity != PF_QUIET)
        pf_error("%s", message);
}

void pf_config_load(struct pf_config *out, char *const *envp, char *const *argv,
                    const struct pf_config_checks *checks)
{
    int saved = errno;
    struct pf_reading reading = pf_reading_of(out, envp, argv[0], checks);
    reading.executable = PF_OWN_EXECUTABLE;
    reading.script = pf_script_of(argv);
    pf_reading_run(&reading);
    pf_log_setup(out->verbosity, out->strict);
    /* Only now are --strict and --quiet known, which decide how problems are reported. Problems are rare, so
     * a second pass is cheaper than storing them. */
    if (reading.problems && !out->excluded) {
        reading.on_problem = out->strict ? die_if_bad : warn;
        pf_reading_run(&reading);
    }
    mention_profile(&reading);
    errno = saved;
}
