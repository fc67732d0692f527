#include "heap/sparse.h"

#include "heap/page_heap.h"
#include "os/page_sizes.h"
#include "pages/pages.h"
#include "pages/usage.h"

/* A bit stands for 16 bytes, or for 64 in a large slab. */
enum { WORDS = 80, BITS = 64 * WORDS, MOST_UNITS = 128 };

struct pf_gaps {
    atomic_uint_least64_t used[WORDS];
    atomic_uint_least64_t last[WORDS]; /* the last bit of each block. Read with no lock, for live blocks */
    uint64_t purged[MOST_UNITS / 64];
    unsigned shift, count;
    size_t largest;       /* gap, in bytes */
    bool is_purged;       /* nothing has been freed since */
    bool is_being_purged; /* and so on no list */
    struct pf_gaps *next_spare;
};

static struct pf_sparse_state *const sparse = &pf_heap.sparse;

static uint64_t word_at(const atomic_uint_least64_t *bits, size_t word)
{
    return atomic_load_explicit(&bits[word], memory_order_relaxed);
}

static void set_bits(atomic_uint_least64_t *bits, size_t from, size_t to, bool value)
{
    while (from < to) {
        size_t count = pf_min(to - from, 64 - from % 64);
        uint64_t mask = (UINT64_MAX >> (64 - count)) << from % 64, word = word_at(bits, from / 64);
        atomic_store_explicit(&bits[from / 64], value ? word | mask : word & ~mask, memory_order_relaxed);
        from += count;
    }
}

/* The first bit from `from` on that has `value`, or `end`. */
static size_t find_bit(const atomic_uint_least64_t *bits, size_t from, size_t end, bool value)
{
    for (; from < end; from = (from | 63) + 1) {
        uint64_t rest = (value ? word_at(bits, from / 64) : ~word_at(bits, from / 64)) >> from % 64;
        if (rest)
            return pf_min(from + (size_t)__builtin_ctzl(rest), end);
    }
    return end;
}

/* Where the gap starts that reaches up to `at`. */
static size_t gap_start(const struct pf_gaps *gaps, size_t at)
{
    for (; at; at = (at - 1) / 64 * 64) {
        uint64_t below = word_at(gaps->used, (at - 1) / 64) << (63 - (at - 1) % 64);
        if (below)
            return at - (size_t)__builtin_clzl(below);
    }
    return 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): declarators */
#define EACH_GAP(gaps, from, to)                                                                             \
    for (size_t from, to = 0; ((from) = find_bit((gaps)->used, to, (gaps)->count, false)) < (gaps)->count && \
                              ((to) = find_bit((gaps)->used, from, (gaps)->count, true));)
/* NOLINTEND(bugprone-macro-parentheses) */

static unsigned bin_of(size_t bytes)
{
    return bytes ? 63 - (unsigned)__builtin_clzl(bytes) : 0;
}

static struct pf_span **list_of(const struct pf_span *slab)
{
    return &sparse->lists[slab->gaps->shift > 4][slab->gaps->is_purged][bin_of(slab->gaps->largest)];
}

static void insert_free(struct pf_span *slab)
{
    pf_span_list_append(list_of(slab), slab);
    sparse->filled_bins[slab->gaps->shift > 4] |= 1U << bin_of(slab->gaps->largest);
}

static void find_largest_gap(struct pf_gaps *gaps)
{
    gaps->largest = 0;
    EACH_GAP (gaps, from, to) {
        gaps->largest = pf_max(gaps->largest, (to - from) << gaps->shift);
    }
}

static size_t bit_of(const struct pf_span *slab, const void *address)
{
    return (size_t)((const char *)address - slab->start) >> slab->gaps->shift;
}

static void mark_block(struct pf_span *slab, size_t first, size_t count, bool used)
{
    set_bits(slab->gaps->used, first, first + count, used);
    set_bits(slab->gaps->last, first + count - 1, first + count, used);
    slab->used = (uint32_t)(used ? slab->used + count : slab->used - count);
}

static struct pf_gaps *new_gaps(void)
{
    struct pf_gaps *gaps = sparse->spare_gaps;
    if (!gaps)
        return pf_metadata_alloc(&sparse->metadata, sizeof *gaps);
    sparse->spare_gaps = gaps->next_spare;
    return gaps;
}

