/* Where profiles are stored: a directory for each program, with a file for each machine type, since different
 * machines may share a home directory. Nothing here allocates. */
#pragma once

#include "config/profile.h"

/* Relative to the user's pagefit configuration directory. */
#define PF_PROFILE_FOLDER "profiles"

/* Resolves the symbolic links in `program`. Returns false if it does not exist or its path is too long. */
bool pf_profile_resolve(const char *program, char out[PF_CONFIG_PATH_MAX]);

/* The folder for a resolved `program`. False if the user has no config folder. */
bool pf_profile_folder(const struct pf_reading *reading, const char *program, char out[PF_CONFIG_PATH_MAX]);

/* The file in that folder for a type of machine. */
void pf_profile_file(const char *folder, const char *machine, char out[PF_CONFIG_PATH_MAX]);

/* Whether a file in such a folder is a profile, and not a temporary file or an editor's backup. */
bool pf_profile_is_file_name(const char *name);

/* Fills in `build` and `machine` with their current values for `program`. `build` is "" if the program no
 * longer exists. */
void pf_profile_identify(const struct pf_reading *reading, struct pf_profile *profile);

/* After pf_reading_run: describes the settings that came from a profile, if there are any. */
void pf_profile_describe_use(const struct pf_reading *reading, struct pf_text *out);
