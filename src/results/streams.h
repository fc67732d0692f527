/* Where the head of a job writes its summary and report: to the files that it started with, even if the
 * program has closed their descriptors or reused the numbers. It holds no copy while the program runs, since
 * that would keep a pipe or a terminal open. Nothing here allocates. */
#pragma once

/* Notes what standard error is, and `report_fd` unless that is -1. */
void pf_streams_remember(int report_fd);
/* For the start of exit, whose handlers may close them. */
void pf_streams_hold(void);

/* A descriptor for what had this number, or a negative value if that is out of reach. */
int pf_stream(int number);

void pf_streams_after_fork_in_child(void);
