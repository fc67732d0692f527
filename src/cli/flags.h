/* The flag parser of every subcommand. It is not getopt_long, which would accept abbreviations, so that a new
 * flag could break a script, and would take the --strict of `--report --strict` for a file's name. */
#pragma once

#include "cli/syntax.h"

struct pf_arguments {
    char **operands; /* the words that are no flags, in the array of `argv`. They end in NULL. */
    /* The options of `pagefit run`, as typed, in the form of an argv. The caller frees it. NULL unless the
     * syntax takes them. */
    char **run_options;
    size_t run_option_count; /* with argv[0] */
};

/* Stores the subcommand's own flags in `options`. The options of `pagefit run` are given to `settings`,
 * unless that is NULL. Bad usage ends the process, and so does --help. */
struct pf_arguments pf_flags_parse(const struct pf_syntax *syntax, char **argv, void *options,
                                   struct pf_settings *settings);

/* Gives `settings` an argv that holds only options of `pagefit run`. */
void pf_flags_give(char **run_options, struct pf_settings *settings);
