#include "runtime/fork_lock.h"

#include "base/lock.h"
#include "base/util.h"
#include "os/process.h"

#include <pthread.h>
#include <signal.h>

static struct pf_lock fork_lock;
static sigset_t programs_mask; /* under the lock */
static atomic_uint registrations;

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

void pf_fork_begin_registration(void)
{
    pf_fork_lock();
    registrations++;
    pf_fork_unlock();
}

void pf_fork_end_registration(void)
{
    registrations--;
}

/* Beyond 48 handlers, glibc allocates under the lock of their list. From 2.36 on, and in RHEL's older
 * versions, fork drops that lock for each handler, and takes it again after ours, with the heap locked. Other
 * versions hold it throughout, and there the wait would never end. */
void pf_fork_await_registrations(void)
{
    enum { PATIENCE_MS = 1000 };
    uint64_t deadline = pf_os_now_ms() + PATIENCE_MS;
    for (unsigned turn = 0; registrations && pf_os_now_ms() < deadline; turn++)
        pf_os_yield(turn);
}

void pf_fork_forget_registrations(void)
{
    registrations = 0;
}
