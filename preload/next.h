/* The definition that an interposer hides. */
#pragma once

#include "os/dynamic.h"

#include <stdatomic.h>

struct pf_next {
    const char *name;
    void *_Atomic address;
};

static inline void *pf_next_address(struct pf_next *next)
{
    void *address = atomic_load_explicit(&next->address, memory_order_relaxed);
    if (!address) {
        address = pf_next_symbol(next->name);
        atomic_store_explicit(&next->address, address, memory_order_relaxed);
    }
    return address;
}

/* PF_NEXT(munmap)(start, size). Each use is listed in a section. */
#define PF_NEXT(name)                                                                                        \
    (__extension__({                                                                                         \
        static _Alignas(16) struct pf_next next_ __attribute__((section("pf_next"), used)) = {#name, NULL};  \
        (__typeof__(&(name)))pf_next_address(&next_);                                                        \
    }))

/* Looks them all up, so that libc's symbols can then be changed. */
void pf_next_look_up_all(void);
