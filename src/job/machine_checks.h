/* The checks of settings that need the kernel or the binding code. Nothing here allocates. */
#pragma once

#include "config/config.h"

/* For pf_config_load. */
extern const struct pf_config_checks pf_machine_checks;
