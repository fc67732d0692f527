/* The moments at which the shim starts, learns of new libraries, and ends. */
#include "allocator.h"
#include "api/api.h"
#include "gomp_runtime.h"
#include "image/image.h"
#include "job/job.h"
#include "job/role.h"
#include "job/settings.h"
#include "memset.h"
#include "next.h"
#include "ompt.h"
#include "operators.h"
#include "pages/usage.h"
#include "results/streams.h"
#include "runtime/runtime.h"
#include "sample/profiler.h"
#include "step_aside.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

const struct pf_api *const pf_preloaded_api = &pf_own_api;

int __cxa_atexit(void (*handler)(void *), void *argument, void *object);
int __cxa_thread_atexit_impl(void (*handler)(void *), void *argument, void *object);

static bool has_begun, has_started, is_in_main;

static void finish(void *unused)
{
    (void)unused;
    pf_runtime_finish(false);
}

/* Its handler is the first to be registered, and so runs after all others and all destructors. */
static void start(char **argv, char **envp)
{
    has_begun = true;
    pf_modules_start();
    bool steps_aside = pf_step_aside(argv, envp);
    pf_memset_start();
    if (steps_aside) {
        pf_allocator_passes_on = true;
        pf_operators_start();
        return;
    }
    pf_runtime_start(argv, envp);
    pf_allocator_start(envp);
    pf_operators_start();
    __cxa_atexit(finish, NULL, NULL);
    has_started = true;
}

__attribute__((constructor)) static void construct(int argc, char **argv, char **envp)
{
    (void)argc;
    if (!has_begun)
        start(argv, envp);
}

/* Only one library gets -z initfirst, and before glibc 2.34 that is libpthread. Our constructor then comes
 * after those of the program's libraries, which may start threads and narrow the mask. In the probe, the shim
 * is the program, and must not start. */
static void start_before_library(void)
{
    char **argv = pf_module_program().dynamic == _DYNAMIC ? NULL : pf_modules_arguments(), **end = argv;
    if (!argv)
        return;
    while (*end)
        end++;
    start(argv, environ ? environ : end + 1);
}

static void hold_streams(void *unused)
{
    (void)unused;
    pf_streams_hold();
}

/* Its arguments differ between architectures, but are never more than seven, and none is looked at here. */
PF_EXPORT int __libc_start_main(void *a, void *b, void *c, void *d, void *e, void *f, void *g);

int __libc_start_main(void *a, void *b, void *c, void *d, void *e, void *f, void *g)
{
    int saved = errno;
    if (has_started) {
        pf_allocator_verify();
        pf_runtime_before_main();
        is_in_main = true;
    }
    /* exit runs these before any other handler. */
    if (pf_job()->head)
        __cxa_thread_atexit_impl(hold_streams, NULL, &has_started);
    errno = saved;
    return PF_NEXT(__libc_start_main)(a, b, c, d, e, f, g);
}

/* The start-up code of every library calls this, if anything defines it, just before its constructors.
 * Interposing dlopen would come too late for that, and would change where it searches. */
PF_EXPORT void __gmon_start__(void);

void __gmon_start__(void)
{
    if (!has_begun) {
        start_before_library();
        return;
    }
    if (is_in_main)
        pf_allocator_objects_loaded();
    pf_ompt_get_in_front();
    pf_runtime_objects_loaded();
}

PF_EXPORT int dlclose(void *handle)
{
    if (pf_is_active() && pf_has_large_regions())
        pf_usage_before_release();
    pf_profiler_before_unload();
    pf_modules_before_unload();
    int result = PF_NEXT(dlclose)(handle);
    pf_modules_after_unload();
    pf_profiler_objects_changed();
    pf_gomp_forget_users();
    if (pf_is_active())
        pf_image_prune();
    return result;
}

/* Shells end this way. */
static _Noreturn void end_now(int status)
{
    pf_runtime_finish(true);
    for (;;)
        syscall(SYS_exit_group, status);
}

PF_EXPORT void _exit(int status)
{
    end_now(status);
}

PF_EXPORT void _Exit(int status)
{
    end_now(status);
}
