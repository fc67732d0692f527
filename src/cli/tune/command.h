/* The command that is tuned. `pagefit run` goes right before the program, which may follow a launcher, so
 * that it also reaches ranks on other machines. */
#pragma once

#include "base/util.h"

struct pf_command {
    char **words;
    size_t count;
    size_t program_at; /* the word before which `pagefit run` goes */
    bool has_ranks;    /* an MPI launcher or a batch system starts the program */
    bool is_remote; /* that launcher's ranks are not its children, so their use of memory and time is unknown
                     */
};

/* `words` is not empty. `program` is one of them, if the user has said which; or any other name, or NULL. */
struct pf_command pf_command_of(char **words, const char *program);

/* Whether `name` is a shell or a launcher, which many programs share. */
bool pf_is_go_between(const char *name);

/* The command with `inserted`, an argv, before its program. Free the array alone. */
char **pf_command_with(const struct pf_command *command, char *const *inserted);

/* An argv as a person would type it. Free it. */
char *pf_shell_line(char *const *words);