bool pf_sparse_adopt(struct pf_slabs *from, struct pf_span *slab)
{
    size_t size = pf_class_sizes[slab->size_class];
    unsigned shift = slab->size <= (size_t)BITS * 16 ? 4 : 6;
    if (slab->size >> shift > BITS || size % (1U << shift))
        return false;
    pf_heap_lock(&sparse->lock);
    struct pf_gaps *gaps = new_gaps();
    if (gaps) {
        pf_slabs_detach(from, slab);
        *gaps = (struct pf_gaps){.shift = shift, .count = (unsigned)(slab->size >> shift)};
        slab->gaps = gaps;
        slab->used = 0;
        for (size_t i = 0; i < slab->carved; i++)
            mark_block(slab, (slab->offset + i * size) >> shift, size >> shift, true);
        for (const struct pf_block *block = slab->free; block; block = block->next)
            mark_block(slab, bit_of(slab, block), size >> shift, false);
        find_largest_gap(gaps);
        insert_free(slab);
        sparse->unused_bytes += slab->size - ((size_t)slab->used << shift);
        atomic_store_explicit(&slab->bin, 0, memory_order_relaxed);
        atomic_store_explicit(&slab->owner, &sparse->owner, memory_order_release);
    }
    pf_heap_unlock(&sparse->lock);
    return gaps;
}

/* Links blocks from the slab's gaps to `*end`, and returns where the list now ends. */
static struct pf_block **carve(struct pf_span *slab, size_t size, unsigned most, unsigned *count,
                               struct pf_block **end)
{
    struct pf_gaps *gaps = slab->gaps;
    size_t bits = (size + (1U << gaps->shift) - 1) >> gaps->shift;
    size_t alignment = pf_max(pf_min(size & -size, PF_NATURAL_ALIGNMENT_MAX) >> gaps->shift, 1);
    EACH_GAP (gaps, from, to) {
        for (size_t at = pf_align_up(from, alignment); at + bits <= to && *count < most;
             at += bits, ++*count) {
            mark_block(slab, at, bits, true);
            sparse->unused_bytes -= bits << gaps->shift;
            for (size_t unit = (at << gaps->shift) / PF_UNIT; unit * PF_UNIT < (at + bits) << gaps->shift;
                 unit++)
                gaps->purged[unit / 64] &= ~((uint64_t)1 << unit % 64);
            *end = (struct pf_block *)(slab->start + (at << gaps->shift));
            PF_IF_DEBUG(pf_debug_poison(*end, size));
            end = &(*end)->next;
        }
    }
    return end;
}

/* The smallest gaps that are sure to fit come first, and among them those that have not been purged. */
static struct pf_block *take(bool coarse, size_t size, unsigned most, unsigned *count)
{
    unsigned bin = bin_of(pf_align_up(size, 64) + (size % 32 ? 0 : 48) - 1) + 1;
    if (!(atomic_load_explicit(&sparse->filled_bins[coarse], memory_order_relaxed) >> bin))
        return NULL;
    struct pf_block *blocks = NULL;
    pf_heap_lock(&sparse->lock);
    for (; bin < PF_SPARSE_BINS && !*count; bin++) {
        struct pf_span *slab = sparse->lists[coarse][false][bin] ? sparse->lists[coarse][false][bin]
                                                                 : sparse->lists[coarse][true][bin];
        if (!slab) {
            sparse->filled_bins[coarse] &= ~(1U << bin);
            continue;
        }
        pf_span_list_remove(list_of(slab), slab);
        *carve(slab, size, most, count, &blocks) = NULL;
        find_largest_gap(slab->gaps);
        /* It stays first, so that the others keep their gaps whole. */
        insert_free(slab);
        *list_of(slab) = slab;
    }
    pf_heap_unlock(&sparse->lock);
    return blocks;
}

struct pf_block *pf_sparse_take(unsigned size_class, unsigned most, unsigned *count)
{
    size_t size = pf_class_sizes[size_class];
    *count = 0;
    if (size_class >= PF_FIRST_ALIGNED_CLASS)
        return NULL;
    struct pf_block *blocks = take(false, size, most, count);
    return blocks || pf_align_up(size, 64) - size > size / 8 ? blocks : take(true, size, most, count);
}

size_t pf_sparse_block_size(const struct pf_span *slab, const void *block)
{
    const struct pf_gaps *gaps = slab->gaps;
    size_t first = bit_of(slab, block);
    if (find_bit(gaps->used, first, first + 1, true) != first)
        return 0;
    return (find_bit(gaps->last, first, gaps->count, true) + 1 - first) << gaps->shift;
}

