#include "cli/bench/sweep.h"

#include "cli/settings.h"
#include "os/affinity.h"
#include "os/page_sizes.h"

#include <string.h>

enum { MAX_THREADS = PF_MAX_CPUS };

static const struct {
    const char *name, *variable;
} axes[PF_SWEEP_AXES] = {
    [PF_SWEEP_PAGES] = {"pages", "PAGEFIT_PAGES"},
    [PF_SWEEP_BIND] = {"bind", "PAGEFIT_BIND"},
    [PF_SWEEP_THREADS] = {"threads", "OMP_NUM_THREADS"},
};

static bool has_free_pages(size_t page_size)
{
    struct pf_pool pool;
    return pf_os_pool(page_size, PF_ALL_NODES, &pool) == 0 && pf_pool_available(&pool) > 0;
}

/* The sizes that can be had now, from THP or from a pool. */
static void list_page_sizes(struct pf_text *out)
{
    struct pf_page_sizes sizes;
    pf_os_page_sizes(&sizes);
    pf_text_add(out, "base");
    for (size_t size = 2 * sizes.base; size; size *= 2) {
        const struct pf_thp_size *thp = pf_os_find_thp(&sizes, size);
        if ((thp && thp->mode != PF_THP_NEVER) || (pf_os_has_hugetlb(&sizes, size) && has_free_pages(size)))
            pf_text_add(out, ",%s", pf_size_word(size).text);
    }
}

static void list_teams(struct pf_text *out)
{
    struct pf_cpuset cpus = {0};
    pf_os_get_affinity(0, &cpus);
    size_t count = pf_max(1, pf_cpuset_count(&cpus));
    for (size_t threads = 1; threads < count; threads *= 2)
        pf_text_add(out, "%zu,", threads);
    pf_text_add(out, "%zu", count);
}

static void list_usual(enum pf_sweep_axis axis, struct pf_text out)
{
    if (axis == PF_SWEEP_PAGES)
        list_page_sizes(&out);
    else if (axis == PF_SWEEP_BIND)
        pf_text_add(&out, "none,spread,close");
    else
        list_teams(&out);
}

static void set_value(struct pf_bench_column *column, enum pf_sweep_axis axis, struct pf_slice slice)
{
    if (!slice.length)
        return;
    char value[sizeof(struct pf_sweep)];
    pf_format(value, sizeof value, "%.*s", PF_SLICE_ARGS(slice));
    pf_column_set(column, axes[axis].variable, value);
    size_t length = strlen(column->name);
    pf_format(column->name + length, sizeof column->name - length, "%s%s=%s", length ? " " : "",
              axes[axis].name, value);
}

static void check_value(enum pf_sweep_axis axis, struct pf_slice value, const char *argument)
{
    uint64_t threads;
    if (!value.length)
        pf_die("--sweep '%s': a value is missing", argument);
    if (axis == PF_SWEEP_THREADS) {
        if (pf_parse_uint(value, &threads) != 0 || threads < 1 || threads > MAX_THREADS)
            pf_die("--sweep '%s': give numbers of threads from 1 to %d", argument, MAX_THREADS);
        return;
    }
    char text[sizeof(struct pf_sweep)], typed[sizeof text + 16];
    pf_format(text, sizeof text, "%.*s", PF_SLICE_ARGS(value));
    pf_format(typed, sizeof typed, "%s=%s", axes[axis].name, text);
    pf_settings_check(pf_option_find(pf_slice_of(axes[axis].name)), text, "--sweep", typed);
}

void pf_sweep_add(struct pf_sweep *sweep, const char *argument)
{
    const char *equals = strchr(argument, '=');
    struct pf_slice name = {argument, strcspn(argument, "=")};
    bool all = !equals && pf_slice_is(name, "all"), known = all;
    for (enum pf_sweep_axis axis = 0; axis < PF_SWEEP_AXES; axis++) {
        /* "all" leaves alone an axis that was given. */
        if (all ? sweep->values[axis][0] != '\0' : !pf_slice_is(name, axes[axis].name))
            continue;
        known = true;
        struct pf_text list = PF_TEXT(sweep->values[axis]);
        if (!equals) {
            list_usual(axis, list);
            continue;
        }
        if (strlen(equals) > list.capacity)
            pf_die("--sweep %s: the list is too long", axes[axis].name);
        pf_text_add(&list, "%s", equals + 1);
        struct pf_slice rest = pf_slice_of(list.data), value;
        while (pf_slice_split(&rest, ",", &value))
            check_value(axis, value, argument);
    }
    if (!known)
        pf_die("--sweep '%s': give all, pages, bind or threads, or one with values, as in pages=base,2M",
               argument);
}

/* An axis that is not swept splits into one empty value. */
void pf_sweep_add_columns(const struct pf_sweep *sweep, struct pf_bench_plan *plan)
{
    struct pf_slice teams = pf_slice_of(sweep->values[PF_SWEEP_THREADS]), threads;
    while (pf_slice_split(&teams, ",", &threads)) {
        size_t baseline = plan->column_count;
        struct pf_bench_column *column = pf_bench_add_column(plan, PF_COLUMN_PLAIN, "plain");
        column->baseline = baseline;
        set_value(column, PF_SWEEP_THREADS, threads);
        struct pf_slice sizes = pf_slice_of(sweep->values[PF_SWEEP_PAGES]), pages;
        while (pf_slice_split(&sizes, ",", &pages)) {
            struct pf_slice bindings = pf_slice_of(sweep->values[PF_SWEEP_BIND]), bind;
            while (pf_slice_split(&bindings, ",", &bind)) {
                column = pf_bench_add_column(plan, PF_COLUMN_PAGEFIT, "pagefit");
                column->baseline = baseline;
                set_value(column, PF_SWEEP_THREADS, threads);
                set_value(column, PF_SWEEP_PAGES, pages);
                set_value(column, PF_SWEEP_BIND, bind);
            }
        }
    }
}
