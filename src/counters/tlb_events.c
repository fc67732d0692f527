#include "counters/tlb_events.h"

#include <stddef.h>

#define WALKS(data, code, cycles)                                                                            \
    {                                                                                                        \
        [PF_EVENT_DTLB_MISSES] = (data), [PF_EVENT_ITLB_MISSES] = (code), [PF_EVENT_WALK_CYCLES] = (cycles)  \
    }
#define LOADS_AND_STORES(mask) "DTLB_LOAD_MISSES:" mask "+DTLB_STORE_MISSES:" mask

const struct pf_tlb_family pf_tlb_families[] = {
    /* Intel from Skylake has several walkers, so WALK_DURATION would count a cycle more than once. */
    {"skl skx clx icl icx spr", WALKS(LOADS_AND_STORES("WALK_COMPLETED"), "ITLB_MISSES:WALK_COMPLETED",
                                      LOADS_AND_STORES("WALK_ACTIVE"))},
    {"snb snb_ep ivb ivb_ep hsw hsw_ep bdw bdw_ep",
     WALKS(LOADS_AND_STORES("WALK_COMPLETED"), "ITLB_MISSES:WALK_COMPLETED",
           LOADS_AND_STORES("WALK_DURATION"))},
    {"knl knm", WALKS("PAGE_WALKS:D_SIDE_WALKS", "PAGE_WALKS:I_SIDE_WALKS", "PAGE_WALKS:D_SIDE_CYCLES")},
    {"amd64_fam17h_zen1 amd64_fam17h_zen2 amd64_fam19h_zen3 amd64_fam19h_zen4",
     WALKS("L1_DTLB_MISS:TLB_RELOAD_4K_L2_MISS:TLB_RELOAD_COALESCED_PAGE_MISS:TLB_RELOAD_2M_L2_MISS:TLB_"
           "RELOAD_1G_L2_MISS",
           "L1_ITLB_MISS_L2_ITLB_MISS:IF4K:IF2M:IF1G", NULL)},
    {"arm_n1 arm_n2 arm_v1 arm_v2", WALKS("DTLB_WALK", "ITLB_WALK", NULL)},
    {"arm_a64fx", WALKS("L2D_TLB_REFILL", "L2I_TLB_REFILL", NULL)},
    {"power8 power9", WALKS("PM_DTLB_MISS", "PM_ITLB_MISS", "PM_TABLEWALK_CYC")},
    {"power10", WALKS("PM_DTLB_MISS", "PM_ITLB_MISS", NULL)},
    {0},
};
