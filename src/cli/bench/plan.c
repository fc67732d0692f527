#include "cli/bench/plan.h"

#include <envz.h>
#include <stdlib.h>

struct pf_bench_column *pf_bench_add_column(struct pf_bench_plan *plan, enum pf_column_kind kind,
                                            const char *name)
{
    if (plan->column_count == PF_MAX_VARIANTS)
        pf_die("that makes more than %d columns. Sweep fewer values at a time", PF_MAX_VARIANTS);
    struct pf_bench_column *column = &plan->columns[plan->column_count++];
    free(column->variables);
    *column = (struct pf_bench_column){.kind = kind, .baseline = PF_BENCH_PLAIN};
    pf_format(column->name, sizeof column->name, "%s", name);
    return column;
}

void pf_column_set(struct pf_bench_column *column, const char *name, const char *value)
{
    if (envz_add(&column->variables, &column->variables_length, name, value) != 0)
        pf_die("out of memory");
}

const char *pf_column_get(const struct pf_bench_column *column, const char *name)
{
    const char *value = envz_get(column->variables, column->variables_length, name);
    return value ? value : "";
}
