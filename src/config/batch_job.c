#include "config/batch_job.h"

#include "base/parse.h"
#include "base/text.h"

#include <string.h>

/* Flux runs inside the others' allocations, so it comes first. Grid Engine's name is too common to be trusted
 * alone. */
static const char *find_id(char *const *envp)
{
    static const char *const names[] = {"FLUX_JOB_ID", "SLURM_JOB_ID", "SLURM_JOBID",
                                        "PBS_JOBID",   "LSB_JOBID",    "PJM_JOBID"};
    for (size_t i = 0; i < PF_COUNT(names); i++) {
        const char *id = pf_env_get(envp, names[i]);
        if (id && *id)
            return id;
    }
    return pf_env_get(envp, "SGE_ROOT") ? pf_env_get(envp, "JOB_ID") : NULL;
}

void pf_batch_job_read(char *const *envp, char out[PF_BATCH_JOB_MAX])
{
    const char *id = find_id(envp);
    pf_format(out, PF_BATCH_JOB_MAX, "%s", id ? id : "");
    for (char *slash = out; (slash = strchr(slash, '/'));)
        *slash = '_';
    if (out[0] == '.')
        out[0] = '_';
}
