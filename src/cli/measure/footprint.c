#include "cli/measure/footprint.h"

#include "cli/measure/runner.h"
#include "os/file.h"

#include <math.h>
#include <string.h>

struct sample {
    struct pf_footprint *footprint;
    double bytes;
};

/* pagefit's worker may be a process that shares another's memory, and must not count again. */
static bool is_worker(pid_t pid)
{
    char path[64], name[32] = "";
    pf_format(path, sizeof path, "/proc/%d/status", (int)pid);
    pf_os_read_field(path, "Name", name, sizeof name);
    return strcmp(name, "pagefit") == 0;
}

static void add_process(pid_t pid, void *context)
{
    struct sample *sample = context;
    char line[128], name[32];
    pf_format(line, sizeof line, "/proc/%d/smaps_rollup", (int)pid);
    FILE *file = is_worker(pid) ? NULL : fopen(line, "re");
    for (double kib; file && fgets(line, sizeof line, file);) {
        if (sscanf(line, "%31[^:]: %lf", name, &kib) != 2)
            continue;
        bool hugetlb = strstr(name, "_Hugetlb");
        sample->bytes += hugetlb || strcmp(name, "Pss") == 0 ? 1024 * kib : 0;
        sample->footprint->anonymous_bytes += hugetlb || strcmp(name, "Anonymous") == 0 ? 1024 * kib : 0;
        sample->footprint->large_bytes += hugetlb || strcmp(name, "AnonHugePages") == 0 ? 1024 * kib : 0;
    }
    if (file)
        fclose(file);
}

void pf_footprint_sample(struct pf_footprint *footprint, pid_t session)
{
    struct sample sample = {footprint, 0};
    pf_session_each(session, add_process, &sample);
    footprint->peak_bytes = fmax(footprint->peak_bytes, sample.bytes);
}
