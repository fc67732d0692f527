#include "sample/perf_ring.h"

#include "os/file.h"
#include "os/page_sizes.h"
#include "os/vm.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef __x86_64__
#define REGISTER_MASK 0xff00ffU
#else
#define REGISTER_MASK 0xffffffffU
#endif

#define FIELDS                                                                                               \
    (PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |           \
     PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER)

union record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint64_t pc, time_ns, address;
        uint32_t cpu, reserved;
        uint64_t period, count, enabled_ns, running_ns, abi, registers[PF_SNAPSHOT_REGISTERS];
    } sample;
    struct {
        struct perf_event_header header;
        uint64_t id, count;
    } lost;
};

static size_t data_size(void)
{
    return pf_max(32 * PF_KIB, pf_os_base_page_size());
}

static struct perf_event_attr attributes_for(const struct perf_event_attr *event)
{
    /* Slightly shorter than the scheduler's tick, to avoid sampling in lockstep with it. */
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = 1000000000 / PF_SAMPLE_HZ - 11003};
    if (event)
        attributes = (struct perf_event_attr){.type = event->type,
                                              .config = event->config,
                                              .config1 = event->config1,
                                              .config2 = event->config2,
                                              .freq = 1,
                                              .sample_freq = PF_SAMPLE_HZ};
    attributes.size = sizeof attributes;
    attributes.sample_type = FIELDS;
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.sample_regs_user = REGISTER_MASK;
    attributes.exclude_kernel = attributes.exclude_hv = attributes.exclude_guest = 1;
    attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    return attributes;
}

static long open_event(struct perf_event_attr *attributes, int tid)
{
    return syscall(SYS_perf_event_open, attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

int pf_perf_ring_open(struct pf_perf_ring *ring, enum pf_sample_cause cause,
                      const struct perf_event_attr *event, int tid)
{
    struct perf_event_attr attributes = attributes_for(event);
    long fd = open_event(&attributes, tid);
    /* Some PMUs do not support exclude_guest or exclude_hv. */
    if (fd < 0 && (errno == EINVAL || errno == EOPNOTSUPP)) {
        attributes.exclude_hv = attributes.exclude_guest = 0;
        fd = open_event(&attributes, tid);
    }
    if (fd < 0)
        return -errno;
    char *start;
    int error = pf_vm_map(NULL, pf_os_base_page_size() + data_size(), MAP_SHARED, (int)fd, &start);
    pf_os_close((int)fd);
    if (error)
        return -ENOMEM;
    *ring = (struct pf_perf_ring){.header = (struct perf_event_mmap_page *)start,
                                  .cause = cause,
                                  .knows_address = event && event->type == PERF_TYPE_SOFTWARE};
    return 0;
}

static void copy_out(const struct pf_perf_ring *ring, uint64_t position, void *to, size_t size)
{
    const char *data = (const char *)ring->header + pf_os_base_page_size();
    size_t offset = position % data_size(), first = pf_min(size, data_size() - offset);
    memcpy(to, data + offset, first);
    memcpy((char *)to + first, data, size - first);
}

uint64_t pf_perf_sample_weight(uint64_t period, uint64_t enabled_ns, uint64_t running_ns)
{
    return running_ns && running_ns < enabled_ns
               ? (uint64_t)((double)period * (double)enabled_ns / (double)running_ns)
               : period;
}

void pf_perf_ring_drain(struct pf_perf_ring *ring, int tid, struct pf_batch *batch)
{
    uint64_t head = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE),
             tail = ring->header->data_tail;
    while (tail < head && batch->count < PF_BATCH_CAPACITY) {
        union record record;
        copy_out(ring, tail, &record, sizeof record);
        tail = record.header.size ? tail + record.header.size : head;
        if (record.header.type == PERF_RECORD_LOST)
            batch->lost += record.lost.count;
        if (record.header.type != PERF_RECORD_SAMPLE || record.header.size != sizeof record.sample)
            continue;
        struct pf_snapshot *snapshot = &batch->snapshots[batch->count++];
        *snapshot = (struct pf_snapshot){.cause = ring->cause,
                                         .tid = tid,
                                         .cpu = (int)record.sample.cpu,
                                         .time_ns = record.sample.time_ns,
                                         .weight = pf_perf_sample_weight(record.sample.period,
                                                                         record.sample.enabled_ns,
                                                                         record.sample.running_ns),
                                         .pc = record.sample.pc,
                                         .address = ring->knows_address ? record.sample.address : 0};
        memcpy(snapshot->registers, record.sample.registers, sizeof snapshot->registers);
    }
    __atomic_store_n(&ring->header->data_tail, tail, __ATOMIC_RELEASE);
}

void pf_perf_ring_close(struct pf_perf_ring *ring)
{
    pf_vm_unmap(ring->header, pf_os_base_page_size() + data_size());
    ring->header = NULL;
}
