/* What the tables of flags tell a user, and the shell's completion. All goes to standard output. */
#pragma once

#include "cli/syntax.h"

/* pagefit COMMAND --help */
void pf_help_print(const struct pf_syntax *syntax);

/* pagefit --flags COMMAND: a line "FLAG [ARGUMENT]" for each flag that it takes. */
void pf_help_print_flags(const struct pf_syntax *syntax);

/* pagefit --values OPTION: the words to offer for an option of `run`, one a line. `flag` may have its dashes.
 */
void pf_help_print_values(const char *flag);
