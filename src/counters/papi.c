#include "counters/papi.h"

#include "base/library.h"
#include "base/spelling.h"
#include "counters/perf_counter.h"
#include "counters/tlb_events.h"

#include <dlfcn.h>
#include <string.h>

#if PF_HAVE_PAPI
#include <papi.h>
#include <stdlib.h>

/* What we need of libpfm, which PAPI brings along. Its header is not among PAPI's. */
struct pfm_perf_argument {
    struct perf_event_attr *attributes;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};
struct pfm_pmu_info {
    const char *name, *description;
    size_t size;
    int pmu, type, event_count, first_event, max_encoding, counters, fixed_counters;
    unsigned present : 1;
};
struct pfm_event_info {
    const char *name, *description, *equivalent;
    size_t size;
    uint64_t code;
    int pmu, data_type, index, attribute_count, reserved, flags;
};
enum { PFM_USER_LEVEL = 8, PFM_FOR_PERF_EVENT = 2, PFM_UNCORE = 2, PFM_MAX_PMUS = 1024 };
int pfm_get_os_event_encoding(const char *name, int levels, int system, void *argument);
int pfm_get_pmu_info(int pmu, struct pfm_pmu_info *out);
int pfm_get_event_info(int event, int system, struct pfm_event_info *out);
int pfm_get_event_next(int event);

/* clang-format off */
#define SYMBOLS(X) \
    X(PAPI_library_init) X(PAPI_disable_component) X(PAPI_num_components) X(PAPI_get_component_info) \
    X(PAPI_get_event_info) X(PAPI_create_eventset) X(PAPI_add_named_event) X(PAPI_cleanup_eventset) \
    X(PAPI_destroy_eventset) X(PAPI_strerror) X(PAPI_event_name_to_code) X(PAPI_event_code_to_name) \
    X(PAPI_enum_event) X(pfm_get_os_event_encoding) X(pfm_get_pmu_info) X(pfm_get_event_info) \
    X(pfm_get_event_next)
/* clang-format on */
static struct {
    SYMBOLS(PF_LIBRARY_POINTER)
} papi;
static void *handle;

/* PAPI turns its CPU component off on a CPU that libpfm does not know. libpfm still knows the kernel's
 * generic events then. */
static bool generic_only;

/* In this order: the preset, the event of the CPU's family, and these natives. But the TLB's presets come
 * last, unless the user has defined them. */
static const struct choice {
    int preset;
    const char *natives[2];
} choices[PF_EVENT_COUNT] = {
    [PF_EVENT_DTLB_MISSES] = {PAPI_TLB_DM,
                              {"perf::DTLB-LOAD-MISSES+perf::DTLB-STORE-MISSES", "perf::DTLB-LOAD-MISSES"}},
    [PF_EVENT_ITLB_MISSES] = {PAPI_TLB_IM, {"perf::ITLB-LOAD-MISSES"}},
    [PF_EVENT_PAGE_FAULTS] = {0, {"perf::PAGE-FAULTS"}},
    [PF_EVENT_L1D_MISSES] = {PAPI_L1_DCM, {"L1D:REPLACEMENT", "perf::L1-DCACHE-LOAD-MISSES"}},
    [PF_EVENT_CYCLES] = {PAPI_TOT_CYC, {"perf::CYCLES"}},
    [PF_EVENT_INSTRUCTIONS] = {PAPI_TOT_INS, {"perf::INSTRUCTIONS"}},
};

/* PAPI goes into a link namespace of its own, with its own libc. A program that uses PAPI then has a
 * different copy, and ours cannot touch the program's heap, or the state behind its strtok and random.
 * It is never shut down, because PAPI_shutdown sets SIGPROF to be ignored. */
static bool load(const char *file)
{
    static const char *const names[] = {SYMBOLS(PF_LIBRARY_NAME) NULL};
    handle = pf_library_load_apart(file, names, &papi);
    return handle != NULL;
}

/* Returns the version of the PAPI that it loaded, which PAPI_library_init insists on being told, or 0. */
static int load_any(void)
{
    static const int versions[] = {PAPI_VER_CURRENT,
                                   PAPI_VERSION_NUMBER(7, 2, 0, 0),
                                   PAPI_VERSION_NUMBER(7, 1, 0, 0),
                                   PAPI_VERSION_NUMBER(7, 0, 0, 0),
                                   PAPI_VERSION_NUMBER(6, 0, 0, 0),
                                   PAPI_VERSION_NUMBER(5, 7, 0, 0)};
    char file[32];
    for (size_t i = 0; i < PF_COUNT(versions); i++) {
        pf_format(file, sizeof file, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(versions[i]),
                  PAPI_VERSION_MINOR(versions[i]));
        if (load(file))
            return versions[i];
    }
    pf_format(file, sizeof file, "libpapi.so.%d", PAPI_VERSION_MAJOR(PAPI_VER_CURRENT));
    return load(file) || load("libpapi.so") ? PAPI_VER_CURRENT : 0;
}

bool pf_papi_loads(void)
{
    return handle || load_any();
}

