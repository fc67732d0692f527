/* Whether this process is the job's application, or one of its shells and helpers. */
#pragma once

#include <stdbool.h>

/* Looks at the libraries that are loaded now. */
void pf_role_update(void);
bool pf_has_openmp(void);

/* Whether it has the name of a shell or a launcher. */
bool pf_is_wrapper(void);

/* Whether it lies in one of the system's folders of programs, and is no interpreter. */
bool pf_is_system_utility(void);

/* A guess for when it has done nothing yet: a wrapper, or a utility of the system's that nobody named. */
bool pf_looks_like_helper(void);

/* Whether it has more memory in pagefit's regions than a helper would. */
bool pf_has_large_regions(void);

/* The program that `pagefit run` named, unless that is a wrapper; or one with OpenMP or large regions. */
bool pf_is_application(void);
