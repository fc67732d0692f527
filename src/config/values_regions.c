/* The options whose values name regions: --pages, --source and --regions. */
#include "config/values.h"

#include "config/reading.h"

#include <sys/auxv.h>

enum { ALL_REGIONS = (1U << PF_REGION_API) - 1 };

/* ".bss" is how linkers spell it. */
static bool parse_region(struct pf_slice name, enum pf_region *out, struct pf_text *why)
{
    struct pf_slice bare = name;
    if (bare.length && bare.data[0] == '.')
        bare = (struct pf_slice){bare.data + 1, bare.length - 1};
    for (*out = 0; *out < PF_REGION_API; (*out)++)
        if (pf_slice_is(bare, pf_region_name(*out)))
            return true;
    pf_text_add(why, "'%.*s' is no region; use", PF_SLICE_ARGS(name));
    for (enum pf_region region = 0; region < PF_REGION_API; region++)
        pf_text_add(why, "%s %s",
                    !region                      ? ""
                    : region + 1 < PF_REGION_API ? ","
                                                 : " or",
                    pf_region_name(region));
    return false;
}

static bool parse_regions(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)
{
    unsigned regions = 0;
    bool any = false;
    for (struct pf_slice item; pf_slice_split(&value, ", \t", &item); any |= item.length != 0) {
        enum pf_region region;
        if (!item.length || pf_slice_is(item, "none"))
            continue;
        if (pf_slice_is(item, "all"))
            regions = ALL_REGIONS;
        else if (parse_region(item, &region, why))
            regions |= 1U << region;
        else
            return false;
    }
    if (any)
        reading->config->regions = regions | reading->named_regions;
    else
        pf_text_add(why, "the list is empty; use all, none, or a list such as heap,bss");
    return any;
}

static void format_regions(const struct pf_config *config, struct pf_text *out)
{
    const char *separator = "";
    for (enum pf_region region = 0; region < PF_REGION_API; region++) {
        if (pf_config_has_region(config, region)) {
            pf_text_add(out, "%s%s", separator, pf_region_name(region));
            separator = ",";
        }
    }
    if (!*separator)
        pf_text_add(out, "none");
}

const struct pf_option_type pf_regions_type = {.parse = parse_regions, .format = format_regions};

/* One member of a page choice. */
struct choice_field {
    bool (*parse)(const struct pf_reading *reading, struct pf_slice value, size_t *out, struct pf_text *why);
    void (*set)(struct pf_page_choice *choice, size_t value);
    struct pf_word (*word)(const struct pf_page_choice *choice);
};

/* Reads "VALUE,REGION=VALUE,...". The plain value is for the regions not named, wherever it stands. */
static bool parse_by_region(const struct choice_field *field, struct pf_reading *reading,
                            struct pf_slice list, struct pf_text *why)
{
    size_t values[PF_REGION_COUNT] = {0}, plain = 0;
    unsigned named = 0, plain_count = 0;
    for (struct pf_slice item, first; pf_slice_split(&list, ",", &item);) {
        enum pf_region region;
        if (!item.length)
            continue;
        pf_slice_split(&item, "=", &first);
        if (!item.data) {
            if (!field->parse(reading, first, &plain, why))
                return false;
            plain_count++;
        } else if (parse_region(first, &region, why) &&
                   field->parse(reading, pf_slice_trim(item), &values[region], why)) {
            named |= 1U << region;
        } else {
            return false;
        }
    }
    if (plain_count > 1 || (!plain_count && !named)) {
        pf_text_add(why, "give one value for all regions, and REGION=VALUE for those that differ");
        return false;
    }
    for (enum pf_region region = 0; region < PF_REGION_COUNT; region++)
        if (named >> region & 1 || plain_count)
            field->set(&reading->config->choice[region], named >> region & 1 ? values[region] : plain);
    reading->named_regions |= named;
    reading->config->regions |= named;
    return true;
}

