#include "model/workload.h"

#include "heap/heap.h"
#include "model/blocks.h"
#include "model/kernel.h"
#include "model/random.h"
#include "support/cases.h"

#include <stdatomic.h>

enum { OWN_SLOTS = 256, EXCHANGE_SLOTS = 32, LONGEST_BATCH = 3000, CHILDS_STEPS = 200 };

struct workload workload;

struct batch {
    size_t count;
    struct block blocks[];
};

static struct batch *_Atomic exchange[EXCHANGE_SLOTS];
static _Thread_local bool in_child, in_hook;

/* Even over the powers of two, and often at or next to a round size, where classes and spans change. */
static size_t size_up_to(size_t most)
{
    size_t scale = (size_t)1 << below(64 - (size_t)__builtin_clzl(most));
    size_t size = scale + below(scale);
    if (one_in(3))
        size = scale + scale / 4 * below(4) + 64 * below(2) + below(3) - 1;
    return pf_min(size, most);
}

static size_t any_size(void)
{
    if (one_in(workload.rarity))
        return workload.largest >> below(6) | below(workload.largest >> 6);
    return size_up_to(one_in(8) ? pf_min(workload.largest, MIB / 2) : 2048);
}

static struct block any_block(size_t size)
{
    switch (below(8)) {
    case 0:
    case 1:
        return block_alloc_zeroed(size);
    case 2:
        return block_alloc_aligned(size, (size_t)1 << below(one_in(32) && workload.largest > MIB ? 24 : 15));
    default:
        return block_alloc(size);
    }
}

static struct batch *new_batch(size_t count)
{
    struct batch *batch = malloc(sizeof *batch + count * sizeof batch->blocks[0]);
    REQUIRE(batch);
    batch->count = count;
    return batch;
}

/* Forwards, backwards, or every other block first. */
static void free_batch(struct batch *batch)
{
    size_t count = batch ? batch->count : 0, order = below(3);
    for (size_t i = 0; order == 2 && i < count; i += 2)
        block_free(&batch->blocks[i]);
    for (size_t i = 0; i < count; i++)
        block_free(&batch->blocks[order == 1 ? count - 1 - i : i]);
    free(batch);
}

/* Leaves a batch for any thread, and frees the one that it finds. It may keep a block of that. */
static void trade(struct batch *batch, struct block *slot)
{
    batch = atomic_exchange(&exchange[below(EXCHANGE_SLOTS)], batch);
    if (batch && !slot->start) {
        struct block *kept = &batch->blocks[below(batch->count)];
        *slot = *kept;
        *kept = (struct block){0};
    }
    free_batch(batch);
}

static void pass_on(struct block *slot)
{
    struct batch *batch = new_batch(1);
    batch->blocks[0] = *slot;
    *slot = (struct block){0};
    trade(batch, slot);
}

/* Enough equal blocks to fill slabs and remote free lists. */
static void burst(struct block *slot)
{
    size_t size = size_up_to(40000), bytes = pf_min(workload.largest, 4 * MIB);
    struct batch *batch = new_batch(1 + below(pf_min(bytes / pf_max(size, 1) + 1, LONGEST_BATCH)));
    for (size_t i = 0; i < batch->count; i++)
        batch->blocks[i] = block_alloc(size);
    if (one_in(2))
        trade(batch, slot);
    else
        free_batch(batch);
}

static void grow(struct block *slot)
{
    for (size_t times = 1 + below(4); times && slot->size < workload.largest; times--)
        block_resize(slot, slot->size + 1 + below(slot->size / 2 + 16));
}

static void step(struct block *own);

/* The child has every block, its parent's and those of threads that it lacks. */
static void fork_and_go_on(struct block *own)
{
    pid_t child = fork();
    if (child == 0) {
        in_child = true;
        alarm(200);
        for (size_t i = 0; i < CHILDS_STEPS; i++)
            step(own);
        for (size_t i = 0; i < OWN_SLOTS; i++)
            block_free(&own[i]);
        workload_drain();
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
}

static void rare_step(struct block *own)
{
    static const unsigned failure_periods[] = {0, 0, 1, 2, 3, 10};
    size_t pick = below(40);
    if (pick < 10) {
        burst(&own[below(OWN_SLOTS)]);
    } else if (pick < 20) {
        kernel_pass_time((unsigned)below(PF_HEAP_DECAY_MS));
    } else if (pick < 23) {
        pf_heap_decay();
    } else if (pick < 25) {
        pf_heap_trim();
    } else if (pick < 27) {
        struct pf_heap_totals totals = pf_heap_totals();
        REQUIRE(totals.in_use <= totals.mapped);
    } else if (pick < 39) {
        kernel_fail_every(workload.failures ? failure_periods[below(PF_COUNT(failure_periods))] : 0);
    } else if (workload.forks && !in_child) {
        fork_and_go_on(own);
    }
}

static void step(struct block *own)
{
    struct block *slot = &own[below(OWN_SLOTS)];
    size_t pick = below(100);
    if (pick < 2)
        rare_step(own);
    else if (!slot->start)
        *slot = any_block(any_size());
    else if (pick < 12)
        block_resize(slot, any_size());
    else if (pick < 22)
        grow(slot);
    else if (pick < 42)
        pass_on(slot);
    else if (pick < 52)
        block_free_protected(slot);
    else
        block_free(slot);
}

void workload_run(size_t steps)
{
    struct block own[OWN_SLOTS] = {{0}};
    kernel_fail_every(workload.failures && one_in(3) ? 1 + (unsigned)below(3) : 0);
    for (size_t i = 0; i < steps; i++)
        step(own);
    for (size_t i = 0; i < OWN_SLOTS; i++) {
        if (own[i].start && one_in(4))
            pass_on(&own[i]);
        block_free(&own[i]);
    }
}

void workload_drain(void)
{
    for (size_t i = 0; i < EXCHANGE_SLOTS; i++)
        free_batch(atomic_exchange(&exchange[i], NULL));
}

void workload_hook(void)
{
    if (in_hook)
        return;
    in_hook = true;
    struct block blocks[4];
    for (size_t i = 0; i < PF_COUNT(blocks); i++)
        blocks[i] = any_block(size_up_to(100000));
    for (size_t i = 0; i < PF_COUNT(blocks); i++)
        block_free(&blocks[i]);
    in_hook = false;
}
