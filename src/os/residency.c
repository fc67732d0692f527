#include "os/residency.h"

#include "base/hash.h"
#include "os/file.h"
#include "os/mempolicy.h"
#include "os/page_sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { BATCH = 512, PIECE = 4096, PROBES = 64, LINE_WORDS = 8 };

/* Each new worker has new descriptors, and new thread-local storage. */
static PF_THREAD_LOCAL struct {
    bool are_open;
    int statm, pagemap, pipe[2];
} files;

static void open_files(void)
{
    if (files.are_open)
        return;
    files.are_open = true;
    files.statm = pf_os_open(O_RDONLY, "/proc/thread-self/statm");
    files.pagemap = pf_os_open(O_RDONLY, "/proc/thread-self/pagemap");
    if (syscall(SYS_pipe2, files.pipe, O_NONBLOCK) != 0)
        files.pipe[0] = files.pipe[1] = -1;
    /* With a memory policy of its own, the worker's reads do not make automatic NUMA balancing move pages to
     * its node. */
    if (pf_os_has_several_nodes())
        syscall(SYS_set_mempolicy, (long)MPOL_LOCAL, NULL, 0L);
}

size_t pf_os_anonymous_bytes(void)
{
    char line[128] = "", *rest = line;
    open_files();
    syscall(SYS_pread64, files.statm, line, sizeof line - 1, 0L);
    strtoul(rest, &rest, 10);
    size_t resident = strtoul(rest, &rest, 10), shared = strtoul(rest, NULL, 10);
    return (resident - pf_min(resident, shared)) * pf_os_base_page_size();
}

int pf_os_own_pages(const char *start, size_t count)
{
    const uint64_t present_and_exclusive = (uint64_t)1 << 63 | (uint64_t)1 << 56;
    uint64_t entries[BATCH] = {0};
    size_t first = (uintptr_t)start / pf_os_base_page_size();
    int own = 0;
    open_files();
    for (size_t done = 0, part; done < count; done += part) {
        part = pf_min(count - done, BATCH);
        if (syscall(SYS_pread64, files.pagemap, entries, part * 8, (first + done) * 8) != (long)part * 8)
            return -EIO;
        for (size_t i = 0; i < part; i++)
            own += (entries[i] & present_and_exclusive) == present_and_exclusive;
    }
    return own;
}

/* Copies through a pipe, so that an unmapped page gives EFAULT instead of SIGSEGV. Returns the number of
 * words read. */
static size_t read_safely(const struct iovec *parts, size_t count, uint64_t words[BATCH])
{
    long written = syscall(SYS_writev, files.pipe[1], parts, count);
    return written > 0 && syscall(SYS_read, files.pipe[0], words, written) == written ? (size_t)written / 8
                                                                                      : 0;
}

/* The offset of the page's first cache line that is not all zeroes, or -1. */
static long find_written(const char *page, size_t size)
{
    uint64_t words[BATCH] = {0};
    for (size_t done = 0; done < size; done += PIECE) {
        size_t count = read_safely(&(struct iovec){(void *)(page + done), PIECE}, 1, words);
        for (size_t i = 0; i < count; i++)
            if (words[i])
                return (long)(done + 8 * pf_align_down(i, LINE_WORDS));
    }
    return -1;
}

/* Removes from the list the pages whose cache line at `offset` is not all zeroes. Returns how many remain. */
static size_t probe(const char **pages, size_t count, size_t offset)
{
    struct iovec parts[PROBES] = {0};
    uint64_t words[BATCH] = {0};
    for (size_t i = 0; i < count; i++)
        parts[i] = (struct iovec){(void *)(pages[i] + offset), sizeof *words * LINE_WORDS};
    size_t known = read_safely(parts, count, words) / LINE_WORDS, left = 0;
    for (size_t i = 0; i < count; i++)
        if (i >= known || pf_is_zero((const char *)&words[i * LINE_WORDS], sizeof *words * LINE_WORDS))
            pages[left++] = pages[i];
    return left;
}

/* One page stands for each 64th of the range. Which one follows from its address, so no pattern of touches
 * matches the choice, and another try gets no second chance. One cache line settles most pages. For the rest,
 * one is read whole, to find a better line. */
unsigned pf_os_written_pages(const char *start, size_t count, bool thorough)
{
    enum { RETRIES = 3, EMPTY_PAGES = 2 };
    static size_t offset;
    size_t size = pf_os_base_page_size(), share = pf_max(count / PROBES, 1), probes = pf_min(count, PROBES);
    const char *pages[PROBES];
    open_files();
    for (size_t i = 0; i < probes; i++)
        pages[i] = start + (i * share + pf_hash64((uintptr_t)start + i) % share) * size;
    size_t left = probe(pages, probes, offset), empty = 0;
    for (unsigned retries = 0; left && (thorough || (retries < RETRIES && empty < EMPTY_PAGES));) {
        long found = find_written(pages[--left], size);
        empty += found < 0;
        if (found >= 0 && retries++ < RETRIES)
            left = probe(pages, left, offset = (size_t)found);
    }
    return (unsigned)((probes - left - empty) * share);
}
