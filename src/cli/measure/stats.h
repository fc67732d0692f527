/* The statistics of repeated runs. A figure that cannot be given is NAN. */
#pragma once

#include "base/text.h"

struct pf_stats {
    size_t count;
    double median, min, max;
    double spread; /* (max - min) / median; a single value has none */
};

/* Sorts `values`, of which there is at least one. If any is NAN, so is every result. */
struct pf_stats pf_stats_of(double *values, size_t count);

/* The ratio of the medians, taken so that above 1 is better than `plain`. */
double pf_stats_speedup(struct pf_stats plain, struct pf_stats other, bool more_is_better);

/* Whether the rounds fail to tell the two apart: their ranges overlap, or there was only one round. */
bool pf_stats_within_noise(struct pf_stats a, struct pf_stats b);

/* Four significant digits, with no exponent. */
struct pf_word pf_value_word(double value);

enum { PF_GAIN_MAX_ROUNDS = 1024 };

/* Logarithms of speed-ups: above 0 is a gain. Another job can double the time of any one run, so about the
 * highest and the lowest fifth are trimmed off. */
struct pf_gain {
    size_t rounds, kept;
    double mean; /* of those kept; NAN with no round */
    double
        error; /* the standard error of that, from the winsorised variance; NAN with fewer than two rounds */
    double least; /* of any round */
};

/* The gain of `figures` over `others`. Both have `count` rounds, and hold 0 where there was no run. */
struct pf_gain pf_gain_of(const double *figures, const double *others, size_t count, bool higher_is_better);

/* Half the width of the interval about the mean that the true gain lies above, and also lies below, with a
 * chance of `risk` each. NAN with fewer than two rounds. */
double pf_gain_margin(struct pf_gain gain, double risk);

/* The value that Student's t exceeds with a chance of `risk`, which is below a half. */
double pf_student_quantile(double risk, size_t freedom);
