#include "heap/temporaries.h"

#include "heap/state.h"
#include "os/process.h"
#include "pages/promotion.h"

#define LEAST_BYTES (2 * PF_CHUNK)

enum { FILLS_TO_TRUST = 3 };

static struct pf_temporary *find(size_t size)
{
    for (size_t i = 0; i < PF_COUNT(pf_heap.temporaries); i++)
        if (pf_heap.temporaries[i].size == size)
            return &pf_heap.temporaries[i];
    return NULL;
}

static struct pf_temporary *replace_oldest(size_t size)
{
    struct pf_temporary *oldest = pf_heap.temporaries;
    for (size_t i = 1; i < PF_COUNT(pf_heap.temporaries); i++)
        if (pf_heap.temporaries[i].freed_ms < oldest->freed_ms)
            oldest = &pf_heap.temporaries[i];
    oldest->size = size;
    oldest->fills = oldest->waiting = 0;
    return oldest;
}

void pf_temporaries_note_free(const struct pf_span *span)
{
    if (span->size < LEAST_BYTES)
        return;
    struct pf_temporary *known = find(span->size);
    if (!pf_promotion_was_filled(span->start, span->size)) {
        if (known && known->waiting)
            known->waiting = 0;
        return;
    }
    known = known ? known : replace_oldest(span->size);
    /* Blocks that are freed together are one step. */
    known->fills += !known->waiting++ || known->was_taken;
    known->was_taken = false;
    known->freed_ms = pf_os_now_ms();
}

void pf_temporaries_note_alloc(const struct pf_span *span)
{
    struct pf_temporary *known = span->size >= LEAST_BYTES ? find(span->size) : NULL;
    unsigned waiting = known ? known->waiting : 0;
    if (!waiting)
        return;
    known->waiting = waiting - 1;
    known->was_taken = true;
    if (span->is_fresh && known->fills >= FILLS_TO_TRUST &&
        pf_os_now_ms() - known->freed_ms < PF_HEAP_DECAY_MS)
        pf_promotion_expect_fill(span->start, span->size);
}
