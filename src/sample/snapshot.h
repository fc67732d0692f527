/* A sample before it is decoded. */
#pragma once

#include "sample/sampler.h"

/* Registers are numbered as perf events order them, without the gaps. */
#ifdef __x86_64__
enum { PF_SNAPSHOT_REGISTERS = 16 };
#else
enum { PF_SNAPSHOT_REGISTERS = 32 };
#endif

struct pf_snapshot {
    enum pf_sample_cause cause;
    int tid, cpu;
    uint64_t time_ns, weight;
    uint64_t pc;
    uint64_t address; /* the data address if the kernel reported one, or 0 */
    uint64_t registers[PF_SNAPSHOT_REGISTERS];
};

enum { PF_BATCH_CAPACITY = 2048 };

struct pf_batch {
    size_t count;
    uint64_t lost;
    struct pf_snapshot snapshots[PF_BATCH_CAPACITY];
};
