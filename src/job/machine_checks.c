#include "job/machine_checks.h"

#include "bind/spec.h"
#include "os/machine.h"
#include "os/mempolicy.h"
#include "os/page_sizes.h"

#include <errno.h>

static bool is_offered(const struct pf_page_sizes *sizes, size_t size)
{
    return pf_os_find_thp(sizes, size) || pf_os_has_hugetlb(sizes, size);
}

static bool check_page_size(size_t size, struct pf_text *why)
{
    struct pf_page_sizes sizes;
    pf_os_page_sizes(&sizes);
    if (is_offered(&sizes, size))
        return true;
    pf_text_add(why, "there are no pages of %s%s; this kernel offers %s (base)", pf_size_word(size).text,
                size && size % PF_KIB == 0 ? "" : " bytes", pf_size_word(sizes.base).text);
    for (size_t other = 2 * sizes.base; other; other *= 2)
        if (is_offered(&sizes, other))
            pf_text_add(why, ", %s", pf_size_word(other).text);
    return false;
}

static bool check_bind(const char *policy, struct pf_text *why)
{
    struct pf_bind_spec spec;
    int error = pf_bind_spec_parse(policy, &spec);
    if (error == -ERANGE)
        pf_text_add(why, "CPU numbers run from 0 to %d", PF_MAX_CPUS - 1);
    else if (error)
        pf_text_add(why, "that is no binding; use " PF_BIND_CHOICES);
    return !error;
}

/* A kernel that will not say has node 0. */
static bool check_node(unsigned number, struct pf_text *why)
{
    struct pf_cpuset usable;
    if (pf_os_usable_nodes(&usable) != 0)
        usable = (struct pf_cpuset){{1}};
    if (pf_cpuset_has(&usable, number))
        return true;
    pf_text_add(why, "this job has no memory on node %u; it may use node%s ", number,
                pf_cpuset_count(&usable) > 1 ? "s" : "");
    pf_cpuset_format(&usable, why);
    return false;
}

const struct pf_config_checks pf_machine_checks = {check_page_size, check_bind, pf_os_machine_type,
                                                   check_node};
