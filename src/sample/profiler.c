#include "sample/profiler.h"

#include "base/text.h"
#include "heap/heap.h"
#include "os/spare_stack.h"
#include "os/vm.h"
#include "sample/blocks.h"
#include "sample/names.h"
#include "sample/ranking.h"

#include <errno.h>

static struct pf_reservoir *reservoirs;
static atomic_bool prepared, running;
static const char *event_names[PF_SAMPLE_CAUSES]; /* of the causes that are sampled */
static const char *failure;

static void locate_data(const struct pf_sample *sample, struct pf_hit *hit)
{
    struct pf_place place = pf_place_of(sample->data_address);
    if (place.object) {
        hit->data_kind = PF_SPOT_STATIC;
        hit->data_object = (uint16_t)place.object;
        hit->data = place.offset;
        return;
    }
    unsigned number = pf_blocks_site_at(sample->data_address, sample->time_ns);
    const struct pf_site *site = pf_site(number);
    hit->data_kind = site                                         ? site->kind
                     : pf_heap_owns((void *)sample->data_address) ? PF_SPOT_HEAP
                                                                  : PF_SPOT_OTHER;
    hit->data = site ? number : 0;
}

/* A time sample counts for a function only if it was at a memory access, or if there is no decoder. A miss
 * always counts. */
static void consume(const struct pf_sample *samples, size_t count, void *context)
{
    (void)context;
    for (const struct pf_sample *sample = samples; sample < samples + count; sample++) {
        struct pf_place code = pf_place_of(sample->access_pc ? sample->access_pc : sample->pc);
        struct pf_hit hit = {.weight = sample->weight,
                             .code = code.offset,
                             .code_object = (uint16_t)code.object,
                             .has_code = sample->access_pc || sample->cause != PF_SAMPLE_TIME ||
                                         !pf_sampler_decodes(),
                             .has_data = sample->access_pc};
        if (hit.has_data)
            locate_data(sample, &hit);
        pf_reservoir_add(&reservoirs[sample->cause], &hit);
    }
}

static bool subscribe(enum pf_sample_cause cause, struct pf_miss_event event)
{
    if (cause != PF_SAMPLE_TIME && !event.term_count)
        return false;
    if (event.term_count)
        pf_sampler_define(cause, event.terms, event.term_count);
    event_names[cause] = pf_sampler_subscribe(cause, consume, NULL) == 0 ? event.name : NULL;
    return event_names[cause];
}

void pf_profiler_prepare(void)
{
    if (atomic_exchange(&prepared, true))
        return;
    pf_sampler_load_decoder();
    pf_objects_update();
}

void pf_profiler_start(struct pf_miss_event dtlb, struct pf_miss_event itlb)
{
    int saved = errno;
    reservoirs = pf_vm_map_table(PF_SAMPLE_CAUSES * sizeof *reservoirs);
    running = true;
    pf_profiler_prepare();
    if (!reservoirs || !pf_sites_start())
        failure = "there is no memory for its tables";
    else if (subscribe(PF_SAMPLE_DTLB_MISS, dtlb))
        subscribe(PF_SAMPLE_ITLB_MISS, itlb);
    else if (!subscribe(PF_SAMPLE_TIME, (struct pf_miss_event){.name = ""}))
        failure = pf_sampler_status().trouble;
    if (failure) {
        running = false;
        pf_sites_stop();
    }
    pf_sites_record_own_stack();
    errno = saved;
}

void pf_profiler_before_unload(void)
{
    if (running)
        pf_sampler_flush();
}

void pf_profiler_objects_changed(void)
{
    int saved = errno;
    if (prepared)
        pf_objects_update();
    errno = saved;
}

void pf_profiler_thread_started(void)
{
    pf_sites_record_own_stack();
}

static void explain(struct pf_hot_spots *out, const char *trouble)
{
    pf_format(out->unavailable, sizeof out->unavailable, "%s", trouble ? trouble : "");
}

static void fill_tables(void *hot_spots)
{
    struct pf_hot_spots *out = hot_spots;
    pf_sites_stop();
    pf_sampler_flush();
    struct pf_sampler_status status = pf_sampler_status();
    pf_sampler_unsubscribe(consume, NULL);
    pf_sampler_flush();
    out->by_signal = status.by_signal;
    out->threads_left_out = status.threads_left_out;
    out->lost_samples = status.lost;
    const char *trouble = status.trouble, *names_trouble = pf_names_trouble();
    pf_format(out->data_unavailable, sizeof out->data_unavailable, "%s",
              status.decoder_trouble ? status.decoder_trouble : "");
    pf_format(out->names_unavailable, sizeof out->names_unavailable, "%s",
              names_trouble ? names_trouble : "");
    for (int cause = 0; cause < PF_SAMPLE_CAUSES; cause++) {
        struct pf_spot_table *table = &out->tables[cause];
        table->sampled = event_names[cause] && (reservoirs[cause].samples || !status.trouble);
        if (!table->sampled)
            continue;
        pf_format(table->event, sizeof table->event, "%s", event_names[cause]);
        if (!pf_rank_hits(&reservoirs[cause], table))
            trouble = "there was no memory to rank the samples";
    }
    pf_names_close();
    explain(out, trouble);
}

/* libdw keeps some 150 KiB on the stack, and any thread may call exit. */
void pf_profiler_finish(bool in_handler, struct pf_hot_spots *out)
{
    out->wanted = true;
    if (!atomic_exchange(&running, false))
        explain(out, failure ? failure : "this process was not sampled, as shells and helpers are not");
    else if (in_handler)
        explain(out, "the program ended from a signal handler, where no symbols can be read");
    else if (!pf_on_spare_stack(fill_tables, out))
        explain(out, "there was no memory to read the symbols");
}

void pf_profiler_after_fork(void)
{
    if (!reservoirs)
        return;
    pf_sites_stop();
    pf_vm_unmap(reservoirs, PF_SAMPLE_CAUSES * sizeof *reservoirs);
    reservoirs = NULL;
    running = false;
    failure = NULL;
    for (int cause = 0; cause < PF_SAMPLE_CAUSES; cause++)
        event_names[cause] = NULL;
}
