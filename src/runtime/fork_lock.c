#include "runtime/fork_lock.h"

#include "base/lock.h"
#include "base/util.h"

#include <pthread.h>
#include <signal.h>

static struct pf_lock fork_lock;
static sigset_t programs_mask; /* under the lock */

/* A signal handler may fork, and must not do so while this thread holds the locks. Faults cannot wait. */
void pf_fork_lock(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t others, mask;
    sigfillset(&others);
    for (size_t i = 0; i < PF_COUNT(faults); i++)
        sigdelset(&others, faults[i]);
    pthread_sigmask(SIG_BLOCK, &others, &mask);
    pf_lock(&fork_lock);
    programs_mask = mask;
}

void pf_fork_unlock(void)
{
    sigset_t mask = programs_mask;
    pf_unlock(&fork_lock);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}
