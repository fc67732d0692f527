/* Per-thread state of the program that pagefit's code must neither change nor depend on. */
#pragma once

#include <locale.h>
#include <stdint.h>

struct pf_thread_state {
    int error, cancel_state;
    locale_t locale;
    uint64_t floating_point[2];
};

/* Saves errno, and gives the thread the C locale, the default floating-point modes and no cancellation. */
void pf_thread_state_save(struct pf_thread_state *out);
/* Restores all of that, and the floating-point exception flags. */
void pf_thread_state_restore(const struct pf_thread_state *saved);
