/* How the value of each option is read and written. */
#pragma once

#include "config/options.h"

extern const struct pf_option_type pf_pages_type, pf_source_type, pf_regions_type, pf_reserve_type,
    pf_mount_type, pf_keep_heap_type, pf_bind_type, pf_bind_pthreads_type, pf_place_type, pf_migrate_type,
    pf_migrate_with_type, pf_counters_type, pf_events_type, pf_report_type, pf_profile_type, pf_exclude_type,
    pf_disable_type, pf_strict_type, pf_quiet_type, pf_verbose_type;

/* Reads one page size, `auto` or `base`, under the contract of an option's `parse`. */
bool pf_parse_page_size(const struct pf_reading *reading, struct pf_slice value, size_t *out,
                        struct pf_text *why);
