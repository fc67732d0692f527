/* Leads the roads that pass by a preload, and straight to libc, to the shim as well: RTLD_DEEPBIND, and dlsym
 * on libc's handle or on that of a library that needs it. All end in libc's table of symbols, so that is
 * changed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* It costs copies of libc's pages, so it waits for an object that could take such a road. Returns false if
 * the table cannot be written. */
bool pf_libc_symbols_redirect(void);

/* Takes names out of the shim's own table, for the objects that are yet to be loaded. */
void pf_own_symbols_hide(const char *const *names, size_t count);
