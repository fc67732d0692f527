/* Blocks of 2^k to 2^(k+1) bytes have their own direct-mapped table, with a slot for each 2^k bytes of
 * address space. Two live blocks collide only if their addresses alias in the table. An address is at most
 * two slots past the start of its block. Samples are processed some time after they were taken, when a
 * temporary array may have been replaced by another. So a large block that is overwritten is first copied to
 * a history ring. */
#include "sample/blocks.h"

#include "os/vm.h"

#include <stdatomic.h>

enum { FIRST_LEVEL = 12, FIRST_WITH_HISTORY = 15, LEVELS = 48, HISTORY = 1 << 14, DEEPEST_SEARCH = 256 };

struct block {
    uint64_t start, size, time_ns;
    uint32_t site;
    uint32_t replaced; /* the history index, from 1, of the block that it replaced; or 0 */
};

/* Slots are not locked. If two writers collide, a sample is at worst attributed to the wrong site. */
struct slot {
    atomic_uint_least64_t words[4];
};

static struct slot *levels[LEVELS], *history;
static atomic_uint history_count;

static size_t slots_at(unsigned level)
{
    return level >= 30 ? 1024 : level >= 19 ? 16384 : (size_t)1 << pf_min(33 - level, 17);
}

bool pf_blocks_setup(void)
{
    size_t count = HISTORY;
    for (unsigned level = FIRST_LEVEL; level < LEVELS; level++)
        count += slots_at(level);
    if (history || !(history = pf_vm_map_table(count * sizeof *history)))
        return history;
    count = HISTORY;
    for (unsigned level = FIRST_LEVEL; level < LEVELS; count += slots_at(level++))
        levels[level] = history + count;
    return true;
}

static struct block load(const struct slot *slot)
{
    uint64_t words[4];
    for (size_t i = 0; i < 4; i++)
        words[i] = atomic_load_explicit(&slot->words[i], memory_order_relaxed);
    return (struct block){words[0], words[1], words[2], (uint32_t)words[3], (uint32_t)(words[3] >> 32)};
}

static void store(struct slot *slot, struct block block)
{
    uint64_t words[4] = {block.start, block.size, block.time_ns, block.site | (uint64_t)block.replaced << 32};
    for (size_t i = 0; i < 4; i++)
        atomic_store_explicit(&slot->words[i], words[i], memory_order_relaxed);
}

/* Thread arenas lie a power of two apart and fill alike, so the high address bits are hashed in to avoid
 * aliasing. */
static struct slot *slot_at(unsigned level, uintptr_t number)
{
    int bits = __builtin_ctzll(slots_at(level));
    uint64_t shift = (number >> bits) * 0x9e3779b97f4a7c15U >> (64 - bits);
    return &levels[level][(number + shift) & (slots_at(level) - 1)];
}

void pf_blocks_enter(uintptr_t start, size_t size, unsigned site, uint64_t time_ns)
{
    struct block block = {start, pf_max(size, PF_SMALLEST_BLOCK), time_ns, site, 0};
    unsigned level = 63 - (unsigned)__builtin_clzll(block.size);
    if (level >= LEVELS)
        return;
    struct slot *slot = slot_at(level, start >> level);
    if (level >= FIRST_WITH_HISTORY && load(slot).site) {
        block.replaced = ++history_count;
        store(&history[block.replaced % HISTORY], load(slot));
    }
    store(slot, block);
}

/* What the slot held at that time, or else the oldest that is still known. */
static struct block block_at(const struct slot *slot, uint64_t time_ns)
{
    struct block block = load(slot);
    for (int depth = 0; depth < DEEPEST_SEARCH && block.time_ns > time_ns; depth++) {
        if (!block.replaced || history_count - block.replaced >= HISTORY)
            break;
        block = load(&history[block.replaced % HISTORY]);
    }
    return block;
}

/* The latest block from before the moment wins, and else the earliest from after it. */
static bool is_better(const struct block *block, const struct block *best, uint64_t time_ns)
{
    if (!best->site)
        return true;
    return best->time_ns <= time_ns ? block->time_ns <= time_ns && block->time_ns > best->time_ns
                                    : block->time_ns < best->time_ns;
}

unsigned pf_blocks_site_at(uintptr_t address, uint64_t time_ns)
{
    struct block best = {0};
    for (unsigned level = FIRST_LEVEL; history && level < LEVELS; level++) {
        for (uintptr_t back = 0; back <= 2; back++) {
            struct block block = block_at(slot_at(level, (address >> level) - back), time_ns);
            if (address - block.start < block.size && is_better(&block, &best, time_ns))
                best = block;
        }
    }
    return best.site;
}
