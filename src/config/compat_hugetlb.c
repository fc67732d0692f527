/* The variables of libhugetlbfs. */
#include "config/sources.h"

#include "config/values.h"

#include <string.h>

enum {
    HEAP = 1U << PF_REGION_HEAP,
    SHM = 1U << PF_REGION_SHM,
    READ_ONLY = 1U << PF_REGION_TEXT,
    WRITABLE = 1U << PF_REGION_DATA | 1U << PF_REGION_BSS,
};

/* The variable that is being parsed. */
struct setting {
    struct pf_reading *reading;
    const char *name;
    struct pf_slice value;
    struct pf_text why;
};

static void switch_on(struct setting *setting, unsigned regions, size_t page_size, enum pf_source source)
{
    struct pf_config *config = setting->reading->config;
    for (enum pf_region region = 0; region < PF_REGION_COUNT; region++)
        if (regions >> region & 1)
            config->choice[region] = (struct pf_page_choice){page_size, source};
    config->regions |= regions;
    pf_reading_changed(setting->reading, PF_OPTION_PAGES, setting->name, true);
    pf_reading_changed(setting->reading, PF_OPTION_SOURCE, setting->name, true);
    pf_reading_changed(setting->reading, PF_OPTION_REGIONS, setting->name, true);
}

/* Puts the regions on the default hugetlb pool, or switches them off. */
static void switch_regions(struct setting *setting, unsigned regions, bool on)
{
    if (on) {
        switch_on(setting, regions, PF_PAGES_AUTO, PF_SOURCE_HUGETLB);
    } else {
        setting->reading->config->regions &= ~regions;
        pf_reading_changed(setting->reading, PF_OPTION_REGIONS, setting->name, true);
    }
}

static void keep_heap(struct setting *setting, bool keep)
{
    setting->reading->config->keep_heap = keep;
    pf_reading_changed(setting->reading, PF_OPTION_KEEP_HEAP, setting->name, false);
}

static bool refuse(struct setting *setting, const char *choices)
{
    pf_text_add(&setting->why, "use %s", choices);
    return false;
}

static bool read_default_size(struct setting *setting)
{
    return pf_parse_page_size(setting->reading, setting->value, &setting->reading->default_hugetlb,
                              &setting->why);
}

static bool read_morecore(struct setting *setting)
{
    bool on;
    size_t size;
    if (pf_parse_bool(setting->value, &on) == 0)
        switch_regions(setting, HEAP, on);
    else if (pf_slice_is(setting->value, "thp"))
        switch_on(setting, HEAP, PF_PAGES_AUTO, PF_SOURCE_THP);
    else if (pf_parse_size(setting->value, &size) != 0)
        return refuse(setting, "yes, no, thp, or a page size such as 2M");
    else if (pf_parse_page_size(setting->reading, setting->value, &size, &setting->why))
        switch_on(setting, HEAP, size, PF_SOURCE_HUGETLB);
    else
        return false;
    setting->reading->config->morecore = true;
    return true;
}

static bool read_shrink(struct setting *setting)
{
    bool shrink;
    if (pf_parse_bool(setting->value, &shrink) != 0)
        return refuse(setting, "yes or no");
    keep_heap(setting, !shrink);
    setting->reading->config->shrink_heap = shrink;
    return true;
}

static bool read_force_elfmap(struct setting *setting)
{
    bool on;
    struct pf_variable segments;
    struct pf_slice value = setting->value;
    value.length -= value.data[value.length - 1] == '+'; /* as Cray's modules write it */
    if (pf_parse_bool(value, &on) != 0)
        return refuse(setting, "yes or no");
    /* pagefit needs no relink, so this matters only if HUGETLB_ELFMAP does not name the segments. */
    if (on && !pf_variable_get(setting->reading, "HUGETLB_ELFMAP", &segments))
        switch_regions(setting, READ_ONLY | WRITABLE, true);
    return true;
}

/* The regions that R, W, RW or WR stands for, or 0. */
static unsigned segment_regions(struct pf_slice letters)
{
    if (pf_slice_is(letters, "rw") || pf_slice_is(letters, "wr"))
        return READ_ONLY | WRITABLE;
    if (pf_slice_is(letters, "r"))
        return READ_ONLY;
    return pf_slice_is(letters, "w") ? WRITABLE : 0;
}

static bool read_segments(struct setting *setting, bool apply)
{
    struct pf_slice list = setting->value;
    for (struct pf_slice item, letters; pf_slice_split(&list, ":,", &item);) {
        size_t size = PF_PAGES_AUTO;
        if (!item.length)
            continue;
        pf_slice_split(&item, "=", &letters);
        if (!segment_regions(letters))
            return refuse(setting, "R, W, RW or no; each letter may have a size, as in R=2M:W=1G");
        if (item.data && !pf_parse_page_size(setting->reading, pf_slice_trim(item), &size, &setting->why))
            return false;
        if (apply)
            switch_on(setting, segment_regions(letters), size, PF_SOURCE_HUGETLB);
    }
    return true;
}

static bool read_elfmap(struct setting *setting)
{
    bool on;
    if (pf_parse_bool(setting->value, &on) != 0)
        return read_segments(setting, false) && read_segments(setting, true);
    switch_regions(setting, READ_ONLY | WRITABLE, on);
    return true;
}

