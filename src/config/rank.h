/* The rank of this process in an MPI or Slurm job. */
#pragma once

struct pf_rank {
    int rank;       /* in the whole job, or -1 outside one */
    int size;       /* ranks in the whole job, or 0 if unknown */
    int local_rank; /* among the ranks on this machine; 0 outside a job */
    int local_size; /* 1 outside a job */
};

/* Reads the variables of Open MPI, MPICH and Slurm. It allocates nothing. */
void pf_rank_read(char *const *envp, struct pf_rank *out);
