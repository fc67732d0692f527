#include "heap/heap.h"

#include "base/log.h"
#include "heap/cache.h"
#include "heap/large.h"
#include "heap/reclaim.h"
#include "heap/release.h"
#include "heap/roster.h"
#include "heap/sparse.h"
#include "os/vm.h"
#include "pages/huge_table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void *finish_with(void *block)
{
    pf_cache_finish();
    return block;
}

void *pf_heap_alloc(size_t size)
{
    pf_cache_enter();
    if (size > PF_SMALL_MAX)
        return finish_with(pf_large_alloc(size, 1));
    pf_classes_setup();
    return finish_with(pf_cache_alloc(pf_class_of(size)));
}

void *pf_heap_alloc_zeroed(size_t size)
{
    if (size > PF_SMALL_MAX) {
        pf_cache_enter();
        return finish_with(pf_large_alloc_zeroed(size));
    }
    void *block = pf_heap_alloc(size);
    return block ? memset(block, 0, size) : NULL;
}

void *pf_heap_alloc_aligned(size_t size, size_t alignment)
{
    void *block = pf_cache_try_alloc_aligned(size, alignment);
    if (PF_LIKELY(block))
        return block;
    unsigned size_class = pf_class_aligned(size, alignment);
    pf_cache_enter();
    return finish_with(size_class ? pf_cache_alloc(size_class) : pf_large_alloc(size, alignment));
}

bool pf_heap_owns(const void *address)
{
    return pf_map_arena(address) != NULL;
}

static _Noreturn void bad_block(const void *block)
{
    pf_error("the program freed or resized %p, which is not a live block: a double free or a stray pointer",
             block);
    abort();
}

static struct pf_span *span_of(const void *block)
{
    struct pf_span *span = pf_map_span_if_aligned(block);
    if (!span || span->state == PF_SPAN_FREE ||
        (span->state == PF_SPAN_LARGE && (pf_large_block(span) != block || span->shelved)))
        bad_block(block);
    return span;
}

bool pf_heap_free(void *block)
{
    if (!pf_heap_owns(block)) {
        /* The heap may have unmapped it since it was first freed. */
        if (pf_map_leaf(block) && pf_map_frame(block)->idle_since_ms && pf_vm_resident(block) < 0)
            bad_block(block);
        return false;
    }
    struct pf_span *span = span_of(block);
    pf_cache_enter();
    if (span->state == PF_SPAN_LARGE)
        pf_shelf_put(&pf_thread.cache->shelf, &pf_thread.cache->tenant, span);
    else if (!pf_cache_free(span, block))
        bad_block(block);
    pf_cache_finish();
    return true;
}

static size_t usable_size(const struct pf_span *span, const void *block)
{
    if (span->state == PF_SPAN_LARGE)
        return span->size - span->offset;
    size_t size =
        pf_slab_is_sparse(span) ? pf_sparse_block_size(span, block) : pf_class_sizes[span->size_class];
    if (!size)
        bad_block(block);
    return size;
}

size_t pf_heap_usable_size(const void *block)
{
    return usable_size(span_of(block), block);
}

void *pf_heap_resize(void *block, size_t size)
{
    struct pf_span *span = span_of(block);
    size_t old_size = usable_size(span, block);
    /* A stump would keep its place from blocks of the old size. */
    bool is_stump = size <= PF_SMALL_MAX / 2 || (size <= old_size / 4 && size <= 256 * PF_KIB);
    if (span->state == PF_SPAN_LARGE && !is_stump) {
        pf_cache_enter();
        return finish_with(pf_large_resize(span, size));
    }
    if (size <= old_size && (size >= old_size / 2 || old_size <= 32))
        return block;
    void *moved = pf_cache_try_alloc(size);
    if (!moved && !(moved = pf_heap_alloc(size)))
        return size <= old_size ? block : NULL;
    memcpy(moved, block, pf_min(size, old_size));
    if (!pf_cache_try_free(block))
        pf_heap_free(block);
    return moved;
}

void pf_heap_mark_altered(const void *start, size_t size)
{
    const char *end = (const char *)start + size;
    for (const char *at = start, *next; at < end && pf_heap_owns(at); at = next) {
        next = pf_frame_part_end(at, end);
        for (unsigned word = 0; word < PF_FRAME_WORDS; word++)
            atomic_fetch_or(&pf_map_frame(at)->altered[word], pf_map_mask(at, next, word));
    }
}

/* The nearest unit at or below an address in a live block that has an entry is that block's. */
void pf_heap_widen_to_block(char **start, char **end, size_t limit)
{
    for (size_t back = 0; back < limit && pf_heap_owns(*start - back); back += PF_UNIT) {
        struct pf_span *span = pf_map_span(*start - back);
        if (!span)
            continue;
        if (span->state == PF_SPAN_LARGE && span->size <= limit) {
            *start = span->start;
            *end = (char *)pf_max((uintptr_t)*end, (uintptr_t)pf_span_end(span));
        }
        return;
    }
}

/* Where the free span ends that starts at `address`; or there, if none does. */
static char *past_free_span(char *address)
{
    const struct pf_span *span = pf_map_span(address);
    return span && span->state == PF_SPAN_FREE && span->start == address ? pf_span_end(span) : address;
}

bool pf_heap_next_in_use(char **start, char **end)
{
    if (!pf_heap_owns(*start))
        return true;
    *start = past_free_span(*start);
    char *at = *start;
    while (at < *end && past_free_span(at) == at)
        at += PF_UNIT;
    *end = (char *)pf_min((uintptr_t)at, (uintptr_t)*end);
    return *start < *end;
}

bool pf_heap_trim(void)
{
    int saved = errno;
    pf_cache_enter();
    bool released = pf_release_all();
    pf_cache_leave();
    errno = saved;
    return released;
}

struct pf_heap_totals pf_heap_totals(void)
{
    pf_cache_enter();
    size_t unused = pf_cache_unused_bytes();
    pf_cache_leave();
    struct pf_spans_totals spans = pf_spans_totals();
    return (struct pf_heap_totals){pf_max(pf_spans_mapped_bytes(), spans.used),
                                   spans.used - pf_min(unused, spans.used), spans.idle};
}

/* Set when a signal handler forks while this thread is in the heap. Waiting for a lock would never end. */
static PF_THREAD_LOCAL bool forked_inside;

void pf_heap_before_fork(void)
{
    forked_inside = pf_heap_lock_held() || pf_registry_held() || pf_huge_lock_held();
    if (!forked_inside) {
        pf_cache_lock_all();
        pf_spans_lock_all();
    }
}

void pf_heap_after_fork(void)
{
    if (!forked_inside) {
        pf_spans_unlock_all();
        pf_cache_unlock_all();
    }
}

/* The caches of other threads stay as they are for good: they may be in mid-change. */
void pf_heap_after_fork_in_child(void)
{
    if (!forked_inside)
        pf_roster_forget_other_threads();
    pf_reclaim_forget_other_threads();
    pf_release_after_fork();
    pf_heap_after_fork();
}
