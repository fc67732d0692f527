/* The command: it picks a subcommand by its name. */
#include "cli/commands.h"

#include "base/library.h"
#include "base/log.h"
#include "base/spelling.h"
#include "cli/help.h"
#include "config/site.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define COMMAND(name) {&pf_##name##_syntax, pf_command_##name},
static const struct command {
    const struct pf_syntax *syntax;
    int (*run)(int argc, char **argv);
} commands[] = {PF_SUBCOMMANDS(COMMAND)};

static void print_usage(FILE *stream)
{
    fputs(
        "usage: pagefit COMMAND [ARGS]\n\n"
        "Makes an unmodified OpenMP program faster, and shows what the kernel really gave it.\n\ncommands:\n",
        stream);
    for (size_t i = 0; i < PF_COUNT(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i].syntax->name, commands[i].syntax->summary);
    fputs("\nStart with 'pagefit run ./app'. 'pagefit COMMAND --help' lists a command's options, and\n"
          "'pagefit --version' prints the version.\n",
          stream);
}

static const struct command *find_command(const char *name)
{
    struct pf_guess guess = {.typed = pf_slice_of(name + strspn(name, "-"))};
    for (size_t i = 0; i < PF_COUNT(commands); i++) {
        if (strcmp(name, commands[i].syntax->name) == 0)
            return &commands[i];
        pf_guess_consider(&guess, commands[i].syntax->name);
    }
    if (strchr(name, '/') && access(name, X_OK) == 0)
        pf_die("'%s' is no command. To run it: pagefit run %s", name, name);
    if (guess.best)
        pf_die("'%s' is no command. Did you mean 'pagefit %s'?", name, guess.best);
    if (name[0] == '-')
        pf_die("'%s' is no command. Options follow the command, as in: pagefit run [options] PROGRAM", name);
    pf_die("'%s' is no command. For the list: pagefit --help", name);
}

static bool is_one_of(const char *word, const char *plain, const char *letter)
{
    return strcmp(word, letter) == 0 || strcmp(word + (strncmp(word, "--", 2) == 0 ? 2 : 0), plain) == 0;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return PF_EXIT_FAILURE;
    }
    bool wants_help = is_one_of(argv[1], "help", "-h");
    if (wants_help && argc > 2)
        pf_help_print(find_command(argv[2])->syntax);
    else if (wants_help)
        print_usage(stdout);
    else if (is_one_of(argv[1], "version", "-V"))
        puts("pagefit " PF_VERSION);
    else if (strcmp(argv[1], "--flags") == 0)
        pf_help_print_flags(find_command(argc > 2 ? argv[2] : "run")->syntax);
    else if (strcmp(argv[1], "--values") == 0)
        pf_help_print_values(argv[2]);
    else
        return find_command(argv[1])->run(argc - 1, argv + 1);
    return 0;
}

int main(int argc, char **argv)
{
    pf_library_locate("/proc/self/exe", PF_LIB_FROM_BIN);
    pf_site_locate("/proc/self/exe", PF_BIN_FOLDER);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        pf_die("cannot write the output: %s", strerror(errno));
    return status;
}
