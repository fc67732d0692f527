#pragma once

#include <stdbool.h>
#include <sys/auxv.h>

/* Whether the process runs in secure-execution mode (setuid, file capabilities). Its environment is then
 * untrusted. */
static inline bool pf_is_privileged(void)
{
    return getauxval(AT_SECURE) != 0;
}
