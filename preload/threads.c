/* New threads: the runtime hears of each, and none inherits the pin of its creator. */
#include "next.h"

#include "allocator.h"
#include "bind/pins.h"
#include "bind/teams.h"
#include "counters/threads.h"
#include "gomp_static.h"
#include "job/settings.h"
#include "runtime/threads.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>

struct launch {
    void *routine, *argument;
    struct pf_new_thread thread;
    struct pf_thread_ticket ticket;
};

/* NULL if the thread is to start as if there were no shim. */
static struct launch *prepare(void *routine, void *argument)
{
    if (!pf_is_active())
        return NULL;
    int saved = errno;
    struct pf_unannounced_member member;
    bool is_member = pf_gomp_recognise_worker(routine, argument, &member);
    pf_runtime_before_thread(routine);
    struct launch *launch = malloc(sizeof *launch);
    if (launch)
        *launch = (struct launch){routine, argument,
                                  is_member ? pf_team_expect_member(&member) : pf_team_expect_thread(routine),
                                  pf_counters_expect_thread()};
    errno = saved;
    return launch;
}

/* A copy, since the new thread frees the launch. */
static struct pf_thread_ticket ticket_of(const struct launch *launch)
{
    return launch ? launch->ticket : (struct pf_thread_ticket){0};
}

static void abandon(struct launch *launch)
{
    if (launch)
        pf_team_thread_failed(launch->thread);
    free(launch);
}

static struct launch arrive(struct launch *sent)
{
    pf_counters_thread_started(sent->ticket);
    pf_runtime_thread_started();
    struct launch launch = *sent;
    free(sent);
    pf_team_thread_started(launch.thread);
    errno = 0;
    return launch;
}

static void *run_pthread(void *sent)
{
    struct launch launch = arrive(sent);
    return ((void *(*)(void *))launch.routine)(launch.argument);
}

static int run_c11_thread(void *sent)
{
    struct launch launch = arrive(sent);
    return ((thrd_start_t)launch.routine)(launch.argument);
}

/* The creator takes the job's mask for the length of the call. If the new thread widened itself instead, it
 * would first wait for its creator's CPU, and could undo a mask that the creator has just given it. */
PF_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                             void *argument)
{
    struct launch *launch = prepare(routine, argument);
    struct pf_thread_ticket ticket = ticket_of(launch);
    bool widened = pf_pin_widen();
    int error = PF_NEXT(pthread_create)(thread, attributes, launch ? run_pthread : routine,
                                        launch ? launch : argument);
    if (error == EAGAIN && launch && pf_allocator_give_way())
        error = PF_NEXT(pthread_create)(thread, attributes, run_pthread, launch);
    pf_counters_thread_created(ticket, error ? NULL : thread);
    pf_pin_narrow(widened);
    if (error)
        abandon(launch);
    return error;
}

PF_EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    struct launch *launch = prepare(routine, argument);
    struct pf_thread_ticket ticket = ticket_of(launch);
    bool widened = pf_pin_widen();
    int result = PF_NEXT(thrd_create)(thread, launch ? run_c11_thread : routine, launch ? launch : argument);
    pf_counters_thread_created(ticket, result == thrd_success ? thread : NULL);
    pf_pin_narrow(widened);
    if (result != thrd_success)
        abandon(launch);
    return result;
}