void pf_papi_unload(void)
{
    if (handle)
        dlclose(handle);
    handle = NULL;
}

static enum pf_papi_state start(struct pf_text *detail)
{
    int version = load_any();
    if (!version)
        return PF_PAPI_MISSING;
    /* The first component counts the CPU. The others probe GPUs, networks and sensors, which takes time. */
    for (int i = 1; i < papi.PAPI_num_components(); i++)
        papi.PAPI_disable_component(i);
    int result = papi.PAPI_library_init(version);
    if (result != version) {
        const char *words = result == PAPI_EINVAL ? NULL : papi.PAPI_strerror(result);
        pf_text_add(detail, "%s", words ? words : "it is not the version that pagefit was built for");
        return PF_PAPI_FAILED;
    }
    const PAPI_component_info_t *cpu = papi.PAPI_get_component_info(0);
    pf_text_add(detail, "%s", cpu ? cpu->disabled_reason : "");
    return detail->length ? PF_PAPI_OFF : PF_PAPI_READY;
}

static bool encode(const char *name, struct perf_event_attr *out)
{
    *out = (struct perf_event_attr){.size = sizeof *out};
    struct pfm_perf_argument argument = {.attributes = out, .size = sizeof argument};
    return papi.pfm_get_os_event_encoding(name, PFM_USER_LEVEL, PFM_FOR_PERF_EVENT, &argument) == 0;
}

static bool is_encoded(const char *name)
{
    struct perf_event_attr event;
    return encode(name, &event);
}

static bool opens_as_generic(const struct perf_event_attr *event)
{
    struct pf_perf_counter counter;
    if (event->type >= PERF_TYPE_RAW || pf_perf_counter_open(event, 0, false, &counter) != 0)
        return false;
    pf_perf_counter_close(&counter);
    return true;
}

/* PAPI lists events that it cannot open, so the only test is to add the event to a set, which opens it. */
static bool add_term(int event_set, struct pf_slice term, struct perf_event_attr *out)
{
    char name[512];
    pf_format(name, sizeof name, "%.*s", PF_SLICE_ARGS(term));
    return encode(name, out) &&
           (generic_only ? opens_as_generic(out) : papi.PAPI_add_named_event(event_set, name) == PAPI_OK);
}

/* Opens the terms together as a test, and fills in `out`, whose weights are already set. */
static bool try_terms(const struct pf_slice *terms, size_t count, struct pf_derived_event *out)
{
    int event_set = PAPI_NULL;
    if (papi.PAPI_create_eventset(&event_set) != PAPI_OK)
        return false;
    bool works = true;
    struct pf_text name = PF_TEXT(out->name);
    for (size_t i = 0; works && i < count; i++) {
        works = add_term(event_set, terms[i], &out->terms[i]);
        double size = out->weights[i] < 0 ? -out->weights[i] : out->weights[i];
        pf_text_add(&name, "%s", out->weights[i] < 0 ? " - " : i ? "+" : "");
        if (size > 1)
            pf_text_add(&name, "%.0f*", size);
        pf_text_add(&name, "%.*s", PF_SLICE_ARGS(terms[i]));
        if (size > 0 && size < 1)
            pf_text_add(&name, "/%.0f", 1 / size);
    }
    papi.PAPI_cleanup_eventset(event_set);
    papi.PAPI_destroy_eventset(&event_set);
    out->term_count = works ? count : 0;
    return works;
}

/* `sum` is native events joined by "+". */
static bool try_sum(struct pf_slice sum, struct pf_derived_event *out)
{
    struct pf_slice terms[PF_MAX_TERMS];
    size_t count = 0;
    while (count < PF_MAX_TERMS && pf_slice_split(&sum, "+", &terms[count]))
        out->weights[count++] = 1;
    return try_terms(terms, count, out);
}

static bool try_preset(int preset, struct pf_derived_event *out)
{
    /* Later versions of PAPI add members at the end. It is too large for a small thread's stack. */
    static union {
        PAPI_event_info_t info;
        char room[4 * sizeof(PAPI_event_info_t)];
    } buffer;
    const PAPI_event_info_t *info = &buffer.info;
    if (papi.PAPI_get_event_info(preset, &buffer.info) != PAPI_OK || !info->count)
        return false;
    if (!pf_derived_event_weights(info->derived, info->postfix, info->count, out->weights)) {
        out->missing = PF_MISSING_FORMULA;
        return false;
    }
    struct pf_slice terms[PF_MAX_TERMS];
    for (unsigned i = 0; i < info->count; i++)
        terms[i] = pf_slice_of(info->name[i]);
    return try_terms(terms, info->count, out);
}

static void try_candidate(int preset, const char *sum, struct pf_derived_event *out)
{
    static struct pf_derived_event candidate;
    if (out->term_count && !out->reads_zero)
        return;
    bool opens = sum ? try_sum(pf_slice_of(sum), &candidate) : preset && try_preset(preset, &candidate);
    candidate.reads_zero = opens && !pf_derived_event_counts(&candidate);
    if (opens && (!candidate.reads_zero || !out->term_count))
        *out = candidate;
}

