/* The warnings about settings that `pagefit run` has already printed, so that the job's processes do not
 * repeat them. A setting that a script makes later, inside the job, still gets its warning. */
#pragma once

#include "base/fingerprint.h"
#include "base/parse.h"

#include <string.h>

/* Holds the fingerprints of those warnings, with commas between. It is no option. */
#define PF_WARNED_VARIABLE "PAGEFIT_WARNED"

static inline bool pf_warning_was_given(char *const *envp, const char *message)
{
    const char *list = pf_env_get(envp, PF_WARNED_VARIABLE);
    return list && strstr(list, pf_fingerprint(message).text);
}
