/* What a machine lacks, and the command that fixes each gap. It reads and changes nothing. */
#pragma once

#include "cli/doctor/machine.h"
#include "pages/candidates.h"

enum { PF_DOCTOR_MAX_GAPS = 96 };

struct pf_gap {
    char topic[32]; /* stable, for scripts: "thp", "pool-1G" */
    bool optional;  /* a plain `pagefit run` loses nothing by it */
    char problem[480];
    char command[640]; /* "" if no command fixes it; `problem` then says what does */
};

struct pf_gaps {
    size_t count;
    struct pf_gap of[PF_DOCTOR_MAX_GAPS];
};

/* The commands work in the order given. */
void pf_doctor_find_gaps(const struct pf_doctor_machine *machine, struct pf_gaps *out);

/* The pages that a plain `pagefit run` would get now. */
struct pf_backing pf_doctor_default_pages(const struct pf_doctor_settings *settings);
