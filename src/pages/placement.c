#include "pages/placement.h"

#include "base/hash.h"
#include "base/log.h"
#include "os/mempolicy.h"
#include "os/process.h"
#include "os/vm.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool is_placing; /* set once the rest has been written */
static struct pf_node_choice chosen;
static struct pf_cpuset usable;
static uint64_t seed;

static void apply(char *start, size_t size, int mode, const struct pf_cpuset *nodes, unsigned flags)
{
    int error = pf_os_set_policy(start, size, mode | PF_POLICY_MARK, nodes, flags);
    if (error)
        pf_note(PF_NOTE_FALLBACK, "place", "the kernel refused --place %s (error %d), so first touch decides",
                pf_place_word(chosen).text, -error);
}

static void prefer(char *start, size_t size, unsigned node, unsigned flags)
{
    struct pf_cpuset one = {0};
    pf_cpuset_add(&one, node);
    apply(start, size, MPOL_PREFERRED, &one, flags);
}

static unsigned node_of_stripe(uint64_t stripe)
{
    uint64_t turn = chosen.kind == PF_PLACE_RANDOM ? pf_hash64(stripe ^ seed) : stripe;
    int node = pf_cpuset_next(&usable, -1);
    for (turn %= pf_cpuset_count(&usable); turn; turn--)
        node = pf_cpuset_next(&usable, node);
    return (unsigned)node;
}

/* Each stripe may cost a mapping, of which a process has 65,530. So stripes widen as the process grows, and
 * each doubling adds no more than STRIPES. */
static void place_in_stripes(const struct pf_range *range, unsigned flags)
{
    enum { STRIPES = 1024 };
    size_t total = range->size, stripe = range->backing.page_size;
    for (enum pf_source source = PF_SOURCE_THP; source <= PF_SOURCE_BASE; source++)
        total += pf_registry_source_bytes(source);
    while (total / stripe > STRIPES)
        stripe *= 2;
    for (char *at = range->start, *next; at < pf_range_end(range); at = next) {
        next = (char *)pf_min(pf_align_down((uintptr_t)at, stripe) + stripe, (uintptr_t)pf_range_end(range));
        prefer(at, (size_t)(next - at), node_of_stripe((uintptr_t)at / stripe), flags);
    }
}

/* The kernel's interleaving starts each hugetlb mapping on the first node, and moves no page that is there.
 */
static bool kernel_can_interleave(const struct pf_range *range)
{
    return range->backing.source != PF_SOURCE_HUGETLB ||
           (range->size / range->backing.page_size >= 8 * (size_t)pf_cpuset_count(&usable) &&
            pf_vm_resident(pf_range_end(range) - range->backing.page_size) != 1);
}

static void place_range(const struct pf_range *range, unsigned flags)
{
    int saved = errno;
    if (chosen.kind == PF_PLACE_NODE)
        prefer(range->start, range->size, chosen.node, flags);
    else if (chosen.kind == PF_PLACE_INTERLEAVE && kernel_can_interleave(range))
        apply(range->start, range->size, MPOL_INTERLEAVE, &usable, flags);
    else
        place_in_stripes(range, flags);
    errno = saved;
}

bool pf_placement_is_first_touch(void)
{
    return !is_placing;
}

void pf_placement_apply(const struct pf_range *fresh)
{
    if (is_placing && fresh->region == PF_REGION_HEAP)
        place_range(fresh, 0);
}

/* A range that has a policy is placed already, by us or by the program. */
static void place_existing(enum pf_region region)
{
    PF_EACH_RANGE (range) {
        if (range.region == region && pf_os_policy_at(range.start) == MPOL_DEFAULT)
            place_range(&range, MPOL_MF_MOVE);
    }
}

void pf_placement_start(struct pf_node_choice place)
{
    if (place.kind == PF_PLACE_FIRST_TOUCH || !pf_os_has_several_nodes() || pf_os_compute_nodes(&usable) != 0)
        return;
    if (pf_os_policy_at(&usable) < 0) {
        pf_note(PF_NOTE_FALLBACK, "place", "--place %s cannot be had, so first touch decides: %s",
                pf_place_word(place).text, PF_NUMA_CALLS_REFUSED);
        return;
    }
    chosen = place;
    seed = pf_hash64(pf_os_now_ms() << 22 ^ (uint64_t)getpid());
    is_placing = true;
    place_existing(PF_REGION_HEAP);
    place_existing(PF_REGION_BSS);
}

void pf_placement_apply_to_new_objects(void)
{
    if (!pf_placement_is_first_touch())
        place_existing(PF_REGION_BSS);
}
