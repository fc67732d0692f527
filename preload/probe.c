/* The entry point of the shim's file, when the loader runs it as the probe. No constructor of ours has run.
 */
#include "allocator.h"
#include "memset.h"

#include "base/library.h"
#include "base/log.h"
#include "bind/topology_probe.h"
#include "counters/papi_probe.h"
#include "os/probe.h"
#include "results/json_probe.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

static int serve(void)
{
    switch (pf_probe_read_subject()) {
    case PF_PROBE_TOPOLOGY:
        return pf_topology_serve();
    case PF_PROBE_EVENTS:
        return pf_papi_serve();
    case PF_PROBE_JSON:
        return pf_json_serve();
    default:
        pf_error("this library is for LD_PRELOAD. Try: pagefit run PROGRAM");
        return PF_EXIT_FAILURE;
    }
}

_Noreturn void pf_run_as_probe(void);

#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void pf_run_as_probe(void)
{
    pf_allocator_passes_on = true;
    pf_memset_start();
    pf_library_locate(program_invocation_name, ".");
    for (int status = serve();;)
        syscall(SYS_exit_group, status);
}
