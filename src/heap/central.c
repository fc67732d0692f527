#include "heap/central.h"

#include "heap/page_heap.h"
#include "heap/sparse.h"
#include "heap/state.h"

static struct pf_central_state *const central = &pf_heap.central;
static struct pf_slabs *const slabs = &pf_heap.central.owner.slabs;

void pf_central_free_slab(struct pf_span *slab)
{
    atomic_store_explicit(&slab->bin, 0, memory_order_relaxed);
    atomic_store_explicit(&slab->owner, NULL, memory_order_relaxed);
    pf_page_heap_free(slab);
}

bool pf_central_free(struct pf_free_batch batch)
{
    struct pf_span *slab = batch.slab;
    pf_heap_lock(&central->lock);
    bool is_ours =
        pf_slab_is_partial_of(slab, &central->owner) || pf_slabs_adopt_full(slabs, slab, &central->owner);
    bool empty = is_ours && pf_slabs_put(slabs, batch);
    if (empty)
        pf_slabs_detach(slabs, slab);
    else if (is_ours && !central->has_slabs[slab->size_class])
        central->has_slabs[slab->size_class] = true;
    pf_heap_unlock(&central->lock);
    if (empty)
        pf_central_free_slab(slab);
    return is_ours;
}

struct pf_block *pf_central_alloc(unsigned size_class, struct pf_span *fresh, unsigned most, unsigned *count)
{
    pf_heap_lock(&central->lock);
    if (fresh) {
        pf_slabs_attach(slabs, fresh, &central->owner);
        /* It must be used now: only a free gives a slab back, so one that stayed empty would leak. */
        slabs->partial[size_class] = fresh;
    }
    struct pf_block *blocks =
        slabs->partial[size_class] ? pf_slabs_take(slabs, size_class, most, count) : NULL;
    pf_heap_unlock(&central->lock);
    return blocks;
}

void pf_central_abandon(struct pf_tcache *cache)
{
    struct pf_span *empty = NULL;
    pf_heap_lock(&central->lock);
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++) {
        for (struct pf_span *slab; (slab = cache->slabs.partial[size_class]);) {
            pf_slabs_detach(&cache->slabs, slab);
            if (slab->used) {
                pf_slabs_attach(slabs, slab, &central->owner);
                central->has_slabs[size_class] = true;
            } else {
                slab->next = empty;
                empty = slab;
            }
        }
    }
    pf_heap_unlock(&central->lock);
    for (struct pf_span *next; empty; empty = next) {
        next = empty->next;
        pf_central_free_slab(empty);
    }
}

void pf_central_adopt(struct pf_tcache *cache, unsigned size_class, size_t largest)
{
    if (!atomic_load_explicit(&central->has_slabs[size_class], memory_order_relaxed))
        return;
    pf_heap_lock(&central->lock);
    struct pf_span *slab = slabs->partial[size_class];
    if (!slab) {
        central->has_slabs[size_class] = false;
    } else if (slab->size <= largest) {
        pf_slabs_detach(slabs, slab);
        pf_slabs_attach(&cache->slabs, slab, cache);
    }
    pf_heap_unlock(&central->lock);
}

/* Use is measured against the blocks carved so far, or every new slab would count as thinly used. */
static bool is_thin(const struct pf_span *slab, unsigned quarters)
{
    return slab->used && slab->size >= 16 * PF_KIB && 4 * slab->used <= quarters * slab->carved;
}

void pf_central_make_sparse(unsigned quarters)
{
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++) {
        if (!central->has_slabs[size_class])
            continue;
        pf_heap_lock(&central->lock);
        struct pf_span *slab = slabs->partial[size_class], *last = slab ? slab->previous : NULL;
        for (struct pf_span *next; slab; slab = next) {
            next = slab == last ? NULL : slab->next;
            if (is_thin(slab, quarters))
                pf_sparse_adopt(slabs, slab);
        }
        pf_heap_unlock(&central->lock);
    }
}

bool pf_central_is_free(const struct pf_span *slab, const struct pf_block *block)
{
    if (atomic_load_explicit(&slab->owner, memory_order_relaxed) != &central->owner)
        return false;
    pf_heap_lock(&central->lock);
    bool is_free =
        pf_slab_is_partial_of(slab, &central->owner) && pf_blocks_include(slab->free, SIZE_MAX, block);
    pf_heap_unlock(&central->lock);
    return is_free;
}
