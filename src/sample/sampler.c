#include "sample/sampler.h"

#include "base/lock.h"
#include "os/process.h"
#include "os/worker.h"
#include "sample/block_signals.h"
#include "sample/operands.h"
#include "sample/threads.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

enum { TICK_NS = 50000000, MAX_SUBSCRIPTIONS = 8, CHUNK = 64, MOST_BATCHES = 256 };

struct subscription {
    pf_sample_consumer *consume; /* NULL for a free slot */
    void *context;
    enum pf_sample_cause cause;
};

/* `delivery` is taken before `lock`. fork takes neither: the child resets both. */
static struct {
    struct pf_lock delivery, lock;
    struct subscription subscriptions[MAX_SUBSCRIPTIONS];
    atomic_bool running;
    const char *_Atomic trouble;
} state;

static struct pf_code *_Atomic code;
static const char *_Atomic decoder_trouble;

void pf_sampler_define(enum pf_sample_cause cause, const struct perf_event_attr *terms, size_t count)
{
    pf_threads_define(cause, terms, count);
}

static void call_consumers(enum pf_sample_cause cause, const struct pf_sample *samples, size_t count)
{
    for (size_t i = 0; i < MAX_SUBSCRIPTIONS; i++) {
        pf_lock(&state.lock);
        struct subscription subscription = state.subscriptions[i];
        pf_unlock(&state.lock);
        if (subscription.consume && subscription.cause == cause)
            subscription.consume(samples, count, subscription.context);
    }
}

static void decode(const struct pf_snapshot *snapshot, struct pf_sample *out)
{
    *out = (struct pf_sample){.cause = snapshot->cause,
                              .tid = snapshot->tid,
                              .cpu = snapshot->cpu,
                              .time_ns = snapshot->time_ns,
                              .weight = snapshot->weight,
                              .pc = snapshot->pc};
    if (snapshot->cause == PF_SAMPLE_ITLB_MISS)
        return;
    if (snapshot->address) {
        out->access_pc = snapshot->pc;
        out->data_address = out->addresses[out->address_count++] = snapshot->address;
    } else if (code) {
        pf_operands_find(code, snapshot->registers, out);
    }
}

static void deliver_batch(const struct pf_batch *batch)
{
    static struct pf_sample samples[CHUNK];
    for (size_t i = 0; i < batch->count;) {
        enum pf_sample_cause cause = batch->snapshots[i].cause;
        size_t count = 0;
        while (i < batch->count && count < CHUNK && batch->snapshots[i].cause == cause)
            decode(&batch->snapshots[i++], &samples[count++]);
        call_consumers(cause, samples, count);
    }
}

static void deliver(void)
{
    pf_lock(&state.delivery);
    const struct pf_batch *batch;
    for (int round = 0; round < MOST_BATCHES && (batch = pf_threads_collect()); round++) {
        deliver_batch(batch);
        if (batch->count < PF_BATCH_CAPACITY)
            break;
    }
    pf_unlock(&state.delivery);
}

static bool is_wanted(enum pf_sample_cause cause)
{
    for (size_t i = 0; i < MAX_SUBSCRIPTIONS; i++)
        if (state.subscriptions[i].consume && state.subscriptions[i].cause == cause)
            return true;
    return false;
}

static bool keep_running(void)
{
    pf_lock(&state.lock);
    bool wanted = false;
    for (int cause = 0; cause < PF_SAMPLE_CAUSES; cause++)
        wanted |= is_wanted(cause);
    if (wanted && !pf_os_live_threads())
        state.trouble = "sampling stopped when /proc went out of the program's reach";
    state.running = wanted = wanted && pf_program_threads();
    pf_unlock(&state.lock);
    return wanted;
}

/* As a hidden child process the worker cannot list the program's threads, but then the program has only one.
 */
static uint64_t tick(void)
{
    if (!pf_in_worker_process())
        pf_threads_review();
    deliver();
    return keep_running() ? TICK_NS : PF_NEVER;
}

void pf_sampler_load_decoder(void)
{
    static atomic_bool tried;
    const char *trouble = NULL;
    if (atomic_exchange(&tried, true))
        return;
    code = pf_code_open(pf_native_isa(), &trouble);
    decoder_trouble = trouble;
}

static int subscribe(struct subscription subscription)
{
    struct subscription *place = state.subscriptions;
    while (place->consume)
        if (++place == state.subscriptions + MAX_SUBSCRIPTIONS)
            return -ENOSPC;
    if (!pf_program_threads()) {
        state.trouble = "/proc is not mounted, so the threads cannot be found";
        return -ENOENT;
    }
    int error = pf_threads_start(subscription.cause);
    if (!error)
        *place = subscription;
    return error;
}

int pf_sampler_subscribe(enum pf_sample_cause cause, pf_sample_consumer *consume, void *context)
{
    static struct pf_task task = {.run = tick};
    if (pf_threads_are_foreign())
        return -ECHILD;
    int saved = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pf_sampler_load_decoder();
    uint64_t mask = pf_signals_block();
    pf_lock(&state.lock);
    int error = subscribe((struct subscription){consume, context, cause});
    bool is_first = !error && !atomic_exchange(&state.running, true);
    pf_unlock(&state.lock);
    pf_signals_restore(mask);
    if (is_first && !pf_worker_schedule(&task, TICK_NS)) {
        error = -EAGAIN;
        state.trouble = "no thread could be started to read the samples";
        state.running = false;
        pf_sampler_unsubscribe(consume, context);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved;
    return error;
}

void pf_sampler_unsubscribe(pf_sample_consumer *consume, void *context)
{
    if (pf_threads_are_foreign())
        return;
    int saved = errno;
    uint64_t mask = pf_signals_block();
    pf_lock(&state.lock);
    for (size_t i = 0; i < MAX_SUBSCRIPTIONS; i++) {
        struct subscription *subscription = &state.subscriptions[i];
        if (subscription->consume != consume || subscription->context != context)
            continue;
        subscription->consume = NULL;
        if (!is_wanted(subscription->cause))
            pf_threads_stop(subscription->cause);
    }
    pf_unlock(&state.lock);
    pf_signals_restore(mask);
    errno = saved;
}

static void do_while_sampling(void (*work)(void))
{
    if (!state.running || pf_threads_are_foreign())
        return;
    int saved = errno;
    uint64_t mask = pf_signals_block();
    work();
    pf_signals_restore(mask);
    errno = saved;
}

void pf_sampler_flush(void)
{
    do_while_sampling(deliver);
}

struct pf_sampler_status pf_sampler_status(void)
{
    struct pf_sampler_status status = {0};
    if (!pf_threads_are_foreign()) {
        int saved = errno;
        uint64_t mask = pf_signals_block();
        pf_threads_status(&status);
        pf_signals_restore(mask);
        errno = saved;
    }
    if (state.trouble)
        status.trouble = state.trouble;
    status.decoder_trouble = decoder_trouble;
    return status;
}

bool pf_sampler_decodes(void)
{
    return code;
}

void pf_sampler_thread_started(void)
{
    do_while_sampling(pf_threads_join);
}

void pf_sampler_after_fork(void)
{
    if (state.running && code)
        pf_code_forget(code);
    memset(&state, 0, sizeof state);
    pf_threads_after_fork();
}
