/* Runs a program without this process noticing: it gets no SIGCHLD, no child to wait for and no new
 * descriptor. */
#pragma once

#include "base/util.h"

struct pf_exchange {
    const void *input;
    size_t input_size;
    void *output;
    size_t output_capacity;
};

/* Descriptor 0 of the program is a socket. It reads all the input there, and then writes its answer. Returns
 * the answer's size, or -errno. It allocates nothing and takes no lock. */
long pf_subprocess_run(char *const argv[], char *const envp[], struct pf_exchange exchange);
