/* The rank of this process in an MPI or Slurm job. */
#pragma once

#include <stdbool.h>

struct pf_rank {
    int rank;               /* in the whole job, or -1 outside one */
    int size;               /* ranks in the whole job, or 0 if unknown */
    int local_rank;         /* among the ranks on this machine; 0 outside a job */
    int local_size;         /* 1 outside a job */
    bool has_unknown_peers; /* the launcher does not say which ranks are on this machine */
};

/* Whether pf_rank_read may look at this NAME=VALUE. */
bool pf_rank_is_variable(const char *entry);

/* Reads the variables of the launchers that docs/mpi.md lists. It allocates nothing. */
void pf_rank_read(char *const *envp, struct pf_rank *out);
