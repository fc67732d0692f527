/* Threads and pages on nodes, by the kernel's own calls. It shares no code with pagefit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

int node_count(void);

/* Pins the caller to the CPUs of a node. */
void run_on_node(int node);

/* The node of a page, or -1 if it is not there. */
int node_of(const void *address);

/* The share of a range that is on a node, from 0 to 100, by a look at about every 64 KiB. */
size_t percent_on(const void *start, size_t size, int node);

int current_node(void);

/* Whether this process has a ring for samples. */
bool is_sampled(void);

/* Far longer than anything takes to settle, even in a guest on a loaded machine. */
enum { PATIENCE_S = 240 };
