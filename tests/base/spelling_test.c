#include "base/spelling.h"
#include "support/unit.h"

static const char *meant(const char *typed)
{
    static const char *const names[] = {"run", "bind", "bind-pthreads", "report", "reserve", "pages"};
    struct pf_guess guess = {.typed = pf_slice_of(typed)};
    for (size_t i = 0; i < PF_COUNT(names); i++)
        pf_guess_consider(&guess, names[i]);
    return guess.best ? guess.best : "";
}

TEST(names_ignore_case_and_the_kind_of_dash)
{
    assert_true(pf_same_name(pf_slice_of("Keep_HEAP"), "keep-heap"));
    assert_false(pf_same_name(pf_slice_of("keep"), "keep-heap"));
    assert_false(pf_same_name(pf_slice_of("keep-heaps"), "keep-heap"));
}

TEST(the_nearest_name_is_guessed)
{
    assert_string_equal(meant("rnu"), "run");
    assert_string_equal(meant("reprot"), "report");
    assert_string_equal(meant("res"), "reserve");
    assert_string_equal(meant("pagesize"), "pages");
    assert_string_equal(meant("page-size"), "pages");
    assert_string_equal(meant("BIND_THREADS"), "bind-pthreads");
}

TEST(nothing_is_guessed_from_afar)
{
    assert_string_equal(meant(""), "");
    assert_string_equal(meant("tune"), "");
    assert_string_equal(meant("a name that is longer than any which we know"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_ignore_case_and_the_kind_of_dash),
        cmocka_unit_test(the_nearest_name_is_guessed),
        cmocka_unit_test(nothing_is_guessed_from_afar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
