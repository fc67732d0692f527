#include "counters/derived_event.h"
#include "support/unit.h"

TEST(presets_become_weights)
{
    static const struct {
        const char *derived, *postfix;
        double weights[3];
    } cases[] = {
        {"DERIVED_ADD", "", {1, 1, 1}},
        {"DERIVED_SUB", "", {1, -1, -1}},
        {"DERIVED_POSTFIX", "N0|N1|2|*|+|4|N2|*|+|", {1, 2, 4}},
        {"DERIVED_POSTFIX", "N0|N1|N2|-|-|2|/", {0.5, -0.5, 0.5}},
        {"DERIVED_POSTFIX", "N2|N2|+|", {0, 0, 2}},
    };
    for (size_t i = 0; i < PF_COUNT(cases); i++) {
        double weights[PF_MAX_TERMS];
        assert_true(pf_derived_event_weights(cases[i].derived, cases[i].postfix, 3, weights));
        for (size_t term = 0; term < 3; term++)
            assert_true(weights[term] == cases[i].weights[term]);
    }
}

TEST(what_is_no_weighted_sum_is_refused)
{
    static const char *const formulas[] = {"N0|N1|/|",
                                           "N0|N1|*|",
                                           "N0|1|+|",
                                           "N0|#|*|",
                                           "N0|0|/|",
                                           "N3|",
                                           "N0|+|",
                                           "N0|N1|",
                                           "N|",
                                           "",
                                           "1|1|1|1|1|1|1|1|1|1|1|1|1|1|1|1|1|1|"};
    double weights[PF_MAX_TERMS];
    for (size_t i = 0; i < PF_COUNT(formulas); i++)
        assert_false(pf_derived_event_weights("DERIVED_POSTFIX", formulas[i], 3, weights));
    assert_false(pf_derived_event_weights("DERIVED_PS", "", 2, weights));
    assert_false(pf_derived_event_weights("DERIVED_ADD", "", PF_MAX_TERMS + 1, weights));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(presets_become_weights),
                                       cmocka_unit_test(what_is_no_weighted_sum_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
