#include "numa/thread_nodes.h"

#include <string.h>

static size_t first_from(const struct pf_thread_nodes *threads, int tid)
{
    size_t low = 0;
    for (size_t left = threads->count; left;) {
        size_t half = left / 2;
        bool above = threads->of[low + half].tid < tid;
        low += above ? half + 1 : 0;
        left = above ? left - half - 1 : half;
    }
    return low;
}

int pf_thread_nodes_find(const struct pf_thread_nodes *threads, int tid)
{
    size_t at = first_from(threads, tid);
    return at < threads->count && threads->of[at].tid == tid ? threads->of[at].node : PF_NO_NODE;
}

int pf_thread_nodes_add(struct pf_thread_nodes *threads, int tid, int node)
{
    size_t at = first_from(threads, tid);
    struct pf_thread_node *thread = &threads->of[at];
    if (at == threads->count || thread->tid != tid) {
        if (threads->count == PF_MAX_TRACKED_THREADS)
            return node;
        memmove(thread + 1, thread, (threads->count++ - at) * sizeof *thread);
    } else if (thread->observations) {
        return thread->node;
    }
    *thread = (struct pf_thread_node){.tid = tid, .node = node, .seen_on = node};
    return node;
}

bool pf_thread_node_observe(struct pf_thread_node *thread, int node, uint64_t now_ms, uint64_t stay_ms)
{
    enum { OBSERVATIONS = 3 };
    if (node != thread->seen_on) {
        thread->seen_on = node;
        thread->since_ms = now_ms;
        thread->observations = 0;
    }
    thread->observations += thread->observations < OBSERVATIONS;
    if (node == thread->node || thread->observations < OBSERVATIONS || now_ms - thread->since_ms < stay_ms)
        return false;
    thread->node = node;
    return true;
}

void pf_thread_nodes_note_move(struct pf_thread_nodes *threads, int from, int to)
{
    threads->left[from] = threads->joined[to] = ++threads->moves;
}

struct pf_decision pf_thread_nodes_decide(const struct pf_thread_nodes *threads, const struct pf_costs *costs,
                                          const float *counts, int home, struct pf_move_history *history,
                                          const struct pf_migration_tuning *tuning)
{
    struct pf_decision decision = pf_policy_decide(costs, counts, home, *history, tuning);
    uint32_t move = (uint32_t)pf_min(threads->left[home], threads->joined[decision.wanted]);
    if (decision.wanted == home || move <= history->followed_move)
        return decision;
    *history = (struct pf_move_history){.followed_move = move};
    return pf_policy_decide(costs, counts, home, *history, tuning);
}

void pf_thread_nodes_remove(struct pf_thread_nodes *threads, size_t index)
{
    memmove(&threads->of[index], &threads->of[index + 1], (--threads->count - index) * sizeof threads->of[0]);
}
