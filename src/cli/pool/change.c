#include "cli/pool/change.h"

#include "os/file.h"

#include <fcntl.h>

void pf_pool_file(size_t page_size, int node, char *buffer, size_t capacity)
{
    char folder[96];
    pf_os_pool_folder(page_size, node, folder, sizeof folder);
    pf_format(buffer, capacity, "%s/nr_hugepages", folder);
}

static int write_count(size_t page_size, struct pf_pool_write write)
{
    char file[128];
    pf_pool_file(page_size, write.node, file, sizeof file);
    return pf_os_write_number(write.pages, "%s", file);
}

/* Root in a container is not enough, so this tries rather than asks who we are. */
int pf_pool_check_access(size_t page_size, int node)
{
    char file[128];
    pf_pool_file(page_size, node, file, sizeof file);
    int fd = pf_os_open(O_WRONLY, "%s", file);
    if (fd < 0)
        return fd;
    pf_os_close(fd);
    return 0;
}

/* Asked for too much, the kernel takes all the memory there is before it gives up. */
static bool is_possible(const struct pf_pool_state *pool, const struct pf_pool_request *request,
                        struct pf_pool_outcome *out)
{
    uint64_t now = pf_pool_measure(pool, request), in_use = pf_pool_in_use(pool, request);
    uint64_t room = pf_free_memory() / pool->page_size;
    if (request->goal == PF_POOL_TOTAL && request->pages < in_use) {
        out->result = PF_POOL_IN_USE;
        out->pages = in_use;
    } else if (request->pages > now + room) {
        out->result = PF_POOL_NO_MEMORY;
        out->pages = room;
    }
    return out->result == PF_POOL_DONE;
}

/* Stops at the first node that gives fewer pages than asked, and adds it to `full`. Returns 1 if one did,
 * 0 if none did, or -errno. */
static int follow(const struct pf_pool_plan *plan, size_t page_size, struct pf_cpuset *full)
{
    for (const struct pf_pool_write *write = plan->writes; write < plan->writes + plan->count; write++) {
        struct pf_pool got;
        int error = write_count(page_size, *write);
        if (error || (error = pf_os_pool(page_size, write->node, &got)))
            return error;
        if (got.total < write->pages) {
            pf_cpuset_add(full, pf_pool_node_bit(write->node));
            return 1;
        }
    }
    return 0;
}

void pf_pool_restore(struct pf_pool_state *pool, const struct pf_pool_state *before)
{
    for (size_t i = 0; i < pool->node_count; i++) {
        const struct pf_node_pool *node = &before->nodes[i];
        if (pool->nodes[i].pages.total != node->pages.total)
            write_count(pool->page_size,
                        (struct pf_pool_write){node->node, node->pages.total - node->pages.surplus});
    }
    pf_pool_refresh(pool);
}

/* What one node cannot give is asked of the others. */
static void resize(struct pf_pool_state *pool, const struct pf_pool_request *request,
                   struct pf_pool_outcome *out)
{
    const struct pf_pool_state before = *pool;
    struct pf_cpuset full = {0};
    int status;
    do {
        pf_pool_plan(pool, request, &full, &out->plan);
        status = follow(&out->plan, pool->page_size, &full);
        pf_pool_refresh(pool);
    } while (status > 0);

    out->pages = pf_pool_measure(pool, request);
    if (status == 0 && out->pages >= request->pages) {
        out->result = pf_cpuset_count(&full) ? PF_POOL_UNEVEN : PF_POOL_DONE;
        return;
    }
    out->result = status ? PF_POOL_REFUSED : PF_POOL_SHORT;
    out->error = -status;
    pf_pool_restore(pool, &before);
}

void pf_pool_change(struct pf_pool_state *pool, const struct pf_pool_request *request,
                    struct pf_pool_outcome *out)
{
    *out = (struct pf_pool_outcome){.result = PF_POOL_DONE};
    if (!is_possible(pool, request, out))
        return;
    pf_pool_plan(pool, request, &(struct pf_cpuset){0}, &out->plan);
    if (!out->plan.count)
        return;
    out->error = -pf_pool_check_access(pool->page_size, out->plan.writes[0].node);
    if (out->error)
        out->result = PF_POOL_NOT_ALLOWED;
    else
        resize(pool, request, out);
}
