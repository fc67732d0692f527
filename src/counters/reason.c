#include "counters/reason.h"

#include "counters/perf_counter.h"
#include "os/packages.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

void pf_perf_access_probe(struct pf_perf_access *out)
{
    out->software_error = pf_perf_counter_probe(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
    out->hardware_error = pf_perf_counter_probe(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
    if (pf_os_read_number(&out->paranoid, "/proc/sys/kernel/perf_event_paranoid") != 0)
        out->paranoid = 0;
}

static void explain_refusal(const struct pf_perf_access *access, struct pf_text *out)
{
    bool denied = access->software_error == -EACCES || access->software_error == -EPERM;
    if (denied && access->paranoid > 2)
        pf_text_add(out,
                    "perf_event_paranoid is %" PRIu64 ", which forbids counting. "
                    "To allow it: sudo sysctl kernel.perf_event_paranoid=2",
                    access->paranoid);
    else if (denied)
        pf_text_add(out, "a container or security policy forbids perf_event_open. "
                         "In Docker, add --cap-add PERFMON");
    else if (access->software_error == -ENOSYS)
        pf_text_add(out, "this kernel or sandbox has no perf_event_open, so nothing can be counted in it");
    else
        pf_text_add(out, "perf_event_open failed: %s", strerror(-access->software_error));
}

static bool lacks_cpu(const struct pf_papi_result *papi)
{
    return papi->state == PF_PAPI_OFF && strstr(papi->detail, "PMU");
}

void pf_counters_explain(const struct pf_perf_access *access, const struct pf_papi_result *papi, size_t event,
                         struct pf_text *out)
{
    int error = access->hardware_error;
    if (access->software_error) {
        explain_refusal(access, out);
    } else if (papi->events[event].missing == PF_MISSING_NAME && lacks_cpu(papi)) {
        pf_text_add(out,
                    "PAPI knows no such event. It does not know this CPU, so it has only the perf:: events. "
                    "For those of papi_native_avail, install a newer PAPI and libpfm4");
    } else if (papi->events[event].missing == PF_MISSING_NAME) {
        pf_text_add(out, "PAPI knows no such event of this CPU. papi_avail and papi_native_avail list them");
    } else if (papi->events[event].missing == PF_MISSING_FORMULA) {
        pf_text_add(out, "it is no sum of a few native events. Name those, which papi_avail -e lists");
    } else if (papi->events[event].missing == PF_MISSING_PERMISSION) {
        pf_text_add(out, "it happens in the kernel, where this user may not count. "
                         "To allow it: sudo sysctl kernel.perf_event_paranoid=1");
    } else if (error == -ENOENT || error == -ENODEV || error == -EOPNOTSUPP) {
        pf_text_add(out, PF_NO_PMU "; a virtual machine needs its host to enable them");
        if (papi->state == PF_PAPI_MISSING)
            pf_text_add(out, PF_HAVE_PAPI ? ". PAPI is not installed either"
                                          : ". And this pagefit was built without PAPI");
    } else if (event == PF_EVENT_WALK_CYCLES && papi->state == PF_PAPI_READY) {
        pf_text_add(out, "this CPU is not known to count them");
    } else if (papi->state == PF_PAPI_SKIPPED && PF_HAVE_PAPI) {
        pf_text_add(
            out,
            "the kernel has no generic event for it here. To let PAPI choose one: --events PAPI_TOT_CYC");
    } else if (!PF_HAVE_PAPI) {
        pf_text_add(out, "this pagefit was built without PAPI. `pagefit doctor` says how to fix it");
    } else if (papi->state == PF_PAPI_MISSING) {
        pf_text_add(out, "PAPI is not installed. To fix it: %s", pf_os_install_command("libpapi-dev").text);
    } else if (papi->state == PF_PAPI_FAILED) {
        pf_text_add(out, "PAPI did not start (%s). Check it with papi_component_avail", papi->detail);
    } else if (lacks_cpu(papi)) {
        pf_text_add(out, "PAPI does not know this CPU (%s). Install a newer PAPI and libpfm4", papi->detail);
    } else if (papi->state == PF_PAPI_OFF) {
        pf_text_add(out, "PAPI's CPU component is off (%s). Check it with papi_component_avail",
                    papi->detail);
    } else {
        pf_text_add(out,
                    "PAPI has no such event that opens on this CPU. A newer PAPI and libpfm4 may have one");
    }
}
