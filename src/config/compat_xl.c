/* XLSMPOPTS, the run-time options of IBM's XL compilers. */
#include "config/sources.h"

#include "base/cpuset.h"

#define VARIABLE "XLSMPOPTS"

struct xl_options {
    bool strided;
    unsigned start, stride, team_size;
    struct pf_slice procs;
};

static struct pf_slice unquoted(struct pf_slice text)
{
    text = pf_slice_trim(text);
    if (text.length >= 2 && (text.data[0] == '"' || text.data[0] == '\'') &&
        text.data[text.length - 1] == text.data[0])
        return (struct pf_slice){text.data + 1, text.length - 2};
    return text;
}

/* These tune XL's own OpenMP runtime, so they are ignored without a warning. */
static bool is_the_compilers(struct pf_slice name)
{
    static const char *const names[] = {"stack", "spins", "yields", "delays", "usrthds", "schedule"};
    for (size_t i = 0; i < PF_COUNT(names); i++)
        if (pf_slice_is(name, names[i]))
            return true;
    return false;
}

static bool read_number(struct pf_slice name, struct pf_slice value, unsigned least, unsigned *out,
                        struct pf_text *why)
{
    uint64_t number;
    if (pf_parse_uint(value, &number) != 0 || number < least || number >= PF_MAX_CPUS + least) {
        pf_text_add(why, "%.*s takes a number from %u to %u", PF_SLICE_ARGS(name), least,
                    PF_MAX_CPUS + least - 1);
        return false;
    }
    *out = (unsigned)number;
    return true;
}

static bool read_option(struct pf_reading *reading, struct pf_slice item, struct xl_options *options,
                        struct pf_text *why)
{
    struct pf_slice name;
    pf_slice_split(&item, "=", &name);
    struct pf_slice value = unquoted(item);
    options->strided |= pf_slice_is(name, "startproc") || pf_slice_is(name, "stride");
    if (pf_slice_is(name, "startproc"))
        return read_number(name, value, 0, &options->start, why);
    if (pf_slice_is(name, "stride"))
        return read_number(name, value, 1, &options->stride, why);
    if (pf_slice_is(name, "parthds"))
        return read_number(name, value, 1, &options->team_size, why);
    if (pf_slice_is(name, "procs")) {
        struct pf_cpuset cpus;
        options->procs = value;
        if (value.length && pf_cpuset_parse(value, &cpus) == 0)
            return true;
        pf_text_add(why, "procs takes a list of CPUs, such as 0,2,4-6");
        return false;
    }
    if (!is_the_compilers(name))
        pf_reading_problem(reading, PF_PROBLEM_IGNORED,
                           "'%.*s' in " VARIABLE
                           " is ignored: pagefit honours startproc, stride, procs and parthds.",
                           PF_SLICE_ARGS(name));
    return true;
}

static void set_binding(struct pf_reading *reading, const struct xl_options *options, struct pf_slice typed)
{
    const struct pf_option *bind = &pf_options[PF_OPTION_BIND];
    struct pf_variable proc_bind;
    char strided[48];
    pf_format(strided, sizeof strided, "start=%u:stride=%u", options->start, options->stride);
    if (pf_variable_get(reading, "OMP_PROC_BIND", &proc_bind) && pf_slice_is(proc_bind.value, "false"))
        pf_reading_set(reading, bind, pf_slice_of("none"), "OMP_PROC_BIND", proc_bind.entry);
    else
        pf_reading_set(reading, bind, options->procs.length ? options->procs : pf_slice_of(strided), VARIABLE,
                       typed);
}

void pf_read_xlsmpopts(struct pf_reading *reading)
{
    struct pf_variable variable;
    if (!pf_variable_get(reading, VARIABLE, &variable))
        return;
    char reason[100];
    struct pf_text why = PF_TEXT(reason);
    struct xl_options options = {.stride = 1};
    struct pf_slice list = unquoted(variable.value);
    for (struct pf_slice item; pf_slice_split(&list, ":", &item);) {
        if (item.length && !read_option(reading, item, &options, &why)) {
            pf_reading_reject(reading, variable.entry, reason);
            return;
        }
    }
    reading->config->team_size = options.team_size;
    if (options.strided && options.procs.length)
        pf_reading_problem(reading, PF_PROBLEM_IGNORED,
                           "startproc and stride in " VARIABLE
                           " are ignored, since it also has procs. Keep one form.");
    if (options.strided || options.procs.length)
        set_binding(reading, &options, variable.entry);
}
