/* How reports spell their figures. Nothing here allocates or depends on the locale. */
#pragma once

#include "base/cpuset.h"
#include "report/report.h"

/* "97%". Only all of `whole` reads as 100%, and only none of it as 0%. */
struct pf_word pf_percent_word(uint64_t part, uint64_t whole);

/* "12,345", and from a hundred million on "123.4 M". */
struct pf_word pf_count_word(uint64_t count);

/* "0.25 s", "2 min 5 s", "3 h 20 min". */
struct pf_word pf_duration_word(uint64_t milliseconds);

/* "SIGTERM", or "signal 40". */
struct pf_word pf_signal_word(unsigned signal);

/* A kind of memory: the JSON's key, and the summary's words. */
extern const struct pf_memory_name {
    const char *key, *words;
} pf_memory_kinds[PF_MEMORY_KINDS];

/* "info", "warning" or "fallback". */
const char *pf_note_level_name(enum pf_note_level level);

/* Replaces control characters and bytes that are not UTF-8 with '?'. File names can hold both, and a text
 * that was cut to fit its field can end in half a character. */
void pf_report_make_printable(char *string);

/* Says in one short phrase, however many threads there are, where they ran. There is at least one. */
void pf_report_describe_threads(const struct pf_report_binding *binding, struct pf_text *out);

/* Adds a set in list form, cut short with "..." if it is long. */
void pf_report_add_list(const struct pf_cpuset *set, struct pf_text *out);

/* The union of the threads' masks, or of the CPUs that they were `seen` on. */
void pf_report_gather_cpus(const struct pf_report_binding *binding, bool seen, struct pf_cpuset *out);

/* Adds `before`, a blank, and "CPU 3" or "CPUs 0-3" if `noun` is "CPU". An empty set adds nothing. */
void pf_report_add_set(const char *before, const char *noun, const struct pf_cpuset *set,
                       struct pf_text *out);

/* The one CPU that a thread may use, or -1 if it has several. */
int pf_report_only_cpu(const struct pf_report_thread *thread);
