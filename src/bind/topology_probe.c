#include "bind/topology_probe.h"

#include "os/probe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static size_t size_for(size_t cpus)
{
    return sizeof(struct pf_topology) + cpus * sizeof(struct pf_cpu);
}

static int copy_topology(const void *reply, size_t size, void *context)
{
    struct pf_topology **out = context;
    if (size != size_for(((const struct pf_topology *)reply)->count))
        return -ECHILD;
    if (!(*out = malloc(size)))
        return -ENOMEM;
    memcpy(*out, reply, size);
    return 0;
}

int pf_topology_fetch(struct pf_topology **out)
{
    if (!pf_probe_is_enabled())
        return pf_topology_load(out);
    return pf_probe_call(&(struct pf_probe_call){.subject = PF_PROBE_TOPOLOGY,
                                                 .reply_capacity = size_for(PF_MAX_CPUS),
                                                 .accept = copy_topology,
                                                 .context = out});
}

int pf_topology_serve(void)
{
    struct pf_topology *topology = NULL;
    int error = pf_topology_load(&topology);
    return pf_probe_reply(error, topology, error ? 0 : size_for(topology->count));
}
