#include "numa/rearrange.h"

#include "numa/infer.h"
#include "os/process.h"

/* A page that is pinned for I/O, or shared with a forked child, never moves, so retries are limited. */
enum { MOST_FAILURES = 3 };

struct pass {
    struct pf_rearranger *rearranger;
    struct pf_numa_state *state;
    const struct pf_migration_tuning *tuning;
    enum pf_balancing balancing;
    bool policies_scanned;
    struct pf_rearranged outcome;
};

static size_t mark_due(struct pf_scan *scan, struct pf_areas *areas, const struct pf_migration_tuning *tuning)
{
    for (size_t i = 0; i < tuning->pages; i++) {
        size_t index = pf_scan_next(scan, tuning->scan, areas->cell_count, tuning->pages);
        struct pf_area *area = areas->of;
        for (; index >= area->cell_count; area++)
            index -= area->cell_count;
        area->cells[index].due = true;
    }
    return tuning->pages;
}

static void record(struct pass *pass, const struct pf_move *move)
{
    struct pf_cell *cell = move->context;
    cell->held_by = (uint8_t)move->held_by;
    cell->node = (int16_t)(move->arrived ? move->to : PF_NO_NODE);
    cell->failures = move->held_by == PF_HELD_KERNEL && !move->pages ? cell->failures + 1 : 0;
    if (!move->pages)
        return;
    pf_move_history_add(&cell->history, move->from);
    pass->outcome.pages += move->pages;
    pass->outcome.bytes += move->bytes;
    pass->outcome.most_moves = (unsigned)pf_max(pass->outcome.most_moves, cell->history.moves);
}

static void flush_moves(struct pass *pass)
{
    struct pf_rearranger *rearranger = pass->rearranger;
    uint64_t began = pf_os_now_ns();
    if (rearranger->count && pf_mover_run(&pass->state->nodes, rearranger->moves, rearranger->count))
        for (size_t i = 0; i < rearranger->count; i++)
            record(pass, &rearranger->moves[i]);
    rearranger->count = 0;
    pass->outcome.moving_ns += pf_os_now_ns() - began;
}

static void queue_move(struct pass *pass, struct pf_cell *cell, struct pf_extent extent, int from, int to)
{
    struct pf_rearranger *rearranger = pass->rearranger;
    if (!pass->policies_scanned)
        pf_vma_policies_scan(&pass->state->areas, pass->balancing);
    pass->policies_scanned = true;
    if (cell->has_policy || cell->failures >= MOST_FAILURES) {
        cell->held_by = cell->has_policy ? PF_HELD_POLICY : PF_HELD_KERNEL;
        return;
    }
    rearranger->moves[rearranger->count++] =
        (struct pf_move){.extent = extent, .from = from, .to = to, .context = cell};
    if (rearranger->count == PF_COUNT(rearranger->moves))
        flush_moves(pass);
}

/* A cell of base pages may lie on several nodes. It moves if the policy would move its part on any. */
static void decide_cell(struct pass *pass, struct pf_cell *cell, struct pf_extent extent, const float *counts)
{
    bool all_there;
    uint64_t page_nodes = cell->node == PF_NO_NODE ? pf_mover_probe(&pass->state->nodes, extent, &all_there)
                                                   : (uint64_t)1 << cell->node;
    if (pf_is_power_of_two(page_nodes))
        cell->node = (int16_t)__builtin_ctzll(page_nodes);
    cell->held_by = PF_HELD_NONE;
    for (; page_nodes; page_nodes &= page_nodes - 1) {
        int home = __builtin_ctzll(page_nodes);
        struct pf_decision decision = pf_thread_nodes_decide(
            &pass->state->thread_nodes, &pass->rearranger->costs, counts, home, &cell->history, pass->tuning);
        pass->outcome.undecided |= decision.undecided && !cell->has_policy;
        if (decision.pinned)
            cell->held_by = PF_HELD_BOUNCES;
        if (decision.node != home) {
            queue_move(pass, cell, extent, home, decision.node);
            return;
        }
    }
}

struct pf_rearranged pf_rearrange(struct pf_rearranger *rearranger, struct pf_numa_state *state,
                                  const struct pf_migration_tuning *tuning, enum pf_balancing balancing)
{
    struct pass pass = {.rearranger = rearranger, .state = state, .tuning = tuning, .balancing = balancing};
    bool all = !tuning->pages || tuning->pages >= state->areas.cell_count;
    pass.outcome.visits = all ? state->areas.cell_count : mark_due(&rearranger->scan, &state->areas, tuning);
    pf_costs_build(&state->nodes.distances, state->load, &rearranger->costs);
    struct pf_run_counts run = {0};
    PF_EACH_AREA (area, &state->areas) {
        for (size_t index = 0; index < area->cell_count; index++) {
            struct pf_cell *cell = &area->cells[index];
            float counts[PF_MAX_NODES];
            if ((all || cell->due) && pf_infer_evidence(area, index, &run, counts))
                decide_cell(&pass, cell, pf_area_cell(area, index), counts);
            cell->due = false;
        }
    }
    flush_moves(&pass);
    return pass.outcome;
}
