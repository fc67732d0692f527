#include "numa/engine.h"

#include "base/log.h"
#include "numa/infer.h"
#include "numa/library.h"
#include "numa/rearrange.h"
#include "os/affinity.h"
#include "os/process.h"
#include "os/vm.h"
#include "sample/sampler.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

struct pf_engine {
    struct pf_engine_figures *figures;
    struct pf_numa_state state;
    struct pf_rearranger rearranger;
    struct pf_sleep sleep;
    struct pf_locality recent; /* since pages or threads last moved, or the phase changed */
    uint64_t awaits_team_until_ms;
    bool threads_moved;  /* since the last round */
    bool counts_are_old; /* some are still on a node that their thread has left */
};

static const char *find_obstacle(struct pf_engine *engine)
{
    void *page = engine;
    int node;
    const char *obstacle = pf_libnuma_load();
    if (!obstacle && pf_libnuma_locate(1, &page, &node) != 0)
        obstacle = "the kernel refuses move_pages. A container needs a seccomp profile that allows it";
    if (!obstacle)
        obstacle = pf_nodes_read(&engine->state.nodes);
    return obstacle ? obstacle : pf_references_enable(true);
}

static void find_areas(struct pf_engine *engine)
{
    struct pf_numa_state *state = &engine->state;
    if (pf_areas_refresh(&state->areas, state->nodes.distances.count) && engine->figures->balancer_excluded)
        pf_vma_policies_scan(&state->areas, PF_BALANCING_EXCLUDE);
}

struct pf_engine *pf_engine_open(struct pf_engine_figures *figures, bool expects_team)
{
    enum { TEAM_TIMEOUT_MS = 30000 };
    struct pf_engine *engine = pf_vm_map_table(sizeof *engine);
    figures->trouble = engine ? find_obstacle(engine) : "there is no memory for its tables";
    if (engine && figures->trouble)
        pf_vm_unmap(engine, sizeof *engine);
    if (figures->trouble)
        return NULL;
    engine->figures = figures;
    engine->state.main_tid = getpid();
    engine->awaits_team_until_ms = expects_team ? pf_os_now_ms() + TEAM_TIMEOUT_MS : 0;
    figures->asleep = false;
    figures->balancer_excluded = pf_numa_balancing_applies();
    return engine;
}

void pf_engine_close(struct pf_engine *engine)
{
    pf_references_enable(false);
    if (engine->figures->balancer_excluded)
        pf_vma_policies_scan(&engine->state.areas, PF_BALANCING_RESTORE);
    pf_areas_close(&engine->state.areas);
    pf_vm_unmap(engine, sizeof *engine);
}

static enum pf_balancing balancing_of(const struct pf_engine *engine)
{
    return engine->figures->balancer_excluded ? PF_BALANCING_EXCLUDE : PF_BALANCING_KEEP;
}

/* Handles thread migrations since the last round. Returns whether there were any to act on. */
static bool follow_threads(struct pf_engine *engine, enum pf_criterion policy)
{
    bool predicts = engine->counts_are_old && policy == PF_CRITERION_PREDICTIVE;
    if (!predicts && !engine->threads_moved)
        return false;
    if (predicts) {
        PF_EACH_AREA (area, &engine->state.areas) {
            pf_area_follow_threads(area, &engine->state.thread_nodes);
            pf_infer(area);
        }
    }
    engine->recent = (struct pf_locality){0};
    engine->counts_are_old &= !predicts;
    engine->threads_moved = false;
    return true;
}

bool pf_engine_has_old_counts(const struct pf_engine *engine)
{
    return engine->counts_are_old;
}

static void note_locality(struct pf_engine *engine, struct pf_locality seen)
{
    enum { LEAST_SAMPLES = 30 };
    struct pf_engine_figures *figures = engine->figures;
    pf_locality_add(&engine->recent, seen);
    if (engine->recent.all < LEAST_SAMPLES)
        return;
    figures->after = engine->recent;
    if (!figures->pages_moved)
        figures->before = engine->recent;
}

static void note_moves(struct pf_engine *engine, const struct pf_rearranged *outcome)
{
    struct pf_engine_figures *figures = engine->figures;
    if (outcome->pages && !figures->pages_moved) {
        figures->before = engine->recent.all ? engine->recent : figures->before;
        figures->after = (struct pf_locality){0};
    }
    figures->pages_moved += outcome->pages;
    figures->bytes_moved += outcome->bytes;
    figures->most_moves = (unsigned)pf_max(figures->most_moves, outcome->most_moves);
    memset(figures->held_bytes, 0, sizeof figures->held_bytes);
    PF_EACH_AREA (area, &engine->state.areas) {
        for (size_t index = 0; index < area->cell_count; index++)
            figures->held_bytes[area->cells[index].held_by] += area->cell_size;
    }
    if (outcome->pages)
        pf_debug("round %" PRIu64 " moved %s, in %zu page%s", figures->rounds,
                 pf_bytes_word(outcome->bytes).text, outcome->pages, outcome->pages == 1 ? "" : "s");
}

