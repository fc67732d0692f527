/* The report's placement and migration. */
#include "results/gather.h"

#include "job/settings.h"
#include "numa/migration.h"
#include "os/mempolicy.h"
#include "pages/node_usage.h"

#include <string.h>

_Static_assert((int)PF_USAGE_MAX_NODES == PF_REPORT_MAX_NODES && PF_HELD_COUNT - 1 == PF_REPORT_HOLDS,
               "a report holds all of both");

static struct pf_report_local_share local_share(struct pf_locality share)
{
    return (struct pf_report_local_share){.samples = share.all,
                                          .percent = share.all ? pf_locality_percent(share) : 0};
}

static const char *reason_for(const struct pf_migration_status *status)
{
    struct pf_migration_tuning tuning = pf_settings()->tuning;
    if (status->state == PF_MIGRATION_NEEDLESS)
        return pf_os_has_several_nodes() ? "this process started no thread"
                                         : "this process has one NUMA node";
    if (status->figures.trouble)
        return status->figures.trouble;
    if (status->state != PF_MIGRATION_RUNNING || status->figures.rounds)
        return "";
    return tuning.thread == PF_EXECUTOR_MASTER || tuning.trigger == PF_TRIGGER_ITERATIVE
               ? "no iteration was seen to end. Try --migrate-with trigger=periodic,thread=manager"
               : "the program ended before the first round";
}

static void gather_migration(struct pf_report_migration *out)
{
    static const char *const states[] = {"off", "needless", "unavailable", "awake", "stopped"};
    struct pf_migration_status status = pf_migration_status();
    const struct pf_engine_figures *figures = &status.figures;
    if (status.state == PF_MIGRATION_OFF && pf_settings()->migrate)
        status.state = PF_MIGRATION_NEEDLESS;
    *out = (struct pf_report_migration){.before = local_share(figures->before),
                                        .after = local_share(figures->after),
                                        .pages_moved = figures->pages_moved,
                                        .bytes_moved = figures->bytes_moved,
                                        .most_moves = figures->most_moves,
                                        .time_ms = figures->busy_ns / 1000000,
                                        .rounds = figures->rounds,
                                        .iterative_rounds = status.iterations,
                                        .sleeps = figures->sleeps,
                                        .thread_moves = figures->thread_moves,
                                        .balancer_excluded = figures->balancer_excluded};
    memcpy(out->held_bytes, figures->held_bytes + 1, sizeof out->held_bytes);
    bool asleep = status.state == PF_MIGRATION_RUNNING && figures->asleep;
    pf_format(out->state, sizeof out->state, "%s", asleep ? "asleep" : states[status.state]);
    pf_format(out->reason, sizeof out->reason, "%s", reason_for(&status));
}

void pf_gather_numa(struct pf_report *report)
{
    struct pf_report_placement *placement = &report->placement;
    pf_format(placement->policy, sizeof placement->policy, "%s", pf_place_word(pf_settings()->place).text);
    memcpy(placement->node_bytes, pf_node_usage_peak(), sizeof placement->node_bytes);
    gather_migration(&report->migration);
}
