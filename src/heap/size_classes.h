/* The sizes of small blocks.
 *
 * There are sixteen to each doubling, so that rounding wastes little more than glibc's headers do. Programs
 * ask for round sizes, such as the rows of a matrix, and blocks a power of two apart would meet in the same
 * cache sets. So no class is a multiple of 512 bytes, and from 2 KiB up each is an odd number of cache lines.
 * Powers of two are kept as further classes, for requests that need the alignment. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

enum {
    PF_SMALL_MAX = 49152 + 64,
    PF_FIRST_ALIGNED_CLASS = 134,
    PF_CLASSES = PF_FIRST_ALIGNED_CLASS + 6, /* class 0 has no blocks */
};

extern __attribute__((visibility("hidden"))) const uint32_t pf_class_sizes[PF_CLASSES];
extern __attribute__((visibility("hidden"))) _Atomic uint8_t pf_class_table[PF_SMALL_MAX / 16 + 1];

/* Fills the table. Any thread may, at any time. */
void pf_classes_setup(void);

/* For a size up to PF_SMALL_MAX. It is 0 until the table is filled. */
static inline unsigned pf_class_of(size_t size)
{
    return atomic_load_explicit(&pf_class_table[(size + 15) / 16], memory_order_relaxed);
}

/* For alignments up to a cache line, rounding the size up by pf_aligned_size gives a class of aligned blocks.
 */
enum { PF_NATURAL_ALIGNMENT_MAX = 64 };

static inline size_t pf_aligned_size(size_t size, size_t alignment)
{
    size_t whole = ((size - (size != 0)) | (alignment - 1)) + 1;
    return whole == 512 && alignment == 64 ? 576 : whole;
}

/* A class whose blocks all have the alignment, or 0. */
unsigned pf_class_aligned(size_t size, size_t alignment);
