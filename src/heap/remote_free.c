#include "heap/remote_free.h"

#include "heap/central.h"
#include "heap/sparse.h"
#include "heap/state.h"

/* A batch on a remote free list. It is written over the batch's last block, so the owner reads no other. */
struct __attribute__((may_alias)) pf_remote_batch {
    struct pf_remote_batch *next;
    uint32_t first_offset; /* in the slab */
    uint32_t count;
};

/* The list of a cache that has no thread. */
#define CLOSED ((struct pf_remote_batch *)1)

/* The last partial slab of a class stays, or a thread could get and free a slab for every block. */
static void free_local(struct pf_tcache *cache, struct pf_free_batch batch)
{
    struct pf_span *slab = batch.slab;
    if (!pf_slabs_put(&cache->slabs, batch) || slab->next == slab)
        return;
    pf_slabs_detach(&cache->slabs, slab);
    cache->slabs_emptied++;
    pf_central_free_slab(slab);
}

/* Returns false if the list is closed. */
static bool push_remote(struct pf_tcache *owner, struct pf_free_batch batch)
{
    struct pf_remote_batch *remote = (struct pf_remote_batch *)batch.last;
    remote->first_offset = (uint32_t)((char *)batch.first - batch.slab->start);
    remote->count = batch.count;
    owner->remote_bytes += (size_t)batch.count * pf_class_sizes[batch.slab->size_class];
    struct pf_remote_batch *first = atomic_load_explicit(&owner->remote_frees, memory_order_acquire);
    while (first != CLOSED) {
        remote->next = first;
        if (atomic_compare_exchange_weak(&owner->remote_frees, &first, remote))
            return true;
    }
    batch.last->key = batch.slab;
    return false;
}

/* The owner may change at any time, so a batch may reach a former owner, and come through here again. With
 * `take_full`, a full slab moves from its owner to the central cache. Returns the cache on whose remote free
 * list the batch went, or NULL. */
static struct pf_tcache *route(struct pf_free_batch batch, bool take_full)
{
    struct pf_tcache *own = pf_thread.cache, *central = &pf_heap.central.owner;
    struct pf_span *slab = batch.slab;
    for (;; take_full = true) {
        struct pf_tcache *owner = atomic_load_explicit(&slab->owner, memory_order_acquire);
        if (owner == &pf_heap.sparse.owner) {
            pf_sparse_put(batch);
            return NULL;
        }
        if (owner == own &&
            (pf_slab_is_partial_of(slab, own) || pf_slabs_adopt_full(&own->slabs, slab, own))) {
            free_local(own, batch);
            return NULL;
        }
        if ((owner == central || (take_full && slab->status == PF_SLAB_FULL)) && pf_central_free(batch))
            return NULL;
        if (owner != central && push_remote(owner, batch))
            return owner;
    }
}

void pf_remote_free_list(struct pf_block *blocks)
{
    while (blocks) {
        struct pf_free_batch batch = pf_free_batch_of(pf_pagemap_slab(blocks), blocks);
        for (blocks = blocks->next; blocks && pf_pagemap_slab(blocks) == batch.slab; blocks = blocks->next) {
            batch.last = blocks;
            batch.count++;
        }
        route(batch, false);
    }
}

static void route_all(struct pf_remote_batch *remote, bool take_full)
{
    for (struct pf_remote_batch *next; remote; remote = next) {
        next = remote->next;
        struct pf_span *slab = pf_pagemap_slab(remote);
        struct pf_block *first = (struct pf_block *)(slab->start + remote->first_offset);
        struct pf_free_batch batch = {slab, first, (struct pf_block *)remote, remote->count};
        batch.last->key = slab;
        route(batch, take_full);
    }
}

void pf_remote_drain(struct pf_tcache *cache)
{
    struct pf_remote_batch *first = atomic_load_explicit(&cache->remote_frees, memory_order_relaxed);
    while (first && first != CLOSED && !atomic_compare_exchange_weak(&cache->remote_frees, &first, NULL))
        continue;
    if (!first || first == CLOSED)
        return;
    atomic_store_explicit(&cache->remote_bytes, 0, memory_order_relaxed);
    route_all(first, cache != pf_thread.cache);
    atomic_store_explicit(&cache->remote_bytes_left, cache->remote_bytes, memory_order_relaxed);
}

/* An owner that has stopped allocating never drains its list, so the freeing thread does once it is long. */
void pf_remote_free_batch(struct pf_free_batch batch)
{
    struct pf_tcache *owner = route(batch, false);
    if (owner && owner->remote_bytes > 2 * owner->remote_bytes_left + PF_CHUNK)
        pf_remote_drain(owner);
}

void pf_remote_close(struct pf_tcache *cache)
{
    pf_central_abandon(cache);
    route_all(atomic_exchange(&cache->remote_frees, CLOSED), true);
    atomic_store_explicit(&cache->remote_bytes, 0, memory_order_relaxed);
}
