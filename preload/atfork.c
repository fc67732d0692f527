/* What pthread_atfork calls. */
#include "next.h"
#include "runtime/fork_lock.h"
#include "runtime/runtime.h"

PF_EXPORT int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                                void *object);

int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *object)
{
    /* Ours must be the first, and a library that is initialised before the shim may register its own. */
    pf_runtime_handle_forks();
    pf_fork_begin_registration();
    int result = PF_NEXT(__register_atfork)(prepare, parent, child, object);
    pf_fork_end_registration();
    return result;
}
