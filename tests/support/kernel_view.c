#include "support/kernel_view.h"

#include <glob.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static size_t field_bytes(const char *line, const char *name)
{
    return strncmp(line, name, strlen(name)) == 0 ? strtoul(line + strlen(name), NULL, 10) * 1024 : 0;
}

static bool holds_a_block(uintptr_t start, uintptr_t end, void *const *blocks, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        if ((uintptr_t)blocks[i] < end && (uintptr_t)blocks[i] + size > start)
            return true;
    return false;
}

/* A mapping that merges with one that has been read already is listed again. Then this starts over. */
static struct kernel_view view_now(void *const *blocks, size_t count, size_t size)
{
    struct kernel_view view = {0};
    FILE *smaps = fopen("/proc/thread-self/smaps", "r");
    REQUIRE(smaps);
    char line[4400];
    bool inside = false;
    uintptr_t end = 0;
    while (fgets(line, sizeof line, smaps)) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16);
        if (*rest == '-' && start < end) {
            fclose(smaps);
            return view_now(blocks, count, size);
        }
        if (*rest == '-')
            inside = holds_a_block(start, end = strtoul(rest + 1, NULL, 16), blocks, count, size);
        if (!inside)
            continue;
        size_t hugetlb = field_bytes(line, "Private_Hugetlb:") + field_bytes(line, "Shared_Hugetlb:");
        view.hugetlb += hugetlb;
        view.resident += field_bytes(line, "Rss:") + hugetlb;
        view.thp += field_bytes(line, "AnonHugePages:") + field_bytes(line, "ShmemPmdMapped:");
        if (field_bytes(line, "KernelPageSize:") > view.page_size)
            view.page_size = field_bytes(line, "KernelPageSize:");
    }
    fclose(smaps);
    return view;
}

static bool has_worker(void)
{
    glob_t tasks;
    bool found = false;
    if (glob("/proc/self/task/*/comm", 0, NULL, &tasks) != 0)
        return false;
    for (size_t i = 0; i < tasks.gl_pathc && !found; i++) {
        char name[32];
        FILE *file = fopen(tasks.gl_pathv[i], "r");
        found = file && fgets(name, sizeof name, file) && strcmp(name, "pagefit\n") == 0;
        if (file)
            fclose(file);
    }
    globfree(&tasks);
    return found;
}

static bool may_improve(struct kernel_view view)
{
    return large_percent(view) < 95 && view.resident - view.thp - view.hugetlb >= MIB &&
           prctl(PR_GET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL) != 1 && has_worker();
}

struct kernel_view view_blocks(void *const *blocks, size_t count, size_t size)
{
    struct kernel_view view = view_now(blocks, count, size);
    for (int idle = 0; idle < 40 && may_improve(view); idle++) {
        size_t before = view.thp;
        usleep(50000);
        view = view_now(blocks, count, size);
        idle = view.thp > before ? 0 : idle;
    }
    return view;
}

struct kernel_view view_range(const void *start, size_t size)
{
    void *block = (void *)start;
    return view_blocks(&block, 1, size);
}

struct kernel_view view_process(void)
{
    void *start = NULL;
    return view_now(&start, 1, SIZE_MAX);
}

int large_percent(struct kernel_view view)
{
    return view.resident ? (int)((view.thp + view.hugetlb) * 100 / view.resident) : 0;
}

long proc_field(const char *path, const char *name)
{
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    char line[512];
    long value = -1;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, name, strlen(name)) == 0 && line[strlen(name)] == ':')
            value = strtol(line + strlen(name) + 1, NULL, 10);
    fclose(file);
    return value;
}
