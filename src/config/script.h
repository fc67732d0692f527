/* The script that an interpreter runs. A profile belongs to that, since one interpreter runs many programs.
 */
#pragma once

#include "base/util.h"

/* Whether the program is among `names`, which blanks separate. python3.11 is python3. */
bool pf_program_is_among(const char *path, const char *names);

/* Shells are not among them. */
bool pf_is_interpreter(const char *path);

/* If `argv` starts an interpreter on a file, that word; and otherwise NULL. */
const char *pf_script_of(char *const *argv);
