/* Leads the roads that pass by a preload, and straight to libc, to the shim as well: RTLD_DEEPBIND, and dlsym
 * on libc's handle or on that of a library that needs it. All end in libc's table of symbols, so that is
 * changed. */
#pragma once

#include <stdbool.h>

/* At start-up, while there is one thread. Returns false if the table cannot be written. */
bool pf_libc_symbols_redirect(void);
