#include "counters/derived_event.h"

#include "counters/perf_counter.h"
#include "os/page_sizes.h"
#include "os/vm.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

/* A weight for each term, and then a constant. */
enum { CONSTANT = PF_MAX_TERMS };
struct sum {
    double of[CONSTANT + 1];
};

static bool is_constant(const struct sum *sum)
{
    for (size_t i = 0; i < CONSTANT; i++)
        if (sum->of[i] != 0)
            return false;
    return true;
}

static bool read_operand(struct pf_slice word, size_t count, struct sum *out)
{
    uint64_t number = 0;
    bool is_term = word.data[0] == 'N';
    if (pf_parse_uint((struct pf_slice){word.data + is_term, word.length - is_term}, &number) != 0 ||
        (is_term && number >= count))
        return false;
    *out = (struct sum){0};
    out->of[is_term ? number : CONSTANT] = is_term ? 1 : (double)number;
    return true;
}

static bool apply(char operation, struct sum *left, struct sum right)
{
    if (operation == '*' && is_constant(left)) {
        struct sum factor = *left;
        *left = right;
        right = factor;
    }
    bool adds = operation == '+' || operation == '-';
    if (!adds && (!is_constant(&right) || (operation == '/' && right.of[CONSTANT] == 0)))
        return false;
    for (size_t i = 0; i <= CONSTANT; i++) {
        if (adds)
            left->of[i] += operation == '+' ? right.of[i] : -right.of[i];
        else
            left->of[i] *= operation == '*' ? right.of[CONSTANT] : 1 / right.of[CONSTANT];
    }
    return true;
}

static bool formula_weights(const char *postfix, size_t count, double weights[PF_MAX_TERMS])
{
    struct sum stack[2 * PF_MAX_TERMS];
    size_t depth = 0;
    for (struct pf_slice rest = pf_slice_of(postfix), word; pf_slice_split(&rest, "|", &word);) {
        if (word.length == 1 && strchr("+-*/", word.data[0])) {
            if (depth < 2 || !apply(word.data[0], &stack[depth - 2], stack[depth - 1]))
                return false;
            depth--;
        } else if (word.length && (depth == PF_COUNT(stack) || !read_operand(word, count, &stack[depth++]))) {
            return false;
        }
    }
    if (depth != 1 || stack[0].of[CONSTANT] != 0)
        return false;
    memcpy(weights, stack[0].of, count * sizeof *weights);
    return true;
}

bool pf_derived_event_weights(const char *derived, const char *postfix, size_t count,
                              double weights[PF_MAX_TERMS])
{
    if (count > PF_MAX_TERMS)
        return false;
    if (strcmp(derived, "DERIVED_POSTFIX") == 0 || strcmp(derived, "DERIVED_INFIX") == 0)
        return formula_weights(postfix, count, weights);
    bool subtracts = strcmp(derived, "DERIVED_SUB") == 0;
    for (size_t i = 0; i < count; i++)
        weights[i] = i && subtracts ? -1 : 1;
    return subtracts || strcmp(derived, "NOT_DERIVED") == 0 || strcmp(derived, "DERIVED_ADD") == 0;
}

static bool happens_in_kernel(const struct perf_event_attr *event)
{
    enum { CGROUP_SWITCHES = 11 }; /* not in headers before Linux 5.13 */
    return event->type == PERF_TYPE_TRACEPOINT ||
           (event->type == PERF_TYPE_SOFTWARE &&
            (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
             event->config == PERF_COUNT_SW_CPU_MIGRATIONS || event->config == CGROUP_SWITCHES));
}

void pf_derived_event_include_kernel(struct pf_derived_event *derived)
{
    for (size_t i = 0; i < derived->term_count; i++) {
        if (!happens_in_kernel(&derived->terms[i]))
            continue;
        struct pf_perf_counter counter;
        derived->terms[i].exclude_kernel = 0;
        int error = pf_perf_counter_open(&derived->terms[i], 0, false, &counter);
        if (!error) {
            pf_perf_counter_close(&counter);
        } else if (error == -EACCES || error == -EPERM) {
            derived->term_count = 0;
            derived->missing = PF_MISSING_PERMISSION;
        }
    }
}

/* Unmapping this many pages flushes the whole TLB, which causes ITLB misses too. */
static void provoke_events(void)
{
    enum { PAGES = 40 };
    size_t page = pf_os_base_page_size();
    char *start = NULL;
    if (pf_vm_map(NULL, PAGES * page, MAP_PRIVATE, -1, &start) != 0)
        return;
    volatile char *bytes = start;
    for (size_t i = 0; i < PAGES; i++)
        bytes[i * page] = 1;
    for (size_t i = 0; i < PAGES; i++)
        bytes[i * page]++;
    pf_vm_unmap(start, PAGES * page);
}

bool pf_derived_event_counts(const struct pf_derived_event *derived)
{
    struct pf_perf_counter counters[PF_MAX_TERMS];
    size_t opened = 0;
    while (opened < derived->term_count &&
           pf_perf_counter_open(&derived->terms[opened], 0, false, &counters[opened]) == 0)
        opened++;
    provoke_events();
    bool counts = false;
    for (size_t i = 0; i < opened; i++) {
        struct pf_perf_reading reading;
        counts |= pf_perf_counter_read(&counters[i], &reading) == 0 && reading.count;
        pf_perf_counter_close(&counters[i]);
    }
    return counts;
}
