/* fork with private hugetlb memory.
 *
 * The pool sets nothing aside for a child. With no spare page, the child dies of SIGBUS when it writes, and
 * loses each page that the parent writes to; and if a device has pinned a page, fork itself fails. So the
 * child inherits none of these pages. It inherits a copy on ordinary memory, and moves that into their place.
 * The parent's other threads are stopped from the start of the copy to the end of the system call, so the
 * copy is of the same moment as the rest of the child's memory.
 *
 * These are the three atfork steps. The caller holds the registry's lock and blocks signals from the first to
 * the others. */
#pragma once

void pf_fork_copy_prepare(void);
void pf_fork_copy_parent(void);
void pf_fork_copy_child(void);
