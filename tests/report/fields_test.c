/* The tables of fields lose nothing of a released report, and add up the NUMA figures. */
#include "cli/report/decode.h"
#include "report/encode.h"
#include "report/fields.h"
#include "support/unit.h"

#include <string.h>

static struct pf_report report, total;

static void decode(const json_t *json)
{
    char words[200];
    struct pf_text problem = PF_TEXT(words);
    memset(&report, 0, sizeof report);
    assert_non_null(json);
    if (!pf_decode(pf_report_fields, json, &report, &problem))
        fail_msg("%s", words);
}

/* `written` may have more members. Rates are saved with fewer digits. */
static void expect_within(const char *key, json_t *saved, json_t *written)
{
    if (json_is_object(saved)) {
        for (void *at = json_object_iter(saved); at; at = json_object_iter_next(saved, at))
            expect_within(json_object_iter_key(at), json_object_iter_value(at),
                          json_object_get(written, json_object_iter_key(at)));
    } else if (json_is_array(saved)) {
        assert_int_equal(json_array_size(saved), json_array_size(written));
        for (size_t i = 0; i < json_array_size(saved); i++)
            expect_within(key, json_array_get(saved, i), json_array_get(written, i));
    } else if (json_is_real(saved)) {
        assert_float_equal(json_real_value(saved), json_real_value(written), 0.01);
    } else if (!json_equal(saved, written)) {
        fail_msg("%s was lost or changed", key);
    }
}

TEST(every_member_of_a_released_report_is_read_and_written_again)
{
    json_t *saved = json_load_file(SAVED "/full.json", 0, NULL);
    decode(saved);
    json_t *written = pf_encode(pf_report_fields, &report);
    json_object_del(saved, "version");
    json_object_del(saved, "advice");
    expect_within("", saved, written);
    json_decref(saved);
    json_decref(written);
}

static void add_rank(int node, int moved, int samples, int percent, bool first)
{
    json_t *json = json_pack("{s[] s{s[{si si}]} s{ss si si si si s{si}}}", "regions", "placement", "nodes",
                             "node", node, "bytes", 1000, "migration", "state", "asleep", "pages_moved",
                             moved, "most_moves", moved, "samples_after", samples, "local_percent_after",
                             percent, "held_bytes", "refused", 5);
    decode(json);
    json_decref(json);
    pf_merge(pf_report_fields, &total, &report, first);
}

TEST(numa_figures_add_up_and_shares_are_weighted_by_their_samples)
{
    add_rank(0, 2, 100, 100, true);
    add_rank(3, 7, 200, 40, false);
    add_rank(3, 1, 100, 20, false);
    assert_int_equal(total.placement.node_bytes[0], 1000);
    assert_int_equal(total.placement.node_bytes[3], 2000);
    assert_string_equal(total.migration.state, "asleep");
    assert_int_equal(total.migration.pages_moved, 10);
    assert_int_equal(total.migration.most_moves, 7);
    assert_int_equal(total.migration.held_bytes[3], 15);
    assert_int_equal(total.migration.after.samples, 400);
    assert_int_equal(total.migration.after.percent, 50);
    assert_int_equal(total.migration.before.samples, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_member_of_a_released_report_is_read_and_written_again),
        cmocka_unit_test(numa_figures_add_up_and_shares_are_weighted_by_their_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
