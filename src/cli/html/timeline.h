/* The charts of memory and coverage over time. */
#pragma once

#include "cli/html/html.h"

/* Draws a card, or nothing if the timeline has under two moments. */
void pf_html_timeline(FILE *out, const struct pf_timeline *timeline);
