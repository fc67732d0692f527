#include "sample/timers.h"

#include "os/process.h"
#include "os/vm.h"
#include "sample/masks.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { BLOCKED = 1, RING_SIZE = 128, PERIOD_NS = 1000000000 / PF_SAMPLE_HZ };

/* A slot's ring is never unmapped, since a signal may arrive after its timer was deleted. */
struct pf_timer {
    atomic_int tid; /* 0 for a free slot */
    int id;
    atomic_uint mask_state; /* BLOCKED, and above it a count of changes */
    unsigned reviewed_state, reviews;
    struct pf_mask_observation observation;
    uint64_t opened_at_ns, reviewed_at_ns, missed_ns; /* of the thread's CPU time */
    atomic_bool has_run;
    atomic_uint_least64_t sampled_ns;
    atomic_uint head, tail, lost;
    struct pf_snapshot *ring;
};

static struct pf_timer *timers;
static atomic_size_t slots_used;
static atomic_bool allowed;
static PF_THREAD_LOCAL struct pf_timer *own_timer;

/* The releases that brought CONFIG_POSIX_CPU_TIMERS_TASK_WORK. */
bool pf_timers_are_harmless(void)
{
#if defined __x86_64__
    const unsigned long first = 510;
#elif defined __aarch64__
    const unsigned long first = 516;
#else
    const unsigned long first = (unsigned long)-1;
#endif
    struct utsname system;
    char *rest;
    if (uname(&system) != 0)
        return false;
    unsigned long major = strtoul(system.release, &rest, 10);
    return *rest == '.' && major * 100 + strtoul(rest + 1, NULL, 10) >= first;
}

static void copy_registers(struct pf_snapshot *to, const mcontext_t *from)
{
#if defined __x86_64__
    static const int order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                                REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    for (size_t i = 0; i < PF_COUNT(order); i++)
        to->registers[i] = (uint64_t)from->gregs[order[i]];
    to->pc = (uint64_t)from->gregs[REG_RIP];
#elif defined __aarch64__
    for (size_t i = 0; i < 31; i++)
        to->registers[i] = from->regs[i];
    to->registers[31] = from->sp;
    to->pc = from->pc;
#else
    (void)to;
    (void)from;
#endif
}

void pf_timers_handler(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    struct pf_timer *timer = info->si_value.sival_ptr;
    if (info->si_code != SI_TIMER || (uintptr_t)timer - (uintptr_t)timers >= slots_used * sizeof *timer)
        return;
    unsigned head = atomic_load_explicit(&timer->head, memory_order_relaxed), cpu = 0;
    if (head - atomic_load_explicit(&timer->tail, memory_order_acquire) >= RING_SIZE) {
        timer->lost++;
        return;
    }
    struct pf_snapshot *snapshot = &timer->ring[head % RING_SIZE];
    int saved = errno;
    syscall(SYS_getcpu, &cpu, NULL, NULL);
    errno = saved;
    snapshot->tid = timer->tid;
    snapshot->cpu = (int)cpu;
    timer->sampled_ns = snapshot->time_ns = pf_os_now_ns();
    snapshot->weight = PERIOD_NS * (1 + (uint64_t)info->si_overrun);
    copy_registers(snapshot, &((const ucontext_t *)context)->uc_mcontext);
    atomic_store_explicit(&timer->head, head + 1, memory_order_release);
}

static bool should_run(const struct pf_timer *timer)
{
    return allowed && !(timer->mask_state & BLOCKED);
}

/* The kernel checks CPU timers only on its ticks, and a thread may block and unblock signals more often than
 * that. So a restarted timer is due one period after its last sample, which usually means the next tick. */
static void update(struct pf_timer *timer)
{
    bool run;
    int saved = errno;
    do {
        run = should_run(timer);
        long due_ns = PERIOD_NS - (long)pf_min(pf_os_now_ns() - timer->sampled_ns, PERIOD_NS - 1);
        syscall(SYS_timer_settime, timer->id, 0, &(struct itimerspec){{0, PERIOD_NS}, {0, run ? due_ns : 0}},
                NULL);
        if (run)
            timer->has_run = true;
    } while (run != should_run(timer));
    errno = saved;
}

/* A concurrent pf_timers_set_blocked by the thread itself takes precedence. */
static void read_mask(struct pf_timer *timer, unsigned state)
{
    enum pf_mask_state found = pf_mask_observe(timer->tid, PF_TIMER_SIGNAL, &timer->observation);
    if (found == PF_MASK_UNSURE)
        timer->reviews = 0;
    if (found == PF_MASK_UNBLOCKED &&
        atomic_compare_exchange_strong(&timer->mask_state, &state, state - BLOCKED))
        update(timer);
}

