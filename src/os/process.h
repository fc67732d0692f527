/* Figures about this process. Nothing here allocates. */
#pragma once

#include "base/util.h"

/* Threads that have not ended, or 0 if the kernel will not say. */
unsigned pf_os_live_threads(void);

/* Resident bytes, hugetlb included. */
size_t pf_os_resident_bytes(void);

/* Whether the kernel refused to overcommit when this was first asked. */
bool pf_os_commit_is_strict(void);

/* The lowest of the limits on address space, on data and on what the kernel commits; or SIZE_MAX. It may be a
 * second old. */
size_t pf_os_address_limit(void);

/* Page faults so far, in all threads. */
uint64_t pf_os_page_faults(void);

/* A monotonic clock that is cheap, and good to a few milliseconds. */
uint64_t pf_os_now_ms(void);

/* CLOCK_MONOTONIC itself. It is safe in a signal handler. */
uint64_t pf_os_now_ns(void);
/* The CPU time of the caller, and of all threads. */
uint64_t pf_os_thread_cpu_ns(void);
uint64_t pf_os_process_cpu_ns(void);
/* For the shim's start-up: these clocks are then libc's own, whatever is preloaded. */
void pf_os_use_real_clock(void);

/* Has every running thread of the process pass a memory barrier. The first says whether the call may be
 * tried. */
bool pf_os_may_fence_threads(void);
bool pf_os_fence_threads(void);

/* One turn of a wait for another thread. A yield alone would never let a real-time thread's inferior run. */
void pf_os_yield(unsigned turn);

/* The program has installed a seccomp filter, which may kill it for any call that it would not make itself.
 */
void pf_os_set_filtered(void);
bool pf_os_is_filtered(void);
