#include "results/schedule.h"

enum { FIRST_MS = 2000, LONGEST_MS = 55000, MS_FOR_A_RANK = 50 };

uint64_t pf_next_write_ms(uint64_t last_ms, int rank, int rank_count)
{
    uint64_t own = rank > 0 ? (uint64_t)rank : 0,
             ranks = pf_max(rank_count > 0 ? (uint64_t)rank_count : 0, own + 1);
    uint64_t spread = pf_min(ranks * MS_FOR_A_RANK, LONGEST_MS);
    if (!last_ms)
        return FIRST_MS + (rank_count > 0 ? spread * own / ranks : own * MS_FOR_A_RANK % LONGEST_MS);
    return last_ms + pf_min(pf_max(last_ms, spread), LONGEST_MS);
}
