#include "heap/slabs.h"

#include "heap/debug.h"

size_t pf_slab_least_size(unsigned size_class)
{
    return pf_align_up(pf_class_sizes[size_class], PF_UNIT);
}

size_t pf_slab_full_size(unsigned size_class)
{
    size_t block = pf_class_sizes[size_class];
    return pf_align_up(pf_max(64 * PF_KIB / block, pf_min(32, 288 * PF_KIB / block)) * block, PF_UNIT);
}

size_t pf_slabs_next_size(struct pf_slabs *slabs, unsigned size_class)
{
    size_t block = pf_class_sizes[size_class];
    size_t blocks = pf_max(slabs->made[size_class] * PF_UNIT / 4, PF_UNIT) / block;
    size_t size = pf_min(pf_align_up(pf_max(blocks, 1) * block, PF_UNIT), pf_slab_full_size(size_class));
    slabs->made[size_class] = (uint8_t)pf_min(slabs->made[size_class] + size / PF_UNIT, UINT8_MAX);
    return size;
}

void pf_slab_format(struct pf_span *span, unsigned size_class)
{
    size_t block = pf_class_sizes[size_class];
    span->size_class = (uint8_t)size_class;
    atomic_store_explicit(&span->bin, (uint8_t)size_class, memory_order_relaxed);
    span->capacity = (uint32_t)(span->size / block);
    /* The space that the blocks leave over is used for the slab's colour. */
    size_t colours = pf_min(span->size % block / 64 + 1, 64);
    span->offset = size_class < PF_FIRST_ALIGNED_CLASS ? span->offset / 64 * colours / 64 * 64 : 0;
    span->free = NULL;
    span->gaps = NULL;
    span->used = span->carved = 0;
    atomic_store_explicit(&span->status, PF_SLAB_PARTIAL, memory_order_relaxed);
}

static size_t unused_in(const struct pf_span *slab)
{
    return (size_t)(slab->capacity - slab->used) * pf_class_sizes[slab->size_class];
}

void pf_slabs_attach(struct pf_slabs *slabs, struct pf_span *slab, struct pf_tcache *owner)
{
    pf_span_list_append(&slabs->partial[slab->size_class], slab);
    pf_slabs_count_unused(slabs, unused_in(slab));
    atomic_store_explicit(&slab->owner, owner, memory_order_release);
}

void pf_slabs_detach(struct pf_slabs *slabs, struct pf_span *slab)
{
    PF_IF_DEBUG(pf_debug_check_slab(slab));
    pf_span_list_remove(&slabs->partial[slab->size_class], slab);
    pf_slabs_count_unused(slabs, -unused_in(slab));
}

bool pf_slabs_adopt_full(struct pf_slabs *slabs, struct pf_span *slab, struct pf_tcache *owner)
{
    uint8_t full = PF_SLAB_FULL;
    if (!atomic_compare_exchange_strong(&slab->status, &full, PF_SLAB_ADOPTING))
        return false;
    pf_span_list_append(&slabs->partial[slab->size_class], slab);
    atomic_store_explicit(&slab->owner, owner, memory_order_release);
    atomic_store_explicit(&slab->status, PF_SLAB_PARTIAL, memory_order_release);
    return true;
}

/* Links about a base page of new blocks, so that a slab is touched only as far as it is used. */
static void carve(struct pf_span *slab)
{
    size_t size = pf_class_sizes[slab->size_class];
    size_t count = pf_min(pf_max(4 * PF_KIB / size, 1), slab->capacity - slab->carved);
    char *block = slab->start + slab->offset + slab->carved * size;
    slab->free = (struct pf_block *)block;
    for (size_t i = 1; i < count; i++, block += size)
        ((struct pf_block *)block)->next = (struct pf_block *)(block + size);
    ((struct pf_block *)block)->next = NULL;
    slab->carved += (uint32_t)count;
    for (struct pf_block *each = slab->free; PF_HEAP_DEBUG && each; each = each->next)
        pf_debug_poison(each, size);
}

struct pf_block *pf_slabs_take(struct pf_slabs *slabs, unsigned size_class, unsigned most, unsigned *count)
{
    struct pf_span *slab = slabs->partial[size_class];
    PF_IF_DEBUG(pf_debug_check_slab(slab));
    /* An empty slab starts over, so that its blocks come in address order again. */
    if (!slab->used) {
        slab->carved = 0;
        slab->free = NULL;
    }
    if (!slab->free)
        carve(slab);
    struct pf_block *blocks = slab->free;
    *count = slab->carved - slab->used;
    slab->free = NULL;
    if (*count > most) {
        struct pf_block *last = blocks;
        for (*count = 1; *count < most; ++*count)
            last = last->next;
        slab->free = last->next;
        last->next = NULL;
    }
    slab->used += *count;
    pf_slabs_count_unused(slabs, -(size_t)*count * pf_class_sizes[size_class]);
    if (slab->used == slab->capacity) {
        pf_span_list_remove(&slabs->partial[size_class], slab);
        atomic_store_explicit(&slab->status, PF_SLAB_FULL, memory_order_release);
    }
    return blocks;
}
