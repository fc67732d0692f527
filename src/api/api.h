/* The public functions as a table. The shim exports its own, so that a program that has linked libpagefit.a
 * still uses the shim's runtime, and not a second one. Entries are only ever added at the end. */
#pragma once

#include "base/util.h"

#include <pagefit/pagefit.h>

#define PF_API_ENTRY(name)                                                                                   \
    __typeof__(&pagefit_##name) name /* NOLINT(bugprone-macro-parentheses): a declarator */

struct pf_api {
    size_t size; /* of the table */
    PF_API_ENTRY(alloc);
    PF_API_ENTRY(free);
    PF_API_ENTRY(shared_open);
    PF_API_ENTRY(shared_unlink);
    PF_API_ENTRY(query);
    PF_API_ENTRY(bind);
    PF_API_ENTRY(bind_thread);
    PF_API_ENTRY(count_start);
    PF_API_ENTRY(count_stop);
    PF_API_ENTRY(count_get);
    PF_API_ENTRY(count_unavailable);
    PF_API_ENTRY(count_free);
    PF_API_ENTRY(migrate_start);
    PF_API_ENTRY(migrate_tune);
    PF_API_ENTRY(migrate_stop);
    PF_API_ENTRY(migrate_watch);
    PF_API_ENTRY(migrate_step);
    PF_API_ENTRY(migrate_get);
    PF_API_ENTRY(migrate_record);
};

extern const struct pf_api pf_own_api;

/* Defined by the shim alone. */
PF_EXPORT extern const struct pf_api *const pf_preloaded_api;
