/* The checks of a debug build, which cmake makes with -DPAGEFIT_HEAP_DEBUG=ON. In other builds they are
 * compiled, and then optimised away. A check that fails prints what is wrong and aborts. */
#pragma once

#include "heap/span.h"

#if !defined PF_HEAP_DEBUG && defined __clang_analyzer__
#define PF_HEAP_DEBUG 1
#elif !defined PF_HEAP_DEBUG
#define PF_HEAP_DEBUG 0
#endif

/* Makes a call in a debug build only. */
#define PF_IF_DEBUG(call) (PF_HEAP_DEBUG ? (call) : (void)0)

/* `problem` says what it means if the condition is false, and `address` where. */
#define PF_HEAP_ASSERT(condition, problem, address)                                                          \
    (PF_HEAP_DEBUG && !(condition) ? pf_debug_fail(problem, address, #condition) : (void)0)

_Noreturn void pf_debug_fail(const char *problem, const void *address, const char *condition);

/* Fills a free small block, past its links, with a pattern. */
void pf_debug_poison(struct pf_block *block, size_t size);

/* For a pointer that the program frees into any span. In a slab, it must be the start of a block, which is
 * then poisoned. */
void pf_debug_on_free(const struct pf_span *span, struct pf_block *block);

/* For a block that is about to be handed out: its pattern and its link must be intact. */
void pf_debug_on_alloc(const struct pf_block *block, unsigned size_class);

/* The free list of a partial slab must hold just its own blocks, as many as its counts say. */
void pf_debug_check_slab(const struct pf_span *slab);
