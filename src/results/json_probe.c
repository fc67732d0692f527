#include "results/json_probe.h"

#include "os/probe.h"
#include "os/vm.h"
#include "report/encode.h"
#include "report/fields.h"

#include <errno.h>
#include <string.h>

#define LARGEST_JSON (4 * PF_MIB)

/* The text comes with its NUL, or the probe died halfway. */
static int write_text(const void *reply, size_t size, void *path)
{
    const char *text = reply;
    return size && !text[size - 1] ? pf_report_write(path, text) : -ECHILD;
}

int pf_json_save_by_probe(const struct pf_report *report, const char *path)
{
    return pf_probe_call(&(struct pf_probe_call){PF_PROBE_JSON, report, sizeof *report, LARGEST_JSON,
                                                 write_text, (void *)path});
}

int pf_json_serve(void)
{
    struct pf_report *report = pf_vm_map_table(sizeof *report);
    char *json = NULL;
    int error = report && pf_probe_read_request(report, sizeof *report)
                    ? pf_encode_text(pf_report_fields, report, &json)
                    : -ECHILD;
    return pf_probe_reply(error, json, error ? 0 : strlen(json) + 1);
}
