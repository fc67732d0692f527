/* The launcher's settings. A flag becomes a PAGEFIT_* variable at once, and the settings are then read from
 * the environment, so the launcher sees exactly what the job will. A bad value ends the process. */
#pragma once

#include "config/options.h"

struct pf_origin {
    char text[512]; /* "" for the default */
};

struct pf_value {
    char text[PF_CONFIG_PATH_MAX];
};

/* Starts as all zeroes. */
struct pf_settings {
    struct pf_config config;
    struct pf_origin origins[PF_OPTION_COUNT];
    struct pf_origin flags[PF_OPTION_COUNT];  /* what each variable now stands for, if a flag set it */
    char profile_program[PF_CONFIG_PATH_MAX]; /* whose profile was read, or "" */
    /* If set, pf_settings_load hands it every problem, and ends nothing. */
    void (*on_problem)(void *context, const char *message);
    void *context;
};

/* Checks and exports one flag, and checks the variable that it replaces. `typed` is the flag with its
 * value, for messages. */
void pf_settings_give(struct pf_settings *settings, const struct pf_option *option, const char *value,
                      const char *flag, const char *typed);

/* Fills `config` and `origins`, and calls pf_log_setup. `command`, an argv, may be empty or NULL. */
void pf_settings_load(struct pf_settings *settings, char *const *command);

/* For the commands that measure: ends the process if pagefit would leave the program alone. */
void pf_settings_require_effect(const struct pf_settings *settings);

/* Gives the profile that was read, if any, to every process of the job. A script's would otherwise reach
 * none, since each looks up its own executable. */
void pf_settings_share_profile(const struct pf_settings *settings);

/* The value of one option, as it would be typed. */
struct pf_value pf_settings_value(const struct pf_config *config, size_t id);

/* Prints the warnings about settings, and tells the job's processes that it has. */
void pf_settings_warn(void);

/* Lists each option's value and origin on stdout. */
void pf_settings_print(const struct pf_settings *settings);

/* Dies as pf_settings_give would of a bad value, and changes nothing. */
void pf_settings_check(const struct pf_option *option, const char *value, const char *flag,
                       const char *typed);
