#include "cli/tune/candidates.h"

#include "bind/openmp_settings.h"
#include "bind/plan.h"
#include "os/affinity.h"
#include "os/mempolicy.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct stage_context {
    struct pf_tune_candidates *candidates;
    const struct pf_tune_machine *machine;
    const struct pf_setting *leader;
    const struct pf_program_traits *traits;
};

void pf_tune_machine_read(struct pf_tune_machine *out)
{
    pf_os_page_sizes(&out->sizes);
    for (size_t i = 0; i < out->sizes.hugetlb_count; i++) {
        struct pf_pool pool;
        out->pool_has_pages[i] =
            pf_os_pool(out->sizes.hugetlb[i], PF_ALL_NODES, &pool) == 0 && pf_pool_available(&pool);
    }
    struct pf_cpuset nodes;
    out->nodes = pf_os_usable_nodes(&nodes) == 0 ? pf_cpuset_count(&nodes) : 1;
    out->openmp_binds = pf_openmp_affinity_variable(environ) != NULL;
}

static bool is_fixed(const struct stage_context *to, enum pf_option_id id)
{
    return to->machine->fixed >> id & 1;
}

static void set(struct pf_setting *setting, enum pf_option_id id, const char *value)
{
    pf_format(setting->values[id], sizeof setting->values[id], "%s", value);
}

static void add(const struct stage_context *to, const struct pf_setting *setting)
{
    if (to->candidates->count < PF_SEARCH_MAX_SETTINGS)
        to->candidates->of[to->candidates->count++] = *setting;
}

static void vary(const struct stage_context *to, enum pf_option_id id, const char *value)
{
    struct pf_setting setting = *to->leader;
    set(&setting, id, value);
    if (!is_fixed(to, id))
        add(to, &setting);
}

static enum pf_thp_mode thp_mode(const struct pf_page_sizes *sizes, size_t size)
{
    const struct pf_thp_size *thp = pf_os_find_thp(sizes, size);
    return thp && !sizes->thp_disabled ? thp->mode : PF_THP_NEVER;
}

static bool has_pool(const struct pf_tune_machine *machine, size_t size)
{
    for (size_t i = 0; i < machine->sizes.hugetlb_count; i++)
        if (machine->sizes.hugetlb[i] == size)
            return machine->pool_has_pages[i];
    return false;
}

static bool may_use(const struct stage_context *to, enum pf_source source)
{
    enum pf_source given = to->machine->config->choice[PF_REGION_HEAP].source;
    return !is_fixed(to, PF_OPTION_SOURCE) || given == PF_SOURCE_AUTO || given == source;
}

/* `name` is the size, or "auto". */
static void add_thp(const struct stage_context *to, size_t size, const char *name)
{
    if (thp_mode(&to->machine->sizes, size) == PF_THP_NEVER || !may_use(to, PF_SOURCE_THP))
        return;
    struct pf_setting setting = {0};
    set(&setting, PF_OPTION_PAGES, name);
    for (enum pf_region region = 0; region < PF_REGION_COUNT; region++)
        if (!is_fixed(to, PF_OPTION_SOURCE) &&
            to->machine->config->choice[region].source == PF_SOURCE_HUGETLB)
            set(&setting, PF_OPTION_SOURCE, "thp");
    add(to, &setting);
}

/* Static data seldom fills a giant page, and on POWER's hash MMU it cannot be on hugetlb pages at all. */
static bool suits_heap_alone(const struct pf_page_sizes *sizes, size_t size)
{
    return sizes->sliced || size > (sizes->pmd ? sizes->pmd : sizes->default_hugetlb);
}

