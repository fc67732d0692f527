/* For the interposer of syscall, by which libnuma sets masks. */
#pragma once

#include <sched.h>
#include <stdbool.h>

/* Returns whether it has made the call, with success. */
bool pf_affinity_set_raw(pid_t tid, size_t size, const cpu_set_t *mask, const void *caller);
