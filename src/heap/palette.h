/* The colours of one arena. A colour is an offset of whole cache lines, below 4 KiB. */
#pragma once

#include "base/util.h"

/* All zeroes to begin with. */
struct pf_palette {
    uint8_t last;
    struct pf_hue {
        uint16_t tag; /* of the address */
        uint8_t line;
    } recent[64];
};

/* The step is near the golden section of the 64 lines, so that any few arrays in a row lie far apart: in
 * cache sets, and for the store buffer, which compares only these bits. A block that comes back to a recent
 * address gets the colour that it had, and with it the lines that are still in the caches. */
static inline size_t pf_palette_colour(struct pf_palette *palette, const char *start)
{
    uint64_t hash = (uintptr_t)start / (4 * PF_KIB) * 0x9e3779b97f4a7c15U;
    uint16_t tag = (uint16_t)(hash >> 42) | 1;
    struct pf_hue *hue = &palette->recent[hash >> 58];
    if (hue->tag != tag) {
        palette->last = (uint8_t)((palette->last + 39) % 64);
        *hue = (struct pf_hue){tag, palette->last};
    }
    return (size_t)hue->line * 64;
}