/* Takes the first candidate that counts the test workload. Failing that, the first that opens, which may
 * still count in a longer run. */
static void choose_standard(size_t event, struct pf_derived_event *out)
{
    const struct choice *choice = &choices[event];
    bool preset_is_last = event <= PF_EVENT_ITLB_MISSES && !secure_getenv("PAPI_CSV_EVENT_FILE");
    try_candidate(preset_is_last ? 0 : choice->preset, NULL, out);
    for (const struct pf_tlb_family *family = pf_tlb_families; family->pmus; family++)
        try_candidate(0, family->events[event], out);
    for (size_t i = 0; i < PF_COUNT(choice->natives); i++)
        try_candidate(0, choice->natives[i], out);
    try_candidate(preset_is_last ? choice->preset : 0, NULL, out);
}

/* With its CPU component off, PAPI still knows the names of the presets. */
static void choose_extra(struct pf_slice typed, enum pf_papi_state state, struct pf_derived_event *out)
{
    char name[512];
    int code = 0;
    pf_format(name, sizeof name, "%.*s", PF_SLICE_ARGS(typed));
    if (state == PF_PAPI_READY || (state == PF_PAPI_OFF && strncasecmp(name, "PAPI_", 5) == 0)) {
        if (papi.PAPI_event_name_to_code(name, &code) != PAPI_OK)
            out->missing = PF_MISSING_NAME;
        else if (state == PF_PAPI_READY && IS_NATIVE(code))
            try_sum(typed, out);
        else if (state == PF_PAPI_READY)
            try_preset(code, out);
    } else if (generic_only && is_encoded(name)) {
        try_sum(typed, out);
    } else if (generic_only) {
        out->missing = PF_MISSING_NAME;
    }
    pf_derived_event_include_kernel(out);
}

void pf_papi_choose(size_t standard, const char *extra, struct pf_papi_result *out)
{
    struct pf_text detail = PF_TEXT(out->detail);
    out->state = start(&detail);
    generic_only = out->state == PF_PAPI_OFF && is_encoded("perf::PAGE-FAULTS");
    for (size_t event = 0; (out->state == PF_PAPI_READY || generic_only) && event < standard; event++)
        choose_standard(event, &out->events[event]);
    size_t event = standard;
    for (struct pf_slice rest = pf_slice_of(extra), name; pf_slice_split(&rest, ",", &name);)
        if (name.length && event < PF_MAX_EVENTS)
            choose_extra(name, out->state, &out->events[event++]);
}

struct event_guess {
    struct pf_guess guess;
    char best[PAPI_HUGE_STR_LEN];
};

static void consider(struct event_guess *search, const char *name)
{
    pf_guess_consider(&search->guess, name);
    if (search->guess.best == name) {
        pf_format(search->best, sizeof search->best, "%s", name);
        search->guess.best = search->best;
    }
}

static void consider_presets(struct event_guess *search)
{
    char name[PAPI_HUGE_STR_LEN];
    int code = PAPI_PRESET_MASK;
    for (int step = PAPI_ENUM_FIRST; papi.PAPI_enum_event(&code, step) == PAPI_OK; step = PAPI_ENUM_EVENTS)
        if (papi.PAPI_event_code_to_name(code, name) == PAPI_OK)
            consider(search, name);
}

/* The list is libpfm's. PAPI's own is empty on a CPU that it does not know, and in PAPI 7.0 on Zen 4 too. */
static void consider_natives(struct event_guess *search)
{
    for (int id = 0; id < PFM_MAX_PMUS; id++) {
        struct pfm_pmu_info pmu = {0};
        if (papi.pfm_get_pmu_info(id, &pmu) != 0 || !pmu.present || pmu.type == PFM_UNCORE)
            continue;
        for (int index = pmu.first_event; index >= 0; index = papi.pfm_get_event_next(index)) {
            struct pfm_event_info event = {0};
            if (papi.pfm_get_event_info(index, PFM_FOR_PERF_EVENT, &event) != 0)
                continue;
            char full_name[PAPI_HUGE_STR_LEN];
            pf_format(full_name, sizeof full_name, "%s::%s", pmu.name, event.name);
            consider(search, event.name);
            consider(search, full_name);
        }
    }
}

void pf_papi_guess(struct pf_slice typed, struct pf_text *out)
{
    struct event_guess search = {.guess.typed = typed};
    consider_presets(&search);
    consider_natives(&search);
    /* Event names share long prefixes, so only the edit distance counts. A known event that lacks its unit
     * mask is not a misspelling. */
    if (search.guess.best && search.guess.distance <= 2 &&
        (strlen(search.best) != typed.length || strncasecmp(search.best, typed.data, typed.length) != 0))
        pf_text_add(out, "%s", search.best);
}

#else

bool pf_papi_loads(void)
{
    return false;
}

void pf_papi_unload(void)
{
}

void pf_papi_choose(size_t standard, const char *extra, struct pf_papi_result *out)
{
    (void)standard, (void)extra;
    out->state = PF_PAPI_MISSING;
}

void pf_papi_guess(struct pf_slice typed, struct pf_text *out)
{
    (void)typed, (void)out;
}

#endif
