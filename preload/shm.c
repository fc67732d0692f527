/* System V shared memory. */
#include "job/settings.h"
#include "next.h"
#include "pages/segments.h"

#include <errno.h>
#include <sys/shm.h>

PF_EXPORT int shmget(key_t key, size_t size, int flags)
{
    const struct pf_page_choice *choice = pf_region_choice(PF_REGION_SHM);
    int saved = errno, id = choice ? pf_segment_create(choice, key, size, flags) : -1;
    errno = saved;
    return id >= 0 ? id : PF_NEXT(shmget)(key, size, flags);
}

PF_EXPORT void *shmat(int id, const void *address, int flags)
{
    const struct pf_page_choice *choice = pf_region_choice(PF_REGION_SHM);
    void *start = PF_NEXT(shmat)(id, address, flags);
    int saved = errno;
    if (choice && start != (void *)-1)
        pf_segment_attached(choice, id, start);
    errno = saved;
    return start;
}

PF_EXPORT int shmdt(const void *start)
{
    if (pf_region_choice(PF_REGION_SHM))
        pf_segment_before_detach(start);
    return PF_NEXT(shmdt)(start);
}