/* Each timer counts against RLIMIT_SIGPENDING, and once that is exhausted even pthread_cancel fails. */
static size_t most_slots(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_SIGPENDING, &limit);
    return pf_min(limit.rlim_cur / 8, PF_MAX_SAMPLED_THREADS);
}

static struct pf_timer *free_slot(void)
{
    if (!timers && !(timers = pf_vm_map_table(PF_MAX_SAMPLED_THREADS * sizeof *timers)))
        return NULL;
    for (size_t i = 0; i < slots_used; i++)
        if (!timers[i].tid)
            return &timers[i];
    if (slots_used >= most_slots() ||
        !(timers[slots_used].ring = pf_vm_map_table(RING_SIZE * sizeof(struct pf_snapshot))))
        return NULL;
    return &timers[slots_used++];
}

struct pf_timer *pf_timer_open(int tid)
{
    struct pf_timer *timer = free_slot();
    struct sigevent event = {
        .sigev_value.sival_ptr = timer, .sigev_signo = PF_TIMER_SIGNAL, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = tid;
    if (!timer || syscall(SYS_timer_create, pf_thread_clock(tid), &event, &timer->id) != 0)
        return NULL;
    timer->sampled_ns = pf_os_now_ns();
    timer->has_run = false;
    timer->mask_state = timer->reviewed_state = BLOCKED;
    timer->reviews = 0;
    timer->observation = (struct pf_mask_observation){0};
    timer->opened_at_ns = timer->reviewed_at_ns = pf_thread_cpu_ns(tid);
    timer->missed_ns = 0;
    timer->tid = tid;
    read_mask(timer, BLOCKED);
    return timer;
}

void pf_timer_review(struct pf_timer *timer)
{
    unsigned state = timer->mask_state;
    bool changed = state != timer->reviewed_state;
    timer->reviewed_state = state;
    if (changed) {
        timer->reviews = 0;
        timer->observation = (struct pf_mask_observation){0};
    }
    uint64_t cpu_ns = state & BLOCKED ? pf_thread_cpu_ns(timer->tid) : 0;
    if (cpu_ns <= timer->reviewed_at_ns)
        return;
    if (!changed)
        timer->missed_ns += cpu_ns - timer->reviewed_at_ns;
    timer->reviewed_at_ns = cpu_ns;
    if (!changed && pf_is_power_of_two(++timer->reviews))
        read_mask(timer, state);
}

void pf_timer_drain(struct pf_timer *timer, struct pf_batch *batch)
{
    unsigned head = atomic_load_explicit(&timer->head, memory_order_acquire), tail = timer->tail;
    for (; tail != head && batch->count < PF_BATCH_CAPACITY; tail++)
        batch->snapshots[batch->count++] = timer->ring[tail % RING_SIZE];
    atomic_store_explicit(&timer->tail, tail, memory_order_release);
    batch->lost += atomic_exchange(&timer->lost, 0);
}

void pf_timer_close(struct pf_timer *timer)
{
    syscall(SYS_timer_delete, timer->id);
    timer->tail = timer->head;
    timer->tid = 0;
}

bool pf_timer_is_mostly_blocked(const struct pf_timer *timer)
{
    enum { LEAST_MISSED_NS = 25 * PERIOD_NS };
    uint64_t spent_ns = pf_max(pf_thread_cpu_ns(timer->tid), timer->reviewed_at_ns) - timer->opened_at_ns;
    if ((timer->mask_state & BLOCKED) && !timer->has_run)
        return spent_ns >= PERIOD_NS;
    return timer->missed_ns >= pf_max(LEAST_MISSED_NS, spent_ns / 2);
}

/* A child of vfork shares `own_timer`, but not the thread's id. */
void pf_timers_set_blocked(bool blocked)
{
    if (!slots_used)
        return;
    int tid = (int)syscall(SYS_gettid);
    struct pf_timer *timer = own_timer && own_timer->tid == tid ? own_timer : NULL;
    for (size_t i = 0; !timer && i < slots_used; i++)
        if (timers[i].tid == tid)
            own_timer = timer = &timers[i];
    if (!timer)
        return;
    unsigned before = timer->mask_state;
    while (!atomic_compare_exchange_weak(&timer->mask_state, &before, (before | BLOCKED) + 1 + blocked))
        continue;
    if ((before & BLOCKED) != blocked)
        update(timer);
}

void pf_timers_allow(bool allow)
{
    allowed = allow;
    for (size_t i = 0; i < slots_used; i++)
        if (timers[i].tid)
            update(&timers[i]);
}

void pf_timers_after_fork(void)
{
    allowed = false;
    for (size_t i = 0; i < slots_used; i++) {
        timers[i].tid = 0;
        timers[i].tail = timers[i].head;
    }
}
