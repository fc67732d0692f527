#include "bind/policy.h"

#include "base/lock.h"
#include "base/log.h"
#include "bind/openmp_settings.h"
#include "bind/pins.h"
#include "bind/quota.h"
#include "bind/sharing.h"
#include "bind/topology_probe.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct kept_plan {
    struct kept_plan *next;
    struct pf_plan *plan;
    bool open_ended;
};

static struct pf_bind_settings settings;

static struct pf_lock lock;
static struct pf_bind_spec spec;
static _Atomic enum pf_bind_policy policy; /* that of `spec`, or PF_BIND_NONE once it is disabled */
static const char *disabled_reason = "";
static bool adopted; /* the program chose the policy, which beats every variable */
static struct kept_plan *kept;
static unsigned kept_mask_changes;
static bool has_share;

static struct pf_sharing sharing = {0, 1};
static atomic_bool sharing_known, variables_read;
static struct pf_topology *_Atomic topology;
static atomic_int topology_error;

bool pf_bind_policy_is_explicit(void)
{
    return policy != PF_BIND_AUTO && policy != PF_BIND_NONE;
}

bool pf_bind_policy_may_yield(void)
{
    return policy == PF_BIND_AUTO && !pf_bind_settings()->pthreads;
}

void pf_bind_policy_disable(const char *reason)
{
    pf_lock(&lock);
    if (policy != PF_BIND_NONE) {
        disabled_reason = reason;
        policy = PF_BIND_NONE;
        pf_pins_invalidate();
    }
    pf_unlock(&lock);
}

static void defer_to_variables(void)
{
    static char reason[80];
    const char *name = pf_openmp_affinity_variable(environ);
    if (!name || policy == PF_BIND_NONE || adopted)
        return;
    if (pf_bind_policy_is_explicit())
        pf_note(PF_NOTE_WARNING, "bind-variable",
                "%s is set, so the OpenMP runtime places the threads, and the binding '%.*s' is not applied. "
                "To apply it, unset %s.",
                name, PF_SLICE_ARGS(spec.text), name);
    pf_format(reason, sizeof reason, "%s is set, so the OpenMP runtime places the threads", name);
    pf_bind_policy_disable(reason);
}

/* The launcher has refused this already, but the mask may have changed since. */
static void check_named_cpus(void)
{
    int outside = pf_bind_policy_is_explicit() ? pf_bind_spec_outside(&spec, pf_pins_job_mask()) : -1;
    if (outside < 0)
        return;
    char allowed[128];
    struct pf_text text = PF_TEXT(allowed);
    pf_cpuset_format(pf_pins_job_mask(), &text);
    pf_note(
        PF_NOTE_FALLBACK, "bind-outside",
        "the binding '%.*s' needs CPU %d, but this job may use only CPUs %s, so the binding is auto. Name "
        "those CPUs, or use spread.",
        PF_SLICE_ARGS(spec.text), outside, allowed);
    pf_lock(&lock);
    pf_bind_spec_parse("auto", &spec);
    policy = spec.policy;
    pf_unlock(&lock);
}

const struct pf_bind_settings *pf_bind_settings(void)
{
    return &settings;
}

void pf_bind_policy_start(const struct pf_bind_settings *given)
{
    settings = *given;
    if (pf_bind_spec_parse(settings.policy, &spec) != 0)
        pf_bind_spec_parse("auto", &spec);
    policy = spec.policy;
    if (policy == PF_BIND_NONE)
        disabled_reason = "binding is switched off";
}

void pf_bind_policy_reset_lock(void)
{
    lock = (struct pf_lock){0};
}

/* Threads that race here each do the work, since none may wait for another. */
static void learn_machine(enum pf_bind_policy wanted, unsigned team_size)
{
    if (wanted != PF_BIND_NONE && !sharing_known) {
        struct pf_sharing found = pf_sharing_find(&settings.rank, pf_pins_job_mask());
        pf_lock(&lock);
        if (!sharing_known)
            sharing = found;
        sharing_known = true;
        pf_unlock(&lock);
    }
    if (topology || topology_error || !pf_plan_needs_topology(wanted, team_size, sharing.count))
        return;
    struct pf_topology *loaded = NULL, *none = NULL;
    topology_error = pf_topology_fetch(&loaded);
    if (!atomic_compare_exchange_strong(&topology, &none, loaded))
        free(loaded);
}

void pf_bind_policy_prepare(unsigned team_size)
{
    pf_pins_follow_job_mask();
    /* Not at start-up: a script may set the variables itself, and most of a job's processes have no team. */
    if (!variables_read && !atomic_exchange(&variables_read, true)) {
        defer_to_variables();
        check_named_cpus();
    }
    if (pf_quota_is_exceeded(team_size, (unsigned)settings.rank.local_size) && policy == PF_BIND_AUTO)
        pf_bind_policy_disable("the team is larger than the job's CPU quota");
    learn_machine(policy, team_size);
}

