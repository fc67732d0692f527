/* The command: it picks a subcommand by its name. */
#include "cli/commands.h"

#include "base/log.h"
#include "base/spelling.h"
#include "cli/option_values.h"
#include "config/site.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", pf_command_run, "run a program on large pages, with its threads bound"},
    {"tune", pf_command_tune, "find the fastest settings for a program, and save them"},
    {"profile", pf_command_profile, "list, set and remove the saved settings of programs"},
    {"doctor", pf_command_doctor, "show what this machine offers, and how to fix what it lacks"},
    {"pool", pf_command_pool, "show and size the hugetlb pools"},
    {"tlb", pf_command_tlb, "measure the TLB's reach and miss cost for each page size"},
    {"bench", pf_command_bench, "compare the bundled benchmarks with and without pagefit"},
    {"numa", pf_command_numa, "compare page migration with none, and with the kernel's balancer"},
    {"report", pf_command_report, "show a saved report, or merge those of an MPI job"},
};

static void print_usage(FILE *stream)
{
    fputs(
        "usage: pagefit COMMAND [ARGS]\n\n"
        "Makes an unmodified OpenMP program faster, and shows what the kernel really gave it.\n\ncommands:\n",
        stream);
    for (size_t i = 0; i < PF_COUNT(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\nStart with 'pagefit run ./app'. 'pagefit COMMAND --help' lists a command's options, and\n"
          "'pagefit --version' prints the version.\n",
          stream);
}

static const struct command *find_command(const char *name)
{
    struct pf_guess guess = {.typed = pf_slice_of(name + strspn(name, "-"))};
    for (size_t i = 0; i < PF_COUNT(commands); i++) {
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
        pf_guess_offer(&guess, commands[i].name);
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
    if (is_one_of(argv[1], "version", "-V")) {
        puts("pagefit " PF_VERSION);
        return 0;
    }
    if (strcmp(argv[1], "--values") == 0)
        return pf_print_option_values(argv[2]);
    if (!is_one_of(argv[1], "help", "-h"))
        return find_command(argv[1])->run(argc - 1, argv + 1);
    if (argc > 2)
        return find_command(argv[2])->run(2, (char *[]){argv[2], "--help", NULL});
    print_usage(stdout);
    return 0;
}

int main(int argc, char **argv)
{
    pf_site_locate("/proc/self/exe", PF_BIN_FOLDER);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        pf_die("cannot write the output: %s", strerror(errno));
    return status;
}
