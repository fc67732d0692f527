#include "pages/usage.h"

#include "base/lock.h"
#include "os/process.h"
#include "os/smaps.h"
#include "os/vm.h"
#include "pages/node_usage.h"
#include "pages/registry.h"

#include <errno.h>
#include <string.h>

static bool enabled;
static atomic_size_t promoted; /* since the last reading */

/* Guards the rest. It is only ever tried: whoever holds it is measuring already. */
static struct pf_lock measuring;
static size_t resident_when_measured;
static struct pf_usage peaks[PF_REGION_COUNT];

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
    uintptr_t end; /* of the last mapping */
};

/* A mapping that merges meanwhile with one that has been read is listed again, with that one. */
static bool add_mapping(const struct pf_mapping *mapping, void *context)
{
    struct reading *reading = context;
    PF_EACH_PART (part, pf_max(mapping->start, reading->end), (void *)mapping->end) {
        add_part(&reading->regions[part.region], mapping, &part);
    }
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
    size_t faults = pf_os_page_faults();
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

/* Of two readings of about one size, the later wins: pages may have been collapsed since. */
static int measure(void)
{
    static size_t most_resident[PF_REGION_COUNT];
    static struct pf_usage now[PF_REGION_COUNT];
    memset(now, 0, sizeof now);
    promoted = 0;
    int error = pf_os_each_mapping(add_mapping, &(struct reading){now, 0});
    bound_inferred(now);
    for (size_t region = 0; region < PF_REGION_COUNT && !error; region++) {
        size_t *most = &most_resident[region];
        *most = peaks[region].mapped ? pf_max(*most, now[region].resident) : now[region].resident;
        if (now[region].mapped && now[region].resident >= *most - *most / 32)
            peaks[region] = now[region];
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

void pf_usage_before_release(void)
{
    if (!enabled || !pf_trylock(&measuring))
        return;
    int saved = errno;
    size_t resident = pf_os_resident_bytes();
    if (worth_measuring(resident) && measure() == 0)
        resident_when_measured = pf_max(resident, resident_when_measured);
    errno = saved;
    pf_unlock(&measuring);
}

int pf_usage_peak(struct pf_usage out[PF_REGION_COUNT])
{
    /* The holder may be this very thread, interrupted by a signal, so the wait has an end. */
    enum { PATIENCE_MS = 2000 };
    uint64_t deadline = pf_os_now_ms() + PATIENCE_MS;
    bool locked = false;
    while (!pf_registry_held() && !(locked = pf_trylock(&measuring)) && pf_os_now_ms() < deadline)
        continue;
    if (!locked)
        return -EINTR;
    int error = measure();
    memcpy(out, peaks, sizeof peaks);
    pf_unlock(&measuring);
    return resident_when_measured ? 0 : error;
}

void pf_usage_reset(void)
{
    pf_node_usage_reset();
    measuring = (struct pf_lock){0};
    resident_when_measured = 0;
    memset(peaks, 0, sizeof peaks);
}