/* Puts the slab back on its list, or frees it if it is empty. */
static void unlock_and_requeue(struct pf_span *slab)
{
    bool is_empty = !slab->used;
    if (is_empty) {
        sparse->unused_bytes -= slab->size;
        slab->gaps->next_spare = sparse->spare_gaps;
        sparse->spare_gaps = slab->gaps;
        atomic_store_explicit(&slab->owner, NULL, memory_order_relaxed);
    } else {
        insert_free(slab);
    }
    pf_heap_unlock(&sparse->lock);
    if (is_empty)
        pf_page_heap_free(slab);
}

void pf_sparse_put(struct pf_free_batch batch)
{
    struct pf_span *slab = batch.slab;
    pf_heap_lock(&sparse->lock);
    struct pf_gaps *gaps = slab->gaps;
    if (!gaps->is_being_purged)
        pf_span_list_remove(list_of(slab), slab);
    for (const struct pf_block *block = batch.first; batch.count--; block = block->next) {
        size_t first = bit_of(slab, block), size = pf_sparse_block_size(slab, block),
               bits = size >> gaps->shift;
        if (!size)
            continue;
        mark_block(slab, first, bits, false);
        sparse->unused_bytes += size;
        size_t around = find_bit(gaps->used, first, gaps->count, true) - gap_start(gaps, first);
        gaps->largest = pf_max(gaps->largest, around << gaps->shift);
    }
    gaps->is_purged = false;
    if (gaps->is_being_purged)
        pf_heap_unlock(&sparse->lock);
    else
        unlock_and_requeue(slab);
}

size_t pf_sparse_unused_bytes(void)
{
    return sparse->unused_bytes;
}

static bool is_purged(const struct pf_gaps *gaps, size_t from, size_t to)
{
    for (size_t unit = from / PF_UNIT; unit < to / PF_UNIT; unit++)
        if (!(gaps->purged[unit / 64] >> unit % 64 & 1))
            return false;
    return true;
}

/* The slab is on no list, so its gaps can only grow. Returns the bytes purged, or SIZE_MAX if madvise fails.
 */
static size_t purge_slab(struct pf_span *slab)
{
    struct pf_gaps *gaps = slab->gaps;
    size_t page = pf_os_base_page_size(), purged = 0;
    EACH_GAP (gaps, from, to) {
        char *start = (char *)pf_align_up((uintptr_t)slab->start + (from << gaps->shift), page);
        char *end = (char *)pf_align_down((uintptr_t)slab->start + (to << gaps->shift), page);
        if (start >= end || is_purged(gaps, (size_t)(start - slab->start), (size_t)(end - slab->start)))
            continue;
        /* The lock orders this after the frees that the search saw. */
        pf_heap_lock(&sparse->lock);
        for (size_t unit = (size_t)(start - slab->start) / PF_UNIT; slab->start + unit * PF_UNIT < end;
             unit++)
            gaps->purged[unit / 64] |= (uint64_t)1 << unit % 64;
        pf_heap_unlock(&sparse->lock);
        if (!pf_pages_discard(start, (size_t)(end - start)))
            return SIZE_MAX;
        purged += (size_t)(end - start);
    }
    return purged;
}

size_t pf_sparse_purge(size_t goal)
{
    size_t purged = 0;
    if (sparse->unused_bytes)
        pf_usage_before_release();
    for (unsigned bin = PF_SPARSE_BINS;
         sparse->unused_bytes && purged < goal && bin > bin_of(pf_os_base_page_size());) {
        pf_heap_lock(&sparse->lock);
        struct pf_span *slab = sparse->lists[true][false][bin - 1] ? sparse->lists[true][false][bin - 1]
                                                                   : sparse->lists[false][false][bin - 1];
        if (!slab) {
            pf_heap_unlock(&sparse->lock);
            bin--;
            continue;
        }
        pf_span_list_remove(list_of(slab), slab);
        slab->gaps->is_being_purged = slab->gaps->is_purged = true;
        pf_heap_unlock(&sparse->lock);
        size_t gone = purge_slab(slab);
        pf_heap_lock(&sparse->lock);
        slab->gaps->is_being_purged = false;
        unlock_and_requeue(slab);
        if (gone == SIZE_MAX)
            break;
        purged += gone;
    }
    return purged;
}
