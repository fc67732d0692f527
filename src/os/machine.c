#include "os/machine.h"

#include "base/cpuset.h"
#include "os/file.h"
#include "os/page_sizes.h"

struct processor {
    struct pf_text name, numbers;
};

/* The keys are those of x86-64, POWER and arm64. A virtual machine may report one model name for many CPU
 * generations, and arm64 reports none, so the family and model numbers are included. */
static bool read_first_processor(const char *line, void *context)
{
    struct processor *processor = context;
    struct pf_slice value = pf_slice_of(line), key;
    pf_slice_split(&value, ":", &key);
    value = pf_slice_trim(value);
    if (pf_slice_is(key, "model name") || pf_slice_is(key, "cpu"))
        pf_text_add(&processor->name, "%.*s", PF_SLICE_ARGS(value));
    else if (pf_slice_is(key, "cpu family") || pf_slice_is(key, "model") ||
             pf_slice_is(key, "CPU implementer") || pf_slice_is(key, "CPU part"))
        pf_text_add(&processor->numbers, "%s%.*s", processor->numbers.length ? "/" : "",
                    PF_SLICE_ARGS(value));
    return line[0] != '\0';
}

static void add_count(struct pf_text *out, const char *file, const char *noun)
{
    char list[256];
    struct pf_cpuset set = {0};
    bool known = pf_os_read(list, sizeof list, "/sys/devices/system/%s", file) > 0 &&
                 pf_cpuset_parse(pf_slice_of(list), &set) == 0;
    unsigned count = known ? pf_cpuset_count(&set) : 1;
    pf_text_add(out, ", %u %s%s", count, noun, count == 1 ? "" : "s");
}

void pf_os_machine_type(struct pf_text *out)
{
    char name[72], numbers[24];
    struct processor processor = {PF_TEXT(name), PF_TEXT(numbers)};
    pf_os_each_line("/proc/cpuinfo", read_first_processor, &processor);
    pf_text_add(out, "%s", name[0] ? name : "CPU");
    if (numbers[0])
        pf_text_add(out, " (%s)", numbers);
    add_count(out, "cpu/present", "CPU");
    add_count(out, "node/online", "node");
    pf_text_add(out, ", %s pages", pf_size_word(pf_os_base_page_size()).text);
}
