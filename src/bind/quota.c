#include "bind/quota.h"

#include "base/log.h"
#include "base/parse.h"
#include "os/cgroup.h"
#include "os/vm.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* The largest team that fits. */
static uint64_t fitting_size(unsigned ranks)
{
    static atomic_uint_least64_t quota;
    if (!quota)
        quota = pf_max(pf_os_cpu_quota(), 1);
    return pf_max(quota / 1000 / pf_max(ranks, 1), 1);
}

static bool exceeds(unsigned team_size, unsigned ranks)
{
    return team_size > 1 && team_size > fitting_size(ranks);
}

bool pf_quota_is_exceeded(unsigned team_size, unsigned ranks)
{
    if (!exceeds(team_size, ranks))
        return false;
    pf_note(PF_NOTE_INFO, "cpu-quota",
            "a team of %u threads is more than this job's CPU quota can keep running. To match it: "
            "OMP_NUM_THREADS=%u",
            team_size, (unsigned)fitting_size(ranks));
    return true;
}

/* Unlike setenv, this frees no array that another thread may be reading. */
static void add_variable(char *entry)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **larger = pf_vm_map_table((count + 2) * sizeof *larger);
    if (!larger)
        return;
    memcpy(larger, environ, count * sizeof *larger);
    larger[count] = entry;
    __atomic_store_n(&environ, larger, __ATOMIC_RELEASE);
}

void pf_quota_stop_spinning(unsigned team_size, unsigned ranks)
{
    static char passive[] = "OMP_WAIT_POLICY=passive"; /* programs write to their environment */
    static const char *const choices[] = {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME",
                                          "KMP_LIBRARY"};
    for (size_t i = 0; i < PF_COUNT(choices); i++)
        if (!environ || pf_env_get(environ, choices[i]))
            return;
    if (exceeds(team_size, ranks))
        add_variable(passive);
}
