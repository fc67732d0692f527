#include "numa/scan.h"

#include "base/hash.h"

/* The cells as a table of `stride` columns, read column by column. The first columns are a cell longer. */
static size_t strided(size_t position, size_t count, size_t batch)
{
    size_t stride = (count + batch - 1) / batch, rows = count / stride,
           in_longer = count % stride * (rows + 1);
    if (position < in_longer)
        return position % (rows + 1) * stride + position / (rows + 1);
    return (position - in_longer) % rows * stride + count % stride + (position - in_longer) / rows;
}

/* A random permutation: each step is a bijection on the next power of two, and cycle walking restricts it to
 * `count`. */
static size_t shuffled(size_t position, size_t count, uint64_t lap)
{
    unsigned bits = 64 - (unsigned)__builtin_clzll(count);
    uint64_t mask = ((uint64_t)1 << bits) - 1, value = position;
    do {
        for (uint64_t round = 0; round < 3; round++) {
            uint64_t key = pf_hash64(lap * 3 + round);
            value = (value * (key | 1) + (key >> 32)) & mask;
            value ^= value >> (bits / 2 + 1);
        }
    } while (value >= count);
    return value;
}

size_t pf_scan_next(struct pf_scan *scan, enum pf_scan_order order, size_t count, size_t batch)
{
    size_t position = pf_min(scan->position, count - 1);
    size_t cell = order == PF_SCAN_STRIDED  ? strided(position, count, batch)
                  : order == PF_SCAN_RANDOM ? shuffled(position, count, scan->laps)
                                            : position;
    scan->position = (position + 1) % count;
    scan->laps += !scan->position;
    return cell;
}
