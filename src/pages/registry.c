#include "pages/registry.h"

#include "os/vm.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The lock's word names its holder. So taking it and knowing that one has it are a single step, and a signal
 * handler cannot come between them. A forked child's thread keeps its name. */
enum { WAITED_FOR = 1 };
static atomic_uint lock;
static volatile unsigned retaken; /* by the holder */
static PF_THREAD_LOCAL volatile unsigned own_name;

/* Sorted by address, and never overlapping. */
static struct pf_range first_ranges[16];
static struct pf_range *ranges = first_ranges;
static size_t capacity = PF_COUNT(first_ranges);
static atomic_size_t count;

static atomic_uint regions;
static atomic_size_t bytes_by_source[PF_SOURCE_BASE + 1];
static atomic_size_t bytes_by_size[PF_SOURCE_BASE + 1][64];

static void futex(int operation, unsigned value)
{
    int saved = errno;
    syscall(SYS_futex, &lock, operation, value, NULL, NULL, 0);
    errno = saved;
}

static bool change_lock(unsigned from, unsigned to)
{
    return atomic_compare_exchange_strong(&lock, &from, to);
}

static void wait_for_lock(void)
{
    enum { SPINS = 200 };
    for (int i = 0; i < SPINS; i++)
        if (!atomic_load_explicit(&lock, memory_order_relaxed) && change_lock(0, own_name))
            return;
    while (!change_lock(0, own_name | WAITED_FOR)) {
        unsigned found = lock;
        if (found && change_lock(found, found | WAITED_FOR))
            futex(FUTEX_WAIT_PRIVATE, found | WAITED_FOR);
    }
}

void pf_registry_lock(void)
{
    static atomic_uint last_name;
    while (!own_name)
        own_name = atomic_fetch_add(&last_name, 2);
    if (pf_registry_held())
        retaken++;
    else if (!change_lock(0, own_name))
        wait_for_lock();
}

void pf_registry_unlock(void)
{
    if (retaken)
        retaken--;
    else if (atomic_exchange(&lock, 0) & WAITED_FOR)
        futex(FUTEX_WAKE_PRIVATE, 1);
}

bool pf_registry_held(void)
{
    return own_name &&
           (atomic_load_explicit(&lock, memory_order_relaxed) & ~(unsigned)WAITED_FOR) == own_name;
}

/* `change` wraps round to subtract. */
static void account(struct pf_backing backing, size_t change)
{
    bytes_by_source[backing.source] += change;
    bytes_by_size[backing.source][__builtin_ctzl(backing.page_size)] += change;
}

static size_t first_ending_above(const void *address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)pf_range_end(&ranges[middle]) > (uintptr_t)address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool make_room(size_t extra)
{
    if (count + extra <= capacity)
        return true;
    struct pf_range *larger = pf_vm_map_table(4 * capacity * sizeof *ranges);
    if (!larger)
        return false;
    memcpy(larger, ranges, count * sizeof *ranges);
    if (ranges != first_ranges)
        pf_vm_unmap(ranges, capacity * sizeof *ranges);
    ranges = larger;
    capacity *= 4;
    return true;
}

static void insert_at(size_t at, const struct pf_range *range)
{
    memmove(&ranges[at + 1], &ranges[at], (count - at) * sizeof *ranges);
    ranges[at] = *range;
    count++;
    account(range->backing, range->size);
}

static struct pf_range take_at(size_t at)
{
    struct pf_range range = ranges[at];
    count--;
    memmove(&ranges[at], &ranges[at + 1], (count - at) * sizeof *ranges);
    account(range.backing, -range.size);
    return range;
}

static struct pf_range part_of(struct pf_range range, const char *start, const char *end)
{
    char *old_end = pf_range_end(&range);
    range.start = (char *)pf_max((uintptr_t)range.start, (uintptr_t)start);
    range.size = pf_min((uintptr_t)old_end, (uintptr_t)end) - (uintptr_t)range.start;
    range.slack = pf_range_end(&range) == old_end ? pf_min(range.slack, range.size) : 0;
    return range;
}

void pf_registry_remove(const void *start, size_t size)
{
    const char *end = (const char *)start + size;
    pf_registry_lock();
    size_t at = first_ending_above(start);
    while (size && at < count && ranges[at].start < end) {
        struct pf_range old = take_at(at);
        if (old.start < (const char *)start) {
            struct pf_range head = part_of(old, old.start, start);
            insert_at(at++, &head);
        }
        if (pf_range_end(&old) > end && make_room(1)) {
            struct pf_range tail = part_of(old, end, pf_range_end(&old));
            insert_at(at, &tail);
        }
    }
    pf_registry_unlock();
}

/* Only the heap's ranges are joined. Any other stands for one object or one call. */
static bool continues(const struct pf_range *low, const struct pf_range *high)
{
    return pf_range_end(low) == high->start && low->region == PF_REGION_HEAP &&
           high->region == PF_REGION_HEAP && low->backing.source == high->backing.source &&
           low->backing.page_size == high->backing.page_size;
}

int pf_registry_add(const struct pf_range *range)
{
    if (!range->size)
        return 0;
    pf_registry_lock();
    bool fits = make_room(2);
    if (fits) {
        pf_registry_remove(range->start, range->size);
        struct pf_range joined = *range;
        size_t at = first_ending_above(range->start);
        if (at < count && continues(range, &ranges[at]))
            joined.size += take_at(at).size;
        if (at && continues(&ranges[at - 1], range)) {
            struct pf_range low = take_at(--at);
            joined.start = low.start;
            joined.size += low.size;
        }
        insert_at(at, &joined);
        regions |= 1U << range->region;
    }
    pf_registry_unlock();
    return fits ? 0 : -ENOMEM;
}

bool pf_registry_next(const void *address, struct pf_range *out)
{
    pf_registry_lock();
    size_t at = first_ending_above(address);
    bool found = at < count;
    if (found)
        *out = ranges[at];
    pf_registry_unlock();
    return found;
}

bool pf_registry_find(const void *address, struct pf_range *out)
{
    return pf_registry_next(address, out) && out->start <= (const char *)address;
}

bool pf_registry_next_part(const void *start, const void *end, struct pf_range *out)
{
    if (start >= end || !pf_registry_next(start, out) || out->start >= (const char *)end)
        return false;
    *out = part_of(*out, start, end);
    return true;
}

char *pf_registry_gap(uintptr_t floor, size_t size, size_t alignment)
{
    uintptr_t gap = pf_align_up(floor, alignment);
    pf_registry_lock();
    for (size_t at = first_ending_above((void *)gap); at < count && (uintptr_t)ranges[at].start < gap + size;
         at++)
        gap = pf_max(gap, pf_align_up((uintptr_t)pf_range_end(&ranges[at]), alignment));
    pf_registry_unlock();
    return (char *)gap;
}

size_t pf_registry_count(void)
{
    return count;
}

unsigned pf_registry_regions(void)
{
    return regions;
}

size_t pf_registry_bytes(struct pf_backing backing)
{
    return bytes_by_size[backing.source][__builtin_ctzl(backing.page_size)];
}

size_t pf_registry_source_bytes(enum pf_source source)
{
    return bytes_by_source[source];
}
