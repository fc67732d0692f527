#include "heap/heap.h"

#include "base/log.h"
#include "heap/flush.h"
#include "heap/large.h"
#include "heap/reclaim.h"
#include "heap/refill.h"
#include "heap/release.h"
#include "heap/remote_free.h"
#include "heap/sparse.h"
#include "heap/threads.h"
#include "os/vm.h"
#include "pages/huge_table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void pf_heap_setup(const struct pf_heap_settings *settings)
{
    pf_page_heap_setup(settings);
}

bool pf_heap_has_grown(void)
{
    return pf_page_heap_has_grown();
}

void pf_heap_map_reserve(void)
{
    pf_page_heap_map_reserve();
}

void pf_heap_set_trim_threshold(size_t bytes)
{
    pf_heap.release.trim_threshold = bytes;
}

void pf_heap_keep(enum pf_keep_request request, bool on)
{
    pf_page_heap_keep(request, on);
}

/* Starts a slow path. Returns the thread's cache, or NULL if it cannot have one. */
static struct pf_tcache *begin(void)
{
    pf_tcache_enter();
    return pf_threads_cache();
}

/* Ends a slow path, and returns `block`. */
static void *finish_with(void *block)
{
    pf_release_if_due();
    pf_tcache_leave();
    return block;
}

void *pf_heap_alloc(size_t size)
{
    struct pf_tcache *cache = begin();
    return finish_with(size > PF_SMALL_MAX ? pf_large_alloc(cache, size, 1)
                                           : pf_refill_alloc(cache, pf_class_of(size)));
}

void *pf_heap_alloc_zeroed(size_t size)
{
    if (size > PF_SMALL_MAX)
        return finish_with(pf_large_alloc_zeroed(begin(), size));
    void *block = pf_heap_alloc(size);
    return block ? memset(block, 0, size) : NULL;
}

void *pf_heap_alloc_aligned(size_t size, size_t alignment)
{
    void *block = pf_tcache_try_alloc_aligned(size, alignment);
    if (PF_LIKELY(block))
        return block;
    unsigned size_class = pf_class_aligned(size, alignment);
    struct pf_tcache *cache = begin();
    return finish_with(size_class ? pf_refill_alloc(cache, size_class)
                                  : pf_large_alloc(cache, size, alignment));
}

bool pf_heap_owns(const void *address)
{
    return pf_pagemap_arena(address) != NULL;
}

static _Noreturn void bad_block(const void *block)
{
    pf_error("the program freed or resized %p, which is not a live block: a double free or a stray pointer",
             block);
    abort();
}

static struct pf_span *span_of(const void *block)
{
    struct pf_span *span = pf_pagemap_span_if_aligned(block);
    if (!span || span->state == PF_SPAN_FREE ||
        (span->state == PF_SPAN_LARGE && (pf_large_block(span) != block || span->is_cached)))
        bad_block(block);
    return span;
}

bool pf_heap_free(void *block)
{
    if (!pf_heap_owns(block)) {
        /* The heap may have unmapped it since it was first freed. */
        if (pf_pagemap_leaf(block) && pf_pagemap_chunk(block)->idle_since_ms && pf_vm_resident(block) < 0)
            bad_block(block);
        return false;
    }
    struct pf_span *span = span_of(block);
    PF_IF_DEBUG(pf_debug_on_free(span, block));
    pf_tcache_enter();
    if (span->state == PF_SPAN_LARGE)
        pf_large_cache_push(&pf_thread.cache->large, &pf_thread.cache->binding, span);
    else if (pf_flush_is_double_free(span, block))
        bad_block(block);
    else
        pf_flush_free(pf_threads_cache_for_free(), span, block);
    finish_with(NULL);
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
    /* A block that shrinks this much is moved, or it would split the room for the next one of the old size.
     */
    bool wastes_span = size <= PF_SMALL_MAX / 2 || (size <= old_size / 4 && size <= 256 * PF_KIB);
    if (span->state == PF_SPAN_LARGE && !wastes_span)
        return finish_with(pf_large_resize(begin(), span, size));
    if (size <= old_size && (size >= old_size / 2 || old_size <= 32))
        return block;
    void *moved = pf_tcache_try_alloc(size);
    if (!moved && !(moved = pf_heap_alloc(size)))
        return size <= old_size ? block : NULL;
    memcpy(moved, block, pf_min(size, old_size));
    if (!pf_tcache_try_free(block))
        pf_heap_free(block);
    return moved;
}

