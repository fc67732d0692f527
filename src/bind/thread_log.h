/* Where threads ran, for the report: those of the largest leading team so far, of other teams, and pinned
 * plain threads. */
#pragma once

#include "bind/policy.h"

enum { PF_MAX_THREAD_LOGS = 2048, PF_POLICY_NAME_SIZE = 64 };

enum pf_thread_kind { PF_THREAD_OF_LEADING_TEAM, PF_THREAD_PLAIN, PF_THREAD_OF_OTHER_TEAM, PF_THREAD_KINDS };

struct pf_thread_log;

/* Starts the log of the calling thread, which has just taken its place. `team_size` is 0 for a plain thread.
 * Returns NULL if the report will not list it. */
struct pf_thread_log *pf_thread_log_open(unsigned index, unsigned team_size,
                                         struct pf_thread_place placement);

/* The same for a thread of another team, which takes over the log of one that has ended. */
struct pf_thread_log *pf_thread_log_open_other(void);

/* Each is for the log's own thread. Sampling makes no system call where libc can avoid one. */
void pf_thread_log_sample(struct pf_thread_log *log);
void pf_thread_log_close(struct pf_thread_log *log);

/* What the report says if no team is ever seen. The text must live as long as the process. */
void pf_thread_logs_explain(const char *reason);

/* The policy that was applied, or "" if there has been no team; and why, if it is not the one asked for. */
const char *pf_thread_logs_policy(void);
const char *pf_thread_logs_reason(void);

struct pf_thread_cpus {
    int tid;
    unsigned samples;
    struct pf_cpuset mask, seen;
};

/* Copies the log of a thread, brought up to date from the kernel. Returns false if
 * there is none. `index` is below PF_MAX_THREAD_LOGS. It allocates nothing. */
bool pf_thread_logs_read(enum pf_thread_kind kind, size_t index, struct pf_thread_cpus *out);

/* For the child of a fork. */
void pf_thread_logs_reset(void);
