/* UPMLIB's calls, over the public API alone. */
#include "base/log.h"
#include "base/text.h"

#include <pagefit/pagefit.h>
#include <pagefit/upmlib.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* The calls return no status, so a failure has to be said. */
static void check(const char *call, int error)
{
    if (error)
        pf_note(PF_NOTE_WARNING, call, "%s had no effect: %s", call, pf_error_text(-error));
}

void upmlib_init(void)
{
    pagefit_migrate_start(NULL);
}

void upmlib_end(void)
{
    pagefit_migrate_stop();
}

void upmlib_memrefcnt(const void *address, size_t size)
{
    if (size)
        check(__func__, pagefit_migrate_watch(address, size));
}

void upmlib_switch(int policy)
{
    check(__func__, pagefit_migrate_tune(policy == UPMLIB_COMPETITIVE  ? "policy=competitive"
                                         : policy == UPMLIB_PREDICTIVE ? "policy=predictive"
                                                                       : NULL));
}

void(upmlib_migrate_pages)(int policy)
{
    if (policy != UPMLIB_CURRENT)
        upmlib_switch(policy);
    pagefit_migrate_step();
}

int upmlib_check_pset(void)
{
    static atomic_uint_least64_t told;
    uint64_t moves = 0;
    pagefit_migrate_get(PAGEFIT_THREAD_MOVES, &moves);
    return (int)(moves - pf_min(moves, atomic_exchange(&told, moves)));
}

void upmlib_record_counters(void)
{
    char path[64];
    pf_format(path, sizeof path, "upmlib-counters-%d.csv", (int)getpid());
    check(__func__, pagefit_migrate_record(path));
}

/* For Fortran with no interface, as the paper's example is. Such a call of upmlib_migrate_pages may have an
 * argument or none, and nothing tells which. */
#define FORTRAN(type, name, ...)                                                                             \
    PF_EXPORT type upmlib_##name##_(__VA_ARGS__);                                                            \
    type upmlib_##name##_(__VA_ARGS__)

FORTRAN(void, init, void)
{
    upmlib_init();
}

FORTRAN(void, end, void)
{
    upmlib_end();
}

FORTRAN(void, memrefcnt, const void *address, const uint32_t *size)
{
    upmlib_memrefcnt(address, *size);
}

FORTRAN(void, switch, const int *policy)
{
    upmlib_switch(*policy);
}

FORTRAN(void, migrate_pages, void)
{
    upmlib_migrate_pages();
}

FORTRAN(int, check_pset, void)
{
    return upmlib_check_pset();
}

FORTRAN(void, record_counters, void)
{
    upmlib_record_counters();
}
