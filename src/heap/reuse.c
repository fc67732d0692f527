#include "heap/reuse.h"

#include "heap/map.h"
#include "os/mempolicy.h"
#include "pages/keep.h"
#include "pages/placement.h"
#include "pages/renew.h"

#include <errno.h>

static bool nodes_matter(void)
{
    static _Atomic enum { UNKNOWN, ONE, SEVERAL } nodes;
    if (nodes == UNKNOWN) {
        int saved = errno;
        nodes = pf_os_has_several_nodes() ? SEVERAL : ONE;
        errno = saved;
    }
    return nodes == SEVERAL && pf_placement_is_first_touch() && !pf_pages_heap_is_kept();
}

/* Records a use. A habit is a known size from the same node, after the first few uses. It is doubted again
 * each time that the uses double, so the faults grow with their logarithm. */
static bool is_habit(struct pf_frame_uses *uses, size_t size, unsigned node)
{
    enum { FIRST_USES = 4 };
    uint32_t size_bit = 1U << (size / PF_UNIT * 0x9e3779b97f4a7c15U >> 59);
    bool known = (uses->sizes & size_bit) && uses->node == node;
    *uses = (struct pf_frame_uses){uses->count + 1, uses->sizes | size_bit, node};
    return known && uses->count > FIRST_USES && !pf_is_power_of_two(uses->count);
}

static bool may_have_pages(const struct pf_frame *frame)
{
    uint64_t any = 0;
    for (unsigned word = 0; word < PF_FRAME_WORDS; word++)
        any |= atomic_load_explicit(&frame->dirty[word], memory_order_relaxed);
    return any;
}

void pf_reuse_prepare(const struct pf_span *span)
{
    if (!nodes_matter())
        return;
    int saved = errno;
    unsigned node = pf_os_current_node();
    char *run = (char *)pf_align_up((uintptr_t)span->start, PF_FRAME);
    char *end = (char *)pf_align_down((uintptr_t)pf_span_end(span), PF_FRAME);
    for (char *at = run; at <= end; at += PF_FRAME) {
        struct pf_frame *frame = at < end ? pf_map_frame(at) : NULL;
        if (frame && !is_habit(&frame->uses, span->size, node) && may_have_pages(frame))
            continue;
        if (run < at)
            pf_pages_renew(run, (size_t)(at - run));
        run = at + PF_FRAME;
    }
    errno = saved;
}