/* Returns the time that moving took. */
static uint64_t rearrange(struct pf_engine *engine, const struct pf_migration_tuning *tuning,
                          struct pf_round *round)
{
    bool new_phase = false;
    PF_EACH_AREA (area, &engine->state.areas) {
        if (!area->new_samples)
            continue;
        new_phase |= pf_area_age(area);
        pf_infer(area);
    }
    pf_nodes_refresh(&engine->state.nodes);
    struct pf_rearranged outcome =
        pf_rearrange(&engine->rearranger, &engine->state, tuning, balancing_of(engine));
    note_moves(engine, &outcome);
    round->changed |= outcome.pages || new_phase;
    if (outcome.pages || new_phase)
        engine->recent = (struct pf_locality){0};
    round->visits = outcome.visits;
    round->undecided = outcome.undecided;
    return outcome.moving_ns;
}

static void update_sleep(struct pf_engine *engine, const struct pf_round *round)
{
    struct pf_engine_figures *figures = engine->figures;
    bool new_phase = pf_sleep_update(&engine->sleep, round), asleep = engine->sleep.state != PF_AWAKE;
    if (new_phase) {
        PF_EACH_AREA (area, &engine->state.areas) {
            pf_area_forget(area);
        }
        engine->recent = (struct pf_locality){0};
    }
    if (asleep != figures->asleep)
        pf_debug("migration %s", asleep      ? "sleeps: placement is stable"
                                 : new_phase ? "wakes: the references have changed"
                                             : "wakes: a thread has moved");
    figures->sleeps += asleep && !figures->asleep;
    figures->asleep = asleep;
    figures->trouble = pf_references_enable(engine->sleep.state != PF_ASLEEP);
    if (!figures->trouble)
        figures->trouble = pf_sampler_status().trouble;
}

uint64_t pf_engine_round(struct pf_engine *engine, const struct pf_migration_tuning *tuning)
{
    uint64_t began = pf_os_now_ns();
    struct pf_numa_state *state = &engine->state;
    const struct pf_reference *references;
    size_t count = pf_references_take(&references);
    engine->figures->rounds++;
    find_areas(engine);

    struct pf_round round = {.changed = follow_threads(engine, tuning->policy),
                             .cells = state->areas.cell_count};
    bool awake = engine->sleep.state == PF_AWAKE || round.changed;
    bool awaits_team = pf_os_now_ms() < engine->awaits_team_until_ms;
    struct pf_traffic traffic = pf_traffic_take(state, references, count, awaits_team, awake);
    note_locality(engine, traffic.all);
    round.seen = traffic.on_own_node;
    uint64_t moved_before = engine->figures->pages_moved;
    uint64_t moving = awake ? rearrange(engine, tuning, &round) : 0;
    /* The program may end before the next round, so locality after the move is estimated from this round's
     * references. */
    if (engine->figures->pages_moved != moved_before) {
        note_locality(engine, pf_traffic_take(state, references, count, awaits_team, false).all);
        engine->recent = (struct pf_locality){0};
    }
    update_sleep(engine, &round);
    uint64_t spent = pf_os_now_ns() - began;
    engine->figures->busy_ns += spent;
    return spent - moving;
}

uint64_t pf_engine_find_threads(struct pf_engine *engine, const struct pf_migration_tuning *tuning)
{
    uint64_t began = pf_os_now_ns();
    struct pf_numa_state *state = &engine->state;
    for (size_t i = state->thread_nodes.count; i--;) {
        struct pf_thread_node *thread = &state->thread_nodes.of[i];
        int node = pf_nodes_of_cpu(&state->nodes, pf_os_last_cpu(thread->tid)), before = thread->node;
        if (node == PF_NO_NODE) {
            pf_thread_nodes_remove(&state->thread_nodes, i);
        } else if (pf_thread_node_observe(thread, node, began / 1000000, tuning->period_ms)) {
            pf_debug("thread %d has moved to node %d", thread->tid, state->nodes.numbers[node]);
            pf_thread_nodes_note_move(&state->thread_nodes, before, node);
            engine->threads_moved = engine->counts_are_old = true;
            engine->figures->thread_moves++;
        }
    }
    uint64_t spent = pf_os_now_ns() - began;
    engine->figures->busy_ns += spent;
    return spent;
}

static void describe_cell(const struct pf_engine *engine, const struct pf_area *area, size_t index,
                          struct pf_text *out)
{
    const int *numbers = engine->state.nodes.numbers;
    struct pf_extent extent = pf_area_cell(area, index);
    float counts[PF_MAX_NODES];
    void *page = (void *)extent.start;
    int number = -1;
    if (pf_area_counts(area, index, counts) > 0)
        pf_libnuma_locate(1, &page, &number);
    for (int node = 0; node < area->nodes; node++)
        if (counts[node] >= 0.5F)
            pf_text_add(out, "%" PRIu64 ",%p,%zu,%d,%d,%u\n", engine->figures->rounds, page,
                        extent.end - extent.start, number < 0 ? -1 : number, numbers[node],
                        (unsigned)(2 * counts[node] + 1) / 2);
}

int pf_engine_write_counts(const struct pf_engine *engine, int fd)
{
    enum { ONE_CELL = 80 * PF_MAX_NODES };
    char buffer[2 * ONE_CELL];
    struct pf_text text = PF_TEXT(buffer);
    int error = 0;
    PF_EACH_AREA (area, &engine->state.areas) {
        for (size_t index = 0; index < area->cell_count && !error; index++) {
            describe_cell(engine, area, index, &text);
            if (text.length >= ONE_CELL) {
                error = pf_write_all(fd, buffer, text.length);
                text = PF_TEXT(buffer);
            }
        }
    }
    return error ? error : pf_write_all(fd, buffer, text.length);
}
