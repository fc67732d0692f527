/* The pagefit_count_* functions. Their contracts are in pagefit.h. */
#pragma once

#include <pagefit/pagefit.h>

int pf_api_count_start(struct pagefit_count **out);
int pf_api_count_stop(struct pagefit_count *count);
int pf_api_count_get(const struct pagefit_count *count, int event, uint64_t *value);
const char *pf_api_count_unavailable(const struct pagefit_count *count);
void pf_api_count_free(struct pagefit_count *count);
