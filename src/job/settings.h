/* The settings of this process. They are read once, before any other use. */
#pragma once

#include "config/config.h"
#include "config/rank.h"

/* `program` must last. It allocates nothing. */
void pf_settings_read(char *const *argv, char **envp);

const struct pf_config *pf_settings(void);
const struct pf_rank *pf_own_rank(void);
const char *pf_own_program(void);
/* "" outside a batch job, or if no report is to be saved. */
const char *pf_own_batch_job(void);

/* Whether the shim has started and acts in this process. An interposer may be called earlier, and then only
 * passes the call on. */
bool pf_is_active(void);
void pf_set_active(void);

/* The pages for a region, or NULL if the shim leaves it alone. */
const struct pf_page_choice *pf_region_choice(enum pf_region region);

/* From now on the shim leaves a region alone, and out of the report. */
void pf_region_disable(enum pf_region region);
