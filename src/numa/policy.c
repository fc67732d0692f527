#include "numa/policy.h"

static float contention(const float *load, int count, int node)
{
    float total = 0;
    for (int i = 0; i < count; i++)
        total += load[i];
    float shares = total > 0 ? load[node] / total * (float)count : 0;
    return shares > 1 && count > 1 ? 1 + (shares - 1) / (float)(count - 1) / 2 : 1;
}

void pf_costs_build(const struct pf_distances *distances, const float *load, struct pf_costs *out)
{
    out->count = distances->count;
    out->allowed = distances->allowed;
    for (int memory = 0; memory < out->count; memory++) {
        float factor = contention(load, out->count, memory);
        for (int user = 0; user < out->count; user++) {
            /* Some firmware gives every pair of nodes the local distance. */
            int further = distances->from[user][memory] - distances->from[user][user];
            out->of[user][memory] = user == memory ? 0 : (float)(further > 0 ? further : 1) * factor;
        }
    }
}

float pf_policy_cost(const struct pf_costs *costs, const float *counts, int node)
{
    float cost = 0;
    for (int user = 0; user < costs->count; user++)
        cost += counts[user] * costs->of[user][node];
    return cost;
}

/* A z-test on the per-sample gains of the move. Their sum must be more than three standard deviations above
 * 0, which takes ten samples if all agree. */
static bool is_significant(const struct pf_costs *costs, const float *counts, int home, int target)
{
    const float deviations_squared = 9.9F;
    float sum = 0, variance = 0;
    for (int user = 0; user < costs->count; user++) {
        float gain = costs->of[user][home] - costs->of[user][target];
        sum += counts[user] * gain;
        variance += counts[user] * gain * gain;
    }
    return sum > 0 && sum * sum >= deviations_squared * variance;
}

static int preferred_node(const struct pf_costs *costs, const float *counts, int home, float threshold)
{
    float at_home = pf_policy_cost(costs, counts, home), least = at_home;
    int best = home;
    for (int node = 0; node < costs->count && least > 0; node++) {
        float cost = costs->allowed >> node & 1 ? pf_policy_cost(costs, counts, node) : least;
        if (cost < least) {
            least = cost;
            best = node;
        }
    }
    return at_home > threshold * least ? best : home;
}

int pf_policy_compete(const struct pf_costs *costs, const float *counts, int home, float threshold)
{
    int best = preferred_node(costs, counts, home, threshold);
    return is_significant(costs, counts, home, best) ? best : home;
}

struct pf_decision pf_policy_decide(const struct pf_costs *costs, const float *counts, int home,
                                    struct pf_move_history history, const struct pf_migration_tuning *tuning)
{
    float threshold = (float)tuning->threshold / 100;
    int best = preferred_node(costs, counts, home, threshold);
    int wanted = is_significant(costs, counts, home, best) ? best : home, node = wanted;
    bool undecided = wanted != best;
    if (node != home && node + 1 == history.left)
        node = pf_policy_compete(costs, counts, home, 2 * threshold);
    bool pinned = node != home && history.moves >= tuning->bounces;
    return (struct pf_decision){pinned ? home : node, wanted, pinned, undecided};
}

void pf_move_history_add(struct pf_move_history *history, int from)
{
    history->moves += history->moves < PF_MAX_BOUNCES;
    history->left = (uint8_t)(from + 1);
}

int pf_policy_fall_back(const struct pf_distances *distances, uint64_t full, int wanted, int home)
{
    const uint8_t *distance = distances->from[wanted];
    int best = home;
    for (int node = 0; node < distances->count; node++)
        if ((distances->allowed & ~full) >> node & 1 && distance[node] < distance[best])
            best = node;
    return best == home ? PF_NO_NODE : best;
}
