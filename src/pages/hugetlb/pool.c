#include "pages/hugetlb/pool.h"

#include "base/log.h"
#include "os/cgroup.h"
#include "os/file.h"
#include "os/mempolicy.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/placement.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/vfs.h>

enum { RECHECK_MS = 1000 };

/* What is known of one pool, under the registry's lock. */
static struct pool_state {
    struct pf_kept_fd file;
    uint64_t checked_ms;
    bool limited; /* a cgroup may refuse a page that the pool has */
} pools[64];

static unsigned share_index, share_count = 1;
static atomic_bool binding_expected;
static atomic_size_t sizes_tried;

static struct pool_state *state_of(size_t page_size)
{
    return &pools[__builtin_ctzl(page_size)];
}

int pf_hugetlb_size_flag(size_t page_size)
{
    return (int)((unsigned)__builtin_ctzl(page_size) << MAP_HUGE_SHIFT);
}

bool pf_hugetlb_was_tried(size_t page_size)
{
    return sizes_tried & page_size;
}

void pf_hugetlb_share_among(unsigned local_rank, unsigned local_size)
{
    share_index = local_rank;
    share_count = local_size ? local_size : 1;
}

void pf_hugetlb_use_file(size_t page_size, int fd)
{
    pf_registry_lock();
    pf_os_keep_fd(fd, &state_of(page_size)->file);
    pf_registry_unlock();
}

static bool cgroup_may_refuse(size_t page_size)
{
    struct pool_state *state = state_of(page_size);
    pf_registry_lock();
    if (!state->checked_ms || pf_os_now_ms() - state->checked_ms > RECHECK_MS) {
        struct pf_hugetlb_limit limit;
        struct pf_pool pool;
        pf_os_hugetlb_limit(page_size, &limit);
        pf_os_pool(page_size, PF_ALL_NODES, &pool);
        state->limited = limit.hidden || limit.limit / page_size < pool.total + pool.overcommit;
        state->checked_ms = pf_os_now_ms();
    }
    bool limited = state->limited;
    pf_registry_unlock();
    return limited;
}

/* Whether the pool has, or may grow, pages outside `usable`. */
static bool nodes_may_refuse(size_t page_size, const struct pf_cpuset *usable)
{
    char list[512];
    struct pf_cpuset nodes;
    if (pf_os_read(list, sizeof list, "/sys/devices/system/node/has_memory") <= 0 ||
        pf_cpuset_parse(pf_slice_of(list), &nodes) != 0)
        return false;
    struct pf_pool pool;
    for (int node = pf_cpuset_next(&nodes, -1); node >= 0; node = pf_cpuset_next(&nodes, node)) {
        if (pf_cpuset_has(usable, (unsigned)node))
            continue;
        if (pf_os_pool(page_size, node, &pool) != 0 || pool.total ||
            pf_os_pool(page_size, PF_ALL_NODES, &pool) != 0 || pool.overcommit)
            return true;
    }
    return false;
}

static size_t touch_pages(char *start, size_t size, size_t page_size)
{
    size_t done = 0;
    while (done < size && pf_vm_touch(start + done) == 0)
        done += page_size;
    return done;
}

enum pf_cause pf_hugetlb_secure(char *start, size_t size, size_t page_size, size_t *secured)
{
    struct pf_cpuset usable;
    bool confined = pf_os_usable_nodes(&usable) == 0 && nodes_may_refuse(page_size, &usable);
    bool limited = cgroup_may_refuse(page_size);
    *secured = size;
    if (!confined && !limited && !binding_expected)
        return PF_CAUSE_NONE;

    *secured = touch_pages(start, size, page_size);
    if (*secured && pf_cpuset_count(&usable) > 1)
        pf_note(
            PF_NOTE_INFO, "prefault",
            "a cgroup or memory policy could refuse a hugetlb page at first touch, so pages were taken when "
            "allocated, on the allocating thread's node. --source thp keeps first-touch placement");
    if (*secured == size)
        return PF_CAUSE_NONE;
    struct pf_hugetlb_limit limit;
    pf_os_hugetlb_limit(page_size, &limit);
    return limited && (!confined || limit.room < page_size) ? PF_CAUSE_CGROUP : PF_CAUSE_NODES;
}

void pf_hugetlb_expect_binding(void)
{
    if (atomic_exchange(&binding_expected, true))
        return;
    pf_registry_lock();
    PF_EACH_RANGE (range) {
        if (range.backing.source == PF_SOURCE_HUGETLB && range.region != PF_REGION_TEXT)
            touch_pages(range.start, range.size, range.backing.page_size);
    }
    pf_registry_unlock();
}

/* Lowers `pages` to what the pool, this rank's share and the mount allow, and returns which did. */
static enum pf_cause limit_pages(size_t page_size, int fd, uint64_t *pages)
{
    struct pf_pool pool;
    if (pf_os_pool(page_size, PF_ALL_NODES, &pool) != 0)
        return PF_CAUSE_NONE;
    enum pf_cause cause = PF_CAUSE_NONE;
    if (pf_pool_available(&pool) < *pages) {
        *pages = pf_pool_available(&pool);
        cause = PF_CAUSE_POOL;
    }
    uint64_t all = pool.total - pool.surplus + pool.overcommit;
    uint64_t share = all / share_count + (share_index < all % share_count);
    share -= pf_min(share, pf_registry_bytes((struct pf_backing){page_size, PF_SOURCE_HUGETLB}) / page_size);
    if (share_count > 1 && share < *pages) {
        *pages = share;
        cause = PF_CAUSE_SHARE;
    }
    struct statfs mount;
    if (fd >= 0 && fstatfs(fd, &mount) == 0 && mount.f_blocks && mount.f_bfree < *pages) {
        *pages = mount.f_bfree;
        cause = PF_CAUSE_MOUNT;
    }
    return cause;
}

enum pf_cause pf_hugetlb_map(size_t page_size, struct pf_hugetlb_request *pool)
{
    sizes_tried |= page_size;
    int fd = pf_os_kept_fd(&state_of(page_size)->file);
    uint64_t pages = pool->size / page_size;
    enum pf_cause cause = limit_pages(page_size, fd, &pages);
    size_t size = pages * page_size;
    pool->size = 0;
    if (!pages || (cause && !pool->partial))
        return cause;

    /* Private mappings of one file share no pages, so all can start at its first byte. */
    int flags = MAP_PRIVATE | (fd < 0 ? MAP_HUGETLB | pf_hugetlb_size_flag(page_size) : 0);
    int error = pf_vm_map(pool->start, size, flags, fd < 0 ? -1 : fd, &pool->start);
    if (error) {
        struct pf_cpuset usable;
        if (error != -ENOMEM)
            return PF_CAUSE_REFUSED;
        return pf_os_usable_nodes(&usable) == 0 && nodes_may_refuse(page_size, &usable) ? PF_CAUSE_NODES
                                                                                        : PF_CAUSE_POOL;
    }
    if (pool->node >= 0)
        pf_os_prefer_node(pool->start, size, (unsigned)pool->node);
    if (pool->is_heap)
        pf_placement_apply(&(struct pf_range){.start = pool->start,
                                              .size = size,
                                              .backing = {page_size, PF_SOURCE_HUGETLB},
                                              .region = PF_REGION_HEAP});

    enum pf_cause refusal = pf_hugetlb_secure(pool->start, size, page_size, &pool->size);
    if (!refusal)
        return cause;
    if (!pool->partial)
        pool->size = 0;
    pf_vm_unmap(pool->start + pool->size, size - pool->size);
    return refusal;
}
