/* A mistake in the settings gets one warning a job, though each of its processes meets it. */
#pragma once

#include "base/fingerprint.h"
#include "config/reading.h"

/* Holds the fingerprints of the warnings that `pagefit run` has printed, with commas between. It is no
 * option. */
#define PF_WARNED_VARIABLE "PAGEFIT_WARNED"

/* Whether this process is the one to print it. It allocates nothing. */
bool pf_warning_is_due(const struct pf_reading *reading, const char *message);
