/* What the pages of a run and of a job share. */
#pragma once

#include "cli/html/html.h"

/* The headline figures. */
void pf_html_tiles(FILE *out, const struct pf_report *report, size_t threads);

/* Draws a section of the view, as a card. Returns false, having drawn nothing, if it has no rows. Otherwise
 * the card stays open. */
bool pf_html_open(FILE *out, const struct pf_report *report, pf_section *section);

/* The same, with the card closed. */
void pf_html_card(FILE *out, const struct pf_report *report, pf_section *section);
