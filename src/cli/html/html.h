/* One HTML page that needs nothing else: no script, no font, no network. */
#pragma once

#include "report/view.h"

#include <stdio.h>

/* Like fprintf, but only the format is markup: every %s is escaped, for text or a quoted attribute. It knows
 * %s, %d, %zu, %.2f and %%. */
void pf_html(FILE *out, const char *format, ...) PF_PRINTF(2, 3);

/* `kind` and `name` make the heading, and `facts` the line below it. */
void pf_html_begin(FILE *out, const char *kind, const char *name, const char *facts);
void pf_html_end(FILE *out);

/* A card with a heading, and a line that says how to read it. */
void pf_html_section(FILE *out, const char *title, const char *caption);
void pf_html_section_end(FILE *out);

/* One headline figure, within <div class="tiles">. */
void pf_html_tile(FILE *out, const char *label, const char *value, const char *detail);

/* A table cell with a bar. Shades are the classes of the style sheet. */
void pf_html_bar(FILE *out, const struct pf_bar *bar);

/* One entry of a legend. */
void pf_html_key(FILE *out, int shade, const char *words);
