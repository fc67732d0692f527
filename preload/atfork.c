/* What pthread_atfork calls. */
#include "next.h"
#include "runtime/fork_lock.h"
#include "runtime/runtime.h"

#include <gnu/libc-version.h>
#include <string.h>

/* Beyond 48 handlers, glibc allocates under the lock of their list. From 2.36 on, fork drops that lock for
 * each handler, and takes it again after ours, with the heap locked. Before, it held it throughout, and so it
 * is our own lock that would deadlock. */
static bool registration_can_interleave(void)
{
    return strverscmp(gnu_get_libc_version(), "2.36") >= 0;
}

PF_EXPORT int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                                void *object);

int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *object)
{
    /* Ours must be the first, and a library that is initialised before the shim may register its own. */
    pf_runtime_handle_forks();
    bool locks = registration_can_interleave();
    if (locks)
        pf_fork_lock();
    int result = PF_NEXT(__register_atfork)(prepare, parent, child, object);
    if (locks)
        pf_fork_unlock();
    return result;
}
