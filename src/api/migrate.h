/* The public functions that migrate pages. pagefit.h has their contracts. */
#pragma once

#include "base/util.h"

int pf_api_migrate_start(const char *tuning);
int pf_api_migrate_tune(const char *tuning);
int pf_api_migrate_watch(const void *address, size_t size);
int pf_api_migrate_get(int figure, uint64_t *value);
int pf_api_migrate_record(const char *path);
