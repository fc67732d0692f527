#include "os/smaps.h"

#include "base/text.h"
#include "os/file.h"
#include "os/page_sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

struct reader {
    bool (*visit)(const struct pf_mapping *, void *);
    void *context;
    struct pf_mapping mapping;
    bool is_private;
    enum pf_memory_kind next_kind; /* of a nameless mapping that begins where this one ends */
};

/* "7f00-7f80 rw-p 00000000 00:00 0   [heap]". A file's data is followed by its .bss, and a small guard by a
 * thread's stack. */
static void begin_mapping(struct reader *reader, const char *line)
{
    struct pf_mapping *mapping = &reader->mapping;
    uintptr_t last_end = mapping->end;
    char *rest;
    *mapping = (struct pf_mapping){.start = strtoul(line, &rest, 16)};
    mapping->end = *rest ? strtoul(rest + 1, &rest, 16) : mapping->start;
    const char *name = rest + strcspn(rest, "/[");
    bool is_file = *name == '/';
    mapping->kind = is_file                           ? PF_MEMORY_STATIC
                    : strcmp(name, "[heap]") == 0     ? PF_MEMORY_HEAP
                    : strncmp(name, "[stack", 6) == 0 ? PF_MEMORY_STACKS
                    : mapping->start == last_end      ? reader->next_kind
                                                      : PF_MEMORY_MAPPINGS;
    bool is_guard =
        !is_file && strncmp(rest, " ---p", 5) == 0 && mapping->end - mapping->start <= 64 * PF_KIB;
    reader->next_kind = is_guard                                    ? PF_MEMORY_STACKS
                        : is_file && strncmp(rest, " rw-p", 5) == 0 ? PF_MEMORY_STATIC
                                                                    : PF_MEMORY_MAPPINGS;
    reader->is_private = strlen(rest) > 4 && rest[4] == 'p';
}

static void add_field(const char *line, const char *name, size_t *sum)
{
    size_t length = strlen(name);
    if (strncmp(line, name, length) == 0)
        *sum += strtoul(line + length, NULL, 10) * PF_KIB;
}

/* An entry starts with its addresses, in lower case, and ends with its VmFlags. */
static bool read_line(const char *line, void *context)
{
    struct reader *reader = context;
    struct pf_mapping *mapping = &reader->mapping;
    if (line[0] < 'A' || line[0] > 'Z') {
        begin_mapping(reader, line);
        return true;
    }
    add_field(line, "KernelPageSize:", &mapping->page_size);
    add_field(line, "Rss:", &mapping->resident);
    add_field(line, "Private_Hugetlb:", &mapping->resident);
    add_field(line, "Shared_Hugetlb:", &mapping->resident);
    add_field(line, "AnonHugePages:", &mapping->pmd_bytes);
    add_field(line, "ShmemPmdMapped:", &mapping->pmd_bytes);
    add_field(line, "FilePmdMapped:", &mapping->pmd_bytes);
    add_field(line, "Anonymous:", &mapping->anonymous);
    add_field(line, "AnonHugePages:", &mapping->anonymous_large);
    if (strncmp(line, "VmFlags:", 8) != 0)
        return true;
    if (reader->is_private && mapping->page_size > pf_os_base_page_size())
        mapping->anonymous = mapping->anonymous_large = mapping->resident;
    return reader->visit(mapping, reader->context);
}

/* /proc/self is empty once the main thread has called pthread_exit. */
int pf_os_each_mapping(bool (*visit)(const struct pf_mapping *mapping, void *context), void *context)
{
    struct reader reader = {.visit = visit, .context = context};
    return pf_os_each_line("/proc/thread-self/smaps", read_line, &reader);
}

int pf_os_each_mapping_of(int tid, bool (*visit)(const struct pf_mapping *mapping, void *context),
                          void *context)
{
    char path[32];
    struct reader reader = {.visit = visit, .context = context};
    pf_format(path, sizeof path, "/proc/%d/smaps", tid);
    return pf_os_each_line(path, read_line, &reader);
}

void pf_os_count_mapping(const struct pf_mapping *mapping, enum pf_memory_kind kind,
                         struct pf_memory_use *use)
{
    use->known = true;
    use->anonymous_bytes += mapping->anonymous;
    use->large_bytes += mapping->anonymous_large;
    use->base_bytes[kind] += mapping->anonymous - pf_min(mapping->anonymous, mapping->anonymous_large);
    use->file_bytes += mapping->resident - pf_min(mapping->resident, mapping->anonymous);
}

static bool stop_at_address(const struct pf_mapping *mapping, void *context)
{
    struct pf_mapping *wanted = context;
    if (mapping->end <= wanted->start)
        return true;
    if (mapping->start <= wanted->start)
        *wanted = *mapping;
    return false;
}

int pf_os_mapping_at(const void *address, struct pf_mapping *out)
{
    *out = (struct pf_mapping){.start = (uintptr_t)address};
    int error = pf_os_each_mapping(stop_at_address, out);
    return error || out->end ? error : -EFAULT;
}

/* The PAGEMAP_SCAN request, which older headers lack. */
struct scan_request {
    uint64_t size, flags, start, end, walk_end, results, result_capacity, max_pages;
    uint64_t inverted, required, any_of, returned;
};

int pf_os_page_is_huge(const void *address)
{
    enum { IS_HUGE = 1 << 6 };
    int pagemap = pf_os_open(O_RDONLY, "/proc/thread-self/pagemap");
    if (pagemap < 0)
        return pagemap;
    uint64_t result[3];
    struct scan_request request = {
        .size = sizeof request, .results = (uintptr_t)result, .result_capacity = 1};
    request.start = pf_align_down((uintptr_t)address, pf_os_base_page_size());
    request.end = request.start + pf_os_base_page_size();
    request.required = request.returned = IS_HUGE;
    int found = ioctl(pagemap, _IOWR('f', 16, struct scan_request), &request);
    found = found < 0 ? -errno : found;
    pf_os_close(pagemap);
    return found;
}
