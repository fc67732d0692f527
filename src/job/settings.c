#include "job/settings.h"

#include "base/library.h"
#include "config/batch_job.h"
#include "config/site.h"
#include "job/machine_checks.h"
#include "os/modules.h"

#include <stdatomic.h>

static struct pf_config config;
static struct pf_rank rank;
static const char *program_name = "";
static char batch_job[PF_BATCH_JOB_MAX];
static atomic_bool active;

void pf_settings_read(char *const *argv, char **envp)
{
    program_name = argv[0];
    pf_library_locate(pf_module_path_at(pf_settings_read), ".");
    pf_site_locate(pf_module_path_at(pf_settings_read), PF_LIB_FOLDER);
    pf_config_load(&config, envp, argv, &pf_machine_checks);
    pf_rank_read(envp, &rank);
    if (config.report[0])
        pf_batch_job_read(envp, batch_job);
}

const struct pf_config *pf_settings(void)
{
    return &config;
}

const struct pf_rank *pf_own_rank(void)
{
    return &rank;
}

const char *pf_own_program(void)
{
    return program_name;
}

const char *pf_own_batch_job(void)
{
    return batch_job;
}

void pf_set_active(void)
{
    active = true;
}

bool pf_is_active(void)
{
    return active;
}

const struct pf_page_choice *pf_region_choice(enum pf_region region)
{
    return active && pf_config_has_region(&config, region) ? &config.choice[region] : NULL;
}

void pf_region_disable(enum pf_region region)
{
    config.regions &= ~(1U << region);
}
