#include "sample/sites.h"

#include "heap/size_classes.h"
#include "os/process.h"
#include "os/vm.h"
#include "sample/blocks.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>

enum {
    PROBES = 32,
    OWN_FRAMES = 8,
    UNWIND_COST_NS = 400000,
    MOST_SAVED_NS = 256 * UNWIND_COST_NS,
    CACHE_SIZE = 8
};

static atomic_bool recording;

/* A hash table keyed by the hash of the frames. The thread that stores the hash fills in the entry and sets
 * `ready`. */
static struct entry {
    atomic_uint_least64_t hash;
    atomic_bool ready;
    struct pf_site site;
} * entries;

/* Unwinding takes microseconds, so each thread is rate-limited to 2,500 unwinds a second for each of small,
 * medium and large blocks. Beyond that, a call with the same caller, stack depth and size class is assumed to
 * come from the same site. */
static PF_THREAD_LOCAL struct {
    bool unwinding;
    uint8_t cache_fills;
    uint64_t spent_until_ns[3];
    struct cached {
        uint32_t key, site;
    } cache[CACHE_SIZE];
} thread;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

bool pf_sites_start(void)
{
    void *frame;
    backtrace(&frame, 1);
    if (!entries)
        entries = pf_vm_map_table(PF_MAX_SITES * sizeof *entries);
    recording = entries && pf_blocks_setup();
    return recording;
}

void pf_sites_stop(void)
{
    if (recording)
        recording = false;
}

/* Returns 0 when the table is full. */
static unsigned number_of(enum pf_spot_kind kind, bool inferred, void *const *frames, size_t depth)
{
    uint64_t hash = mix(1, kind * 2U + inferred);
    for (size_t i = 0; i < depth; i++)
        hash = mix(hash, (uintptr_t)frames[i]);
    hash |= 1;
    for (unsigned probe = 0; probe < PROBES; probe++) {
        unsigned number = 1 + (unsigned)((hash / 2 + probe) % (PF_MAX_SITES - 1));
        struct entry *entry = &entries[number];
        uint_least64_t found = atomic_load_explicit(&entry->hash, memory_order_relaxed);
        if (!found && atomic_compare_exchange_strong(&entry->hash, &found, hash)) {
            entry->site.kind = kind;
            entry->site.inferred = inferred;
            entry->site.depth = depth;
            for (size_t i = 0; i < depth; i++)
                entry->site.frames[i] = pf_place_of((uintptr_t)frames[i]);
            entry->ready = true;
            return number;
        }
        if (found == hash)
            return number;
    }
    return 0;
}

static unsigned unwind(enum pf_spot_kind kind, bool inferred, const void *caller)
{
    void *frames[OWN_FRAMES + PF_SITE_DEPTH];
    thread.unwinding = true;
    int found = backtrace(frames, PF_COUNT(frames)), first = 0;
    thread.unwinding = false;
    while (first < found && frames[first] != caller)
        first++;
    /* Frames outside main or a parallel region are the same for every site, so the stack ends at the next
     * runtime frame. */
    size_t depth = 0;
    for (int i = first; i < found && depth < PF_SITE_DEPTH; i++) {
        if (!pf_code_is_runtime((uintptr_t)frames[i]))
            frames[depth++] = frames[i];
        else if (depth)
            break;
    }
    return depth ? number_of(kind, inferred, frames, depth) : 0;
}

static unsigned deep_site(enum pf_spot_kind kind, bool inferred, size_t size, const void *caller,
                          uint64_t now_ns)
{
    uint32_t key = (uint32_t)mix(mix(mix(kind, (uintptr_t)caller), (uintptr_t)__builtin_frame_address(0)),
                                 (uint64_t)__builtin_clzll(size | 1));
    struct cached *cached = thread.cache;
    while (cached < thread.cache + CACHE_SIZE && cached->key != key)
        cached++;
    bool known = cached < thread.cache + CACHE_SIZE;
    uint64_t *spent_until_ns = &thread.spent_until_ns[inferred ? 0 : size < PF_MIB ? 1 : 2];
    if (*spent_until_ns > now_ns + MOST_SAVED_NS)
        return known ? cached->site : 0;
    *spent_until_ns = pf_max(*spent_until_ns, now_ns) + UNWIND_COST_NS;
    if (!known)
        cached = &thread.cache[thread.cache_fills++ % CACHE_SIZE];
    *cached = (struct cached){key, unwind(kind, inferred, caller)};
    return cached->site;
}

__attribute__((noinline)) static void record(enum pf_spot_kind kind, const void *block, size_t size,
                                             const void *caller)
{
    if (thread.unwinding)
        return;
    int saved = errno;
    uint64_t now_ns = pf_os_now_ns();
    bool inferred = kind == PF_SPOT_HEAP && size <= PF_SMALL_MAX;
    unsigned number = pf_code_is_unwinder_or_loader((uintptr_t)caller)
                          ? 0
                          : deep_site(kind, inferred, size, caller, now_ns);
    if (!number)
        number = number_of(kind, inferred, (void *const *)&caller, 1);
    if (number && size > atomic_load_explicit(&entries[number].site.largest, memory_order_relaxed))
        entries[number].site.largest = size;
    pf_blocks_enter((uintptr_t)block, size, number ? number : PF_MAX_SITES, now_ns);
    errno = saved;
}

void *pf_site_of_block(enum pf_spot_kind kind, void *block, size_t size, const void *caller)
{
    if (PF_UNLIKELY(atomic_load_explicit(&recording, memory_order_relaxed)) && block)
        record(kind, block, size, caller);
    return block;
}

/* With an unlimited stack size, libc reports a main stack that extends to the next mapping, which may be the
 * heap. */
void pf_sites_record_own_stack(void)
{
    pthread_attr_t attributes;
    void *start;
    size_t size;
    if (!recording || pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    unsigned number = number_of(PF_SPOT_STACK, false, NULL, 0);
    if (number && pthread_attr_getstack(&attributes, &start, &size) == 0) {
        size_t part = pf_min(size, 256 * PF_GIB);
        pf_blocks_enter((uintptr_t)start + size - part, part, number, pf_os_now_ns());
    }
    pthread_attr_destroy(&attributes);
}

const struct pf_site *pf_site(unsigned number)
{
    return number && number < PF_MAX_SITES && entries[number].ready ? &entries[number].site : NULL;
}
