#include "cli/measure/stats.h"

#include <math.h>
#include <stdlib.h>

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double ratio(double top, double bottom)
{
    return bottom > 0 ? top / bottom : NAN;
}

struct pf_stats pf_stats_of(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isnan(values[i]))
            return (struct pf_stats){count, NAN, NAN, NAN, NAN};
    qsort(values, count, sizeof *values, compare);
    double median = (values[(count - 1) / 2] + values[count / 2]) / 2, min = values[0],
           max = values[count - 1];
    return (struct pf_stats){count, median, min, max, count > 1 ? ratio(max - min, median) : NAN};
}

double pf_stats_speedup(struct pf_stats plain, struct pf_stats other, bool more_is_better)
{
    return more_is_better ? ratio(other.median, plain.median) : ratio(plain.median, other.median);
}

bool pf_stats_within_noise(struct pf_stats a, struct pf_stats b)
{
    return a.count < 2 || b.count < 2 || (a.min <= b.max && b.min <= a.max);
}

struct pf_word pf_value_word(double value)
{
    struct pf_word word;
    int decimals = value > 0 ? 3 - (int)floor(log10(value)) : 0;
    pf_format(word.text, sizeof word.text, "%.*f", decimals < 0 ? 0 : decimals, value);
    return word;
}

struct pf_gain pf_gain_of(const double *figures, const double *others, size_t count, bool higher_is_better)
{
    double gains[PF_GAIN_MAX_ROUNDS];
    size_t rounds = 0;
    for (size_t i = 0; i < count && rounds < PF_GAIN_MAX_ROUNDS; i++)
        if (figures[i] != 0 && others[i] != 0)
            gains[rounds++] = (log(figures[i]) - log(others[i])) * (higher_is_better ? 1 : -1);
    if (!rounds)
        return (struct pf_gain){0, 0, NAN, NAN, NAN};
    double least = pf_stats_of(gains, rounds).min;
    size_t trimmed = (rounds - 1) / 5, kept = rounds - 2 * trimmed;
    double sum = 0, low = gains[trimmed], high = gains[rounds - 1 - trimmed];
    for (size_t i = trimmed; i < trimmed + kept; i++)
        sum += gains[i];
    double centre = (sum + (double)trimmed * (low + high)) / (double)rounds, squares = 0;
    for (size_t i = 0; i < rounds; i++)
        squares += pow(fmin(fmax(gains[i], low), high) - centre, 2);
    return (struct pf_gain){rounds, kept, sum / (double)kept,
                            kept > 1 ? sqrt(squares / (double)(kept * (kept - 1))) : NAN, least};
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

double pf_gain_margin(struct pf_gain gain, double risk)
{
    return gain.kept < 2 ? NAN : pf_student_quantile(risk, gain.kept - 1) * gain.error;
}