static bool read_shm(struct setting *setting)
{
    bool on;
    if (pf_parse_bool(setting->value, &on) != 0)
        return refuse(setting, "yes or no");
    switch_regions(setting, SHM, on);
    return true;
}

static bool read_path(struct setting *setting)
{
    if (!pf_mount_type.parse(setting->reading, setting->value, &setting->why))
        return false;
    pf_reading_changed(setting->reading, PF_OPTION_MOUNT, setting->name, false);
    return true;
}

static struct pf_slice base_name(struct pf_slice path)
{
    const char *slash = memrchr(path.data, '/', path.length);
    return slash ? (struct pf_slice){slash + 1, (size_t)(path.data + path.length - slash - 1)} : path;
}

static bool read_restrict_exe(struct setting *setting)
{
    struct pf_slice program = base_name(pf_slice_of(setting->reading->program)), list = setting->value;
    bool named = false;
    for (struct pf_slice name; !named && pf_slice_split(&list, ":", &name);) {
        name = base_name(name);
        named = name.length == program.length && memcmp(name.data, program.data, name.length) == 0;
    }
    setting->reading->config->excluded = named ? NULL : "HUGETLB_RESTRICT_EXE does not name it";
    return true;
}

static void set_verbosity(struct setting *setting, enum pf_verbosity verbosity)
{
    setting->reading->config->verbosity = verbosity;
    pf_reading_changed(setting->reading, PF_OPTION_QUIET, setting->name, false);
    pf_reading_changed(setting->reading, PF_OPTION_VERBOSE, setting->name, false);
}

/* Its levels are 1 for errors, 2 for warnings, 3 for information and 4 for debugging. */
static bool read_verbose(struct setting *setting)
{
    uint64_t level;
    if (pf_parse_uint(setting->value, &level) != 0)
        return refuse(setting, "a number from 0 to 99");
    set_verbosity(setting, level == 0 ? PF_QUIET : level < 3 ? PF_NORMAL : PF_VERBOSE);
    return true;
}

/* Any value but a plain "no" switches it on. */
static bool is_on(struct pf_slice value)
{
    bool on;
    return pf_parse_bool(value, &on) != 0 || on;
}

static bool read_debug(struct setting *setting)
{
    if (is_on(setting->value))
        set_verbosity(setting, PF_VERBOSE);
    return true;
}

/* In the order in which they apply. A variable with neither `read` nor `declined` asks for pagefit's normal
 * behaviour. */
static const struct known_variable {
    const char *name;
    bool (*read)(struct setting *setting);
    const char *declined; /* why it is ignored */
} known[] = {
    {"HUGETLB_DEFAULT_PAGE_SIZE", read_default_size, NULL},
    {"HUGETLB_MORECORE", read_morecore, NULL},
    {"HUGETLB_MORECORE_SHRINK", read_shrink, NULL},
    {"HUGETLB_FORCE_ELFMAP", read_force_elfmap, NULL},
    {"HUGETLB_ELFMAP", read_elfmap, NULL},
    {"HUGETLB_SHM", read_shm, NULL},
    {"HUGETLB_PATH", read_path, NULL},
    {"HUGETLB_RESTRICT_EXE", read_restrict_exe, NULL},
    {"HUGETLB_VERBOSE", read_verbose, NULL},
    {"HUGETLB_DEBUG", read_debug, NULL},
    {"HUGETLB_NO_PREFAULT", NULL, NULL},
    {"HUGETLB_NO_RESERVE", NULL, "pages are always reserved, so that a shortage cannot kill the job"},
    {"HUGETLB_MORECORE_HEAPBASE", NULL, "the heap has no fixed address"},
    {"HUGETLB_SHARE", NULL, "each process has its own copy of remapped text"},
    {"HUGETLB_MINIMAL_COPY", NULL, "pagefit copies just the pages that hold data"},
};

static bool is_known(struct pf_slice name)
{
    for (size_t i = 0; i < PF_COUNT(known); i++)
        if (name.length == strlen(known[i].name) && memcmp(name.data, known[i].name, name.length) == 0)
            return true;
    return false;
}

static void read_known(struct pf_reading *reading, const struct known_variable *row)
{
    struct pf_variable variable;
    if (!pf_variable_get(reading, row->name, &variable))
        return;
    char reason[300];
    struct setting setting = {reading, row->name, variable.value, PF_TEXT(reason)};
    if (row->declined)
        pf_reading_problem(reading, PF_PROBLEM_IGNORED, "%s is ignored: %s. You can remove it.", row->name,
                           row->declined);
    else if (row->read && !row->read(&setting))
        pf_reading_reject(reading, variable.entry, reason);
}

void pf_read_hugetlb_variables(struct pf_reading *reading)
{
    bool any = false;
    struct pf_variable variable;
    for (char *const *cursor = reading->envp; pf_variable_next(&cursor, "HUGETLB_", &variable); any = true)
        if (!is_known(variable.name))
            pf_reading_problem(
                reading, PF_PROBLEM_IGNORED,
                "%.*s is ignored: pagefit does not know it. 'man pagefit' lists those that it does.",
                PF_SLICE_ARGS(variable.name));
    for (size_t i = 0; any && i < PF_COUNT(known); i++)
        read_known(reading, &known[i]);
}
