/* A sanitizer or Valgrind must have the process to itself. */
#pragma once

#include <stdbool.h>

/* The shim's very first step. Under a sanitizer it executes the program again without the shim. Returns true
 * if the shim stays loaded under such a tool, and must only pass calls on. */
bool pf_step_aside(char **argv, char **envp);
