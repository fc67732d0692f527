#include "bind/monitor.h"

#include "base/log.h"
#include "bind/pins.h"
#include "bind/policy.h"
#include "os/affinity.h"
#include "os/process.h"
#include "os/worker.h"

#include <sys/syscall.h>
#include <unistd.h>

#define FIRST_PERIOD (5 * PF_MS)
#define LONGEST_PERIOD (50 * PF_MS)
#define LONGEST_SERIAL_TIMEOUT (1000 * PF_MS)
/* Threads also wait while a job and its helpers start up. */
#define START_UP (250 * PF_MS)
#define FIRST_YIELD (2000 * PF_MS)
#define LONGEST_YIELD (64 * FIRST_YIELD)
/* What it takes to wake an idle CPU counts as waiting too. */
#define WAKE_UP (100 * PF_US)

enum { SAMPLED_THREADS = 8, CHECKS_A_SAMPLE = 4, CHECKS_TO_YIELD = 2 };

/* It rises as each outermost region begins and ends, and is odd within one. It has a cache line to itself. */
static struct {
    _Alignas(128) atomic_uint ticks;
} region_clock;

static struct {
    atomic_bool started, ended, yielding;
    atomic_int first_tid;
    uint64_t period, checked_ns, own_cpu_ns;

    unsigned ticks;
    bool relaxed;
    uint64_t ticked_ns, serial_timeout;

    unsigned checks, contention;
    size_t first_sampled;
    struct sample {
        int tid;
        struct pf_run_queue_time time;
    } samples[SAMPLED_THREADS];
    uint64_t yield_until_ns, yield_ns, pinned_ns;
    atomic_uint_least64_t monitored_ns, free_ns;
} monitor;

void pf_bind_monitor_set_in_region(bool in_region)
{
    unsigned ticks = atomic_load_explicit(&region_clock.ticks, memory_order_relaxed);
    atomic_store_explicit(&region_clock.ticks, (ticks | 1) + 1 + in_region, memory_order_relaxed);
}

/* Each return from serial work costs system calls, so the timeout doubles with each. */
static void check_serial_work(uint64_t now)
{
    unsigned ticks = atomic_load_explicit(&region_clock.ticks, memory_order_relaxed);
    if (ticks != monitor.ticks || ticks % 2) {
        if (monitor.relaxed) {
            pf_pins_relax(0);
            monitor.serial_timeout = pf_min(2 * monitor.serial_timeout, LONGEST_SERIAL_TIMEOUT);
        }
        monitor.relaxed = false;
        monitor.ticks = ticks;
        monitor.ticked_ns = now;
    } else if (now - monitor.ticked_ns >= monitor.serial_timeout) {
        pf_pins_relax(monitor.first_tid);
        monitor.relaxed = true;
    }
}

/* The longest that one of a few threads has waited since the last check. A large team is sampled in turns. */
static uint64_t longest_wait(void)
{
    int tids[SAMPLED_THREADS];
    if (!monitor.contention && ++monitor.checks % CHECKS_A_SAMPLE == 0)
        monitor.first_sampled += SAMPLED_THREADS;
    size_t count = pf_pins_list(tids, SAMPLED_THREADS, monitor.first_sampled);
    if (count <= monitor.first_sampled)
        count = pf_pins_list(tids, SAMPLED_THREADS, monitor.first_sampled = 0);

    uint64_t longest = 0;
    for (size_t i = 0; i < pf_min(count - monitor.first_sampled, SAMPLED_THREADS); i++) {
        struct sample before = monitor.samples[i], now = {.tid = tids[i]};
        if (pf_os_run_queue_time(now.tid, &now.time) != 0)
            continue;
        monitor.samples[i] = now;
        uint64_t waited = now.time.waited_ns - before.time.waited_ns;
        if (before.tid == now.tid)
            longest =
                pf_max(longest, waited - pf_min(waited, (now.time.turns - before.time.turns) * WAKE_UP));
    }
    return longest;
}

static void set_yielding(bool yielding)
{
    monitor.yielding = yielding;
    pf_pins_yield(yielding);
}

/* Free threads may find room that pinned ones would not, so only pinning them again can tell. */
static void check_waiting(uint64_t now)
{
    uint64_t own_cpu = pf_os_thread_cpu_ns(), for_us = own_cpu - pf_min(own_cpu, monitor.own_cpu_ns);
    bool contended = longest_wait() > for_us + (now - monitor.checked_ns) / 10;
    monitor.own_cpu_ns = own_cpu;
    /* A wait shows only when it ends, which among many others may be several checks later. */
    monitor.contention =
        contended ? monitor.contention + CHECKS_A_SAMPLE : monitor.contention - !!monitor.contention;
    bool stays_contended = monitor.contention > (CHECKS_TO_YIELD - 1) * CHECKS_A_SAMPLE;
    if (stays_contended)
        monitor.contention = CHECKS_A_SAMPLE;

    if (!monitor.yielding && stays_contended && monitor.monitored_ns >= START_UP) {
        bool is_repeat = monitor.yield_ns && now - monitor.pinned_ns < monitor.yield_ns;
        monitor.yield_ns = is_repeat ? pf_min(2 * monitor.yield_ns, LONGEST_YIELD) : FIRST_YIELD;
        monitor.yield_until_ns = now + monitor.yield_ns;
        set_yielding(true);
    } else if (monitor.yielding && !monitor.contention && now >= monitor.yield_until_ns) {
        set_yielding(false);
        monitor.pinned_ns = now;
        monitor.period = FIRST_PERIOD;
    }
}

static uint64_t check(void)
{
    uint64_t now = pf_os_now_ns();
    if (monitor.ended)
        return PF_NEVER;
    if (!monitor.period) {
        monitor.period = monitor.serial_timeout = FIRST_PERIOD;
        monitor.ticked_ns = monitor.checked_ns = now;
    }
    pf_pins_follow_job_mask();
    if (pf_bind_policy_may_yield()) {
        check_serial_work(now);
        check_waiting(now);
    } else if (monitor.yielding) {
        set_yielding(false);
    }
    monitor.monitored_ns += now - monitor.checked_ns;
    monitor.free_ns += monitor.yielding ? now - monitor.checked_ns : 0;
    monitor.checked_ns = now;
    return monitor.period = pf_min(monitor.period + monitor.period / 8, LONGEST_PERIOD);
}

void pf_bind_monitor_start(bool is_first_thread)
{
    static struct pf_task task = {.run = check};
    if (is_first_thread)
        monitor.first_tid = (int)syscall(SYS_gettid);
    if (!monitor.started && !atomic_exchange(&monitor.started, true))
        pf_worker_schedule(&task, 0);
}

const char *pf_bind_monitor_end(void)
{
    if (!monitor.started)
        return NULL;
    monitor.ended = true;
    monitor.first_tid = 0;
    pf_pins_relax(0);
    if (monitor.free_ns)
        pf_note(PF_NOTE_INFO, "bind-yield",
                "other work wanted the team's CPUs, so its threads were free to move for %u%% of the time",
                (unsigned)(100 * monitor.free_ns / monitor.monitored_ns));
    if (monitor.yielding && monitor.free_ns > pf_max(monitor.monitored_ns / 2, 1000 * PF_MS))
        return "other work wanted the same CPUs";
    if (monitor.yielding)
        pf_pins_yield(false);
    return NULL;
}

void pf_bind_monitor_reset(void)
{
    if (monitor.started)
        monitor = (__typeof__(monitor)){0};
}
