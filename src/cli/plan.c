#include "cli/plan.h"

#include "bind/openmp_settings.h"
#include "bind/sharing.h"
#include "cli/allocate.h"
#include "cli/environment.h"
#include "os/affinity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_WIDTH = 100, MAX_TEAM = 1 << 20 };

struct job {
    struct pf_bind_spec spec;
    struct pf_cpuset allowed;
    struct pf_topology *topology; /* NULL if it is not wanted, or on `topology_error` */
    int topology_error;
    const char *variable; /* by which the user has taken over, or NULL */
    struct pf_plan_request request;
};

static void describe_job(const struct pf_config *config, bool with_topology, struct job *job)
{
    *job = (struct job){.variable = pf_openmp_affinity_variable(environ)};
    pf_bind_spec_parse(config->bind, &job->spec);
    pf_os_get_affinity(0, &job->allowed);
    if (with_topology)
        job->topology_error = pf_topology_load(&job->topology);
    if (job->topology && !job->topology->is_this_machine)
        pf_topology_cpus(job->topology, &job->allowed);
    unsigned team_size = pf_openmp_team_size(environ, pf_cpuset_count(&job->allowed));
    job->request = (struct pf_plan_request){
        &job->spec, &job->allowed, {0, 1}, pf_min(team_size, MAX_TEAM), false, pf_openmp_spins(environ)};
}

static struct pf_sharing find_sharing(void)
{
    struct pf_rank rank;
    struct pf_cpuset mask;
    pf_rank_read(environ, &rank);
    pf_os_get_affinity(0, &mask);
    return pf_sharing_find(&rank, &mask);
}

/* In a share that is too small for the team, each barrier would last as long as a thread spins. */
static void calm_crowded_share(const struct job *job)
{
    if (job->variable || job->spec.policy == PF_BIND_NONE || job->request.team_size == 1 ||
        !job->request.spins)
        return;
    unsigned ranks = find_sharing().count;
    if (ranks > 1 && job->request.team_size > pf_cpuset_count(&job->allowed) / ranks)
        pf_openmp_default_brief_spin();
}

struct cpu_list {
    char text[256];
};

static struct cpu_list list_of(const struct pf_cpuset *cpus)
{
    struct cpu_list list;
    struct pf_text text = PF_TEXT(list.text);
    pf_cpuset_format(cpus, &text);
    return list;
}

void pf_plan_check(const struct pf_config *config, bool dry_run)
{
    if (config->excluded)
        return;
    pf_openmp_default_team_size(config->team_size);
    struct job job;
    describe_job(config, dry_run, &job);
    free(job.topology);
    int outside = pf_bind_spec_outside(&job.spec, &job.allowed);
    struct pf_plan *plan = NULL;
    if (outside < 0 && job.spec.policy == PF_BIND_STRIDE && pf_plan_make(NULL, &job.request, &plan) == 0)
        outside = plan->outside;
    free(plan);
    if (outside >= 0 && !job.variable && !config->bind_is_others)
        pf_die("the binding '%s' needs CPU %d, but this job may use only CPUs %s. Name those, or use --bind "
               "spread.",
               config->bind, outside, list_of(&job.allowed).text);
    calm_crowded_share(&job);
}

void pf_plan_export(const struct pf_config *config)
{
    struct job job;
    describe_job(config, true, &job);
    job.request.sharing = find_sharing();
    struct pf_plan *plan = NULL;
    if (!config->excluded && !job.variable && pf_plan_make(job.topology, &job.request, &plan) == 0) {
        size_t capacity = sizeof "{8191}," * plan->team_size;
        struct pf_text places = pf_text_on(pf_allocate(capacity, 1), capacity);
        unsigned thread = 0;
        for (; thread < plan->team_size && plan->places[thread] >= 0; thread++)
            pf_text_add(&places, "%s{%d}", thread ? "," : "", plan->places[thread]);
        if (thread == plan->team_size) {
            pf_environment_set("OMP_PLACES", places.data);
            pf_environment_set("OMP_PROC_BIND", "close");
        }
        free(places.data);
    }
    free(plan);
    free(job.topology);
}

