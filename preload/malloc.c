/* The malloc family, with glibc's rules for errno, overflow and odd arguments. */
#include "allocator.h"
#include "heap/heap.h"
#include "heap/thread_cache.h"
#include "next.h"
#include "os/page_sizes.h"
#include "sample/sites.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define SLOW __attribute__((noinline)) static
#define CALLER __builtin_return_address(0)

/* Tells a profile where `block` was allocated. Only slow paths do. */
#define NOTED(block, size) pf_site_of_block(PF_SPOT_HEAP, block, size, CALLER)

SLOW void *malloc_slowly(size_t size)
{
    return NOTED(pf_allocator_passes_on ? PF_NEXT(malloc)(size) : pf_or_enomem(pf_heap_alloc(size)), size);
}

PF_EXPORT void *malloc(size_t size)
{
    void *block = pf_tcache_try_alloc(size);
    return PF_LIKELY(block) ? block : malloc_slowly(size);
}

SLOW void free_slowly(void *block)
{
    if (block && !pf_heap_free(block))
        PF_NEXT(free)(block);
}

PF_EXPORT void free(void *block)
{
    if (PF_UNLIKELY(!pf_tcache_try_free(block)))
        free_slowly(block);
}

PF_EXPORT void *calloc(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return pf_or_enomem(NULL);
    void *block = pf_tcache_try_alloc(bytes);
    if (PF_LIKELY(block))
        return memset(block, 0, bytes);
    if (pf_allocator_passes_on)
        return NOTED(PF_NEXT(calloc)(count, size), bytes);
    block = NOTED(pf_heap_alloc_zeroed(bytes), bytes);
    return pf_or_enomem(block);
}

PF_EXPORT void *realloc(void *block, size_t size)
{
    if (!block) {
        block = pf_tcache_try_alloc(size);
        return block ? block : malloc_slowly(size);
    }
    if (!pf_heap_owns(block))
        return NOTED(PF_NEXT(realloc)(block, size), size);
    if (!size) {
        free_slowly(block);
        return NULL;
    }
    block = pf_heap_resize(block, size);
    if (size > PF_SMALL_MAX)
        NOTED(block, size);
    return pf_or_enomem(block);
}

/* It calls the program's realloc, as glibc's does. */
PF_EXPORT void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a size of 0 is the caller's to give */
    return __builtin_mul_overflow(count, size, &bytes) ? pf_or_enomem(NULL) : realloc(block, bytes);
}

/* What an alignment that is no power of two means depends on the version of glibc, so it is left to say. */
static bool serves(size_t alignment)
{
    return !pf_allocator_passes_on && pf_is_power_of_two(alignment);
}

PF_EXPORT void *memalign(size_t alignment, size_t size)
{
    return serves(alignment) ? NOTED(pf_or_enomem(pf_heap_alloc_aligned(size, alignment)), size)
                             : PF_NEXT(memalign)(alignment, size);
}

PF_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return serves(alignment) ? NOTED(pf_or_enomem(pf_heap_alloc_aligned(size, alignment)), size)
                             : PF_NEXT(aligned_alloc)(alignment, size);
}

PF_EXPORT int posix_memalign(void **out, size_t alignment, size_t size)
{
    if (!serves(alignment) || alignment < sizeof(void *))
        return PF_NEXT(posix_memalign)(out, alignment, size);
    void *block = pf_or_enomem(pf_heap_alloc_aligned(size, alignment));
    if (!block)
        return ENOMEM;
    *out = NOTED(block, size);
    return 0;
}

PF_EXPORT void *valloc(size_t size)
{
    return pf_allocator_passes_on
               ? PF_NEXT(valloc)(size)
               : NOTED(pf_or_enomem(pf_heap_alloc_aligned(size, pf_os_base_page_size())), size);
}

PF_EXPORT void *pvalloc(size_t size)
{
    if (pf_allocator_passes_on)
        return PF_NEXT(pvalloc)(size);
    size_t page = pf_os_base_page_size();
    return pf_or_enomem(size > SIZE_MAX - page ? NULL : pf_heap_alloc_aligned(pf_align_up(size, page), page));
}

PF_EXPORT size_t malloc_usable_size(void *block)
{
    return pf_heap_owns(block) ? pf_heap_usable_size(block) : block ? PF_NEXT(malloc_usable_size)(block) : 0;
}
