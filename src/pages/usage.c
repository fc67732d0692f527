#include "pages/usage.h"

#include "base/lock.h"
#include "os/process.h"
#include "os/smaps.h"
#include "os/task_stat.h"
#include "os/vm.h"
#include "os/worker.h"
#include "pages/huge_table.h"
#include "pages/node_usage.h"
#include "pages/registry.h"

#include <errno.h>
#include <string.h>

static bool enabled;
static atomic_size_t promoted; /* since the last reading */

/* Guards the rest. It is only ever tried, if need be for a while. */
static struct pf_lock measuring;
static size_t resident_when_measured;
static atomic_bool worker_measures;
static struct pf_process_usage peaks;

static void add_share(struct pf_usage *usage, struct pf_backing backing, size_t bytes, bool inferred)
{
    size_t at = 0;
    for (; at < usage->share_count && usage->shares[at].backing.page_size >= backing.page_size; at++) {
        struct pf_usage_share *share = &usage->shares[at];
        if (share->backing.page_size == backing.page_size && share->backing.source == backing.source) {
            share->bytes += bytes;
            return;
        }
    }
    if (!bytes || usage->share_count == PF_USAGE_MAX_SHARES)
        return;
    memmove(&usage->shares[at + 1], &usage->shares[at],
            (usage->share_count++ - at) * sizeof usage->shares[0]);
    usage->shares[at] = (struct pf_usage_share){backing, bytes, inferred};
}

/* smaps counts by mapping. Where a region is only part of one, mincore tells how much of it is there. */
static void add_part(struct pf_usage *usage, const struct pf_mapping *mapping, const struct pf_range *part)
{
    const struct pf_page_sizes *sizes = pf_page_sizes();
    size_t resident = mapping->resident, on_pmd = mapping->pmd_bytes;
    if (part->size < mapping->end - mapping->start) {
        resident = pf_min(resident, pf_vm_resident_bytes(part->start, part->size, sizes->base));
        on_pmd = on_pmd ? pf_min(on_pmd, pf_vm_resident_bytes(part->start, part->size, sizes->pmd)) : 0;
    }
    on_pmd = pf_min(on_pmd, resident);
    pf_promotion_measure(part, &usage->promotion);
    usage->mapped += part->size;
    usage->resident += resident;
    if (mapping->page_size > sizes->base) {
        add_share(usage, (struct pf_backing){mapping->page_size, PF_SOURCE_HUGETLB}, resident, false);
        return;
    }
    size_t rest = resident - on_pmd;
    add_share(usage, (struct pf_backing){sizes->pmd, PF_SOURCE_THP}, on_pmd, false);
    if (part->backing.source == PF_SOURCE_THP && part->backing.page_size < sizes->pmd) {
        size_t grouped = pf_min(rest, pf_vm_resident_bytes(part->start, part->size, part->backing.page_size));
        add_share(usage, part->backing, grouped, true);
        rest -= grouped;
    }
    add_share(usage, (struct pf_backing){sizes->base, PF_SOURCE_BASE}, rest, false);
}

struct reading {
    struct pf_usage *regions;
    struct pf_memory_use memory;
    uintptr_t end; /* of the last mapping */
};

static enum pf_memory_kind kind_of(enum pf_region region)
{
    return region == PF_REGION_HEAP     ? PF_MEMORY_HEAP
           : pf_region_is_image(region) ? PF_MEMORY_STATIC
           : region == PF_REGION_STACK  ? PF_MEMORY_STACKS
                                        : PF_MEMORY_MAPPINGS;
}

/* A mapping that merges meanwhile with one that has been read is listed again, with that one. */
static bool add_mapping(const struct pf_mapping *mapping, void *context)
{
    struct reading *reading = context;
    enum pf_memory_kind kind = pf_vm_is_table((void *)mapping->start) ? PF_MEMORY_TABLES : mapping->kind;
    PF_EACH_PART (part, pf_max(mapping->start, reading->end), (void *)mapping->end) {
        add_part(&reading->regions[part.region], mapping, &part);
        kind = kind_of(part.region);
    }
    struct pf_mapping unread = *mapping;
    if (mapping->start < reading->end) {
        size_t base = pf_page_sizes()->base, size = mapping->end - pf_min(mapping->end, reading->end);
        unread.resident = pf_min(unread.resident, pf_vm_resident_bytes((void *)reading->end, size, base));
        unread.anonymous = pf_min(unread.anonymous, unread.resident);
        unread.anonymous_large = pf_min(unread.anonymous_large, unread.resident);
    }
    pf_os_count_mapping(&unread, kind, &reading->memory);
    reading->end = mapping->end;
    return true;
}

/* The kernel does not count THP below the PMD size. A wholly resident group may be one such page or many
 * base pages, but the latter took a fault each. So all the process's faults bound how many groups are. */
