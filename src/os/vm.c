#include "os/vm.h"

#include "os/file.h"
#include "os/memlock.h"
#include "os/page_sizes.h"
#include "os/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif
#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif

/* Volatile, because libc declares that its calls never come back into this file. */
static PF_THREAD_LOCAL volatile unsigned hooked_calls;

static int result_of(long returned)
{
    return returned == -1 ? -errno : 0;
}

static int end_hooked_call(long returned)
{
    hooked_calls--;
    return result_of(returned);
}

int pf_vm_release(void *start, size_t size)
{
    hooked_calls++;
    return end_hooked_call(pf_in_worker() ? syscall(SYS_munmap, start, size) : munmap(start, size));
}

int pf_vm_discard(void *start, size_t size)
{
    hooked_calls++;
    return end_hooked_call(pf_in_worker() ? syscall(SYS_madvise, start, size, MADV_DONTNEED)
                                          : madvise(start, size, MADV_DONTNEED));
}

void pf_vm_announce(void *start, size_t size)
{
    hooked_calls++;
    end_hooked_call(pf_in_worker() ? 0 : (long)mremap(start, size, size, 0));
}

/* Some hooks drop mremap's fifth argument, so they are only notified, and the move itself is a raw system
 * call. */
int pf_vm_move_pages(void *from, void *to, size_t size)
{
    pf_vm_announce(from, size);
    pf_vm_announce(to, size);
    return result_of(
        syscall(SYS_mremap, from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to));
}

bool pf_vm_in_call(void)
{
    return hooked_calls != 0;
}

int pf_vm_map(void *at, size_t size, int flags, int fd, char **out)
{
    if (fd < 0)
        flags |= MAP_ANONYMOUS;
    if (at && !(flags & MAP_FIXED))
        flags |= MAP_FIXED_NOREPLACE;
    long protection = flags & PF_MAP_CLOSED ? PROT_NONE : PROT_READ | PROT_WRITE;
    long got = syscall(SYS_mmap, at, size, protection, (long)(flags & ~PF_MAP_CLOSED), (long)fd, 0L);
    if (got == -1)
        return errno ? -errno : -ENOMEM;
    /* Before Linux 4.17 the address is only a hint. */
    if (at && (void *)got != at) {
        pf_vm_unmap((void *)got, size);
        return -EEXIST;
    }
    *out = (char *)got;
    return 0;
}

int pf_vm_map_aligned(size_t size, size_t alignment, int flags, char **out)
{
    size_t padding = alignment - pf_min(alignment, pf_os_base_page_size());
    char *mapped = NULL;
    int error = size > SIZE_MAX - padding ? -ENOMEM : pf_vm_map(NULL, size + padding, flags, -1, &mapped);
    if (error)
        return error;
    size_t before = pf_align_up((uintptr_t)mapped, alignment) - (uintptr_t)mapped;
    if (before)
        pf_vm_unmap(mapped, before);
    if (padding > before)
        pf_vm_unmap(mapped + before + size, padding - before);
    *out = mapped + before;
    return 0;
}

/* Metadata has its own address range, below the heap's and away from the program's mappings. Addresses in it
 * are only hints, and wrap around. */
static uintptr_t table_area(size_t *size)
{
    uintptr_t stack = getauxval(AT_RANDOM);
    uintptr_t space = (uintptr_t)1 << pf_min(64 - (size_t)__builtin_clzl(stack), 47);
    *size = space / 128;
    return space / 8 * 3 - 2 * *size;
}

bool pf_vm_is_table(const void *address)
{
    size_t size;
    uintptr_t start = table_area(&size);
    return (uintptr_t)address - start < size;
}

void *pf_vm_map_table(size_t size)
{
    static atomic_size_t used;
    int saved = errno;
    size_t area_size, step = pf_align_up(size, pf_os_base_page_size());
    uintptr_t area = table_area(&area_size), offset = getauxval(AT_RANDOM) >> 4 << 16;
    uintptr_t hint = area + (offset + atomic_fetch_add(&used, step)) % (area_size / 2);
    /* Under mlockall(MCL_FUTURE), the kernel would populate and lock any accessible mapping. */
    bool locks = pf_os_future_is_locked();
    void *table = (void *)syscall(SYS_mmap, hint, size, (long)(locks ? PROT_NONE : PROT_READ | PROT_WRITE),
                                  (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE), -1L, 0L);
    if (table != MAP_FAILED)
        pf_vm_advise(table, size, MADV_NOHUGEPAGE);
    if (table != MAP_FAILED && locks &&
        (syscall(SYS_munlock, table, size) != 0 || pf_vm_protect(table, size, PROT_READ | PROT_WRITE) != 0)) {
        pf_vm_unmap(table, size);
        table = MAP_FAILED;
    }
    errno = saved;
    return table == MAP_FAILED ? NULL : table;
}