static int make(const struct pf_bind_spec *wanted, unsigned team_size, bool open_ended, struct pf_plan **out)
{
    struct pf_plan_request request = {wanted,    pf_pins_job_mask(), sharing,
                                      team_size, open_ended,         pf_openmp_spins(environ)};
    int error = pf_plan_make(topology, &request, out);
    if (error)
        return error == -EIO && topology_error ? topology_error : error;
    pf_pins_set_share(&(*out)->share);
    return 0;
}

static void note_gaps(const struct pf_plan *plan)
{
    if (plan->outside >= 0)
        pf_note(
            PF_NOTE_FALLBACK, "bind-outside",
            "the binding '%.*s' puts a thread on CPU %d, which this job may not use, so that thread is not "
            "pinned. `pagefit run --dry-run` shows the job's CPUs.",
            PF_SLICE_ARGS(spec.text), plan->outside);
    if (plan->policy == PF_BIND_NONE && pf_bind_policy_is_explicit())
        pf_note(PF_NOTE_FALLBACK, "bind-ranks",
                "%s, so its threads are not pinned. Have the launcher give each rank its own cores, or none.",
                plan->reason);
}

static void forget_plans(void)
{
    for (struct kept_plan *entry; (entry = kept); free(entry)) {
        kept = entry->next;
        free(entry->plan);
    }
    has_share = false;
    kept_mask_changes = pf_pins_job_mask_changes();
}

static const struct pf_plan *plan_for(unsigned team_size, bool open_ended)
{
    if (kept_mask_changes != pf_pins_job_mask_changes())
        forget_plans();
    for (const struct kept_plan *entry = kept; entry; entry = entry->next)
        if (entry->plan->team_size == team_size && entry->open_ended == open_ended)
            return entry->plan;
    struct kept_plan *entry = malloc(sizeof *entry);
    int error = entry ? make(&spec, team_size, open_ended, &entry->plan) : -ENOMEM;
    if (error) {
        free(entry);
        disabled_reason = pf_topology_trouble(error);
        policy = PF_BIND_NONE;
        pf_pins_invalidate();
        pf_note(PF_NOTE_FALLBACK, "bind-plan", "%s, so threads are not pinned. %s", disabled_reason,
                error == -ENOTSUP ? "Install hwloc, or give --bind a CPU list." : "Give --bind a CPU list.");
        return NULL;
    }
    note_gaps(entry->plan);
    has_share |= pf_cpuset_count(&entry->plan->share) > 0;
    entry->open_ended = open_ended;
    entry->next = kept;
    kept = entry;
    return entry->plan;
}

struct pf_thread_place pf_bind_policy_place(unsigned index, unsigned team_size, bool open_ended)
{
    pf_lock(&lock);
    const struct pf_plan *plan = policy == PF_BIND_NONE ? NULL : plan_for(team_size, open_ended);
    struct pf_thread_place placement = {PF_PLACE_FREE, pf_plan_name(PF_BIND_NONE, &spec), disabled_reason};
    if (plan)
        placement =
            (struct pf_thread_place){plan->places[index], pf_plan_name(plan->policy, &spec), plan->reason};
    pf_unlock(&lock);
    return placement;
}

int pf_bind_policy_default_place(void)
{
    pf_lock(&lock);
    int place = has_share && policy != PF_BIND_NONE ? PF_PLACE_SHARE : PF_PLACE_FREE;
    pf_unlock(&lock);
    return place;
}

int pf_bind_policy_try(const char *text, unsigned team_size, struct pf_plan **out)
{
    struct pf_bind_spec wanted;
    pf_pins_follow_job_mask();
    int error = pf_bind_spec_parse(text, &wanted);
    if (error || pf_bind_spec_outside(&wanted, pf_pins_job_mask()) >= 0)
        return error ? error : -ERANGE;
    learn_machine(wanted.policy, team_size);
    error = make(&wanted, team_size, false, out);
    if (error || (*out)->outside < 0)
        return error;
    free(*out);
    return -ERANGE;
}

/* A placement may still point into an earlier text, so all are kept. Returns NULL without memory. */
static const char *keep_text(const char *text)
{
    static struct kept_text {
        struct kept_text *next;
        char text[];
    } * texts;
    for (const struct kept_text *entry = texts; entry; entry = entry->next)
        if (strcmp(entry->text, text) == 0)
            return entry->text;
    size_t size = strlen(text) + 1;
    struct kept_text *entry = malloc(sizeof *entry + size);
    if (!entry)
        return NULL;
    entry->next = texts;
    texts = entry;
    return memcpy(entry->text, text, size);
}

int pf_bind_policy_adopt(const char *text)
{
    pf_lock(&lock);
    const char *copy = keep_text(text);
    if (copy) {
        pf_bind_spec_parse(copy, &spec);
        forget_plans();
        policy = spec.policy;
        disabled_reason = "";
        adopted = true;
        pf_pins_invalidate();
    }
    pf_unlock(&lock);
    return copy ? 0 : -ENOMEM;
}
