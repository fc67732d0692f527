#include "job/role.h"

#include "config/script.h"
#include "heap/heap.h"
#include "job/job.h"
#include "job/settings.h"
#include "os/openmp.h"
#include "pages/registry.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

static atomic_bool has_openmp;

void pf_role_update(void)
{
    if (!has_openmp)
        has_openmp = pf_modules_have_openmp();
}

bool pf_has_openmp(void)
{
    return has_openmp;
}

bool pf_is_wrapper(void)
{
    static const char *const names[] = {"sh",   "bash", "dash",   "zsh",     "ksh",     "csh",    "tcsh",
                                        "env",  "time", "nice",   "nohup",   "timeout", "stdbuf", "taskset",
                                        "make", "srun", "mpirun", "mpiexec", "numactl", "perf",   "gdb"};
    struct pf_slice rest = pf_slice_of(pf_base_name(pf_own_program())), name = rest;
    pf_slice_split(&rest, ".", &name);
    for (size_t i = 0; i < PF_COUNT(names); i++)
        if (pf_slice_is(name, names[i]))
            return true;
    return false;
}

bool pf_is_system_utility(void)
{
    static const char *const folders[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/libexec/"};
    const char *path = (const char *)getauxval(AT_EXECFN);
    for (size_t i = 0; path && i < PF_COUNT(folders); i++)
        if (strncmp(path, folders[i], strlen(folders[i])) == 0)
            return !pf_is_interpreter(path);
    return false;
}

bool pf_looks_like_helper(void)
{
    pf_role_update();
    return pf_is_wrapper() || (!pf_job()->launched && !has_openmp && pf_is_system_utility());
}

bool pf_has_large_regions(void)
{
    const size_t large = 8 * PF_MIB;
    size_t bytes = 0;
    PF_EACH_RANGE (range) {
        if (range.region == PF_REGION_STACK || range.is_watched)
            continue;
        bytes += range.backing.source == PF_SOURCE_BASE ? range.size : large;
    }
    return bytes >= large || pf_heap_has_grown();
}

bool pf_is_application(void)
{
    /* A profile is also wanted of what `env` or `numactl` has put in its own place. */
    bool named = pf_job()->launched || (pf_job()->head && pf_settings()->counters == PF_COUNTERS_SAMPLE);
    return (named && !pf_is_wrapper()) || has_openmp || pf_has_large_regions();
}
