/* System calls on the address space. Each returns 0 or -errno unless it says otherwise, and allocates
 * nothing. MPI libraries hook libc's munmap, mremap and madvise to invalidate their registration caches, and
 * a hook may call malloc. So the calls in the first group go through libc, and their caller must hold no
 * lock. The worker may make them only if there are no hooks. The rest are raw system calls. */
#pragma once

#include "base/util.h"

/* Calls that hooks see. */

/* munmap, and madvise with MADV_DONTNEED. */
int pf_vm_release(void *start, size_t size);
int pf_vm_discard(void *start, size_t size);

/* Moves the pages of one mapping to `to`, and leaves `from` mapped and empty. Needs Linux 5.7. */
int pf_vm_move_pages(void *from, void *to, size_t size);

/* Tells the hooks, by a no-op mremap, that the physical pages of a range have changed. */
void pf_vm_announce(void *start, size_t size);

/* True while this thread is inside one of those calls. Our own interposers then pass the call through. */
bool pf_vm_in_call(void);

/* Calls that hooks do not see. */

/* Maps with PROT_NONE, until pf_vm_protect. The value is that of MAP_EXECUTABLE, which the kernel ignores. */
enum { PF_MAP_CLOSED = 0x1000 };

/* mmap for reading and writing; anonymous if `fd` is -1. With an address and no MAP_FIXED, it maps exactly
 * there or returns -EEXIST. */
int pf_vm_map(void *at, size_t size, int flags, int fd, char **out);
int pf_vm_map_aligned(size_t size, size_t alignment, int flags, char **out);

/* Zeroed base pages for pagefit's metadata, or NULL. It leaves errno alone. */
void *pf_vm_map_table(size_t size);
bool pf_vm_is_table(const void *address);

int pf_vm_unmap(void *start, size_t size);
int pf_vm_advise(void *start, size_t size, int advice);
int pf_vm_protect(void *start, size_t size, int protection);

/* Moves a mapping over whatever is at `to`, in one step. If it fails, `to` may have been unmapped. */
int pf_vm_replace(void *from, void *to, size_t size);

/* MADV_COLLAPSE: collapses the range into huge pages. Needs Linux 6.1. */
int pf_vm_collapse(void *start, size_t size);

/* Faults a page in for writing, and keeps its contents. Where a store would get SIGBUS, returns -EFAULT. */
int pf_vm_touch(void *address);

/* Whether a range of at most a page can be read. It leaves errno alone. */
bool pf_vm_is_readable(const void *start, size_t size);

/* 1 if the page is in memory, 0 if not, and -ENOMEM if nothing is mapped there. */
int pf_vm_resident(const void *address);

/* The resident bytes of a page-aligned range, counting only aligned groups of `group` bytes that are fully
 * resident. */
size_t pf_vm_resident_bytes(const void *start, size_t size, size_t group);

/* Copies anonymous memory into fresh memory, without the pages that were never written. */
void pf_vm_copy_touched(void *to, const void *from, size_t size);
