/* The fields of a run's report: their keys in JSON, their types, and how each merges. To add one, give it a
 * member in report.h and a row in one of these tables; and to show it, a row in the view. */
#pragma once

#include "report/report.h"
#include "report/schema.h"

/* Describes struct pf_report. */
extern const struct pf_field pf_report_fields[];

/* The tables of its parts. */
extern const struct pf_field pf_region_fields[], pf_placement_fields[], pf_migration_fields[],
    pf_count_fields[], pf_memory_fields[], pf_moment_fields[], pf_savings_fields[];

/* A region, with the totals of its shares. */
struct pf_region_item {
    struct pf_report_region region;
    struct pf_report_share main; /* its `bytes` are those of all large pages */
    uint64_t resident_bytes;
};
extern const struct pf_adapter pf_region_adapter;
