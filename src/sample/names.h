/* Symbolization: from locations in object files to names and source lines. Files are opened on first use.
 * This allocates. */
#pragma once

#include "base/hot_spots.h"
#include "os/symbols.h"
#include "sample/sites.h"

/* A location with its sample weight, and the symbol that contains it. */
struct pf_named_place {
    struct pf_place place;
    uint64_t weight;
    struct pf_symbol symbol; /* its name is NULL if there is none */
    const char *common_block;
};

/* Loads libelf and libdw. Returns NULL, or why names will be missing. */
const char *pf_names_trouble(void);

/* Finds the symbols of locations, which must be sorted by object and offset. */
void pf_names_find(struct pf_named_place *places, size_t count, bool functions);

/* Each fills in the name, object and source of a hot spot. */
void pf_names_describe(const struct pf_named_place *named, struct pf_spot *out);
void pf_names_describe_site(const struct pf_site *site, struct pf_spot *out);

/* Closes all files. Symbol names are invalid afterwards. */
void pf_names_close(void);
