/* Which pages are tried, in what order, on machines that are only described. */
#include "base/text.h"
#include "pages/candidates.h"

#include <setjmp.h>

#include <cmocka.h>

static const struct pf_page_sizes x86 = {
    .base = 4 * PF_KIB,
    .pmd = 2 * PF_MIB,
    .default_hugetlb = 2 * PF_MIB,
    .thp_count = 2,
    .thp = {{2 * PF_MIB, PF_THP_MADVISE, true}, {64 * PF_KIB, PF_THP_NEVER, true}},
    .hugetlb_count = 2,
    .hugetlb = {PF_GIB, 2 * PF_MIB}};

static void expect(const struct pf_page_sizes *sizes, size_t page_size, enum pf_source source,
                   const char *list)
{
    struct pf_candidates candidates;
    pf_candidates_build(sizes, &(struct pf_page_choice){page_size, source}, &candidates);
    char got[200];
    struct pf_text text = PF_TEXT(got);
    for (size_t i = 0; i < candidates.count; i++)
        pf_text_add(&text, "%s%s %s", i ? ", " : "", pf_size_word(candidates.list[i].page_size).text,
                    pf_source_name(candidates.list[i].source));
    assert_string_equal(got, list);
}

static void thp_comes_first_unless_asked(void **state)
{
    (void)state;
    expect(&x86, PF_PAGES_AUTO, PF_SOURCE_AUTO, "2M thp, 4K base");
    expect(&x86, PF_PAGES_AUTO, PF_SOURCE_HUGETLB, "2M hugetlb, 2M thp, 4K base");
    expect(&x86, PF_GIB, PF_SOURCE_AUTO, "1G hugetlb, 2M thp, 4K base");
    expect(&x86, PF_GIB, PF_SOURCE_HUGETLB, "1G hugetlb, 2M hugetlb, 2M thp, 4K base");
    expect(&x86, PF_GIB, PF_SOURCE_THP, "2M thp, 4K base");
    expect(&x86, 16 * PF_MIB, PF_SOURCE_AUTO, "2M thp, 4K base");
    expect(&x86, 64 * PF_KIB, PF_SOURCE_AUTO, "4K base");
    expect(&x86, PF_PAGES_BASE, PF_SOURCE_HUGETLB, "4K base");
}

static void the_pool_stands_in_for_thp(void **state)
{
    (void)state;
    struct pf_page_sizes sizes = x86;
    sizes.thp[0].mode = PF_THP_NEVER;
    sizes.thp[1].mode = PF_THP_ALWAYS;
    expect(&sizes, PF_PAGES_AUTO, PF_SOURCE_AUTO, "2M hugetlb, 64K thp, 4K base");
    sizes.thp_disabled = true;
    expect(&sizes, PF_PAGES_AUTO, PF_SOURCE_AUTO, "2M hugetlb, 4K base");
    expect(&sizes, PF_PAGES_AUTO, PF_SOURCE_THP, "4K base");
}

static void no_size_is_built_in(void **state)
{
    (void)state;
    const struct pf_page_sizes power = {.base = 64 * PF_KIB,
                                        .pmd = 16 * PF_MIB,
                                        .thp_count = 1,
                                        .thp = {{16 * PF_MIB, PF_THP_ALWAYS, false}}};
    expect(&power, PF_PAGES_AUTO, PF_SOURCE_AUTO, "16M thp, 64K base");
    expect(&power, 4 * PF_KIB, PF_SOURCE_AUTO, "64K base");
    expect(&(struct pf_page_sizes){.base = 16 * PF_KIB}, PF_PAGES_AUTO, PF_SOURCE_AUTO, "16K base");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(thp_comes_first_unless_asked),
                                       cmocka_unit_test(the_pool_stands_in_for_thp),
                                       cmocka_unit_test(no_size_is_built_in)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
