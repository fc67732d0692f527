/* mmap, munmap and mremap. */
#include "allocator.h"
#include "job/settings.h"
#include "next.h"
#include "pages/adopt.h"
#include "pages/mappings.h"
#include "pages/promotion.h"
#include "sample/sites.h"
#include "subpage.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>

static void *map_fixed(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    pf_subpage_prepare(address, size, "mmap with MAP_FIXED");
    if (pf_subpage_concerns_us(address, size) && !pf_region_choice(PF_REGION_MMAP)) {
        pf_adopt_release(address, size);
        pf_promotion_refuse(address, size);
    }
    void *start = PF_NEXT(mmap)(address, size, protection, flags, fd, offset);
    int saved = errno;
    if (start != MAP_FAILED && pf_subpage_concerns_us(start, size))
        pf_mapping_after_fixed(start, size, flags);
    errno = saved;
    return start;
}

static void *map(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    const struct pf_page_choice *choice = pf_region_choice(PF_REGION_MMAP);
    if (flags & MAP_FIXED)
        return map_fixed(address, size, protection, flags, fd, offset);
    if (choice && !offset && pf_subpage_concerns_us(address, size)) {
        int saved = errno;
        void *made = pf_mapping_make(choice, address, size, protection, flags);
        errno = saved;
        if (made)
            return made;
    }
    void *start = !offset && pf_subpage_concerns_us(address, size)
                      ? pf_adopt_arena(address, size, protection, flags)
                      : NULL;
    if (start)
        return start;
    start = PF_NEXT(mmap)(address, size, protection, flags, fd, offset);
    if (start == MAP_FAILED && errno == ENOMEM && pf_allocator_give_way())
        start = PF_NEXT(mmap)(address, size, protection, flags, fd, offset);
    return start;
}

static void *noted(void *start, size_t size, const void *caller)
{
    return start == MAP_FAILED ? start : pf_site_of_block(PF_SPOT_MAPPING, start, size, caller);
}

static void *map_and_adopt(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *start = map(address, size, protection, flags, fd, offset);
    if (start != MAP_FAILED && pf_subpage_concerns_us(start, size))
        pf_adopt_mapping(start, size, protection, flags);
    return start;
}

PF_EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return noted(map_and_adopt(address, size, protection, flags, fd, offset), size,
                 __builtin_return_address(0));
}

PF_EXPORT void *mmap64(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return noted(map_and_adopt(address, size, protection, flags, fd, offset), size,
                 __builtin_return_address(0));
}

PF_EXPORT int munmap(void *start, size_t size)
{
    if (pf_subpage_concerns_us(start, size)) {
        pf_adopt_count_unmap(size);
        pf_adopt_release(start, size);
        size = pf_mapping_before_unmap(start, size);
    }
    return PF_NEXT(munmap)(start, size);
}

PF_EXPORT void *mremap(void *start, size_t old_size, size_t new_size, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    void *target = flags & ~MREMAP_MAYMOVE ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    if (flags & MREMAP_FIXED)
        pf_subpage_prepare(target, new_size, "mremap");
    if ((flags & MREMAP_FIXED) && pf_subpage_concerns_us(target, new_size))
        pf_adopt_release(target, new_size);
    bool was_adopted = pf_subpage_concerns_us(start, old_size) && pf_adopt_release(start, old_size);
    struct pf_range old;
    bool ours = pf_subpage_concerns_us(start, old_size) && pf_mapping_before_remap(start, old_size, &old);
    void *moved = PF_NEXT(mremap)(start, old_size, new_size, flags, target);
    if (ours) {
        int saved = errno;
        pf_mapping_after_remap(&old, moved == MAP_FAILED ? start : moved,
                               moved == MAP_FAILED ? old_size : new_size);
        errno = saved;
    }
    if (was_adopted && moved != MAP_FAILED)
        pf_adopt_mapping(moved, new_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
    return noted(moved, new_size, __builtin_return_address(0));
}
