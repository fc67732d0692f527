#include "sample/references.h"

#include "base/hash.h"
#include "base/lock.h"
#include "os/vm.h"
#include "sample/sampler.h"

enum { CAPACITY = 131072 };

/* Double-buffered. The buffers stay mapped, since the sampler may still be delivering after the
 * unsubscription. */
static struct {
    struct pf_lock lock;
    struct pf_reference *filling, *taken;
    uint64_t received;
    bool enabled;
} buffer;

/* Nearby addresses in one sample, as in a stencil, are not independent, and count as one reference. */
static bool repeats(const struct pf_sample *sample, size_t index)
{
    for (size_t earlier = 0; earlier < index; earlier++)
        if (sample->addresses[index] - sample->addresses[earlier] + PF_MIB < 2 * PF_MIB)
            return true;
    return false;
}

static void store_samples(const struct pf_sample *samples, size_t count, void *unused)
{
    (void)unused;
    pf_lock(&buffer.lock);
    for (const struct pf_sample *sample = samples; sample < samples + count; sample++) {
        for (size_t i = 0; i < sample->address_count; i++) {
            if (repeats(sample, i))
                continue;
            uint64_t received = buffer.received++;
            uint64_t slot =
                received < CAPACITY ? received : pf_hash64(received ^ sample->time_ns) % (received + 1);
            if (slot < CAPACITY)
                buffer.filling[slot] = (struct pf_reference){sample->addresses[i], sample->tid, sample->cpu};
        }
    }
    pf_unlock(&buffer.lock);
}

static const char *subscribe(void)
{
    if (!buffer.filling) {
        if (!(buffer.filling = pf_vm_map_table(sizeof *buffer.filling * 2 * CAPACITY)))
            return "there is no memory for the samples";
        buffer.taken = buffer.filling + CAPACITY;
    }
    int error = pf_sampler_subscribe(PF_SAMPLE_TIME, store_samples, NULL);
    struct pf_sampler_status status = pf_sampler_status();
    if (error)
        return status.trouble ? status.trouble : "the threads cannot be sampled";
    if (status.decoder_trouble)
        pf_sampler_unsubscribe(store_samples, NULL);
    return status.decoder_trouble;
}

const char *pf_references_enable(bool on)
{
    const char *obstacle = on && !buffer.enabled ? subscribe() : NULL;
    if (!on && buffer.enabled)
        pf_sampler_unsubscribe(store_samples, NULL);
    buffer.enabled = on && !obstacle;
    return obstacle;
}

size_t pf_references_take(const struct pf_reference **out)
{
    if (buffer.enabled)
        pf_sampler_flush();
    pf_lock(&buffer.lock);
    struct pf_reference *full = buffer.filling;
    size_t count = pf_min(buffer.received, CAPACITY);
    buffer.filling = buffer.taken;
    buffer.received = 0;
    *out = buffer.taken = full;
    pf_unlock(&buffer.lock);
    return count;
}

void pf_references_after_fork(void)
{
    if (buffer.filling)
        buffer = (__typeof__(buffer)){0};
}
