/* The sources of settings. Each overrides what earlier sources have set. */
#pragma once

#include "config/reading.h"

/* A file of `key = value` lines. A missing file is no error. */
void pf_read_config_file(struct pf_reading *reading, const char *path);

/* The same for text in memory. Messages name `path` as its origin. */
void pf_read_config_text(struct pf_reading *reading, const char *path, struct pf_slice text);

#define PF_USER_FILE "pagefit.conf"

/* The path of `name` in the user's pagefit configuration directory. False if there is no usable directory. */
bool pf_user_path(const struct pf_reading *reading, const char *name, char out[PF_CONFIG_PATH_MAX]);

/* The saved profile of the program, if it is for this build and this type of machine. */
void pf_read_profile(struct pf_reading *reading);

/* Other tools' variables: HUGETLB_*, XLSMPOPTS and UMIGR_*. */
void pf_read_hugetlb_variables(struct pf_reading *reading);
void pf_read_xlsmpopts(struct pf_reading *reading);
void pf_read_upmlib_variables(struct pf_reading *reading);

/* PAGEFIT_*. */
void pf_read_own_variables(struct pf_reading *reading);

/* Whether the list of --exclude names the program. */
bool pf_is_excluded(const struct pf_reading *reading);
