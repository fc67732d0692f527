/* The SIGSEGV handler of a freeze waits for the registry's lock, wherever it has interrupted its thread. */
#include "os/file.h"
#include "pages/registry.h"
#include "support/unit.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int waiter;
static atomic_bool in_handler, handler_had_lock;

static void take_lock(int signal)
{
    (void)signal;
    in_handler = true;
    /* NOLINTBEGIN(bugprone-signal-handler): it is made for that */
    pf_registry_lock();
    handler_had_lock = true;
    pf_registry_unlock();
    /* NOLINTEND(bugprone-signal-handler) */
}

static void *wait_for_lock(void *unused)
{
    waiter = (int)syscall(SYS_gettid);
    pf_registry_lock();
    pf_registry_unlock();
    return unused;
}

static void wait_until_asleep(void)
{
    char call[32] = "";
    while (!waiter || pf_os_read(call, sizeof call, "/proc/self/task/%d/syscall", waiter) <= 0 ||
           strtol(call, NULL, 10) != SYS_futex)
        usleep(1000);
}

TEST(a_handler_that_interrupts_a_waiter_waits_too)
{
    pthread_t thread;
    signal(SIGUSR1, take_lock);
    pf_registry_lock();
    assert_int_equal(pthread_create(&thread, NULL, wait_for_lock, NULL), 0);
    wait_until_asleep();
    pthread_kill(thread, SIGUSR1);
    while (!in_handler)
        usleep(1000);
    wait_until_asleep();
    assert_false(handler_had_lock);
    pf_registry_unlock();
    pthread_join(thread, NULL);
    assert_true(handler_had_lock);
    assert_false(pf_registry_held());
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_handler_that_interrupts_a_waiter_waits_too)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
