/* The statistics of repeated runs. Nothing here does I/O. A figure that cannot be given is NAN. */
#pragma once

#include "base/text.h"

enum { PF_MAX_ROUNDS = 1024 };

/* The chance, on each side, of a wrong verdict: 2.5% in all. Most of it goes to the interval that is
 * reported, and the rest to the looks that may end an experiment early. */
#define PF_INTERVAL_RISK 0.02
#define PF_EARLY_STOP_RISK 0.005

struct pf_stats {
    double median, min, max;
    double spread; /* (max - min) / median; a single value has none */
};

/* Sorts `values`. If there is none, or any is NAN, so is every result. */
struct pf_stats pf_stats_of(double *values, size_t count);

/* An estimate from paired differences, one a round. The runs of a round share the machine's state, and noise
 * scales with the figure, so for speed-ups the differences are of logarithms: above 0 is a gain. Another job
 * can double the time of any one run, so about the highest and the lowest fifth are trimmed off. */
struct pf_gain {
    size_t rounds;
    size_t freedom; /* the degrees of freedom of `error` */
    double mean;    /* trimmed; NAN with no round */
    double error;   /* its standard error, from the winsorised variance; NAN with fewer than two rounds */
    double least;   /* of any round */
};

/* Reorders `differences`, and leaves out those that are NAN. */
struct pf_gain pf_gain_of(double *differences, size_t count);

/* The mean of independent gains. Those that are unknown are left out. */
struct pf_gain pf_gain_average(const struct pf_gain *gains, size_t count);

/* Half the width of the interval about the mean that the true gain lies above, and also lies below, with a
 * chance of `risk` each. */
double pf_gain_half_width(struct pf_gain gain, double risk);

/* The value that Student's t exceeds with a chance of `risk`, which is below a half. */
double pf_student_quantile(double risk, size_t freedom);

/* A value with its confidence interval, of at least 95%. */
struct pf_interval {
    double value, low, high;
};

/* The interval of the mean difference; and the same as a ratio, for differences of logarithms. */
struct pf_interval pf_gain_interval(struct pf_gain gain);
struct pf_interval pf_gain_ratio(struct pf_gain gain);

enum pf_verdict { PF_UNDECIDED, PF_LEVEL, PF_FASTER, PF_SLOWER };

/* Level if the whole interval lies within `margin`, a fraction, of a ratio of 1. Otherwise faster or slower
 * if it lies on one side of 1. */
enum pf_verdict pf_verdict_of(struct pf_gain gain, double margin, double risk);

/* "undecided", "level", "faster" or "slower". */
const char *pf_verdict_name(enum pf_verdict verdict);

/* "1.25x", "=1.00x" if it is level, "~1.02x" if it is undecided, or "-". */
struct pf_word pf_speedup_word(double speedup, enum pf_verdict verdict);

/* "1.20 to 1.31", or "-". */
struct pf_word pf_interval_word(struct pf_interval interval);

/* Four significant digits, with no exponent. */
struct pf_word pf_value_word(double value);