static void add_pool(const struct stage_context *to, size_t size)
{
    const struct pf_tune_machine *machine = to->machine;
    bool heap_alone = suits_heap_alone(&machine->sizes, size);
    bool source_fixed = is_fixed(to, PF_OPTION_SOURCE);
    bool thp_wins = machine->config->choice[PF_REGION_HEAP].source == PF_SOURCE_AUTO &&
                    thp_mode(&machine->sizes, size) != PF_THP_NEVER;
    if (!has_pool(machine, size) || !may_use(to, PF_SOURCE_HUGETLB) || (source_fixed && thp_wins) ||
        (heap_alone && !pf_config_has_region(machine->config, PF_REGION_HEAP)))
        return;
    struct pf_setting setting = {0};
    if (!is_fixed(to, PF_OPTION_PAGES))
        pf_format(setting.values[PF_OPTION_PAGES], sizeof setting.values[0], "%s%s",
                  size > machine->sizes.pmd && heap_alone ? "auto,heap=" : "", pf_size_word(size).text);
    if (!source_fixed)
        set(&setting, PF_OPTION_SOURCE, heap_alone ? "auto,heap=hugetlb" : "hugetlb");
    add(to, &setting);
}

/* What pagefit takes by default comes first, and base pages next. */
static void add_pages(const struct stage_context *to)
{
    const struct pf_page_sizes *sizes = &to->machine->sizes;
    if (is_fixed(to, PF_OPTION_PAGES)) {
        const struct pf_page_choice *choice = &to->machine->config->choice[PF_REGION_HEAP];
        size_t size = choice->page_size == PF_PAGES_AUTO ? sizes->pmd : choice->page_size;
        add(to, &(struct pf_setting){0});
        if (choice->source == PF_SOURCE_AUTO && thp_mode(sizes, size) != PF_THP_NEVER)
            add_pool(to, size);
        return;
    }
    size_t before = to->candidates->count;
    add_thp(to, sizes->pmd, "auto");
    bool pool_first = to->candidates->count == before;
    if (pool_first)
        add_pool(to, sizes->default_hugetlb);
    vary(to, PF_OPTION_PAGES, "base");
    add_thp(to, sizes->pmd, pf_size_word(sizes->pmd).text);
    for (size_t i = 0; i < sizes->hugetlb_count; i++)
        if (!pool_first || sizes->hugetlb[i] != sizes->default_hugetlb)
            add_pool(to, sizes->hugetlb[i]);
    for (size_t i = 0; i < sizes->thp_count; i++)
        if (sizes->thp[i].size != sizes->pmd)
            add_thp(to, sizes->thp[i].size, pf_size_word(sizes->thp[i].size).text);
}

static bool is_base(const struct stage_context *to, const struct pf_setting *setting)
{
    return is_fixed(to, PF_OPTION_PAGES)
               ? to->machine->config->choice[PF_REGION_HEAP].page_size == PF_PAGES_BASE
               : strcmp(setting->values[PF_OPTION_PAGES], "base") == 0;
}

/* One of two large regions may be sparse where the other is not. */
static void add_mixed_pages(const struct stage_context *to)
{
    const uint64_t large = 16 * PF_MIB;
    struct stage_context from = *to;
    if (is_base(to, to->leader))
        from.leader = &to->candidates->of[PF_SEARCH_DEFAULT];
    const char *pages = from.leader->values[PF_OPTION_PAGES];
    if (is_base(to, from.leader) || to->traits->heap_bytes < large || to->traits->bss_bytes < large)
        return;
    static const char *const regions[] = {"heap", "bss"};
    for (size_t i = strchr(pages, '=') != NULL; i < PF_COUNT(regions); i++) {
        char mixed[sizeof to->leader->values[0]];
        pf_format(mixed, sizeof mixed, "%s,%s=base", pages, regions[i]);
        vary(&from, PF_OPTION_PAGES, mixed);
    }
}

