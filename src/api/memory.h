/* The memory functions of pagefit.h, which has their contracts. */
#pragma once

#include <stddef.h>

int pf_api_alloc(size_t size, size_t page_size, int node, unsigned flags, void **out);
int pf_api_free(void *address);
int pf_api_shared_open(const char *name, size_t size, size_t page_size, unsigned flags, void **out);
int pf_api_shared_unlink(const char *name);
int pf_api_query(const void *address, size_t *page_size, int *source, int *node);
