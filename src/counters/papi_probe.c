#include "counters/papi_probe.h"

#include "os/probe.h"

#include <errno.h>
#include <string.h>

struct request {
    size_t standard;
    char extra[PF_MAX_EXTRA_EVENTS * (PF_EXTRA_NAME_MAX + 1)];
};

static int copy_result(const void *reply, size_t size, void *out)
{
    if (size != sizeof(struct pf_papi_result))
        return -ECHILD;
    memcpy(out, reply, size);
    return 0;
}

void pf_papi_fetch(size_t standard, const char *extra, struct pf_papi_result *out)
{
    if (!pf_probe_is_enabled()) {
        pf_papi_choose(standard, extra, out);
        pf_papi_unload();
        return;
    }
    struct request request = {.standard = standard};
    pf_format(request.extra, sizeof request.extra, "%s", extra);
    if (pf_probe_call(&(struct pf_probe_call){PF_PROBE_EVENTS, &request, sizeof request, sizeof *out,
                                              copy_result, out}) != 0)
        *out =
            (struct pf_papi_result){.state = PF_PAPI_FAILED, .detail = "no process could be started for it"};
}

int pf_papi_serve(void)
{
    struct request request;
    struct pf_papi_result result = {0};
    if (!pf_probe_read_request(&request, sizeof request))
        return pf_probe_reply(-ECHILD, NULL, 0);
    pf_papi_choose(request.standard, request.extra, &result);
    return pf_probe_reply(0, &result, sizeof result);
}
