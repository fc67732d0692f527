/* The view as lines of text. */
#pragma once

#include "report/view.h"

struct pf_summary {
    struct pf_view view;
    const char *prefix; /* of each row */
    int fd;
    int error; /* the first */
};

struct pf_summary pf_summary_on(int fd, const char *prefix);
