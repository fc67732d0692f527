/* Where the plot puts a known curve. */
#include "cli/tlb/curves.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST(points_and_knees_lie_on_logarithmic_axes)
{
    static const struct pf_tlb tlb = {.size_count = 1,
                                      .sizes = {{.page_size = 4096,
                                                 .point_count = 4,
                                                 .points = {{.pages = 1},
                                                            {.pages = 4, .cost_ns = 0.5},
                                                            {.pages = 8, .cost_ns = 1},
                                                            {.pages = 16, .cost_ns = 4}},
                                                 .levels = {.count = 1, .of = {{.entries = 4}}}}}};
    static const char expected[] = "4K pages: what the TLB adds to a read, in ns\n"
                                   "    4 |            :           *\n"
                                   "      |            :\n"
                                   "    2 |            :\n"
                                   "      |            :\n"
                                   "    1 |            :     *\n"
                                   "    0 |*           *\n"
                                   "      ++-----------+-----------+";
    char *text = NULL;
    size_t length = 0;
    FILE *terminal = stdout;
    stdout = open_memstream(&text, &length);
    pf_tlb_plot(&tlb);
    fclose(stdout);
    stdout = terminal;
    assert_in_range(length, sizeof expected, SIZE_MAX);
    text[strlen(expected)] = 0;
    assert_string_equal(text, expected);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(points_and_knees_lie_on_logarithmic_axes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
