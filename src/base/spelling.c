#include "base/spelling.h"

#include <string.h>

enum { LONGEST_NAME = 32 };

static int fold(char c)
{
    if (c == '_')
        return '-';
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static size_t common_prefix(struct pf_slice typed, const char *name)
{
    size_t length = 0;
    while (length < typed.length && name[length] && fold(typed.data[length]) == fold(name[length]))
        length++;
    return length;
}

bool pf_same_name(struct pf_slice typed, const char *name)
{
    return typed.length == strlen(name) && common_prefix(typed, name) == typed.length;
}

/* The Damerau-Levenshtein distance (optimal string alignment). */
static size_t edit_distance(struct pf_slice a, struct pf_slice b)
{
    unsigned char cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            size_t best = i + j;
            if (i && j) {
                best = cost[i - 1][j - 1] + (fold(a.data[i - 1]) != fold(b.data[j - 1]));
                best = pf_min(best, pf_min(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && fold(a.data[i - 1]) == fold(b.data[j - 2]) &&
                fold(a.data[i - 2]) == fold(b.data[j - 1]))
                best = pf_min(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a.length][b.length];
}

void pf_guess_consider(struct pf_guess *guess, const char *name)
{
    struct pf_slice known = pf_slice_of(name);
    if (guess->typed.length > LONGEST_NAME || known.length > LONGEST_NAME)
        return;
    size_t distance = edit_distance(guess->typed, known);
    size_t shared = common_prefix(guess->typed, name);
    bool near = distance <= (known.length > 4 ? 2 : 1) || shared >= 4 ||
                (shared >= 3 && (shared == guess->typed.length || shared == known.length));
    if (near && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}
