/* What a report shows, as rows. The summary prints them, and the HTML page draws them. Nothing here allocates
 * or takes a lock. */
#pragma once

#include "base/text.h"
#include "report/report.h"

/* The colours of bars. */
enum { PF_SHADES = 6, PF_GREY = PF_SHADES };

struct pf_bar {
    double whole; /* which fills it */
    size_t count;
    struct pf_bar_part {
        double amount;
        int shade;
        char words[36]; /* for a legend, or "" */
    } parts[PF_REPORT_MAX_NODES];
};

/* Only `label` must be set. The words of the bar's parts come before the row's own. */
struct pf_row {
    const char *label; /* "" continues the row above */
    const char *figure, *words;
    const struct pf_bar *bar;
    size_t cell_count; /* further figures, in a table that a heading has started */
    const struct pf_cell {
        const char *text;
        int width;
    } * cells;
    size_t heads; /* for a heading, the number of rows in its table */
};

struct pf_view {
    void (*draw)(struct pf_view *view, const struct pf_row *row);
    bool is_roomy; /* it shows every thread and hot spot, and the warnings that were printed already */
};

/* Draws a row whose words are formatted. `figure` may be NULL. */
void pf_view_row(struct pf_view *view, const char *label, const char *figure, const char *format, ...)
    PF_PRINTF(4, 5);

/* A bar of one part. */
void pf_bar_of(double amount, double whole, int shade, struct pf_bar *out);

/* The bars of a region's pages, and of the nodes that hold memory. */
void pf_bar_of_pages(const struct pf_report_region *region, struct pf_bar *out);
void pf_bar_of_nodes(const struct pf_report_placement *placement, struct pf_bar *out);

/* Bytes on large pages and the rest, as part of `whole`. */
void pf_bar_of_memory(uint64_t bytes, uint64_t large_bytes, uint64_t whole, struct pf_bar *out);

/* The row that leads pf_view_memory. */
void pf_view_memory_use(const struct pf_memory_use *memory, struct pf_view *view);

/* The rows of pf_view_processes. There are so many `processes` in all. */
void pf_view_process_table(const struct pf_process_table *table, size_t processes, struct pf_view *view);

/* Adds the rank, the number of processes and an unusual end, as in ", rank 3 of 8 on node7". */
void pf_view_process(const struct pf_report *report, struct pf_text *out);

/* The sections, in their order. Each draws nothing if the report has nothing for it. */
typedef void pf_section(const struct pf_report *report, struct pf_view *view);
pf_section pf_view_memory, pf_view_threads, pf_view_numa, pf_view_counts, pf_view_processes, pf_view_spots,
    pf_view_notes;
