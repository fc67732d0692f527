/* The knee finder, on made-up curves with seeded noise. */
#include "cli/tlb/knees.h"
#include "support/unit.h"

#include <math.h>
#include <stdlib.h>

struct model {
    size_t entries[PF_TLB_LEVELS]; /* 0 for no such level */
    double miss_ns[PF_TLB_LEVELS];
    bool soft; /* a full level evicts at random, and so still hits at times */
};

struct curve {
    size_t count;
    struct pf_tlb_point points[PF_TLB_MAX_POINTS];
};

static double tlb_ns(const struct model *model, size_t pages)
{
    double ns = 0;
    for (size_t i = 0; i < PF_TLB_LEVELS; i++)
        if (model->entries[i] && pages > model->entries[i])
            ns += (model->miss_ns[i] - (i ? model->miss_ns[0] : 0)) *
                  (model->soft ? 1 - pow((double)model->entries[i] / (double)pages, 3) : 1);
    return ns;
}

/* The caches have steps of their own, larger than the first TLB's. One point in 25 is far off. */
static struct curve curve_of(const struct model *model, double noise_ns, int seed)
{
    struct curve curve = {0};
    unsigned short state[3] = {(unsigned short)seed, (unsigned short)seed, 7};
    size_t last_outlier = 0;
    for (size_t pages = 1, step = 1; pages <= 16384; pages += step) {
        double cache = pages <= 512 ? 1.2 : pages <= 8192 ? 4.5 : 14;
        double spread =
            (cache + tlb_ns(model, pages)) * (1 + noise_ns / 10 * erand48(state)) + noise_ns * erand48(state);
        double packed = cache + tlb_ns(model, pages / 64) + noise_ns * erand48(state);
        if (noise_ns > 0 && erand48(state) < 0.04 && curve.count > last_outlier + 2) {
            spread += 30;
            last_outlier = curve.count;
        }
        curve.points[curve.count++] = (struct pf_tlb_point){pages, spread, packed, 0};
        step *= pages == 8 * step ? 2 : 1;
    }
    pf_tlb_find_costs(curve.points, curve.count, 64);
    return curve;
}

static const struct model models[] = {
    {{64, 2048}, {2.2, 13}, false}, {{96, 3072}, {1.8, 25}, false}, {{64, 1536}, {3, 10}, true},
    {{48, 1280}, {2, 40}, true},    {{4, 16}, {2.5, 12}, false},    {{8, 0}, {20, 0}, false},
    {{0, 0}, {0, 0}, false},
};

static bool is_right(const struct model *model, struct pf_tlb_levels levels, double entries_off,
                     double cost_off)
{
    bool right = levels.count == (size_t)(model->entries[0] != 0) + (model->entries[1] != 0);
    for (size_t i = 0; right && i < levels.count; i++)
        right = fabs((double)levels.of[i].entries / (double)model->entries[i] - 1) <= entries_off &&
                fabs(levels.of[i].miss_ns / model->miss_ns[i] - 1) <= cost_off;
    return right;
}

TEST(a_clean_curve_gives_exact_entries_and_no_cache_step)
{
    for (size_t i = 0; i < PF_COUNT(models); i++) {
        struct curve curve = curve_of(&models[i], 0, 0);
        if (!is_right(&models[i], pf_tlb_find_levels(curve.points, curve.count), 0, 0.1))
            fail_msg("model %zu", i);
    }
}

/* An outlier right at a knee moves it by a point. */
TEST(noise_and_outliers_seldom_mislead)
{
    enum { TRIALS = 500 };
    for (size_t i = 0; i < PF_COUNT(models); i++) {
        int wrong = 0;
        for (int seed = 1; seed <= TRIALS; seed++) {
            struct curve curve = curve_of(&models[i], 0.3, seed);
            wrong += !is_right(&models[i], pf_tlb_find_levels(curve.points, curve.count), 0.26, 0.25);
        }
        if (wrong > TRIALS / 20)
            fail_msg("model %zu: wrong in %d of %d trials", i, wrong, TRIALS);
    }
}

TEST(loud_noise_seldom_passes_for_a_knee)
{
    size_t knees = 0;
    for (int seed = 1; seed <= 500; seed++) {
        struct curve curve = curve_of(&(struct model){0}, 3, seed);
        knees += pf_tlb_find_levels(curve.points, curve.count).count;
    }
    assert_in_range(knees, 0, 5);
}

TEST(a_curve_that_ends_too_soon_gives_no_level)
{
    struct curve curve = curve_of(&models[0], 0, 0);
    for (size_t count = 0; count <= curve.count; count++) {
        size_t most = count ? curve.points[count - 1].pages : 0;
        assert_int_equal(pf_tlb_find_levels(curve.points, count).count, (most >= 112) + (most >= 3584));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clean_curve_gives_exact_entries_and_no_cache_step),
        cmocka_unit_test(noise_and_outliers_seldom_mislead),
        cmocka_unit_test(loud_noise_seldom_passes_for_a_knee),
        cmocka_unit_test(a_curve_that_ends_too_soon_gives_no_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
