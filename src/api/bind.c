#include "api/bind.h"

#include "bind/policy.h"
#include "bind/teams.h"
#include "os/dynamic.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

/* libomp has GOMP_parallel too, so one way of starting a team serves both runtimes. */
struct team_call {
    void (*parallel)(void (*body)(void *), void *data, unsigned team_size, unsigned flags);
    int (*thread_num)(void), (*num_threads)(void), (*max_threads)(void), (*level)(void);
    atomic_int error;
};

static void drop_own_mask(void *context)
{
    struct team_call *call = context;
    int error = pf_team_hold(PF_PLACE_FREE);
    if (error)
        call->error = error;
}

static void take_place(void *context)
{
    const struct team_call *call = context;
    pf_team_join(true, (unsigned)call->thread_num(), (unsigned)call->num_threads());
}

int pf_api_bind(const char *policy)
{
    pf_runtime_init_binding();
    struct pf_bind_spec spec;
    int error = pf_bind_spec_parse(policy, &spec);
    if (error)
        return error;
    struct team_call call = {.parallel = pf_global_symbol("GOMP_parallel"),
                             .thread_num = pf_global_symbol("omp_get_thread_num"),
                             .num_threads = pf_global_symbol("omp_get_num_threads"),
                             .max_threads = pf_global_symbol("omp_get_max_threads"),
                             .level = pf_global_symbol("omp_get_level")};
    if (!call.parallel || !call.thread_num || !call.num_threads || !call.max_threads || !call.level)
        return -ENOTSUP;
    if (call.level() > 0)
        return -EINVAL;
    unsigned team_size = (unsigned)call.max_threads();
    struct pf_plan *plan = NULL;
    if ((error = pf_bind_policy_try(policy, team_size, &plan)))
        return error;
    free(plan);

    /* The program's earlier choices of mask go first, or the new policy would be disabled by them. */
    call.parallel(drop_own_mask, &call, 0, 0);
    if (call.error || (error = pf_bind_policy_adopt(policy)))
        return error ? error : call.error;
    pf_team_take_lead();
    pf_team_begin(team_size);
    call.parallel(take_place, &call, 0, 0);
    pf_team_end();
    return 0;
}

int pf_api_bind_thread(const char *policy, int index, int count)
{
    /* Far more threads than a process can have; it bounds the plan's size. */
    enum { MAX_COUNT = 1 << 22 };
    if (index < 0 || index >= count || count > MAX_COUNT)
        return -EINVAL;
    pf_runtime_init_binding();
    struct pf_plan *plan = NULL;
    int error = pf_bind_policy_try(policy, (unsigned)count, &plan);
    if (error)
        return error;
    error = pf_team_hold(plan->places[index]);
    free(plan);
    return error;
}
