/* Detects sanitizers and Valgrind. They replace malloc and track threads, so pagefit disables itself under
 * them. */
#pragma once

#include <stdbool.h>

/* Whether a sanitizer's runtime is loaded or statically linked. It calls no function that a sanitizer
 * intercepts. */
bool pf_sanitizer_is_present(void);
/* Whether Valgrind's core preload is among the loaded objects. */
bool pf_valgrind_is_present(void);
