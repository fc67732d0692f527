/* The rows of placement and migration. */
#include "report/view.h"

#include "report/words.h"

#include <string.h>

void pf_bar_of_nodes(const struct pf_report_placement *placement, struct pf_bar *out)
{
    uint64_t total = 0;
    for (int node = 0; node < PF_REPORT_MAX_NODES; node++)
        total += placement->node_bytes[node];
    out->whole = (double)total;
    out->count = 0;
    for (int node = 0; node < PF_REPORT_MAX_NODES; node++) {
        if (!placement->node_bytes[node])
            continue;
        struct pf_bar_part *part = &out->parts[out->count++];
        *part = (struct pf_bar_part){(double)placement->node_bytes[node], node % PF_SHADES, ""};
        pf_format(part->words, sizeof part->words, "%s on node %d",
                  pf_percent_word(placement->node_bytes[node], total).text, node);
    }
}

static void view_placement(const struct pf_report_placement *placement, struct pf_view *view)
{
    char words[48];
    struct pf_bar bar;
    pf_bar_of_nodes(placement, &bar);
    pf_format(words, sizeof words, " (--place %s)", placement->policy);
    struct pf_word size = pf_bytes_word(bar.whole < 0x1p63 ? (uint64_t)bar.whole : UINT64_MAX);
    if (bar.count)
        view->draw(view,
                   &(struct pf_row){.label = "nodes", .figure = size.text, .words = words, .bar = &bar});
    else if (*placement->policy && strcmp(placement->policy, "first-touch") != 0 &&
             strcmp(placement->policy, "mixed") != 0)
        pf_view_row(view, "nodes", NULL, "--place %s had no effect", placement->policy);
}

static void view_share(const struct pf_report_migration *migration, struct pf_view *view)
{
    const struct pf_report_local_share *before = &migration->before, *after = &migration->after;
    char words[80];
    struct pf_text text = PF_TEXT(words);
    struct pf_bar bar;
    struct pf_word percent = pf_percent_word(after->percent, 100);
    pf_bar_of(after->percent, 100, 2, &bar);
    pf_text_add(&text, "of sampled references");
    if (migration->pages_moved && before->samples)
        pf_text_add(&text, ", from %u%% before the first move", before->percent);
    if (after->samples)
        view->draw(view, &(struct pf_row){
                             .label = "local share", .figure = percent.text, .words = words, .bar = &bar});
    else if (before->samples)
        pf_view_row(view, "local share", NULL,
                    "unavailable: the program ended as pages moved; it was %u%% before", before->percent);
    else
        pf_view_row(view, "local share", NULL,
                    "unavailable: too few references to large arrays were sampled");
}

static void describe_state(const struct pf_report_migration *migration, struct pf_text *out)
{
    if (strcmp(migration->state, "asleep") == 0)
        pf_text_add(out, "; switched itself off, as placement was stable");
    if (migration->thread_moves)
        pf_text_add(out, "; threads changed node %s time%s", pf_count_word(migration->thread_moves).text,
                    migration->thread_moves == 1 ? "" : "s");
    if (*migration->reason)
        pf_text_add(out, "; %s", migration->reason);
}

void pf_view_numa(const struct pf_report *report, struct pf_view *view)
{
    const struct pf_report_migration *migration = &report->migration;
    view_placement(&report->placement, view);
    if (!*migration->state || strcmp(migration->state, "off") == 0 ||
        (strcmp(migration->state, "mixed") == 0 && !migration->rounds && !migration->pages_moved))
        return;
    bool needless = strcmp(migration->state, "needless") == 0;
    if (needless || strcmp(migration->state, "unavailable") == 0) {
        pf_view_row(view, "migration", NULL, "%s: %s", needless ? "nothing to do" : "unavailable",
                    migration->reason);
        return;
    }
    char line[400];
    struct pf_text text = PF_TEXT(line);
    describe_state(migration, &text);
    pf_view_row(view, "migration", pf_count_word(migration->pages_moved).text,
                "page%s moved (%s), %s spent%s", migration->pages_moved == 1 ? "" : "s",
                pf_bytes_word(migration->bytes_moved).text, pf_duration_word(migration->time_ms).text, line);
    view_share(migration, view);
    for (size_t i = 0; i < PF_REPORT_HOLDS; i++)
        if (migration->held_bytes[i])
            pf_view_row(view, "left remote", pf_bytes_word(migration->held_bytes[i]).text, "%s",
                        pf_report_holds[i].words);
}
