#include "report/processes.h"

#include <string.h>

const char *pf_process_state_name(unsigned state)
{
    static const char *const names[] = {"ended", "running", "ending", "killed"};
    return names[state];
}

struct pf_process_row *pf_processes_find(struct pf_process_table *table, int pid)
{
    for (struct pf_process_row *row = table->of; row < table->of + table->count; row++)
        if (row->pid == pid && row->state != PF_STATE_ENDED)
            return row;
    return NULL;
}

void pf_processes_put(struct pf_process_table *table, const struct pf_process_row *row)
{
    struct pf_process_row *slot = pf_processes_find(table, row->pid);
    if (!slot && table->count < PF_MAX_PROCESS_ROWS)
        slot = &table->of[table->count++];
    else if (!slot && table->of[table->count - 1].cpu_ms < row->cpu_ms)
        slot = &table->of[table->count - 1];
    for (; slot && slot > table->of && slot[-1].cpu_ms < row->cpu_ms; slot--)
        *slot = slot[-1];
    if (slot)
        *slot = *row;
}

static bool is_busy_on_one_cpu(const struct pf_process_row *row)
{
    enum { NOTABLE_MS = 50 };
    return *row->cpus && !strpbrk(row->cpus, ",-") && row->cpu_ms >= NOTABLE_MS;
}

/* A parent that only waits for its child takes nothing from it. */
static bool competes(const struct pf_process_row *a, const struct pf_process_row *b)
{
    uint64_t from = pf_max(a->started_ms, b->started_ms),
             until = pf_min(a->started_ms + a->elapsed_ms, b->started_ms + b->elapsed_ms);
    return is_busy_on_one_cpu(b) && strcmp(a->cpus, b->cpus) == 0 && until > from &&
           until - from > pf_max(a->elapsed_ms, b->elapsed_ms) / 2 &&
           pf_min(a->cpu_ms, b->cpu_ms) > pf_max(a->cpu_ms, b->cpu_ms) / 4;
}

void pf_processes_describe_crowding(const struct pf_process_table *table, struct pf_text *out)
{
    const struct pf_process_row *end = table->of + table->count;
    for (const struct pf_process_row *row = table->of; row < end; row++) {
        unsigned rivals = 0;
        for (const struct pf_process_row *other = row + 1; other < end && is_busy_on_one_cpu(row); other++)
            rivals += competes(row, other);
        if (rivals) {
            pf_text_add(out, "%u busy processes were confined to CPU %s at the same time, and so took turns",
                        rivals + 1, row->cpus);
            return;
        }
    }
}
