/* What a job's processes leave for its head: a row each, and the whole report of the one with the most CPU
 * time. Nothing here allocates. One thread of a process may use it at a time. */
#pragma once

#include "report/report.h"

struct pf_mailbox {
    uint64_t report_size; /* tells another version's report from ours */
    bool is_collected;    /* the head has spoken */
    unsigned processes;   /* that have left a row, dropped ones too */
    int leader;           /* whose report it holds, or 0 */
    uint64_t leader_cpu_ms;
    uint64_t write_due_ms; /* of the next partial report, or 0 */
    struct pf_process_table table;
};

/* Locks and reads it. Returns NULL if it is out of reach. Closing it saves any changes, and returns whether
 * that and every pf_mailbox_put worked. */
struct pf_mailbox *pf_mailbox_open(void);
bool pf_mailbox_close(void);

/* Leaves this process's row and report. */
void pf_mailbox_put(const struct pf_process_row *row, const struct pf_report *report);

/* Replaces `report` with the leader's, if there is one, and adds the table. */
void pf_mailbox_get(struct pf_report *report);

/* Both need it closed. The first tells the head that this process's last report is on its way. With the
 * second the head waits for those, and after a signal for the others to get theirs. */
void pf_mailbox_announce_end(void);
void pf_mailbox_await_ends(bool after_signal);