static void bound_inferred(struct pf_usage regions[PF_REGION_COUNT])
{
    size_t base = pf_page_sizes()->base, groups = 0, extra_faults = 0;
    for (struct pf_usage *usage = regions; usage < regions + PF_REGION_COUNT; usage++) {
        for (struct pf_usage_share *share = usage->shares; share < usage->shares + usage->share_count;
             share++) {
            size_t count = share->inferred ? share->bytes / share->backing.page_size : 0;
            groups += count;
            extra_faults += count * (share->backing.page_size / base - 1);
        }
    }
    if (!extra_faults)
        return;
    struct pf_task_stat stat;
    size_t faults = pf_program_stat(&stat) == 0 ? stat.faults : SIZE_MAX;
    enum { WHOLE = 1 << 16 };
    size_t doubt = pf_min(faults - pf_min(faults, groups), extra_faults) * WHOLE / extra_faults;
    for (struct pf_usage *usage = regions; usage < regions + PF_REGION_COUNT; usage++) {
        for (size_t i = 0; i < usage->share_count; i++) {
            struct pf_usage_share *share = &usage->shares[i];
            if (!share->inferred)
                continue;
            size_t doubted = pf_align_down(share->bytes * doubt / WHOLE, share->backing.page_size);
            share->bytes -= doubted;
            add_share(usage, (struct pf_backing){base, PF_SOURCE_BASE}, doubted, false);
        }
    }
}

static void add_inferred(struct reading *reading)
{
    struct pf_memory_use *memory = &reading->memory;
    for (enum pf_region region = 0; region < PF_REGION_COUNT; region++) {
        const struct pf_usage *usage = &reading->regions[region];
        uint64_t *on_base = &memory->base_bytes[kind_of(region)];
        for (size_t i = 0; i < usage->share_count; i++) {
            size_t bytes = usage->shares[i].inferred ? pf_min(usage->shares[i].bytes, *on_base) : 0;
            *on_base -= bytes;
            memory->large_bytes += bytes;
            memory->inferred |= bytes != 0;
        }
    }
}

static void keep_memory(const struct pf_memory_use *now)
{
    static size_t most;
    most = peaks.memory.known ? pf_max(most, now->anonymous_bytes) : now->anonymous_bytes;
    if (now->anonymous_bytes >= most - most / 32)
        peaks.memory = *now;
    pf_timeline_add(&peaks.timeline,
                    (struct pf_moment){pf_os_now_ms(), now->anonymous_bytes, now->large_bytes});
}

/* Of two readings of about one size, the later wins: pages may have been collapsed since. */
static int measure(void)
{
    static size_t most_resident[PF_REGION_COUNT];
    static struct pf_usage now[PF_REGION_COUNT];
    memset(now, 0, sizeof now);
    promoted = 0;
    struct reading reading = {.regions = now};
    int error = pf_os_each_mapping(add_mapping, &reading);
    bound_inferred(now);
    add_inferred(&reading);
    if (!error)
        keep_memory(&reading.memory);
    for (size_t region = 0; region < PF_REGION_COUNT && !error; region++) {
        size_t *most = &most_resident[region];
        *most = peaks.regions[region].mapped ? pf_max(*most, now[region].resident) : now[region].resident;
        if (now[region].mapped && now[region].resident >= *most - *most / 32)
            peaks.regions[region] = now[region];
    }
    pf_node_usage_measure();
    return error;
}

void pf_usage_count_promotion(size_t bytes)
{
    promoted += bytes;
}

void pf_usage_enable(void)
{
    enabled = true;
}

/* Reading smaps walks the page tables. Growth by a fixed ratio keeps the readings few. A region that has
 * no figures yet is about to lose its only chance of some. */
static bool worth_measuring(size_t resident)
{
    static unsigned regions_tried;
    unsigned regions = pf_registry_regions();
    bool new_region = regions != regions_tried;
    regions_tried = regions;
    size_t step = resident_when_measured / 16;
    bool has_improved = promoted > step && resident + step / 2 >= resident_when_measured;
    return new_region || has_improved || resident > resident_when_measured + step;
}

static void measure_and_unlock(void)
{
    size_t resident = pf_os_resident_bytes();
    if (worth_measuring(resident) && measure() == 0)
        resident_when_measured = pf_max(resident, resident_when_measured);
    pf_unlock(&measuring);
}

/* The holder may be this very thread, interrupted by a signal, so the wait has an end. A reading takes the
 * page layer's locks, so a holder of those does not wait. */
static bool wait_for_turn(bool only_for_worker)
{
    enum { PATIENCE_MS = 1000 };
    if (pf_registry_held() || pf_huge_lock_held())
        return false;
    uint64_t deadline = pf_os_now_ms() + PATIENCE_MS;
    for (unsigned turn = 0; !pf_trylock(&measuring); turn++) {
        if ((only_for_worker && !worker_measures) || pf_os_now_ms() >= deadline)
            return pf_trylock(&measuring);
        pf_os_yield(turn);
    }
    return true;
}

/* Memory that went while the worker was reading would be missing from the peak. */
void pf_usage_before_release(void)
{
    int saved = errno;
    if (enabled && (pf_trylock(&measuring) || wait_for_turn(true)))
        measure_and_unlock();
    errno = saved;
}

int pf_usage_peak(struct pf_process_usage *out)
{
    if (pf_in_worker())
        worker_measures = true;
    bool locked = wait_for_turn(false);
    int error = locked ? measure() : -EINTR;
    *out = peaks;
    if (pf_in_worker())
        worker_measures = false;
    if (locked)
        pf_unlock(&measuring);
    return out->memory.known ? 0 : error;
}

void pf_usage_reset(void)
{
    pf_node_usage_reset();
    measuring = (struct pf_lock){0};
    worker_measures = false;
    resident_when_measured = 0;
    if (peaks.memory.known)
        memset(&peaks, 0, sizeof peaks);
}