/* The API's region cannot be named, so it holds the plain value. */
static void format_by_region(const struct choice_field *field, const struct pf_config *config,
                             struct pf_text *out)
{
    struct pf_word plain = field->word(&config->choice[PF_REGION_API]);
    pf_text_add(out, "%s", plain.text);
    for (enum pf_region region = 0; region < PF_REGION_API; region++) {
        struct pf_word own = field->word(&config->choice[region]);
        if (pf_config_has_region(config, region) && !pf_slice_is(pf_slice_of(own.text), plain.text))
            pf_text_add(out, ",%s=%s", pf_region_name(region), own.text);
    }
}

/* The page sizes of x86-64, arm64 and POWER, which are accepted without asking the kernel. */
static bool is_common_size(size_t size)
{
    static const size_t kib[] = {4, 16, 64, 2 << 10, 16 << 10, 32 << 10, 512 << 10, 1 << 20, 16 << 20};
    for (size_t i = 0; i < PF_COUNT(kib); i++)
        if (size == kib[i] * PF_KIB)
            return true;
    return false;
}

bool pf_parse_page_size(const struct pf_reading *reading, struct pf_slice value, size_t *out,
                        struct pf_text *why)
{
    size_t size = 0;
    if (pf_slice_is(value, "auto")) {
        size = PF_PAGES_AUTO;
    } else if (!pf_slice_is(value, "base") && pf_parse_size(value, &size) != 0) {
        pf_text_add(why, "'%.*s' is no page size; use auto, base, or a size such as 2M or 1G",
                    PF_SLICE_ARGS(value));
        return false;
    } else if (pf_slice_is(value, "base") || size == getauxval(AT_PAGESZ)) {
        size = PF_PAGES_BASE;
    } else if (!is_common_size(size) && !reading->checks->page_size(size, why)) {
        return false;
    }
    *out = size;
    return true;
}

static struct pf_word word_of(const char *text)
{
    struct pf_word word;
    pf_format(word.text, sizeof word.text, "%s", text);
    return word;
}

static void set_page_size(struct pf_page_choice *choice, size_t value)
{
    choice->page_size = value;
}

static struct pf_word page_size_word(const struct pf_page_choice *choice)
{
    if (choice->page_size == PF_PAGES_AUTO)
        return word_of("auto");
    return choice->page_size == PF_PAGES_BASE ? word_of("base") : pf_size_word(choice->page_size);
}

static const struct choice_field page_size_field = {pf_parse_page_size, set_page_size, page_size_word};

static bool parse_pages(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)
{
    return parse_by_region(&page_size_field, reading, value, why);
}

static void format_pages(const struct pf_config *config, struct pf_text *out)
{
    format_by_region(&page_size_field, config, out);
}

const struct pf_option_type pf_pages_type = {.parse = parse_pages, .format = format_pages, .by_region = true};

static bool parse_one_source(const struct pf_reading *reading, struct pf_slice value, size_t *out,
                             struct pf_text *why)
{
    (void)reading;
    if (pf_slice_is(value, "hugetlbfs"))
        value = pf_slice_of("hugetlb");
    for (*out = PF_SOURCE_AUTO; *out < PF_SOURCE_BASE; (*out)++)
        if (pf_slice_is(value, pf_source_name((enum pf_source) * out)))
            return true;
    pf_text_add(why, "'%.*s' is no source of pages; use auto, thp or hugetlb", PF_SLICE_ARGS(value));
    return false;
}

static void set_source(struct pf_page_choice *choice, size_t value)
{
    choice->source = (enum pf_source)value;
}

static struct pf_word source_word(const struct pf_page_choice *choice)
{
    return word_of(pf_source_name(choice->source));
}

static const struct choice_field source_field = {parse_one_source, set_source, source_word};

static bool parse_source(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)
{
    return parse_by_region(&source_field, reading, value, why);
}

static void format_source(const struct pf_config *config, struct pf_text *out)
{
    format_by_region(&source_field, config, out);
}

const struct pf_option_type pf_source_type = {
    .parse = parse_source, .format = format_source, .by_region = true};
