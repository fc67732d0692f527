/* Keeps other threads from writing to pages that are being copied, so that no write is lost.
 *
 * It takes the first of these that it is allowed:
 * - userfaultfd in full, which holds only the writers, in system calls too;
 * - stopping all other threads;
 * - userfaultfd for user mode, under which a system call that writes there gets EFAULT;
 * - read-only pages, and a SIGSEGV handler that waits. It stays after the thaw, since a fault may be
 * delivered late, and passes the program's own faults on to the program's action. */
#pragma once

#include "pages/hugetlb/replacement.h"

/* The caller holds the registry's lock and blocks signals from one to the other, and commits the swap in
 * between. */
void pf_freeze(const struct pf_replacement *replacement);
void pf_thaw(void);