static void add_regions(const struct stage_context *to)
{
    const struct pf_page_sizes *sizes = &to->machine->sizes;
    /* Without regions the program keeps libc's malloc, which is on base pages unless THP is for everyone. */
    if (!is_base(to, to->leader))
        vary(to, PF_OPTION_REGIONS, "all");
    else if (thp_mode(sizes, sizes->pmd) != PF_THP_ALWAYS && to->traits->team_size > 1)
        vary(to, PF_OPTION_REGIONS, "none");
    add_mixed_pages(to);
    for (size_t i = 0; i < sizes->hugetlb_count && !sizes->sliced; i++) {
        size_t size = sizes->hugetlb[i];
        if (suits_heap_alone(sizes, size) && has_pool(to->machine, size) &&
            to->traits->bss_bytes >= 2 * size && may_use(to, PF_SOURCE_HUGETLB))
            vary(to, PF_OPTION_PAGES, pf_size_word(size).text);
    }
}

/* NULL if it cannot be known. */
static struct pf_plan *plan_for(const struct stage_context *to, const struct pf_topology *topology,
                                const char *policy)
{
    struct pf_bind_spec spec;
    struct pf_cpuset allowed;
    struct pf_plan *plan = NULL;
    if (topology && pf_bind_spec_parse(policy, &spec) == 0 && pf_os_get_affinity(0, &allowed) == 0)
        pf_plan_make(topology,
                     &(struct pf_plan_request){&spec, &allowed, {0, 1}, to->traits->team_size, false, false},
                     &plan);
    return plan;
}

static bool same_places(const struct pf_plan *a, const struct pf_plan *b)
{
    return a && b && memcmp(a->places, b->places, a->team_size * sizeof *a->places) == 0;
}

/* On a small machine several policies give the same places, and one of them is enough. */
static void add_bindings(const struct stage_context *to)
{
    if (to->traits->team_size < 2 || to->machine->openmp_binds || is_fixed(to, PF_OPTION_BIND))
        return;
    const char *const policies[] = {to->machine->config->bind, "none", "spread", "close", "cores"};
    struct pf_plan *plans[PF_COUNT(policies)];
    struct pf_topology *topology = NULL;
    if (to->machine->same_mask && to->traits->ranks < 2)
        pf_topology_load(&topology);
    for (size_t i = 0; i < PF_COUNT(policies); i++) {
        plans[i] = plan_for(to, topology, policies[i]);
        bool is_new = i && strcmp(policies[i], to->traits->policy) != 0;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= !same_places(plans[earlier], plans[i]);
        if (is_new)
            vary(to, PF_OPTION_BIND, policies[i]);
    }
    for (size_t i = 0; i < PF_COUNT(policies); i++)
        free(plans[i]);
    free(topology);
}

static void vary_unless_current(const struct stage_context *to, enum pf_option_id id, const char *value)
{
    char current[sizeof to->leader->values[0]];
    struct pf_text text = PF_TEXT(current);
    pf_options[id].type->format(to->machine->config, &text);
    if (strcmp(current, value) != 0)
        vary(to, id, value);
}

static void add_placements(const struct stage_context *to)
{
    if (to->machine->nodes < 2 || strcmp(to->leader->values[PF_OPTION_REGIONS], "none") == 0)
        return;
    vary_unless_current(to, PF_OPTION_PLACE, "first-touch");
    vary_unless_current(to, PF_OPTION_PLACE, "interleave");
    vary_unless_current(to, PF_OPTION_MIGRATE, "off");
    vary_unless_current(to, PF_OPTION_MIGRATE, "on");
}

size_t pf_tune_add_candidates(struct pf_tune_candidates *candidates, const struct pf_tune_machine *machine,
                              size_t stage, size_t leader, const struct pf_program_traits *traits)
{
    static void (*const stages[PF_SEARCH_STAGES])(const struct stage_context *) = {
        [PF_STAGE_PAGES] = add_pages,
        [PF_STAGE_REGIONS] = add_regions,
        [PF_STAGE_BINDING] = add_bindings,
        [PF_STAGE_PLACEMENT] = add_placements,
    };
    size_t before = candidates->count;
    stages[stage](&(struct stage_context){candidates, machine, &candidates->of[leader], traits});
    return candidates->count - before;
}
