/* pagefit_bind and pagefit_bind_thread, whose contracts are in pagefit.h. */
#pragma once

int pf_api_bind(const char *policy);
int pf_api_bind_thread(const char *policy, int index, int count);
