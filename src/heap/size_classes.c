#include "heap/size_classes.h"

#define FOUR(from, step) (from), (from) + (step), (from) + 2 * (step), (from) + 3 * (step)
#define EIGHT(from, step) FOUR(from, step), FOUR((from) + 4 * (step), step)
#define SEVEN(from, step) (from), (from) + (step), (from) + 2 * (step), FOUR((from) + 3 * (step), step)
#define DOUBLING(from) EIGHT((from) + 64, (from) / 16), EIGHT((from) / 2 * 3 + 64, (from) / 16)

/* clang-format off */
const uint32_t pf_class_sizes[PF_CLASSES] = {
    EIGHT(0, 16), EIGHT(128, 16), EIGHT(256, 16), EIGHT(384, 16), SEVEN(544, 32), EIGHT(768, 32),
    SEVEN(1088, 64), SEVEN(1600, 64), DOUBLING(2048), DOUBLING(4096), DOUBLING(8192), DOUBLING(16384),
    EIGHT(32768 + 64, 2048), PF_SMALL_MAX,
    [PF_FIRST_ALIGNED_CLASS] = 128, 256, 512, 1024, 2048, 4096, /* as a slab is aligned */
};
/* clang-format on */

_Atomic uint8_t pf_class_table[PF_SMALL_MAX / 16 + 1];

void pf_classes_setup(void)
{
    static atomic_bool filled;
    if (atomic_load_explicit(&filled, memory_order_acquire))
        return;
    uint8_t size_class = 1;
    for (size_t i = 0; i < PF_COUNT(pf_class_table); i++) {
        size_class += pf_class_sizes[size_class] < 16 * i;
        atomic_store_explicit(&pf_class_table[i], size_class, memory_order_relaxed);
    }
    atomic_store_explicit(&filled, true, memory_order_release);
}

unsigned pf_class_aligned(size_t size, size_t alignment)
{
    if (size > PF_SMALL_MAX)
        return 0;
    pf_classes_setup();
    if (alignment <= PF_NATURAL_ALIGNMENT_MAX)
        return pf_class_of(pf_aligned_size(size, alignment));
    for (unsigned i = PF_FIRST_ALIGNED_CLASS; i < PF_CLASSES; i++)
        if (pf_class_sizes[i] >= size && (pf_class_sizes[i] & (alignment - 1)) == 0)
            return i;
    return 0;
}
