/* The order in which the components of a process start, fork and end. runtime.c has it as one table. */
#pragma once

#include <stdbool.h>

/* The shim's first step. It runs before every other constructor, libc's too, so nothing in it may use dlopen,
 * `environ` or stdio. */
void pf_runtime_start(char **argv, char **envp);

/* Its second step: the libraries' constructors have run, and the program's own have not. */
void pf_runtime_before_main(void);

/* The loader has mapped and relocated further libraries, and is about to run their constructors. */
void pf_runtime_objects_loaded(void);

/* Its last step. `abrupt` means _exit, which a signal handler may have called. */
void pf_runtime_finish(bool abrupt);

/* For the API, where no shim may have started: the first reads the settings, and the second starts binding
 * too. */
void pf_runtime_init(void);
void pf_runtime_init_binding(void);

/* Registers the fork handlers, once. The shim does so before any library can, so ours run last before a fork
 * and first after it. */
void pf_runtime_handle_forks(void);
