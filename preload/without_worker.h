/* Calls that a single-threaded program makes while the worker is away. */
#pragma once

#include "os/worker.h"
#include "runtime/threads.h"

/* The new worker inherits from the caller. Among other threads it has their counters, and is not restarted.
 */
#define WITHOUT_WORKER(call, otherwise)                                                                      \
    (__extension__({                                                                                         \
        bool suspended_ = pf_runtime_suspend_worker();                                                       \
        __typeof__(call) result_ = (call);                                                                   \
        if (suspended_)                                                                                      \
            pf_worker_release();                                                                             \
        else if (result_ == 0)                                                                               \
            (otherwise);                                                                                     \
        result_;                                                                                             \
    }))
