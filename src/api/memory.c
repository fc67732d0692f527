#include "api/memory.h"

#include "os/mempolicy.h"
#include "pages/named.h"
#include "pages/query.h"
#include "runtime/runtime.h"
#include "sample/sites.h"

#include <errno.h>
#include <pagefit/pagefit.h>
#include <stdlib.h>

/* The registry may split a range, so each allocation's whole size is kept here, under the registry's lock. */
struct allocation {
    struct allocation *next;
    struct pf_range range;
};
static struct allocation *allocations;

static int make_request(size_t size, size_t page_size, int node, unsigned flags, struct pf_request *out)
{
    const unsigned sources = PAGEFIT_THP | PAGEFIT_HUGETLB;
    if ((flags & ~(sources | PAGEFIT_STRICT)) || (flags & sources) == sources || node < PAGEFIT_ANY_NODE ||
        (page_size > PAGEFIT_PAGES_BASE && (!pf_is_power_of_two(page_size) || page_size < 4 * PF_KIB)))
        return -EINVAL;
    pf_runtime_init();
    struct pf_cpuset usable;
    if (node >= 0 && (pf_os_usable_nodes(&usable) == 0 ? !pf_cpuset_has(&usable, (unsigned)node) : node != 0))
        return -ENODEV;
    enum pf_source source = flags & PAGEFIT_THP       ? PF_SOURCE_THP
                            : flags & PAGEFIT_HUGETLB ? PF_SOURCE_HUGETLB
                                                      : PF_SOURCE_AUTO;
    *out = (struct pf_request){.region = PF_REGION_API,
                               .choice = {page_size, source},
                               .size = size,
                               .node = node,
                               .exact = flags & PAGEFIT_STRICT};
    return 0;
}

/* `name` is NULL for private memory. */
static int map(const char *name, const struct pf_request *request, void **out)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return -ENOMEM;
    int error =
        name ? pf_named_open(name, request, &allocation->range) : pf_pages_map(request, &allocation->range);
    if (error) {
        free(allocation);
        return error;
    }
    *out = pf_site_of_block(PF_SPOT_MAPPING, allocation->range.start, request->size,
                            __builtin_return_address(0));
    pf_registry_lock();
    allocation->next = allocations;
    allocations = allocation;
    pf_registry_unlock();
    return 0;
}

int pf_api_alloc(size_t size, size_t page_size, int node, unsigned flags, void **out)
{
    struct pf_request request;
    int error = size && out ? make_request(size, page_size, node, flags, &request) : -EINVAL;
    return error ? error : map(NULL, &request, out);
}

int pf_api_shared_open(const char *name, size_t size, size_t page_size, unsigned flags, void **out)
{
    struct pf_request request;
    int error = name && out ? make_request(size, page_size, PAGEFIT_ANY_NODE, flags, &request) : -EINVAL;
    return error ? error : map(name, &request, out);
}

int pf_api_shared_unlink(const char *name)
{
    return pf_named_unlink(name);
}

int pf_api_free(void *address)
{
    if (!address)
        return 0;
    pf_registry_lock();
    struct allocation **link = &allocations;
    while (*link && (*link)->range.start != address)
        link = &(*link)->next;
    struct allocation *found = *link;
    if (found)
        *link = found->next;
    pf_registry_unlock();
    if (!found)
        return -EINVAL;
    pf_pages_unmap(found->range.start, found->range.size);
    free(found);
    return 0;
}

int pf_api_query(const void *address, size_t *page_size, int *source, int *node)
{
    static const int sources[] = {[PF_SOURCE_BASE] = PAGEFIT_SOURCE_BASE,
                                  [PF_SOURCE_THP] = PAGEFIT_SOURCE_THP,
                                  [PF_SOURCE_HUGETLB] = PAGEFIT_SOURCE_HUGETLB};
    pf_runtime_init();
    struct pf_backing backing;
    int error = pf_pages_query(address, &backing);
    if (error)
        return error;
    if (page_size)
        *page_size = backing.page_size;
    if (source)
        *source = sources[backing.source];
    if (node)
        *node = pf_os_node_of_page(address);
    return 0;
}
