/* Locked memory. */
#include "allocator.h"
#include "heap/heap.h"
#include "job/settings.h"
#include "next.h"
#include "os/memlock.h"

#include <sys/mman.h>

/* A lock on a large block ends when it is freed, as under glibc, which unmaps it. */
PF_EXPORT int mlock(const void *start, size_t size)
{
    pf_heap_mark_altered(start, size);
    return PF_NEXT(mlock)(start, size);
}

PF_EXPORT int mlock2(const void *start, size_t size, unsigned flags)
{
    pf_heap_mark_altered(start, size);
    return PF_NEXT(mlock2)(start, size, flags);
}

/* The kernel holds all of the address space against the limit, and pagefit's own is more than the usual one.
 * Under so small a limit large pages have nothing to give, and glibc's heap grows by finer steps. */
PF_EXPORT int mlockall(int flags)
{
    const size_t small_limit = 128 * PF_MIB;
    if (!pf_is_active() || !flags || (flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT)) ||
        flags == MCL_ONFAULT)
        return PF_NEXT(mlockall)(flags);
    pf_heap_trim();
    size_t limit = pf_os_lock_limit();
    int result = limit && limit < SIZE_MAX && (flags & MCL_CURRENT)
                     ? pf_os_lock_programs_memory(flags, limit, pf_heap_next_in_use)
                     : PF_NEXT(mlockall)(flags);
    if (result != 0)
        return result;
    pf_os_set_future_locked(flags & MCL_FUTURE, flags & MCL_ONFAULT);
    if ((flags & MCL_FUTURE) && limit < small_limit)
        pf_allocator_leave_to_glibc("the program locks its memory under a small `ulimit -l`");
    return 0;
}

PF_EXPORT int munlockall(void)
{
    pf_os_set_future_locked(false, false);
    return PF_NEXT(munlockall)();
}
