/* The policy of promotion, with no kernel. */
#include "support/unit.h"

#include "pages/allowance.h"
#include "pages/promotion_policy.h"

enum { PAGES = 512, LATER = 100000 };

static const struct pf_memory_limit no_limit = {UINT64_MAX, UINT64_MAX, 0};

static struct pf_credit credit_of(size_t huge_pages, size_t spent)
{
    return (struct pf_credit){PAGES, spent * PAGES, huge_pages * PAGES, spent * PAGES, SIZE_MAX};
}

static struct pf_huge_page seen(enum pf_huge_mode mode, unsigned present, unsigned own)
{
    struct pf_huge_page page = {.mode = PF_HUGE_WITHHELD};
    if (mode == PF_HUGE_GRANTED)
        pf_huge_grant(&page, PAGES);
    page.mode = (uint8_t)mode;
    pf_huge_observe(&page, present, own, 0);
    return page;
}

static bool collapses(struct pf_huge_page page, struct pf_credit credit)
{
    return pf_huge_wants_collapse(&page, &credit, LATER);
}

TEST(dense_pages_need_no_credit_and_others_do)
{
    assert_true(collapses(seen(PF_HUGE_WITHHELD, 480, 480), credit_of(20, 20)));
    assert_false(collapses(seen(PF_HUGE_WITHHELD, 400, 400), credit_of(20, 20)));
    assert_true(collapses(seen(PF_HUGE_WITHHELD, 400, 400), credit_of(20, 0)));
    assert_false(collapses(seen(PF_HUGE_WITHHELD, 100, 100), credit_of(20, 0)));
}

TEST(reads_and_huge_pages_prove_nothing)
{
    assert_false(collapses(seen(PF_HUGE_WITHHELD, PAGES, 1), credit_of(20, 0)));
    struct pf_huge_page page = seen(PF_HUGE_GRANTED, PAGES, PAGES);
    assert_int_equal(pf_huge_debt(&page, PAGES), PAGES);
    pf_huge_prove(&page, 100, PAGES, 0);
    assert_int_equal(pf_huge_debt(&page, PAGES), PAGES - 100);

    pf_huge_discard_part(&page, 0);
    pf_huge_observe(&page, PAGES - 1, PAGES - 1, 0);
    assert_int_equal(pf_huge_debt(&page, PAGES), PAGES - 100);
    assert_false(pf_huge_is_dense(&page, PAGES));
}

TEST(what_a_child_shares_waits)
{
    struct pf_huge_page page = seen(PF_HUGE_EAGER, PAGES, 100);
    assert_true(collapses(page, credit_of(0, 0)));
    page.forked = true;
    assert_false(collapses(page, credit_of(0, 0)));
    pf_huge_observe(&page, PAGES, PAGES, 0);
    assert_true(collapses(page, credit_of(0, 0)));
}

TEST(a_failed_collapse_is_tried_again_ever_later)
{
    struct pf_credit credit = credit_of(20, 0);
    struct pf_huge_page page = seen(PF_HUGE_GRANTED, PAGES, PAGES);
    page.failures = 3;
    assert_false(pf_huge_wants_collapse(&page, &credit, 100));
    assert_true(pf_huge_wants_collapse(&page, &credit, 300));
    page.failures = UINT8_MAX;
    assert_true(pf_huge_wants_collapse(&page, &credit, LATER));
}

/* Whatever is touched, what is resident stays within the credit and a twelfth of what is. */
TEST(no_pattern_of_touches_exceeds_the_bound)
{
    enum { COUNT = 4000, CREDIT = 20 };
    for (unsigned most = 8; most <= PAGES; most *= 4) {
        struct pf_credit credit = credit_of(CREDIT, 0);
        size_t resident = 0, touched = 0;
        for (unsigned i = 0, random = most; i < COUNT; i++) {
            random = random * 1103515245 + 12345;
            unsigned touches = random >> 28 < 6 ? PAGES - (random >> 8) % 64 : (random >> 8) % most;
            struct pf_huge_page page = seen(PF_HUGE_WITHHELD, touches, touches);
            if (pf_credit_left(&credit, 10)) {
                page = seen(PF_HUGE_GRANTED, PAGES, PAGES);
                pf_huge_prove(&page, touches, PAGES, 0);
            } else if (collapses(page, credit)) {
                pf_huge_grant(&page, PAGES);
            }
            credit.debt += pf_huge_debt(&page, PAGES);
            touched += touches;
            resident += page.mode == PF_HUGE_GRANTED ? PAGES : touches;
            assert_in_range(resident, touched, touched + touched / 12 + CREDIT * PAGES);
        }
    }
}

TEST(a_huge_page_of_512m_is_never_given_on_credit)
{
    enum { BASE = 65536, IN_512M = 8192 };
    struct pf_allowance allowance = pf_allowance_for(0, 8, &no_limit, 1);
    struct pf_credit credit = {IN_512M, 0, allowance.credit / BASE, 0, SIZE_MAX};
    assert_int_equal(pf_credit_for_block(&credit, 1), 0);
    assert_int_equal(pf_credit_left(&credit, 10), 0);
    struct pf_huge_page page = {.mode = PF_HUGE_WITHHELD};
    pf_huge_observe(&page, 8000, 8000, 0);
    assert_true(collapses(page, credit));
}

TEST(windows_share_the_credit_and_grow_with_their_run)
{
    struct pf_credit credit = credit_of(24, 0);
    assert_int_equal(pf_credit_window(&credit, 1, 0, false), 4);
    assert_int_equal(pf_credit_window(&credit, 1, 30, false), 24);
    assert_int_equal(pf_credit_window(&credit, 6, 30, false), 4);
    credit = credit_of(24, 13);
    assert_int_equal(pf_credit_window(&credit, 1, 0, true), 0);
}

TEST(all_allowances_fit_the_bound_and_a_limit)
{
    for (unsigned threads = 1; threads <= 256; threads *= 4) {
        struct pf_allowance allowance = pf_allowance_for(0, threads, &no_limit, 1);
        assert_in_range(allowance.credit + 2 * allowance.spare, 0, (60 + 4 * threads) * PF_MIB);
    }
    struct pf_memory_limit limit = {PF_GIB, PF_GIB / 2, 4};
    struct pf_allowance allowance = pf_allowance_for(PF_GIB / 8, 1, &limit, 4);
    assert_in_range(4 * (allowance.waste + 2 * allowance.spare), 1, PF_GIB / 25 + 8);
    assert_true(allowance.is_tight);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(dense_pages_need_no_credit_and_others_do),
                                       cmocka_unit_test(reads_and_huge_pages_prove_nothing),
                                       cmocka_unit_test(what_a_child_shares_waits),
                                       cmocka_unit_test(a_failed_collapse_is_tried_again_ever_later),
                                       cmocka_unit_test(no_pattern_of_touches_exceeds_the_bound),
                                       cmocka_unit_test(a_huge_page_of_512m_is_never_given_on_credit),
                                       cmocka_unit_test(windows_share_the_credit_and_grow_with_their_run),
                                       cmocka_unit_test(all_allowances_fit_the_bound_and_a_limit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
