/* Looks up the dynamic symbols of loaded objects: a replacement for dlsym that follows the locking rules of
 * os/modules.h. */
#pragma once

#include "os/modules.h"

/* Calls `visit` for each version of `name` that the object defines. */
typedef void pf_definition_visitor(const ElfW(Sym) * symbol, bool is_default, void *context);
void pf_module_each_definition(const struct pf_module *object, const char *name, pf_definition_visitor *visit,
                               void *context);

/* The address of the default version, or NULL. */
void *pf_module_symbol(const struct pf_module *object, const char *name);
/* Like dlsym with RTLD_DEFAULT and with RTLD_NEXT. */
void *pf_global_symbol(const char *name);
void *pf_next_symbol(const char *name);

/* An entry of the dynamic section that holds an address, or NULL. */
const void *pf_module_table(const struct pf_module *object, long tag);

/* Whether the object was linked with `library`. */
bool pf_module_needs(const struct pf_module *object, const struct pf_module *library);

/* An OpenMP function of another object that the loader has already bound for `object`, or NULL.
 * What lies in pagefit itself does not count. */
void *pf_module_openmp_import(const struct pf_module *object);

/* False only if the object certainly does not import `name`. */
bool pf_module_may_import(const struct pf_module *object, const char *name);

/* Its DT_RUNPATH, or else its DT_RPATH, or "". */
const char *pf_module_run_path(const struct pf_module *object);

/* Sends the calls that a shared library makes to `name` through its PLT to `function`. */
void pf_library_redirect_call(const struct pf_module *library, const char *name, void *function);
