/* What one process did, as plain data with no pointers, so that it can be passed between processes. */
#pragma once

#include "base/event.h"
#include "base/hot_spots.h"
#include "base/log.h"
#include "base/memory_use.h"
#include "base/region.h"
#include "config/batch_job.h"
#include "report/numa.h"
#include "report/processes.h"

enum { PF_REPORT_FORMAT = 1, PF_REPORT_MAX_SHARES = 8, PF_REPORT_MAX_THREADS = 2048 };

/* The resident bytes of a region that are on one kind of page. */
struct pf_report_share {
    size_t page_size;
    enum pf_source source;
    uint64_t bytes;
    bool inferred; /* the kernel does not count this size; the figure comes from fault counts */
};

struct pf_report_region {
    enum pf_region kind;     /* PF_REGION_COUNT for kinds that only a later version knows */
    size_t wanted_page_size; /* what the options asked for; 0 for auto */
    bool fell_back;
    uint64_t mapped_bytes;
    bool has_use;          /* its use was followed, so the next two are known */
    uint64_t thin_bytes;   /* left on base pages, because little around them was used */
    uint64_t excess_bytes; /* on large pages, and not known to be in use: about the most that those cost */
    uint64_t split_bytes;  /* on base pages since a fork */
    size_t share_count;
    struct pf_report_share shares[PF_REPORT_MAX_SHARES]; /* largest page first; base pages are one too */
};

struct pf_report_thread {
    int omp_thread; /* -1 for a pinned thread that is not OpenMP's */
    int tid;
    char cpus[64]; /* its mask, read from the kernel */
    char seen[64]; /* the CPUs it was seen running on */
    int node;      /* of those CPUs, or -1 if they span nodes */
};

struct pf_report_binding {
    char policy[64];  /* what was applied: "spread", "none", "0,2", ... */
    char reason[160]; /* why, when --bind auto chose it or stood down; or "" */
    size_t thread_count;
    struct pf_report_thread threads[PF_REPORT_MAX_THREADS];
};

struct pf_report_counter {
    bool available;
    bool inferred; /* it was counted for part of the time, and scaled up */
    uint64_t value;
    char event[PF_EVENT_NAME_MAX];    /* the native event, or other kernel source, behind the figure */
    char reason[PF_EVENT_REASON_MAX]; /* why it is not available */
};

struct pf_report_counters {
    union {
        struct {
            struct pf_report_counter dtlb_misses, itlb_misses, page_faults, l1d_misses, cycles, instructions;
        };
        struct pf_report_counter of[PF_MAX_EVENTS]; /* by enum pf_event, and then those of --events */
    };
    size_t extra_count;
    char extra_names[PF_MAX_EXTRA_EVENTS][PF_EXTRA_NAME_MAX];
    char unavailable[PF_EVENT_REASON_MAX]; /* why a basic figure is missing, or "" */
    uint64_t missed_ms;                    /* how long the process had run when counting began */
};

/* The counts of one thread, or of several that were counted together. */
struct pf_report_tally {
    int omp_thread;   /* or -1 */
    int tid;          /* 0 for several */
    unsigned threads; /* how many it stands for; 0 for the threads that were not counted */
    bool ended;       /* before the process did */
    uint64_t cpu_us;
    unsigned known; /* a bit for each of `values` */
    uint64_t values[PF_MAX_EVENTS];
};

struct pf_report_tallies {
    size_t count;
    struct pf_report_tally of[PF_MAX_COUNTED_THREADS];
};

struct pf_report_usage {
    bool known;
    uint64_t user_ms, system_ms;
    uint64_t peak_bytes; /* resident, in all regions and outside them, but without hugetlb; 0 if unknown */
};

/* Against base pages. All of it is inferred. */
struct pf_report_savings {
    bool known;
    bool at_most; /* it is not known how much of the large pages was used */
    uint64_t faults, fault_ns, cpu_ms;
};

/* The options that advice might name. */
struct pf_report_settings {
    bool known, keep_heap;
    char regions[64];
};

struct pf_report {
    char program[256];
    char host[72];
    char batch_job[PF_BATCH_JOB_MAX];
    int pid;
    int rank;           /* -1 outside MPI */
    int rank_count;     /* 0 if unknown */
    unsigned processes; /* this report is of the busiest of so many */
    bool partial;       /* it was taken before the process, or its job, had ended */
    unsigned signal;    /* that ended the process or its job, or 0 */
    uint64_t elapsed_ms;
    char regions_unavailable[160]; /* why the kernel's figures could not be read, or "" */
    size_t region_count;
    struct pf_report_region regions[PF_REGION_COUNT + 1];
    struct pf_memory_use memory;
    struct pf_timeline timeline; /* from the process's start */
    struct pf_report_savings saved;
    struct pf_report_settings settings;
    struct pf_process_table by_process;
    struct pf_report_counters counters;
    struct pf_report_usage usage;
    struct pf_hot_spots hot_spots;
    struct pf_report_placement placement;
    struct pf_report_migration migration;
    size_t note_count;
    struct pf_note notes[PF_MAX_NOTES];
    struct pf_report_binding binding;
    struct pf_report_tallies tallies;
};

const char *pf_report_region_name(const struct pf_report_region *region);

/* Adds the shares of `part` to those of `region`, which stay in order. */
void pf_report_add_shares(struct pf_report_region *region, const struct pf_report_region *part);

/* Adds `part` to the report's region of the same kind, which it creates if need be. */
void pf_report_add_region(struct pf_report *report, const struct pf_report_region *part);

/* The shares of all regions together. */
struct pf_report_region pf_report_all_regions(const struct pf_report *report);

/* All anonymous memory; or, of a report that lacks that, the regions'. */
struct pf_memory_use pf_report_memory(const struct pf_report *report);

/* The sum of a region's shares, and of those that are not on base pages. */
uint64_t pf_report_resident_bytes(const struct pf_report_region *region);
uint64_t pf_report_large_bytes(const struct pf_report_region *region);

/* Whether any share is inferred. */
bool pf_report_is_inferred(const struct pf_report_region *region);

/* The large-page share with the most bytes, or else the base-page share, or else NULL. */
const struct pf_report_share *pf_report_main_share(const struct pf_report_region *region);

/* Writes the summary to `fd`, without the notes marked as printed. It allocates nothing and takes no lock.
 * Returns 0 or -errno. */
int pf_report_print(const struct pf_report *report, int fd);

/* Writes the report as JSON. A regular file is replaced whole or not at all. Loads jansson on first use.
 * Returns 0, -ELIBACC without jansson, or -errno. */
int pf_report_save(const struct pf_report *report, const char *path);

/* Whether `path` is a descriptor, device or FIFO: something to write into, never to replace. */
bool pf_report_is_stream(const char *path);

/* pf_report_save for a text that is ready. */
int pf_report_write(const char *path, const char *json);

/* Whether those would refuse `path` because it leads to what another user put in a shared folder. */
bool pf_report_path_is_planted(const char *path);

/* Expands %p, %r, %h, %j and %% in `pattern`. In a job of several ranks, a pattern with neither %p nor %r
 * gets the rank before its extension, so that no rank overwrites another. Returns 0 or -ENAMETOOLONG. */
int pf_report_path(const struct pf_report *report, const char *pattern, char *buffer, size_t capacity);

/* Whether `pattern` has %p, and so names a file for each process. */
bool pf_report_is_one_each(const char *pattern);

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. A report is written to the
 * descriptor itself, after what the program wrote there. */
int pf_report_descriptor(const char *path);
