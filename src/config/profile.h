/* A profile is the saved settings of one program on one type of machine. This is its format: a config file
 * with further keys. Nothing here allocates. */
#pragma once

#include "config/lines.h"

enum { PF_PROFILE_FORMAT = 1 };

/* What a profile says besides its settings. */
struct pf_profile {
    char program[PF_CONFIG_PATH_MAX]; /* absolute, with no symbolic link */
    char machine[PF_MACHINE_TYPE_MAX];
    char build[64];  /* identifies this build of the program: size and modification time */
    char origin[96]; /* who chose the settings, or "" */
    char saved[24];  /* the date, or "" */
};

/* Accepts arbitrary bytes. Returns false, with the reason in `why`, unless they are a complete profile in a
 * known format. Option values are not validated, since they may be for another machine. */
bool pf_profile_parse(struct pf_slice text, struct pf_profile *out, struct pf_text *why);

/* As pf_line_next, for the lines that are settings. */
bool pf_profile_next_setting(struct pf_line *line);

/* Applies the settings of the profile `text`, read from `path`. If any value is bad it applies none, and
 * returns false with the reason in `why`. */
bool pf_profile_apply(struct pf_reading *reading, const char *path, struct pf_slice text,
                      struct pf_text *why);

/* Writes a profile. `values` has a value or NULL for each option. Returns false if one cannot be written so
 * that it reads back the same. */
bool pf_profile_format(const struct pf_profile *profile, const char *const values[PF_OPTION_COUNT],
                       struct pf_text *out);
