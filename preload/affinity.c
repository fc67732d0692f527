/* The program's own affinity calls. A mask that it sets is its own from then on. When it asks from serial
 * code it is sizing a pool or a team, and is told the job's mask. Inside a parallel region it is checking
 * where a thread runs, and is told the truth; but not the OpenMP runtime, for omp_get_num_procs. */
#include "affinity.h"

#include "next.h"

#include "bind/pins.h"
#include "bind/teams.h"
#include "os/openmp.h"
#include "os/vm.h"

#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct pf_pin_target by_id(pid_t tid)
{
    return (struct pf_pin_target){.tid = tid ? tid : (int)syscall(SYS_gettid)};
}

/* A static libgomp cannot be told from the program by its address. But its constructor is the first to ask,
 * and it always uses one buffer. */
static bool is_static_runtime(const cpu_set_t *mask, const void *caller)
{
    static const cpu_set_t *_Atomic first;
    if (!first)
        first = mask;
    return mask == first && pf_openmp_may_be_at(caller);
}

static void after_get(struct pf_pin_target target, size_t size, cpu_set_t *mask, const void *caller)
{
    struct pf_cpuset shown;
    if (pf_pin_program_asked(target, !is_static_runtime(mask, caller) && pf_team_at_work(), caller, &shown))
        memcpy(mask, &shown, pf_min(size, sizeof shown));
}

/* It comes before the program's own call, or the new mask could be taken for one from outside. */
static bool set_listed(struct pf_pin_target target, size_t size, const cpu_set_t *mask)
{
    struct pf_cpuset chosen = {0};
    size = pf_min(size, sizeof chosen);
    if (!size || !pf_vm_is_readable(mask, size))
        return false;
    memcpy(&chosen, mask, size);
    return pf_pin_program_sets(target, &chosen) == 0;
}

/* libomp resets masks this way, which is no choice of the program's. */
bool pf_affinity_set_raw(pid_t tid, size_t size, const cpu_set_t *mask, const void *caller)
{
    return !pf_openmp_may_be_at(caller) && set_listed(by_id(tid), size, mask);
}

PF_EXPORT int sched_getaffinity(pid_t tid, size_t size, cpu_set_t *mask)
{
    int result = PF_NEXT(sched_getaffinity)(tid, size, mask);
    if (result == 0)
        after_get(by_id(tid), size, mask, __builtin_return_address(0));
    return result;
}

PF_EXPORT int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *mask)
{
    int error = PF_NEXT(pthread_getaffinity_np)(thread, size, mask);
    if (!error)
        after_get((struct pf_pin_target){.handle = thread}, size, mask, __builtin_return_address(0));
    return error;
}

PF_EXPORT int sched_setaffinity(pid_t tid, size_t size, const cpu_set_t *mask)
{
    set_listed(by_id(tid), size, mask);
    return PF_NEXT(sched_setaffinity)(tid, size, mask);
}

PF_EXPORT int pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t *mask)
{
    set_listed((struct pf_pin_target){.handle = thread}, size, mask);
    return PF_NEXT(pthread_setaffinity_np)(thread, size, mask);
}
