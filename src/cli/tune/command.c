#include "cli/tune/command.h"

#include "base/log.h"
#include "cli/allocate.h"
#include "cli/program.h"
#include "cli/shell_word.h"
#include "config/script.h"

#include <stdlib.h>
#include <string.h>

static const char mpi_launchers[] = "mpirun mpiexec mpiexec_mpt orterun prterun prun oshrun",
                  remote_launchers[] = "srun aprun jsrun lrun ibrun",
                  prefixes[] = "env time nice nohup timeout stdbuf taskset numactl chrt hwloc-bind",
                  shells[] = "sh bash dash zsh ksh csh tcsh make";

static bool is_launcher(const char *name)
{
    return pf_program_is_among(name, mpi_launchers) || pf_program_is_among(name, remote_launchers) ||
           pf_program_is_among(name, prefixes);
}

bool pf_is_go_between(const char *name)
{
    return is_launcher(name) || pf_program_is_among(name, shells);
}

/* The word that the launcher at `from` starts, or 0. Its options are not known, so a bare name that follows
 * one may be a value, as in --map-by node, and is taken only if there is nothing better. */
static size_t find_launched(const struct pf_command *command, size_t from)
{
    size_t doubtful = 0;
    for (size_t i = from + 1; i < command->count; i++) {
        const char *word = command->words[i], *before = command->words[i - 1];
        char path[PATH_MAX];
        if (word[0] == '-' || pf_program_look_up(word, path) != 0)
            continue;
        bool may_be_value = before[0] == '-' && !strchr(before, '=') && strcmp(before, "--") != 0;
        if (!may_be_value || strchr(word, '/') || pf_is_interpreter(word) || pf_is_go_between(word))
            return i;
        doubtful = doubtful ? doubtful : i;
    }
    return doubtful;
}

struct pf_command pf_command_of(char **words, const char *program)
{
    struct pf_command command = {.words = words};
    while (words[command.count])
        command.count++;
    for (size_t next = 1; next && is_launcher(words[command.program_at]);)
        command.program_at = (next = find_launched(&command, command.program_at)) ? next : command.program_at;
    for (size_t i = command.count; program && i--;)
        if (strcmp(words[i], program) == 0)
            command.program_at = i;
    for (size_t i = 0; i <= command.program_at; i++) {
        command.is_remote |= pf_program_is_among(words[i], remote_launchers);
        command.has_ranks |= command.is_remote || pf_program_is_among(words[i], mpi_launchers);
    }
    return command;
}

char **pf_command_with(const struct pf_command *command, char *const *inserted)
{
    size_t added = 0, at = command->program_at;
    while (inserted[added])
        added++;
    char **words = pf_allocate(command->count + added + 1, sizeof *words);
    memcpy(words, command->words, at * sizeof *words);
    memcpy(words + at, inserted, added * sizeof *words);
    memcpy(words + at + added, command->words + at, (command->count - at) * sizeof *words);
    return words;
}

char *pf_shell_line(char *const *words)
{
    size_t capacity = 1;
    for (size_t i = 0; words[i]; i++)
        capacity += 4 * strlen(words[i]) + 3;
    char *line = pf_need(malloc(capacity));
    struct pf_text text = pf_text_on(line, capacity);
    for (size_t i = 0; words[i]; i++) {
        pf_text_add(&text, "%s", i ? " " : "");
        pf_add_shell_word(&text, words[i]);
    }
    return line;
}
