#include "heap/first_touch.h"

#include "heap/pagemap.h"
#include "os/mempolicy.h"
#include "pages/keep.h"
#include "pages/placement.h"
#include "pages/renew.h"

#include <errno.h>

bool pf_first_touch_matters(void)
{
    static _Atomic enum { UNKNOWN, ONE, SEVERAL } nodes;
    if (nodes == UNKNOWN) {
        int saved = errno;
        nodes = pf_os_has_several_nodes() ? SEVERAL : ONE;
        errno = saved;
    }
    return nodes == SEVERAL && pf_placement_is_first_touch() && !pf_pages_heap_is_kept();
}

/* Records a use. Reuse is steady if the chunk has held this size before, was last allocated from this node,
 * and has had more than four uses. The 8th, 16th, 32nd use and so on get new pages all the same, in case the
 * access pattern has changed. So the faults grow only with the logarithm of the uses. */
static bool is_steady_reuse(struct pf_chunk_uses *uses, size_t size, unsigned node)
{
    enum { FIRST_USES = 4 };
    uint32_t size_bit = 1U << (size / PF_UNIT * 0x9e3779b97f4a7c15U >> 59);
    bool known = (uses->sizes & size_bit) && uses->node == node;
    *uses = (struct pf_chunk_uses){uses->count + 1, uses->sizes | size_bit, node};
    return known && uses->count > FIRST_USES && !pf_is_power_of_two(uses->count);
}

static bool may_have_pages(const struct pf_chunk *chunk)
{
    uint64_t any = 0;
    for (unsigned word = 0; word < PF_CHUNK_WORDS; word++)
        any |= atomic_load_explicit(&chunk->dirty[word], memory_order_relaxed);
    return any;
}

void pf_first_touch_restore(const struct pf_span *span)
{
    if (!pf_first_touch_matters())
        return;
    int saved = errno;
    unsigned node = pf_os_current_node();
    char *run = (char *)pf_align_up((uintptr_t)span->start, PF_CHUNK);
    char *end = (char *)pf_align_down((uintptr_t)pf_span_end(span), PF_CHUNK);
    for (char *at = run; at <= end; at += PF_CHUNK) {
        struct pf_chunk *chunk = at < end ? pf_pagemap_chunk(at) : NULL;
        if (chunk && !is_steady_reuse(&chunk->uses, span->size, node) && may_have_pages(chunk))
            continue;
        if (run < at)
            pf_pages_renew(run, (size_t)(at - run));
        run = at + PF_CHUNK;
    }
    errno = saved;
}
