#include "cli/doctor/print.h"
#include "report/words.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 100 };

static void start_row(const char *label)
{
    printf("  %-14s", label);
}

PF_PRINTF(2, 3) static void row(const char *label, const char *format, ...)
{
    start_row(label);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void print_kernel(const struct pf_doctor_kernel *kernel)
{
    row("kernel", "Linux %s on %s", kernel->release, kernel->architecture);
    row("kernel calls", "MADV_COLLAPSE %s, MADV_POPULATE_WRITE %s, mremap of hugetlb %s",
        kernel->collapse ? "yes" : "no", kernel->populate ? "yes" : "no",
        kernel->moves_hugetlb ? "yes" : "no");
    if (!kernel->read_before_write && kernel->collapse)
        row("", "arrays read before their first write get no THP by themselves; pagefit collapses them");
}

static void print_topology(const struct pf_doctor_machine *machine)
{
    const struct pf_doctor_topology *found = &machine->trials.topology;
    if (found->trouble)
        row("topology", "unavailable: %s", found->trouble);
    else
        row("topology", "%u package%s, %u NUMA node%s, %u core%s, %u CPU%s", found->packages,
            plural(found->packages), found->nodes, plural(found->nodes), found->cores, plural(found->cores),
            found->cpus, plural(found->cpus));
    row("balancing", "NUMA balancing is %s", machine->settings.numa_balancing ? "on" : "off");
}

static void print_libraries(const struct pf_doctor_trials *trials)
{
    start_row("libraries");
    for (size_t i = 0; i < PF_DOCTOR_LIBRARY_COUNT; i++)
        printf("%s%s %s", i ? ", " : "", trials->libraries[i].name,
               trials->libraries[i].loads ? "yes" : "no");
    putchar('\n');
}

static void print_counters(const struct pf_counts *counts)
{
    static const char *const labels[PF_BASIC_EVENTS] = {"DTLB misses", "ITLB misses", "page faults"};
    bool explained = false;
    for (int event = 0; event < PF_BASIC_EVENTS; event++) {
        const struct pf_count *count = &counts->of[event];
        if (count->available)
            row(labels[event], "%s%s in a trial, from %s", count->inferred ? "about " : "",
                pf_count_word(count->value).text, count->event);
        else
            row(labels[event], "unavailable%s%s", explained ? "" : ": ",
                explained ? "" : counts->unavailable);
        explained |= !count->available;
    }
}

/* One row for each mode that some size has. */
static void print_thp(const struct pf_doctor_settings *settings)
{
    const struct pf_page_sizes *sizes = &settings->sizes;
    if (!sizes->pmd) {
        row("THP", "not in this kernel");
        return;
    }
    const char *label = "THP";
    for (int mode = PF_THP_ALWAYS; mode >= PF_THP_NEVER; mode--) {
        char buffer[200];
        struct pf_text list = PF_TEXT(buffer);
        for (size_t i = sizes->thp_count; i--;)
            if ((int)sizes->thp[i].mode == mode)
                pf_text_add(&list, "%s%s", list.length ? ", " : "", pf_size_word(sizes->thp[i].size).text);
        if (list.length) {
            row(label, "%s: %s", buffer, pf_thp_mode_name(mode));
            label = "";
        }
    }
    row("", "defrag: %s; shared memory: %s%s", settings->thp_defrag, sizes->shmem_thp ? "on" : "off",
        sizes->thp_disabled ? "; disabled for this process" : "");
}

static void print_limits(const struct pf_doctor_settings *settings)
{
    const char *label = "cgroup limits";
    for (size_t i = 0; i < settings->pools.count; i++) {
        const struct pf_hugetlb_limit *limit = &settings->limits[i];
        if (!limit->file[0])
            continue;
        row(label, "%s pages: %s, with %s left (%s)", pf_size_word(settings->pools.of[i].page_size).text,
            pf_bytes_word(limit->limit).text, pf_bytes_word(limit->room).text, limit->file);
        label = "";
    }
    if (*label)
        row(label, settings->limits[0].hidden ? "none in sight; a container may hide some" : "none");
}

static void print_hugetlb(const struct pf_doctor_machine *machine)
{
    const struct pf_doctor_settings *settings = &machine->settings;
    for (size_t i = 0; i < settings->mount_count; i++) {
        const struct pf_doctor_mount *mount = &settings->mounts[i];
        row(i ? "" : "hugetlbfs", "%s: %s pages, %swritable", mount->path,
            pf_size_word(mount->page_size).text, mount->writable ? "" : "not ");
    }
    if (!settings->mount_count)
        row("hugetlbfs", "not mounted");
    print_limits(settings);
    row("SysV segments", "you may %sput them on hugetlb pages (vm.hugetlb_shm_group is %ld)",
        machine->trials.hugetlb_shm_denied ? "not " : "", settings->shm_group);
}

static void print_machine(const struct pf_doctor_machine *machine)
{
    const struct pf_doctor_settings *settings = &machine->settings;
    puts("Machine");
    print_kernel(&machine->trials.kernel);
    print_topology(machine);
    print_libraries(&machine->trials);
    print_counters(&machine->trials.counts);

    puts("\nPages");
    row("base", "%s%s", pf_size_word(settings->sizes.base).text,
        settings->sizes.sliced ? ", on a hash MMU" : "");
    print_thp(settings);
    if (settings->pools.count)
        print_hugetlb(machine);
    puts("\nhugetlb pools");
    pf_pools_print(&settings->pools, "  ");
}

/* The text starts after "  - ". */
static void print_wrapped(const char *text)
{
    while (strlen(text) > WIDTH - 4) {
        const char *blank = memrchr(text, ' ', WIDTH - 3);
        if (!blank)
            break;
        printf("%.*s\n    ", (int)(blank - text), text);
        text = blank + 1;
    }
    puts(text);
}

static void print_gaps(const struct pf_gaps *gaps, bool optional, const char *heading)
{
    for (const struct pf_gap *gap = gaps->of; gap < gaps->of + gaps->count; gap++) {
        if (gap->optional != optional)
            continue;
        printf("%s  - ", heading);
        heading = "";
        print_wrapped(gap->problem);
        if (gap->command[0])
            printf("      %s\n", gap->command);
    }
}

static void print_verdict(const struct pf_doctor_settings *settings)
{
    struct pf_backing pages = pf_doctor_default_pages(settings);
    if (pages.source != PF_SOURCE_BASE)
        printf("\nAs the machine is now, 'pagefit run' gives a job %s pages, from %s.\n",
               pf_size_word(pages.page_size).text,
               pages.source == PF_SOURCE_THP ? "THP" : "the hugetlb pool");
    else
        puts("\nAs the machine is now, 'pagefit run' can give a job no large pages.");
}

static void print_fits(const struct pf_doctor_program *program)
{
    static const char *const labels[PF_REGION_COUNT] = {
        [PF_REGION_TEXT] = "text", [PF_REGION_DATA] = ".data", [PF_REGION_BSS] = ".bss"};
    putchar('\n');
    start_row("");
    printf("%10s", "Size");
    for (size_t i = 0; i < program->page_size_count; i++)
        printf("  %5s pages", pf_size_word(program->page_sizes[i]).text);
    putchar('\n');
    for (size_t at = 0; at < PF_DOCTOR_REGION_COUNT; at++) {
        const struct pf_doctor_region *region = &program->regions[at];
        start_row(labels[region->kind]);
        printf("%10s", pf_bytes_word(region->bytes).text);
        for (size_t i = 0; i < program->page_size_count; i++) {
            const struct pf_fit *fit = &region->fits[i];
            printf("  %11s", fit->least ? pf_bytes_word(fit->least).text : fit->most ? "by chance" : "-");
        }
        putchar('\n');
    }
    if (program->libraries_known)
        printf("  These are sums over the program and its %zu libraries.", program->library_count);
    else
        fputs("  Libraries are not counted.", stdout);
    puts(" Only whole, aligned pages count,\n  at the worst load address.");
}

static void print_preload(const struct pf_program *program)
{
    if (program->barrier) {
        char buffer[3 * PATH_MAX];
        struct pf_text why = PF_TEXT(buffer);
        pf_program_describe_barrier(program, &why);
        row("preload", "no: %s. %s", buffer, pf_barrier_fix(program->barrier));
    } else {
        row("preload", program->is_elf ? "yes" : "unknown: it cannot be read, or is not an ELF file");
    }
}

static void print_program(const struct pf_doctor_program *found)
{
    const struct pf_program *program = &found->program;
    printf("\nProgram %s\n", program->path);
    if (program->is_script)
        row("script", "what follows is about %s; the programs that it starts get pagefit too",
            program->binary);
    print_preload(program);
    if (found->missing_library[0])
        row("libraries", "%s is not found, so the program will not start; check LD_LIBRARY_PATH",
            found->missing_library);
    if (program->is_elf) {
        if (found->openmp)
            row("OpenMP", "%s, in %s", found->openmp, found->openmp_file);
        else
            row("OpenMP", "no runtime is linked; the program may load one later");
    }
    if (program->is_elf && !program->barrier) {
        if (found->malloc_file[0])
            row("malloc", "its own, in %s; pagefit leaves that heap alone", found->malloc_file);
        else
            row("malloc", "the C library's, so the heap can go on large pages");
        print_fits(found);
    }
    if (found->command[0])
        printf("\n  Try: %s\n", found->command);
}

void pf_doctor_print_text(const struct pf_doctor_machine *machine, const struct pf_gaps *gaps,
                          const struct pf_doctor_program *program, json_t *options)
{
    print_machine(machine);
    pf_doctor_print_options(options);
    print_gaps(gaps, false, "\nGaps\n");
    print_gaps(gaps, true, "\nOptional: a plain 'pagefit run' needs none of these\n");
    print_verdict(&machine->settings);
    if (program)
        print_program(program);
}
