/* Where the threads ran, in a phrase that stays short for hundreds of them. */
#include "report/words.h"

#include <string.h>

enum { ORDER_WIDTH = 60, SHORTEST_RUN = 4 };

int pf_report_only_cpu(const struct pf_report_thread *thread)
{
    uint64_t cpu = 0;
    return pf_parse_uint(pf_slice_of(thread->cpus), &cpu) == 0 && cpu < PF_MAX_CPUS ? (int)cpu : -1;
}

/* How many threads from the first are pinned to CPUs that rise by a constant step. */
static size_t run_length(const struct pf_report_thread *threads, size_t count)
{
    int first = pf_report_only_cpu(&threads[0]);
    int step = count > 1 && first >= 0 ? pf_report_only_cpu(&threads[1]) - first : 0;
    size_t length = 1;
    while (step > 0 && length < count && pf_report_only_cpu(&threads[length]) == first + (int)length * step)
        length++;
    return length;
}

/* The masks in thread order, such as "0-7", "0,2,..,126" or "{0-3},{4-7}". False if they do not fit. */
static bool add_in_order(const struct pf_report_binding *binding, struct pf_text *out)
{
    for (size_t i = 0; i < binding->thread_count;) {
        if (out->length > ORDER_WIDTH)
            return false;
        const struct pf_report_thread *thread = &binding->threads[i];
        size_t length = run_length(thread, binding->thread_count - i);
        int first = pf_report_only_cpu(thread), last = pf_report_only_cpu(thread + length - 1);
        pf_text_add(out, "%s", i ? "," : "");
        if (length < SHORTEST_RUN) {
            length = 1;
            pf_text_add(out, first < 0 ? "{%s}" : "%s", thread->cpus);
        } else if (last - first + 1 == (int)length) {
            pf_text_add(out, "%d-%d", first, last);
        } else {
            pf_text_add(out, "%d,%s,..,%d", first, thread[1].cpus, last);
        }
        i += length;
    }
    return true;
}

void pf_report_gather_cpus(const struct pf_report_binding *binding, bool seen, struct pf_cpuset *out)
{
    *out = (struct pf_cpuset){0};
    for (size_t i = 0; i < binding->thread_count; i++) {
        struct pf_cpuset own; /* a list that was cut short still gives its start */
        pf_cpuset_parse(pf_slice_of(seen ? binding->threads[i].seen : binding->threads[i].cpus), &own);
        pf_cpuset_or(out, &own);
    }
}

void pf_report_add_set(const char *before, const char *noun, const struct pf_cpuset *set, struct pf_text *out)
{
    unsigned count = pf_cpuset_count(set);
    if (!count)
        return;
    pf_text_add(out, "%s %s%s ", before, noun, count > 1 ? "s" : "");
    pf_report_add_list(set, out);
}

void pf_report_describe_threads(const struct pf_report_binding *binding, struct pf_text *out)
{
    bool same_mask = true, one_cpu_each = true, nodes_known = true;
    struct pf_cpuset set = {0}, nodes = {0};
    for (size_t i = 0; i < binding->thread_count; i++) {
        const struct pf_report_thread *thread = &binding->threads[i];
        same_mask &= strcmp(thread->cpus, binding->threads[0].cpus) == 0;
        one_cpu_each &= pf_report_only_cpu(thread) >= 0;
        nodes_known &= thread->node >= 0 && thread->node < PF_MAX_CPUS;
        if (nodes_known)
            pf_cpuset_add(&nodes, (unsigned)thread->node);
    }
    char order[ORDER_WIDTH + 80];
    struct pf_text order_text = PF_TEXT(order);
    pf_report_gather_cpus(binding, false, &set);
    if (!pf_cpuset_count(&set)) {
        pf_text_add(out, "mask unavailable");
    } else if (same_mask) {
        pf_report_add_set(one_cpu_each ? "on" : "free to move over", "CPU", &set, out);
    } else if (add_in_order(binding, &order_text)) {
        pf_text_add(out, "pinned in order to CPUs %s", order);
    } else {
        pf_text_add(out, "pinned to %u CPUs: ", pf_cpuset_count(&set));
        pf_report_add_list(&set, out);
    }
    if (!one_cpu_each) {
        pf_report_gather_cpus(binding, true, &set);
        pf_report_add_set("; seen on", "CPU", &set, out);
    }
    if (nodes_known)
        pf_report_add_set(";", "node", &nodes, out);
}
