#include "heap/handover.h"

#include "heap/sparse.h"

/* A chain in an inbox. It is written over the chain's last block, so the owner touches no other. */
struct __attribute__((may_alias)) pf_parcel {
    struct pf_parcel *next;
    uint32_t first_offset; /* in the slab */
    uint32_t count;
};

/* The inbox of a cache that has no thread. */
#define CLOSED ((struct pf_parcel *)1)

/* Guards the orphanage, and any change of a slab's owner to or from it. No arena is called under it. */
static struct pf_lock orphanage_lock;
static struct pf_cache orphanage;
static atomic_bool has_orphans[PF_CLASSES]; /* a hint that a class may have an open slab */

static void return_slab(struct pf_span *slab)
{
    atomic_store_explicit(&slab->owner, NULL, memory_order_relaxed);
    pf_spans_give(slab);
}

void pf_handover_retire(struct pf_cache *cache, struct pf_span *slab)
{
    pf_slabs_detach(&cache->slabs, slab);
    cache->slabs_emptied++;
    return_slab(slab);
}

/* The last open slab of a class stays, or a thread could take and return it with every block. */
static void put_own(struct pf_cache *cache, struct pf_chain chain)
{
    struct pf_span *slab = chain.slab;
    if (pf_slabs_put(&cache->slabs, chain) && slab->next != slab)
        pf_handover_retire(cache, slab);
}

/* Returns false if the slab is neither the orphanage's nor full. */
static bool put_orphan(struct pf_chain chain)
{
    struct pf_span *slab = chain.slab;
    pf_heap_lock(&orphanage_lock);
    bool orphan = pf_slab_is_open_to(slab, &orphanage) || pf_slabs_claim(&orphanage.slabs, slab, &orphanage);
    bool empty = orphan && pf_slabs_put(&orphanage.slabs, chain);
    if (empty)
        pf_slabs_detach(&orphanage.slabs, slab);
    else if (orphan && !has_orphans[slab->size_class])
        has_orphans[slab->size_class] = true;
    pf_heap_unlock(&orphanage_lock);
    if (empty)
        return_slab(slab);
    return orphan;
}

/* Returns false if the inbox is closed. */
static bool post(struct pf_cache *owner, struct pf_chain chain)
{
    struct pf_parcel *parcel = (struct pf_parcel *)chain.last;
    parcel->first_offset = (uint32_t)((char *)chain.first - chain.slab->start);
    parcel->count = chain.count;
    owner->backlog += (size_t)chain.count * pf_class_sizes[chain.slab->size_class];
    struct pf_parcel *first = atomic_load_explicit(&owner->inbox, memory_order_acquire);
    while (first != CLOSED) {
        parcel->next = first;
        if (atomic_compare_exchange_weak(&owner->inbox, &first, parcel))
            return true;
    }
    chain.last->mark = chain.slab;
    return false;
}

/* The owner may change at any time, so a chain may reach a former owner, and come through here again. With
 * `orphan`, a full slab is taken from its owner. Returns the cache whose inbox got the chain, or NULL. */
static struct pf_cache *deliver(struct pf_chain chain, bool orphan)
{
    struct pf_cache *own = pf_thread.cache;
    struct pf_span *slab = chain.slab;
    for (;; orphan = true) {
        struct pf_cache *owner = atomic_load_explicit(&slab->owner, memory_order_acquire);
        if (owner == &pf_sparse_owner) {
            pf_sparse_put(chain);
            return NULL;
        }
        if (owner == own && (pf_slab_is_open_to(slab, own) || pf_slabs_claim(&own->slabs, slab, own))) {
            put_own(own, chain);
            return NULL;
        }
        if ((owner == &orphanage || (orphan && slab->standing == PF_SLAB_FULL)) && put_orphan(chain))
            return NULL;
        if (owner != &orphanage && post(owner, chain))
            return owner;
    }
}

void pf_handover_blocks(struct pf_block *blocks)
{
    while (blocks) {
        struct pf_chain chain = pf_chain_of(pf_map_slab(blocks), blocks);
        for (blocks = blocks->next; blocks && pf_map_slab(blocks) == chain.slab; blocks = blocks->next) {
            chain.last = blocks;
            chain.count++;
        }
        deliver(chain, false);
    }
}

static void open_parcels(struct pf_parcel *parcel, bool orphan)
{
    for (struct pf_parcel *next; parcel; parcel = next) {
        next = parcel->next;
        struct pf_span *slab = pf_map_slab(parcel);
        struct pf_block *first = (struct pf_block *)(slab->start + parcel->first_offset);
        struct pf_chain chain = {slab, first, (struct pf_block *)parcel, parcel->count};
        chain.last->mark = slab;
        deliver(chain, orphan);
    }
}

