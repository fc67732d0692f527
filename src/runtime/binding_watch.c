#include "runtime/binding_watch.h"

#include "base/log.h"
#include "os/affinity.h"
#include "os/process.h"
#include "os/worker.h"
#include "runtime/binding_pins.h"
#include "runtime/binding_plans.h"

#include <sys/syscall.h>
#include <unistd.h>

#define FIRST_PERIOD (5 * PF_MS)
#define LONGEST_PERIOD (50 * PF_MS)
#define LONGEST_PATIENCE (1000 * PF_MS)
/* Threads also wait while a job and its helpers start up. */
#define SETTLING (250 * PF_MS)
#define FIRST_YIELD (2000 * PF_MS)
#define LONGEST_YIELD (64 * FIRST_YIELD)
/* What it takes to wake an idle CPU counts as waiting too. */
#define WAKE_UP (100 * PF_US)

enum { SAMPLED_THREADS = 8, LOOKS_A_SAMPLE = 4, LOOKS_TO_YIELD = 2 };

struct pf_region_clock pf_region_clock;

static struct {
    atomic_bool started, ended, yielding;
    atomic_int first_tid;
    uint64_t period, looked_ns, own_cpu_ns;

    unsigned ticks;
    bool relaxed;
    uint64_t ticked_ns, patience;

    unsigned looks, crowded_looks;
    size_t first_sampled;
    struct sample {
        int tid;
        struct pf_run_queue_time time;
    } samples[SAMPLED_THREADS];
    uint64_t yield_until_ns, yield_ns, pinned_ns;
    atomic_uint_least64_t watched_ns, free_ns;
} watch;

/* Each return from serial work costs system calls, so the patience doubles with each. */
static void watch_serial_work(uint64_t now)
{
    unsigned ticks = atomic_load_explicit(&pf_region_clock.ticks, memory_order_relaxed);
    if (ticks != watch.ticks || ticks % 2) {
        if (watch.relaxed) {
            pf_pins_relax(0);
            watch.patience = pf_min(2 * watch.patience, LONGEST_PATIENCE);
        }
        watch.relaxed = false;
        watch.ticks = ticks;
        watch.ticked_ns = now;
    } else if (now - watch.ticked_ns >= watch.patience) {
        pf_pins_relax(watch.first_tid);
        watch.relaxed = true;
    }
}

/* The longest that one of a few threads has waited since the last look. A large team is sampled in turns. */
static uint64_t longest_wait(void)
{
    int tids[SAMPLED_THREADS];
    if (!watch.crowded_looks && ++watch.looks % LOOKS_A_SAMPLE == 0)
        watch.first_sampled += SAMPLED_THREADS;
    size_t count = pf_pins_list(tids, SAMPLED_THREADS, watch.first_sampled);
    if (count <= watch.first_sampled)
        count = pf_pins_list(tids, SAMPLED_THREADS, watch.first_sampled = 0);

    uint64_t longest = 0;
    for (size_t i = 0; i < pf_min(count - watch.first_sampled, SAMPLED_THREADS); i++) {
        struct sample before = watch.samples[i], now = {.tid = tids[i]};
        if (pf_os_run_queue_time(now.tid, &now.time) != 0)
            continue;
        watch.samples[i] = now;
        uint64_t waited = now.time.waited_ns - before.time.waited_ns;
        if (before.tid == now.tid)
            longest =
                pf_max(longest, waited - pf_min(waited, (now.time.turns - before.time.turns) * WAKE_UP));
    }
    return longest;
}

static void set_yielding(bool yielding)
{
    watch.yielding = yielding;
    pf_pins_yield(yielding);
}

/* Free threads may find room that pinned ones would not, so only pinning them again can tell. */
static void watch_waiting(uint64_t now)
{
    uint64_t own_cpu = pf_os_thread_cpu_ns(), for_us = own_cpu - pf_min(own_cpu, watch.own_cpu_ns);
    bool crowded = longest_wait() > for_us + (now - watch.looked_ns) / 10;
    watch.own_cpu_ns = own_cpu;
    /* A wait shows only when it ends, which among many others may be several looks later. */
    watch.crowded_looks =
        crowded ? watch.crowded_looks + LOOKS_A_SAMPLE : watch.crowded_looks - !!watch.crowded_looks;
    bool stays_crowded = watch.crowded_looks > (LOOKS_TO_YIELD - 1) * LOOKS_A_SAMPLE;
    if (stays_crowded)
        watch.crowded_looks = LOOKS_A_SAMPLE;

    if (!watch.yielding && stays_crowded && watch.watched_ns >= SETTLING) {
        bool is_relapse = watch.yield_ns && now - watch.pinned_ns < watch.yield_ns;
        watch.yield_ns = is_relapse ? pf_min(2 * watch.yield_ns, LONGEST_YIELD) : FIRST_YIELD;
        watch.yield_until_ns = now + watch.yield_ns;
        set_yielding(true);
    } else if (watch.yielding && !watch.crowded_looks && now >= watch.yield_until_ns) {
        set_yielding(false);
        watch.pinned_ns = now;
        watch.period = FIRST_PERIOD;
    }
}

static uint64_t look(void)
{
    uint64_t now = pf_os_now_ns();
    if (watch.ended)
        return PF_NEVER;
    if (!watch.period) {
        watch.period = watch.patience = FIRST_PERIOD;
        watch.ticked_ns = watch.looked_ns = now;
    }
    pf_pins_follow_job_mask();
    if (pf_plans_may_yield()) {
        watch_serial_work(now);
        watch_waiting(now);
    } else if (watch.yielding) {
        set_yielding(false);
    }
    watch.watched_ns += now - watch.looked_ns;
    watch.free_ns += watch.yielding ? now - watch.looked_ns : 0;
    watch.looked_ns = now;
    return watch.period = pf_min(watch.period + watch.period / 8, LONGEST_PERIOD);
}

void pf_binding_watch_start(bool is_first_thread)
{
    static struct pf_task task = {.run = look};
    if (is_first_thread)
        watch.first_tid = (int)syscall(SYS_gettid);
    if (!watch.started && !atomic_exchange(&watch.started, true))
        pf_worker_schedule(&task, 0);
}

const char *pf_binding_watch_end(void)
{
    if (!watch.started)
        return NULL;
    watch.ended = true;
    watch.first_tid = 0;
    pf_pins_relax(0);
    if (watch.free_ns)
        pf_note(PF_NOTE_INFO, "bind-yield",
                "other work wanted the team's CPUs, so its threads were free to move for %u%% of the time",
                (unsigned)(100 * watch.free_ns / watch.watched_ns));
    if (watch.yielding && watch.free_ns > pf_max(watch.watched_ns / 2, 1000 * PF_MS))
        return "other work wanted the same CPUs";
    if (watch.yielding)
        pf_pins_yield(false);
    return NULL;
}

void pf_binding_watch_after_fork(void)
{
    if (watch.started)
        watch = (__typeof__(watch)){0};
}
