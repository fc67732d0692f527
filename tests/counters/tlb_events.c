/* Prints, for each PMU of the table that this libpfm has, the codes of the events that pagefit would take
 * there. */
#include "counters/tlb_events.h"
#include "base/parse.h"
#include "base/text.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct encoding {
    uint64_t *codes;
    char **full_name;
    size_t size;
    int count, index;
};

static int (*encode)(const char *name, int levels, int system, struct encoding *out);

static bool add_codes(const char *sum, struct pf_text *out)
{
    enum { USER_LEVEL = 8, FLAGS = 0xff0000 };
    for (struct pf_slice rest = pf_slice_of(sum), term; pf_slice_split(&rest, "+", &term);) {
        char name[256];
        uint64_t codes[8] = {0};
        pf_format(name, sizeof name, "%.*s", PF_SLICE_ARGS(term));
        if (encode(name, USER_LEVEL, 0, &(struct encoding){.codes = codes, .count = 8}) != 0)
            return false;
#ifndef __powerpc64__
        codes[0] &= 0x3ffffff & ~FLAGS;
#endif
        pf_text_add(out, "%s%" PRIx64, out->length ? "+" : "", codes[0]);
    }
    return true;
}

static int check(const struct pf_tlb_family *own, const char *pmu)
{
    setenv("LIBPFM_FORCE_PMU", pmu, 1);
    void *library = dlopen("libpfm.so.4", RTLD_NOW);
    if (!library)
        return 1;
    int (*initialize)(void) = dlsym(library, "pfm_initialize");
    encode = dlsym(library, "pfm_get_os_event_encoding");
    if (initialize() != 0)
        return 0;
    printf("%s", pmu);
    int status = 0;
    for (size_t event = 0; event < PF_EVENT_COUNT; event++) {
        char codes[64];
        const char *taken = NULL;
        for (const struct pf_tlb_family *family = pf_tlb_families; family->pmus && !taken; family++) {
            struct pf_text text = PF_TEXT(codes);
            taken = family->events[event] && add_codes(family->events[event], &text) ? family->events[event]
                                                                                     : NULL;
        }
        if (taken)
            printf(" %s", codes);
        status |= strcmp(taken ? taken : "", own->events[event] ? own->events[event] : "") != 0;
    }
    puts(status ? " differs" : "");
    return 0;
}

int main(void)
{
    for (const struct pf_tlb_family *family = pf_tlb_families; family->pmus; family++) {
        for (struct pf_slice rest = pf_slice_of(family->pmus), pmu; pf_slice_split(&rest, " ", &pmu);) {
            int status = 0;
            char name[32];
            pf_format(name, sizeof name, "%.*s", PF_SLICE_ARGS(pmu));
            if (fork() == 0)
                return check(family, name);
            if (wait(&status) < 0 || status)
                return 1;
        }
    }
    return 0;
}
