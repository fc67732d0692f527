#include "os/cgroup.h"

#include "base/text.h"
#include "os/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* The fixed inode number of the initial cgroup namespace. */
#define INITIAL_NAMESPACE_INODE 0xEFFFFFFBU

/* A cgroup with no limit may show a huge number instead of "max". */
#define NO_LIMIT ((uint64_t)1 << 62)

struct hierarchy {
    const char *controller;
    bool v1;
    char group[384];
    char folder[448]; /* the group's folder; empty if no mount shows it */
    size_t mount_length;
};

static bool lists(struct pf_slice list, const char *controller)
{
    for (struct pf_slice item; pf_slice_split(&list, ",", &item);)
        if (pf_slice_is(item, controller))
            return true;
    return false;
}

/* A line is ID:CONTROLLERS:PATH. A controller that is bound to a v1 hierarchy is not available in v2. */
static bool find_group(const char *line, void *context)
{
    struct hierarchy *found = context;
    struct pf_slice rest = pf_slice_of(line), id, controllers;
    if (!pf_slice_split(&rest, ":", &id) || !pf_slice_split(&rest, ":", &controllers) || !rest.data)
        return true;
    found->v1 = lists(controllers, found->controller);
    if (found->v1 || !controllers.length)
        pf_format(found->group, sizeof found->group, "%s", rest.data);
    return !found->v1;
}

/* A line is ID PARENT DEVICE ROOT MOUNT ... - TYPE SOURCE OPTIONS. */
static bool find_mount(const char *line, void *context)
{
    struct hierarchy *found = context;
    if (!strstr(line, found->v1 ? " - cgroup " : " - cgroup2 ") ||
        (found->v1 && !lists(pf_slice_of(strrchr(line, ' ')), found->controller)))
        return true;
    struct pf_slice rest = pf_slice_of(line), root = {0}, mount = {0};
    for (int field = 0; field < 4; field++)
        pf_slice_split(&rest, " ", &root);
    pf_slice_split(&rest, " ", &mount);
    size_t skipped = root.length > 1 ? root.length : 0;
    if (skipped && strncmp(found->group, root.data, skipped) != 0)
        return true;
    const char *below = found->group + skipped;
    if (*below && *below != '/')
        return true;
    pf_format(found->folder, sizeof found->folder, "%.*s%s", PF_SLICE_ARGS(mount),
              strcmp(below, "/") ? below : "");
    found->mount_length = mount.length;
    return false;
}

/* `kind` is "" for the limit on faulted-in pages, and ".rsvd" for the limit on reservations. */
static void apply_limit(const struct hierarchy *at, size_t page_size, const char *kind,
                        struct pf_hugetlb_limit *out)
{
    char stem[480];
    pf_format(stem, sizeof stem, "%s/hugetlb.%sB%s", at->folder, pf_size_word(page_size).text, kind);
    const char *limit_name = at->v1 ? "limit_in_bytes" : "max";
    uint64_t limit, used = 0;
    if (pf_os_read_number(&limit, "%s.%s", stem, limit_name) != 0 || limit >= NO_LIMIT)
        return;
    pf_os_read_number(&used, "%s.%s", stem, at->v1 ? "usage_in_bytes" : "current");
    out->room = pf_min(out->room, limit - pf_min(used, limit));
    if (limit < out->limit) {
        out->limit = limit;
        pf_format(out->file, sizeof out->file, "%s.%s", stem, limit_name);
    }
}

static bool in_own_namespace(void)
{
    int fd = pf_os_open(O_PATH, "/proc/self/ns/cgroup");
    if (fd < 0)
        return false;
    struct stat space;
    bool own = fstat(fd, &space) == 0 && space.st_ino != INITIAL_NAMESPACE_INODE;
    pf_os_close(fd);
    return own;
}

static void find_hierarchy(struct hierarchy *out, const char *controller)
{
    *out = (struct hierarchy){.controller = controller};
    pf_os_each_line("/proc/self/cgroup", find_group, out);
    pf_os_each_line("/proc/self/mountinfo", find_mount, out);
}

