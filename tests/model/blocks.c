#include "model/blocks.h"

#include "heap/heap.h"
#include "heap/thread_cache.h"
#include "model/kernel.h"
#include "model/ledger.h"
#include "model/random.h"
#include "support/cases.h"

#include <errno.h>
#include <sys/mman.h>

/* Around each call of the heap. */
static size_t begin_call(void)
{
    errno = EDOM;
    return kernel_refusals;
}

static void end_call(size_t refusals_before, bool succeeded)
{
    REQUIRE(errno == EDOM);
    REQUIRE(succeeded || kernel_refusals > refusals_before);
}

/* The pattern is in every word at either end, and between them in at least one word of each page. */
static size_t next_word(size_t at, size_t words)
{
    enum { EDGE = 32, STRIDE = 509 };
    return at < EDGE || at + EDGE >= words ? at + 1 : pf_min(at + STRIDE, words - EDGE);
}

static uint64_t word_at(const struct block *block, size_t at)
{
    return block->pattern * (2 * at + 1);
}

/* Whether the first `size` bytes at `start` are what `block` held. */
static bool holds(const char *start, size_t size, const struct block *block)
{
    for (size_t at = 0; at < size / 8; at = next_word(at, block->size / 8))
        if (((const uint64_t *)start)[at] != word_at(block, at))
            return false;
    return true;
}

static struct block enter(char *start, size_t size, size_t alignment)
{
    if (!start)
        return (struct block){0};
    REQUIRE((uintptr_t)start % pf_max(alignment, 16) == 0);
    struct block block = {start, pf_heap_usable_size(start), random_word() | 1};
    REQUIRE(block.size >= size && block.size >= 8);
    REQUIRE(pf_heap_owns(start) && pf_heap_owns(start + block.size - 1));
    bool overlaps_no_live_block = ledger_enter(start, block.size);
    REQUIRE(overlaps_no_live_block);
    for (size_t at = 0; at < block.size / 8; at = next_word(at, block.size / 8))
        ((uint64_t *)start)[at] = word_at(&block, at);
    return block;
}

struct block block_alloc(size_t size)
{
    size_t call = begin_call();
    char *start = pf_tcache_try_alloc(size);
    if (!start)
        start = pf_heap_alloc(size);
    end_call(call, start);
    return enter(start, size, 1);
}

/* Without a sanitizer's shadow of every byte. */
__attribute__((no_sanitize("address", "thread", "undefined"))) static bool is_zero(const char *start,
                                                                                   size_t size)
{
    uint64_t any = 0;
    for (size_t at = 0; at < size / 8; at++)
        any |= ((const uint64_t *)start)[at];
    for (size_t at = size - size % 8; at < size; at++)
        any |= (unsigned char)start[at];
    return !any;
}

struct block block_alloc_zeroed(size_t size)
{
    size_t call = begin_call();
    char *start = pf_heap_alloc_zeroed(size);
    end_call(call, start);
    REQUIRE(!start || is_zero(start, size));
    return enter(start, size, 1);
}

struct block block_alloc_aligned(size_t size, size_t alignment)
{
    size_t call = begin_call();
    char *start = pf_heap_alloc_aligned(size, alignment);
    end_call(call, start);
    return enter(start, size, alignment);
}

void block_check(const struct block *block)
{
    REQUIRE(!block->start || pf_heap_usable_size(block->start) == block->size);
    REQUIRE(holds(block->start, block->size, block));
}

void block_resize(struct block *block, size_t size)
{
    if (!block->start) {
        *block = block_alloc(size);
        return;
    }
    block_check(block);
    ledger_remove(block->start, block->size);
    size_t call = begin_call();
    char *start = pf_heap_resize(block->start, pf_max(size, 1));
    end_call(call, start);
    if (start) {
        REQUIRE(holds(start, pf_min(size, block->size), block));
        *block = enter(start, size, 1);
    } else {
        REQUIRE(size > block->size && ledger_enter(block->start, block->size));
        block_check(block);
    }
}

static void give_back(struct block *block)
{
    ledger_remove(block->start, block->size);
    size_t call = begin_call();
    REQUIRE(pf_tcache_try_free(block->start) || pf_heap_free(block->start));
    end_call(call, true);
    *block = (struct block){0};
}

void block_free(struct block *block)
{
    block_check(block);
    if (block->start)
        give_back(block);
}

void block_free_protected(struct block *block)
{
    size_t page = base_page();
    block_check(block);
    if (block->size > pf_max(MIB / 4, 2 * page)) {
        char *inside = (char *)pf_align_up((uintptr_t)block->start + below(block->size - 2 * page), page);
        REQUIRE(mprotect(inside, page, PROT_NONE) == 0);
        pf_heap_mark_altered(inside, page);
    }
    if (block->start)
        give_back(block);
}
