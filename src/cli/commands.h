/* The subcommands. Each gets its own name as argv[0], and returns the exit status: 125 for bad usage. */
#pragma once

#include "cli/syntax.h"

/* In the order of --help and the man page. */
#define PF_SUBCOMMANDS(X)                                                                                    \
    X(run) X(watch) X(tune) X(profile) X(doctor) X(pool) X(tlb) X(bench) X(numa) X(report)

#define PF_DECLARE_SUBCOMMAND(name)                                                                          \
    extern const struct pf_syntax pf_##name##_syntax;                                                        \
    int pf_command_##name(int argc, char **argv);
PF_SUBCOMMANDS(PF_DECLARE_SUBCOMMAND)