void pf_heap_mark_altered(const void *start, size_t size)
{
    pf_pagemap_mark_altered(start, (const char *)start + size);
}

/* Only the ends of a large span are in the page map, so this searches down for the first unit. */
void pf_heap_widen_to_block(char **start, char **end, size_t limit)
{
    for (size_t back = 0; back < limit && pf_heap_owns(*start - back); back += PF_UNIT) {
        struct pf_span *span = pf_pagemap_span(*start - back);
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
    const struct pf_span *span = pf_pagemap_span(address);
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
    pf_tcache_enter();
    bool released = pf_release_all();
    pf_tcache_leave();
    errno = saved;
    return released;
}

void pf_heap_decay(void)
{
    pf_tcache_enter();
    pf_release_decay();
    pf_tcache_leave();
}

/* The free bytes in slabs and caches. Blocks in other threads' bins count as in use. */
static size_t cached_bytes(void)
{
    struct pf_tcache *own = pf_thread.cache;
    size_t bytes = 0;
    if (pf_tcache_is_real(own)) {
        pf_flush_remote_cache(own);
        pf_remote_drain(own);
        bytes += pf_flush_bin_bytes(own);
    }
    bytes += pf_heap.central.owner.slabs.unused_bytes + pf_sparse_unused_bytes();
    for (struct pf_tcache *cache = pf_heap.threads.all; cache; cache = cache->next)
        bytes += cache->slabs.unused_bytes + cache->large.bytes;
    return bytes;
}

struct pf_heap_totals pf_heap_totals(void)
{
    pf_tcache_enter();
    size_t unused = cached_bytes();
    pf_tcache_leave();
    struct pf_page_heap_totals spans = pf_page_heap_totals();
    return (struct pf_heap_totals){pf_max(pf_page_heap_mapped_bytes(), spans.used),
                                   spans.used - pf_min(unused, spans.used), spans.idle};
}

bool pf_heap_lock_held(void)
{
    return pf_thread.locks_held != 0;
}

/* In the order in which they are taken. The arenas' locks follow. */
static struct pf_lock *const locks[] = {&pf_heap.threads.lock, &pf_heap.central.lock, &pf_heap.sparse.lock,
                                        &pf_heap.page_heap.lock};

void pf_heap_before_fork(void)
{
    /* A signal handler may fork while this thread holds a lock. Waiting for one would then never end. */
    pf_thread.forked_under_lock = pf_heap_lock_held() || pf_registry_held() || pf_huge_lock_held();
    if (pf_thread.forked_under_lock)
        return;
    for (size_t i = 0; i < PF_COUNT(locks); i++)
        pf_heap_lock(locks[i]);
    for (unsigned i = 0; i < pf_arena_count(); i++)
        pf_heap_lock(&pf_heap.page_heap.arenas[i].lock);
}

void pf_heap_after_fork_in_parent(void)
{
    if (pf_thread.forked_under_lock)
        return;
    for (unsigned i = pf_arena_count(); i--;)
        pf_heap_unlock(&pf_heap.page_heap.arenas[i].lock);
    for (size_t i = PF_COUNT(locks); i--;)
        pf_heap_unlock(locks[i]);
}

void pf_heap_after_fork_in_child(void)
{
    pf_tcaches_after_fork();
    pf_heap.release.lock = (struct pf_lock){0};
    pf_heap_after_fork_in_parent();
}
