/* Finds a program as execvp would, and tells whether the shim can be loaded into it. */
#pragma once

#include "base/text.h"

#include <limits.h>

/* What keeps the shim out. */
enum pf_barrier {
    PF_BARRIER_NONE,
    PF_BARRIER_STATIC,       /* static or static-pie */
    PF_BARRIER_SET_ID,       /* setuid or setgid, to someone else than the caller */
    PF_BARRIER_CAPABILITIES, /* file capabilities that the caller lacks */
    PF_BARRIER_32_BIT,
    PF_BARRIER_OTHER_MACHINE,
    PF_BARRIER_OTHER_LIBC,
    PF_BARRIER_SANITIZER, /* a runtime that must be first in the process, and has its own malloc */
};

struct pf_program {
    char path[PATH_MAX];    /* what is handed to exec */
    char binary[PATH_MAX];  /* what then runs: `path`, or a script's interpreter */
    char loader[PATH_MAX];  /* the dynamic loader that `binary` names, or "" */
    bool is_script;         /* `path` starts with #! */
    bool is_elf;            /* `binary` could be read, and is ELF */
    bool has_vendor_openmp; /* it links NVHPC's or Cray's runtime */
    enum pf_barrier barrier;
};

/* Looks `name` up in PATH, unless it has a slash. Returns as pf_program_find does. */
int pf_program_look_up(const char *name, char out[PATH_MAX]);

/* Looks `name` up, and inspects it. A file that cannot be read is taken to
 * have no barrier but its permissions. Returns 0, -ENOENT, or why it cannot be executed, as -errno. */
int pf_program_find(const char *name, struct pf_program *out);

/* The same, but a failure ends the process with one of the statuses of env(1). */
enum { PF_CANNOT_EXECUTE = 126, PF_NOT_FOUND = 127 };
void pf_program_require(const char *name, struct pf_program *out);

/* Adds a clause such as "./app is statically linked". The program has a barrier. */
void pf_program_describe_barrier(const struct pf_program *program, struct pf_text *out);

/* A sentence on how to remove it. */
const char *pf_barrier_fix(enum pf_barrier barrier);