void pf_handover_read_inbox(struct pf_cache *cache)
{
    struct pf_parcel *first = atomic_load_explicit(&cache->inbox, memory_order_relaxed);
    while (first && first != CLOSED && !atomic_compare_exchange_weak(&cache->inbox, &first, NULL))
        continue;
    if (!first || first == CLOSED)
        return;
    atomic_store_explicit(&cache->backlog, 0, memory_order_relaxed);
    open_parcels(first, cache != pf_thread.cache);
    atomic_store_explicit(&cache->backlog_left, cache->backlog, memory_order_relaxed);
}

/* An owner that has stopped allocating never reads its inbox, and its slabs would stay for good. */
void pf_handover_chain(struct pf_chain chain)
{
    struct pf_cache *owner = deliver(chain, false);
    if (owner && owner->backlog > 2 * owner->backlog_left + PF_FRAME)
        pf_handover_read_inbox(owner);
}

static void move_slab(struct pf_span *slab, struct pf_cache *from, struct pf_cache *to)
{
    pf_slabs_detach(&from->slabs, slab);
    pf_slabs_attach(&to->slabs, slab, to);
}

void pf_handover_abandon(struct pf_cache *cache)
{
    struct pf_span *empty = NULL;
    pf_heap_lock(&orphanage_lock);
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++) {
        for (struct pf_span *slab; (slab = cache->slabs.open[size_class]);) {
            if (slab->used) {
                move_slab(slab, cache, &orphanage);
                has_orphans[size_class] = true;
                continue;
            }
            pf_slabs_detach(&cache->slabs, slab);
            slab->next = empty;
            empty = slab;
        }
    }
    pf_heap_unlock(&orphanage_lock);
    for (struct pf_span *next; empty; empty = next) {
        next = empty->next;
        return_slab(empty);
    }
}

/* Its full slabs stay as they are, until a free finds the inbox closed and claims one. */
void pf_handover_close(struct pf_cache *cache)
{
    pf_handover_abandon(cache);
    open_parcels(atomic_exchange(&cache->inbox, CLOSED), true);
    atomic_store_explicit(&cache->backlog, 0, memory_order_relaxed);
}

/* A slab that is still being carved for the first time has no survivors, but just a few first blocks. */
static bool is_thin(const struct pf_span *slab, unsigned quarters)
{
    return slab->used && slab->size >= 16 * PF_KIB && 4 * slab->used <= quarters * slab->carved;
}

void pf_handover_make_sparse(unsigned quarters)
{
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++) {
        if (!has_orphans[size_class])
            continue;
        pf_heap_lock(&orphanage_lock);
        struct pf_span *slab = orphanage.slabs.open[size_class], *last = slab ? slab->previous : NULL;
        for (struct pf_span *next; slab; slab = next) {
            next = slab == last ? NULL : slab->next;
            if (is_thin(slab, quarters))
                pf_sparse_adopt(&orphanage.slabs, slab);
        }
        pf_heap_unlock(&orphanage_lock);
    }
}

void pf_handover_adopt(struct pf_cache *cache, unsigned size_class, size_t largest)
{
    if (!atomic_load_explicit(&has_orphans[size_class], memory_order_relaxed))
        return;
    pf_heap_lock(&orphanage_lock);
    struct pf_span *slab = orphanage.slabs.open[size_class];
    if (!slab)
        has_orphans[size_class] = false;
    else if (slab->size <= largest)
        move_slab(slab, &orphanage, cache);
    pf_heap_unlock(&orphanage_lock);
}

struct pf_block *pf_handover_lend(unsigned size_class, struct pf_span *fresh, unsigned most, unsigned *count)
{
    pf_heap_lock(&orphanage_lock);
    if (fresh) {
        pf_slabs_attach(&orphanage.slabs, fresh, &orphanage);
        /* It goes before any that has come meanwhile, since only a free would ever return it. */
        orphanage.slabs.open[size_class] = fresh;
    }
    struct pf_block *blocks =
        orphanage.slabs.open[size_class] ? pf_slabs_take(&orphanage.slabs, size_class, most, count) : NULL;
    pf_heap_unlock(&orphanage_lock);
    return blocks;
}

bool pf_handover_holds(const struct pf_span *slab, const struct pf_block *block)
{
    if (atomic_load_explicit(&slab->owner, memory_order_relaxed) != &orphanage)
        return false;
    pf_heap_lock(&orphanage_lock);
    bool holds = pf_slab_is_open_to(slab, &orphanage) && pf_blocks_include(slab->free, SIZE_MAX, block);
    pf_heap_unlock(&orphanage_lock);
    return holds;
}

size_t pf_handover_unused_bytes(void)
{
    return orphanage.slabs.unused_bytes;
}

void pf_handover_lock(void)
{
    pf_heap_lock(&orphanage_lock);
}

void pf_handover_unlock(void)
{
    pf_heap_unlock(&orphanage_lock);
}