static void add_cpu(const struct job *job, const struct pf_plan *plan, int cpu, struct pf_text *out)
{
    enum { MAX_NAMED = 3 };
    pf_text_add(out, "%d:", cpu);
    unsigned found = 0;
    for (unsigned thread = 0; thread < plan->team_size; thread++)
        if (plan->places[thread] == cpu && found++ < MAX_NAMED)
            pf_text_add(out, "%st%u", found > 1 ? "," : "", thread);
    bool is_others = pf_cpuset_count(&plan->share) && !pf_cpuset_has(&plan->share, (unsigned)cpu);
    if (found > MAX_NAMED)
        pf_text_add(out, "+%u", found - MAX_NAMED);
    else if (!found)
        pf_text_add(out, "%c", !pf_cpuset_has(&job->allowed, (unsigned)cpu) ? 'x' : is_others ? 'r' : '-');
}

static bool same_row(const struct pf_cpu *a, const struct pf_cpu *b)
{
    return memcmp(a->group, b->group, (PF_LEVEL_L3 + 1) * sizeof *a->group) == 0;
}

/* One row for each last-level cache, with its cores in brackets. */
static void draw_machine(const struct job *job, const struct pf_plan *plan)
{
    const struct pf_cpu *cpu = job->topology->cpus, *end = cpu + job->topology->count, *row = NULL;
    int indent = 0, column = 0;
    while (cpu < end) {
        if (!row || !same_row(row, cpu)) {
            row = cpu;
            column = indent = printf("\n  package %-2u node %-2d cache %-2u", cpu->group[PF_LEVEL_PACKAGE],
                                     cpu->node, cpu->group[PF_LEVEL_L3]) -
                              1;
        }
        char core[512];
        struct pf_text text = PF_TEXT(core);
        const struct pf_cpu *first = cpu;
        for (; cpu < end && cpu->group[PF_LEVEL_CORE] == first->group[PF_LEVEL_CORE]; cpu++) {
            pf_text_add(&text, "%s", cpu == first ? "" : " ");
            add_cpu(job, plan, cpu->number, &text);
        }
        if (column > indent && column + text.length + sizeof " []" > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf(first->slowness ? " (%s)" : " [%s]", core);
    }
    printf("\n\n  [ ] a core, ( ) a slower one. After each CPU: t0 thread 0, - no pinned thread, x not "
           "allowed%s\n",
           pf_cpuset_count(&plan->share) ? ",\n  r another rank's" : "");
}

static void print_plan(const struct job *job, const struct pf_plan *plan)
{
    printf("\nBinding: %.*s", PF_SLICE_ARGS(pf_plan_name(plan->policy, &job->spec)));
    if (job->variable)
        printf(", as %s is set, so the OpenMP runtime places the threads", job->variable);
    else if (plan->reason[0])
        printf(", as %s", plan->reason);
    unsigned pinned = 0;
    for (unsigned thread = 0; thread < plan->team_size; thread++)
        pinned += plan->places[thread] >= 0;
    printf("\nThreads: %u, of which %u pinned\nCPUs:    %s", plan->team_size, pinned,
           list_of(&job->allowed).text);
    if (pf_cpuset_count(&plan->share))
        printf(", shared by %u ranks; this one gets %s", job->request.sharing.count,
               list_of(&plan->share).text);
    printf("\n");
}

void pf_plan_draw(const struct pf_config *config)
{
    if (config->excluded)
        return;
    struct job job;
    describe_job(config, true, &job);
    job.request.sharing = find_sharing();
    if (job.variable)
        job.spec.policy = PF_BIND_NONE;
    struct pf_plan *plan = NULL;
    int error = pf_plan_make(job.topology, &job.request, &plan);
    if (!error)
        print_plan(&job, plan);
    if (!error && job.topology)
        draw_machine(&job, plan);
    else
        printf("\nThe machine cannot be drawn%s: %s.\n", error ? ", and no thread would be pinned" : "",
               pf_topology_trouble(job.topology_error ? job.topology_error : error));
    free(plan);
    free(job.topology);
}