int pf_vm_unmap(void *start, size_t size)
{
    return result_of(syscall(SYS_munmap, start, size));
}

int pf_vm_advise(void *start, size_t size, int advice)
{
    return result_of(syscall(SYS_madvise, start, size, advice));
}

int pf_vm_protect(void *start, size_t size, int protection)
{
    return result_of(syscall(SYS_mprotect, start, size, (long)protection));
}

int pf_vm_replace(void *from, void *to, size_t size)
{
    return result_of(syscall(SYS_mremap, from, size, size, (long)(MREMAP_MAYMOVE | MREMAP_FIXED), to));
}

int pf_vm_collapse(void *start, size_t size)
{
    return pf_vm_advise(start, size, MADV_COLLAPSE);
}

/* FUTEX_WAKE_OP atomically adds 0 to the word. Unlike MADV_POPULATE_WRITE, it works on every kernel. */
int pf_vm_touch(void *address)
{
    int nobody_waits = 0;
    return result_of(syscall(SYS_futex, &nobody_waits, FUTEX_WAKE_OP_PRIVATE, 0, 0L, address,
                             FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)));
}

/* rt_sigprocmask copies in the mask before it validates `how`: EINVAL means readable, EFAULT not. */
bool pf_vm_is_readable(const void *start, size_t size)
{
    const uintptr_t ends[] = {(uintptr_t)start, (uintptr_t)start + size - 1};
    int saved = errno;
    bool readable = start;
    for (size_t i = 0; i < PF_COUNT(ends) && readable; i++)
        readable = result_of(syscall(SYS_rt_sigprocmask, -1, pf_align_down(ends[i], 8), NULL, 8)) == -EINVAL;
    errno = saved;
    return readable;
}

int pf_vm_resident(const void *address)
{
    unsigned char state = 0;
    uintptr_t page = pf_align_down((uintptr_t)address, pf_os_base_page_size());
    return mincore((void *)page, 1, &state) == 0 ? state & 1 : -errno;
}

size_t pf_vm_resident_bytes(const void *start, size_t size, size_t group)
{
    size_t page = pf_os_base_page_size(), total = 0, run = 0;
    unsigned char states[1024];
    for (uintptr_t at = (uintptr_t)start, end = at + size; at < end;) {
        size_t count = pf_min((end - at) / page, sizeof states);
        if (!count || mincore((void *)at, count * page, states) != 0)
            break;
        for (size_t i = 0; i < count; i++) {
            at += page;
            run = states[i] & 1 ? run + page : 0;
            if (run >= group && pf_align_down(at, group) == at)
                total += group;
        }
    }
    return total;
}

void pf_vm_copy_touched(void *to, const void *from, size_t size)
{
    const uint64_t present_or_swapped = (uint64_t)3 << 62;
    size_t page = pf_os_base_page_size();
    int pagemap = pf_os_open(O_RDONLY, "/proc/thread-self/pagemap");
    uint64_t entries[256] = {0};
    for (size_t done = 0; done < size;) {
        size_t count = pf_min((size - done) / page, PF_COUNT(entries)), bytes = count * sizeof entries[0];
        size_t offset = ((uintptr_t)from + done) / page * sizeof entries[0];
        bool known = pagemap >= 0 && syscall(SYS_pread64, pagemap, entries, bytes, offset) == (long)bytes;
        for (size_t i = 0; i < count; i++, done += page) {
            const char *source = (const char *)from + done;
            if ((!known || (entries[i] & present_or_swapped)) && !pf_is_zero(source, page))
                memcpy((char *)to + done, source, page);
        }
    }
    if (pagemap >= 0)
        pf_os_close(pagemap);
}
