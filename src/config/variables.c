/* PAGEFIT_*. */
#include "config/sources.h"

#include "config/warned.h"

#include <string.h>

/* Internal variables, which `pagefit run` passes to the processes of a job. */
static bool is_internal(struct pf_slice name)
{
    static const char *const names[] = {"PAGEFIT_JOB", PF_WARNED_VARIABLE};
    for (size_t i = 0; i < PF_COUNT(names); i++)
        if (pf_slice_is(name, names[i]))
            return true;
    return false;
}

static void warn_of_unknown(struct pf_reading *reading, struct pf_slice name, struct pf_slice key)
{
    const struct pf_option *meant = pf_option_guess(key);
    if (meant)
        pf_reading_problem(reading, PF_PROBLEM_IGNORED,
                           "%.*s is no setting, so it is ignored. Did you mean %s?", PF_SLICE_ARGS(name),
                           pf_option_variable(meant).text);
    else
        pf_reading_problem(reading, PF_PROBLEM_IGNORED,
                           "%.*s is no setting, so it is ignored. For the list: pagefit run --help",
                           PF_SLICE_ARGS(name));
}

void pf_read_own_variables(struct pf_reading *reading)
{
    const size_t prefix = strlen(PF_VARIABLE_PREFIX);
    struct pf_variable found[PF_OPTION_COUNT] = {0}, variable;
    for (char *const *cursor = reading->envp; pf_variable_next(&cursor, PF_VARIABLE_PREFIX, &variable);) {
        struct pf_slice key = {variable.name.data + prefix, variable.name.length - prefix};
        const struct pf_option *option = pf_option_find(key);
        /* Only the exact spelling counts, since that is the one which a flag replaces. */
        if (option && strncmp(variable.name.data, pf_option_variable(option).text, variable.name.length) == 0)
            found[option - pf_options] = variable;
        else if (!is_internal(variable.name))
            warn_of_unknown(reading, variable.name, key);
    }
    /* In the table's order, so that the result does not depend on that of the environment. */
    for (size_t i = 0; i < PF_OPTION_COUNT; i++) {
        const struct pf_option *option = &pf_options[i];
        if (found[i].value.length)
            pf_reading_set(reading, option, found[i].value, pf_option_variable(option).text, found[i].entry);
    }
}