/* Moves to the parent. Returns false at the top of what is mounted. */
static bool ascend(struct hierarchy *at)
{
    char *cut = strrchr(at->folder, '/');
    if (!cut || cut < at->folder + at->mount_length)
        return false;
    *cut = '\0';
    return true;
}

void pf_os_hugetlb_limit(size_t page_size, struct pf_hugetlb_limit *out)
{
    *out = (struct pf_hugetlb_limit){.limit = UINT64_MAX, .room = UINT64_MAX};
    out->hidden = in_own_namespace();

    struct hierarchy found;
    find_hierarchy(&found, "hugetlb");
    if (!found.folder[0]) {
        out->hidden |= strlen(found.group) > 1;
        return;
    }
    /* A mount of a subtree hides the ancestors' limits. */
    out->hidden |= strlen(found.group) > strlen(found.folder + found.mount_length) + 1;
    do {
        apply_limit(&found, page_size, "", out);
        apply_limit(&found, page_size, ".rsvd", out);
    } while (ascend(&found));
}

static bool add_cache(const char *line, void *bytes)
{
    struct pf_slice rest = pf_slice_of(line), name;
    uint64_t value = 0;
    pf_slice_split(&rest, " ", &name);
    if (pf_slice_is(name, "active_file") || pf_slice_is(name, "inactive_file"))
        *(uint64_t *)bytes += pf_parse_uint(rest, &value) == 0 ? value : 0;
    return true;
}

static bool count_line(const char *line, void *count)
{
    (void)line;
    return ++*(unsigned *)count < 1024;
}

/* Page cache counts as free, since the kernel reclaims it before it invokes the OOM killer. */
static void apply_memory_limit(const struct hierarchy *at, struct pf_memory_limit *out)
{
    uint64_t limit, used = 0, cache = 0;
    char path[480];
    if (pf_os_read_number(&limit, "%s/memory.%s", at->folder, at->v1 ? "limit_in_bytes" : "max") != 0 ||
        limit >= NO_LIMIT)
        return;
    pf_os_read_number(&used, "%s/memory.%s", at->folder, at->v1 ? "usage_in_bytes" : "current");
    pf_format(path, sizeof path, "%s/memory.stat", at->folder);
    pf_os_each_line(path, add_cache, &cache);
    out->room = pf_min(out->room, limit - pf_min(used - pf_min(used, cache), limit));
    out->limit = pf_min(out->limit, limit);
}

void pf_os_memory_limit(struct pf_memory_limit *out)
{
    *out = (struct pf_memory_limit){.limit = UINT64_MAX, .room = UINT64_MAX};
    struct hierarchy found;
    char members[480];
    find_hierarchy(&found, "memory");
    if (!found.folder[0])
        return;
    pf_format(members, sizeof members, "%s/cgroup.procs", found.folder);
    do
        apply_memory_limit(&found, out);
    while (ascend(&found));
    if (out->limit != UINT64_MAX)
        pf_os_each_line(members, count_line, &out->processes);
}

/* A line is QUOTA PERIOD, and a quota of "max" is none. */
static bool read_cpu_max(const char *line, void *times)
{
    struct pf_slice rest = pf_slice_of(line), quota;
    if (pf_slice_split(&rest, " ", &quota) && pf_parse_uint(quota, times) == 0)
        pf_parse_uint(rest, (uint64_t *)times + 1);
    return false;
}

uint64_t pf_os_cpu_quota(void)
{
    uint64_t least = UINT64_MAX;
    struct hierarchy found;
    find_hierarchy(&found, "cpu");
    for (bool more = found.folder[0]; more; more = ascend(&found)) {
        uint64_t times[2] = {0};
        char path[480];
        pf_format(path, sizeof path, "%s/cpu.max", found.folder);
        if (!found.v1)
            pf_os_each_line(path, read_cpu_max, times);
        else if (pf_os_read_number(&times[0], "%s/cpu.cfs_quota_us", found.folder) == 0)
            pf_os_read_number(&times[1], "%s/cpu.cfs_period_us", found.folder);
        if (times[1] && times[0] < NO_LIMIT / 1000)
            least = pf_min(least, times[0] * 1000 / times[1]);
    }
    return least;
}
