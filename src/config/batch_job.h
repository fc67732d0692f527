/* The id of the batch job that this process belongs to. */
#pragma once

enum { PF_BATCH_JOB_MAX = 64 };

/* Gives "" outside a batch job. The id can be part of a file's name. It allocates nothing. */
void pf_batch_job_read(char *const *envp, char out[PF_BATCH_JOB_MAX]);
