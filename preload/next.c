#include "next.h"

/* The linker defines these. */
extern __attribute__((visibility("hidden"))) struct pf_next __start_pf_next[], __stop_pf_next[];

void pf_next_look_up_all(void)
{
    for (struct pf_next *next = __start_pf_next; next < __stop_pf_next; next++)
        pf_next_address(next);
}
