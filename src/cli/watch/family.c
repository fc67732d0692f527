#include "cli/watch/family.h"

#include "base/text.h"
#include "cli/allocate.h"
#include "os/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_own(int pid)
{
    char path[32];
    struct stat status;
    pf_format(path, sizeof path, "/proc/%d", pid);
    return stat(path, &status) == 0 && status.st_uid == geteuid();
}

static void add(struct pf_family *family, int pid)
{
    struct pf_relative relative = {.pid = pid};
    if (pf_os_task_stat(pid, 0, &relative.stat) != 0 || relative.stat.state == 'Z')
        return;
    if (!(family->count & (family->count - 1)))
        family->of = pf_need(reallocarray(family->of, 2 * family->count + 1, sizeof relative));
    family->of[family->count++] = relative;
}

/* One called pagefit is a worker, which shares its parent's memory; or it is this command. */
static bool add_listed(const char *name, void *context)
{
    struct pf_family *family = context;
    size_t before = family->count;
    uint64_t pid = 0;
    if (pf_parse_uint(pf_slice_of(name), &pid) == 0 && (int)pid != family->of[0].pid && is_own((int)pid))
        add(family, (int)pid);
    if (family->count > before && strcmp(family->of[before].stat.name, "pagefit") == 0)
        family->count = before;
    return true;
}

int pf_family_of(int pid, struct pf_family *out)
{
    *out = (struct pf_family){0};
    if (!pf_os_process_lives(pid))
        return -ESRCH;
    if (!is_own(pid))
        return pf_os_process_lives(pid) ? -EACCES : -ESRCH;
    add(out, pid);
    if (!out->count)
        return -ESRCH;
    pf_os_each_entry("/proc", add_listed, out);
    size_t kept = 1;
    for (size_t parent = 0; parent < kept; parent++) {
        for (size_t i = kept; i < out->count; i++) {
            if (out->of[i].stat.parent != out->of[parent].pid)
                continue;
            struct pf_relative child = out->of[i];
            out->of[i] = out->of[kept];
            out->of[kept++] = child;
        }
    }
    out->count = kept;
    return 0;
}
