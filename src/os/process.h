/* Figures, clocks and thread primitives of this process. Nothing here allocates. */
#pragma once

#include "base/util.h"

/* gettid, which glibc has only from 2.30. */
int pf_os_own_tid(void);

/* The number of live threads, or 0 if /proc is not available. */
unsigned pf_os_live_threads(void);

/* Resident bytes, hugetlb included. */
size_t pf_os_resident_bytes(void);

/* Whether vm.overcommit_memory is 2. The answer is cached. */
bool pf_os_commit_is_strict(void);

/* The lowest of RLIMIT_AS, RLIMIT_DATA and a strict CommitLimit; or SIZE_MAX. It is cached for a second. */
size_t pf_os_address_limit(void);

/* A monotonic clock that is cheap, and good to a few milliseconds. */
uint64_t pf_os_now_ms(void);

/* CLOCK_MONOTONIC itself. It is safe in a signal handler. */
uint64_t pf_os_now_ns(void);
/* The CPU time of the caller, and of all threads. */
uint64_t pf_os_thread_cpu_ns(void);
uint64_t pf_os_process_cpu_ns(void);
/* Makes these clocks call libc's clock_gettime directly, bypassing any interposer. For the shim's start-up.
 */
void pf_os_use_real_clock(void);

/* membarrier: makes every running thread of the process execute a memory barrier. The first function says
 * whether it may be tried, and the second whether it worked. */
bool pf_os_may_fence_threads(void);
bool pf_os_fence_threads(void);

/* One iteration of a spin wait; `turn` counts from 0. It yields at first and then sleeps, since a real-time
 * thread's yield never lets a lower priority run. */
void pf_os_yield(unsigned turn);

/* Whether the program has installed a seccomp filter, which may kill it for any system call that it does not
 * make itself. */
void pf_os_set_filtered(void);
bool pf_os_is_filtered(void);
