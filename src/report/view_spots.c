/* The rows that `--counters sample` adds. */
#include "report/view.h"

#include "report/words.h"

enum { SHOWN = 4, FEW_SAMPLES = 50 };

/* What a table's weights are. */
static const char *measure_of(const struct pf_hot_spots *spots, enum pf_sample_cause cause)
{
    if (cause == PF_SAMPLE_TIME)
        return *spots->data_unavailable ? "CPU time" : "time spent at accesses";
    return cause == PF_SAMPLE_DTLB_MISS ? "DTLB misses" : "ITLB misses";
}

static void add_place(const struct pf_spot *spot, struct pf_text *out)
{
    if (*spot->name && *spot->source)
        pf_text_add(out, "%s (%s)", spot->name, spot->source);
    else
        pf_text_add(out, "%s", *spot->name ? spot->name : spot->source);
}

static void describe_blocks(const struct pf_spot *spot, struct pf_text *out)
{
    pf_text_add(out, spot->kind == PF_SPOT_HEAP ? "heap" : "mapping");
    if (!*spot->name && !*spot->source) {
        pf_text_add(out, ", from an unknown site");
        return;
    }
    pf_text_add(out, ", %s%s from ", pf_bytes_word(spot->bytes).text,
                spot->inferred ? " blocks, inferred to be" : "");
    add_place(spot, out);
    if (*spot->caller)
        pf_text_add(out, ", called by %s", spot->caller);
}

static void describe_spot(const struct pf_spot *spot, struct pf_text *out)
{
    switch (spot->kind) {
    case PF_SPOT_FUNCTION:
        if (*spot->name)
            add_place(spot, out);
        else if (*spot->object)
            pf_text_add(out, "code with no symbol in %s (most at %s)", spot->object, spot->source);
        else
            pf_text_add(out, "code that belongs to no file");
        break;
    case PF_SPOT_STATIC:
    case PF_SPOT_COMMON:
        if (*spot->name)
            pf_text_add(out, "%s, %s of %s in %s", spot->name, pf_bytes_word(spot->bytes).text,
                        spot->kind == PF_SPOT_COMMON ? "COMMON" : "static data", spot->object);
        else
            pf_text_add(out, "static data with no symbol in %s", spot->object);
        break;
    case PF_SPOT_HEAP:
    case PF_SPOT_MAPPING:
        describe_blocks(spot, out);
        break;
    default:
        pf_text_add(out, spot->kind == PF_SPOT_STACK ? "the threads' stacks" : "other or unknown addresses");
    }
}

/* Below the first, a spot needs a hundredth of the total. */
static void view_spots(const char *label, const struct pf_spots *spots, uint64_t total, struct pf_view *view)
{
    size_t count = view->is_roomy ? spots->count : pf_min(spots->count, SHOWN);
    for (size_t i = 0; i < count && (!i || spots->of[i].weight >= total / 100); i++) {
        const struct pf_spot *spot = &spots->of[i];
        char words[512];
        struct pf_text text = PF_TEXT(words);
        struct pf_bar bar;
        describe_spot(spot, &text);
        pf_bar_of((double)spot->weight, (double)total, spot->kind == PF_SPOT_FUNCTION ? 3 : 1, &bar);
        struct pf_word share = pf_percent_word(spot->weight, pf_max(total, spot->weight));
        view->draw(view, &(struct pf_row){
                             .label = i ? "" : label, .figure = share.text, .words = words, .bar = &bar});
    }
}

static void view_table(const struct pf_hot_spots *spots, enum pf_sample_cause cause, struct pf_view *view)
{
    const struct pf_spot_table *table = &spots->tables[cause];
    char line[512];
    struct pf_text text = PF_TEXT(line);
    pf_text_add(&text, "samples of %s", measure_of(spots, cause));
    if (cause == PF_SAMPLE_TIME)
        pf_text_add(&text, ", not of misses; shares are of %s of CPU time",
                    pf_duration_word(table->total / 1000000).text);
    else if (*table->event)
        pf_text_add(&text, " (%s)", table->event);
    if (table->samples < FEW_SAMPLES)
        pf_text_add(&text, "; too few to rely on");
    pf_view_row(view, "profile", pf_count_word(table->samples).text, "%s", line);
    view_spots("  functions", &table->functions, table->total, view);
    view_spots("  data", &table->data, table->total, view);
}

void pf_view_spots(const struct pf_report *report, struct pf_view *view)
{
    const struct pf_hot_spots *spots = &report->hot_spots;
    bool any = false;
    for (int cause = 0; cause < PF_SAMPLE_CAUSES; cause++) {
        if (spots->tables[cause].sampled) {
            view_table(spots, cause, view);
            any = true;
        }
    }
    if (*spots->unavailable)
        pf_view_row(view, "profile", NULL, "%s: %s", any ? "incomplete" : "unavailable", spots->unavailable);
    if (any && *spots->data_unavailable)
        pf_view_row(view, "  data", NULL, "unavailable: %s", spots->data_unavailable);
    if (any && *spots->names_unavailable)
        pf_view_row(view, "  names", NULL, "unavailable: %s", spots->names_unavailable);
    if (spots->lost_samples)
        pf_view_row(view, "profile", pf_count_word(spots->lost_samples).text,
                    "samples were lost, as they came faster than they were read");
}
