/* What the kernel really put behind each region, near its peak. Most programs free their arrays before they
 * exit, so the figures are taken just before memory goes back, whenever the process has grown. */
#pragma once

#include "base/memory_use.h"
#include "pages/promotion.h"

enum { PF_USAGE_MAX_SHARES = 8 };

struct pf_usage {
    size_t mapped, resident;
    struct pf_promotion_figures promotion;
    size_t share_count;
    struct pf_usage_share {
        struct pf_backing backing;
        size_t bytes;
        bool inferred;
    } shares[PF_USAGE_MAX_SHARES]; /* largest page first */
};

struct pf_process_usage {
    struct pf_usage regions[PF_REGION_COUNT]; /* each at its own peak */
    struct pf_memory_use memory;              /* at the process's */
    struct pf_timeline timeline;              /* of all readings, by pf_os_now_ms */
};

/* Until this is called nothing is measured, since nobody will ask. */
void pf_usage_enable(void);

/* Call before unmapping or discarding registered memory, with no heap lock held. */
void pf_usage_before_release(void);
/* A reading of the peak goes out of date when its pages are promoted. */
void pf_usage_count_promotion(size_t bytes);

/* Measures once more if it can, and copies the figures. Returns 0, or -errno if there has been no reading. It
 * allocates nothing. */
int pf_usage_peak(struct pf_process_usage *out);

/* In the child of a fork: the parent's peak is not this process's. */
void pf_usage_reset(void);
