/* Warms free memory before a timed run. A virtual machine may hand its free memory back to the host, and the
 * first program to touch it again then waits for the host, most of all on large pages. */
#pragma once

#include "base/util.h"

/* The bytes to warm for a program that takes `peak_bytes`, or 0. It is at most half of the free memory and of
 * what the cgroups allow, so no page cache is evicted for it and nothing is killed. */
size_t pf_warm_size(size_t peak_bytes);

/* Populates that much memory, on THP if it can, and exits. Call it in a child process. */
_Noreturn void pf_warm_and_exit(size_t bytes);
