#include "cli/measure/stats.h"

#include <math.h>
#include <stdlib.h>

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

struct pf_stats pf_stats_of(double *values, size_t count)
{
    bool known = count;
    for (size_t i = 0; i < count; i++)
        known &= !isnan(values[i]);
    if (!known)
        return (struct pf_stats){NAN, NAN, NAN, NAN};
    qsort(values, count, sizeof *values, compare);
    double median = (values[(count - 1) / 2] + values[count / 2]) / 2, min = values[0],
           max = values[count - 1];
    return (struct pf_stats){median, min, max, count > 1 && median > 0 ? (max - min) / median : NAN};
}

struct pf_gain pf_gain_of(double *differences, size_t count)
{
    size_t rounds = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(differences[i]))
            differences[rounds++] = differences[i];
    if (!rounds)
        return (struct pf_gain){0, 0, NAN, NAN, NAN};
    qsort(differences, rounds, sizeof *differences, compare);
    size_t trimmed = (rounds - 1) / 5, kept = rounds - 2 * trimmed;
    double sum = 0, low = differences[trimmed], high = differences[rounds - 1 - trimmed];
    for (size_t i = trimmed; i < trimmed + kept; i++)
        sum += differences[i];
    double centre = (sum + (double)trimmed * (low + high)) / (double)rounds, squares = 0;
    for (size_t i = 0; i < rounds; i++)
        squares += pow(fmin(fmax(differences[i], low), high) - centre, 2);
    /* A figure of 0 has an infinite logarithm. */
    return (struct pf_gain){rounds, kept - 1, isfinite(sum) ? sum / (double)kept : NAN,
                            kept > 1 ? sqrt(squares / (double)(kept * (kept - 1))) : NAN, differences[0]};
}

/* The degrees of freedom are Welch and Satterthwaite's. */
struct pf_gain pf_gain_average(const struct pf_gain *gains, size_t count)
{
    double known = 0, sum = 0, variance = 0, weights = 0;
    for (const struct pf_gain *gain = gains; gain < gains + count; gain++) {
        if (isnan(gain->mean))
            continue;
        known++;
        sum += gain->mean;
        variance += pow(gain->error, 2);
        weights += pow(gain->error, 4) / (double)gain->freedom;
    }
    size_t freedom = weights > 0 ? (size_t)fmax(1, variance * variance / weights) : 1;
    return (struct pf_gain){0, freedom, sum / known, sqrt(variance) / known, NAN};
}

/* The chance that |t| is below sqrt(freedom) * tan(angle). For a whole number of degrees of freedom it is a
 * finite series in the cosine. */
static double chance_within(double angle, size_t freedom)
{
    bool odd = freedom % 2;
    double cosine = cos(angle), term = odd ? cosine : 1, sum = 0;
    for (size_t power = odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double pf_student_quantile(double risk, size_t freedom)
{
    double low = 0, high = M_PI_2;
    for (int step = 0; step < 32; step++) {
        double middle = (low + high) / 2;
        *(chance_within(middle, freedom) < 1 - 2 * risk ? &low : &high) = middle;
    }
    return sqrt((double)freedom) * tan(high);
}

double pf_gain_half_width(struct pf_gain gain, double risk)
{
    return gain.freedom ? pf_student_quantile(risk, gain.freedom) * gain.error : NAN;
}

struct pf_interval pf_gain_interval(struct pf_gain gain)
{
    double half = pf_gain_half_width(gain, PF_INTERVAL_RISK);
    return (struct pf_interval){gain.mean, gain.mean - half, gain.mean + half};
}

struct pf_interval pf_gain_ratio(struct pf_gain gain)
{
    struct pf_interval logs = pf_gain_interval(gain);
    return (struct pf_interval){exp(logs.value), exp(logs.low), exp(logs.high)};
}

enum pf_verdict pf_verdict_of(struct pf_gain gain, double margin, double risk)
{
    double half = pf_gain_half_width(gain, risk);
    if (fabs(gain.mean) + half <= log1p(margin))
        return PF_LEVEL;
    if (fabs(gain.mean) > half)
        return gain.mean > 0 ? PF_FASTER : PF_SLOWER;
    return PF_UNDECIDED;
}

const char *pf_verdict_name(enum pf_verdict verdict)
{
    static const char *const names[] = {
        [PF_UNDECIDED] = "undecided", [PF_LEVEL] = "level", [PF_FASTER] = "faster", [PF_SLOWER] = "slower"};
    return names[verdict];
}

struct pf_word pf_speedup_word(double speedup, enum pf_verdict verdict)
{
    struct pf_word word = {"-"};
    const char *mark = verdict == PF_LEVEL ? "=" : verdict == PF_UNDECIDED ? "~" : "";
    if (speedup >= 10000)
        return (struct pf_word){">9999x"};
    if (!isnan(speedup))
        pf_format(word.text, sizeof word.text, "%s%.*fx", mark, speedup < 100 ? 2 : 0, speedup);
    return word;
}

struct pf_word pf_interval_word(struct pf_interval interval)
{
    struct pf_word word = {"-"};
    if (interval.high < 10000)
        pf_format(word.text, sizeof word.text, "%.2f to %.2f", interval.low, interval.high);
    return word;
}

struct pf_word pf_value_word(double value)
{
    struct pf_word word;
    int decimals = value > 0 ? 3 - (int)floor(log10(value)) : 0;
    pf_format(word.text, sizeof word.text, "%.*f", decimals < 0 ? 0 : decimals, value);
    return word;
}
