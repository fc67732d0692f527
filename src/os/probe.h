/* The probe: a hidden process that does the work which needs another library, so that the shim need not call
 * the dynamic loader. It is the shim's own file, run as a program. Nothing here allocates or takes a lock. */
#pragma once

#include "base/util.h"

enum pf_probe_subject { PF_PROBE_TOPOLOGY, PF_PROBE_EVENTS, PF_PROBE_JSON, PF_PROBE_SUBJECTS };

/* For the shim, at start-up: finds the files to run. Without the shim there is no probe. */
void pf_probe_enable(char **envp);
bool pf_probe_is_enabled(void);

struct pf_probe_call {
    enum pf_probe_subject subject;
    const void *request;
    size_t request_size, reply_capacity;
    /* Takes the reply, which lasts until it returns. Returns 0 or -errno. */
    int (*accept)(const void *reply, size_t size, void *context);
    void *context;
};

/* Runs the probe. Returns what `accept` did, the probe's error, or -ECHILD if it could not be run. */
int pf_probe_call(const struct pf_probe_call *call);

/* In the probe. The first returns the subject, or -1 if pagefit did not start this process. The last returns
 * an exit status. */
int pf_probe_read_subject(void);
bool pf_probe_read_request(void *request, size_t size);
int pf_probe_reply(int error, const void *reply, size_t size);
