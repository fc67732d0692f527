/* Tools that replace malloc and follow threads themselves, and that pagefit makes way for. */
#pragma once

#include <stdbool.h>

/* Whether a sanitizer's runtime is loaded, or linked into the program. It calls nothing that one intercepts.
 */
bool pf_sanitizer_is_present(void);
bool pf_valgrind_is_present(void);
