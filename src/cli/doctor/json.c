#include "cli/doctor/print.h"
#include "cli/json_output.h"
#include "report/words.h"

static json_t *kernel_json(const struct pf_doctor_kernel *kernel)
{
    return json_pack("{so so sb sb sb sb}", "release", pf_json_text(kernel->release), "architecture",
                     pf_json_text(kernel->architecture), "madv_collapse", kernel->collapse,
                     "madv_populate_write", kernel->populate, "hugetlb_mremap", kernel->moves_hugetlb,
                     "thp_after_read", kernel->read_before_write);
}

static json_t *topology_json(const struct pf_doctor_topology *found)
{
    if (found->trouble)
        return json_pack("{ss}", "unavailable", found->trouble);
    return json_pack("{si si si si}", "packages", found->packages, "nodes", found->nodes, "cores",
                     found->cores, "cpus", found->cpus);
}

static json_t *libraries_json(const struct pf_doctor_trials *trials)
{
    json_t *object = json_object();
    for (size_t i = 0; i < PF_DOCTOR_LIBRARY_COUNT; i++)
        json_object_set_new(object, trials->libraries[i].name, json_boolean(trials->libraries[i].loads));
    return object;
}

static json_t *counters_json(const struct pf_doctor_machine *machine)
{
    static const char *const keys[PF_BASIC_EVENTS] = {"dtlb_misses", "itlb_misses", "page_faults"};
    const struct pf_counts *counts = &machine->trials.counts;
    json_t *object = json_pack("{sI so}", "perf_event_paranoid", (json_int_t)machine->settings.perf_paranoid,
                               "unavailable", pf_json_text(counts->unavailable));
    for (int event = 0; event < PF_BASIC_EVENTS; event++) {
        const struct pf_count *count = &counts->of[event];
        json_object_set_new(object, keys[event],
                            count->available
                                ? json_pack("{sI sb so}", "count", (json_int_t)count->value, "inferred",
                                            count->inferred, "event", pf_json_text(count->event))
                                : json_null());
    }
    return object;
}

static json_t *size_json(size_t page_size)
{
    return json_pack("{ss sI}", "size", pf_size_word(page_size).text, "page_size", (json_int_t)page_size);
}

/* Appends an object that starts with a page size, and takes `rest` for its other members. */
static void append_sized(json_t *list, size_t page_size, json_t *rest)
{
    json_t *entry = size_json(page_size);
    json_object_update_new(entry, rest);
    json_array_append_new(list, entry);
}

static json_t *thp_json(const struct pf_doctor_settings *settings)
{
    const struct pf_page_sizes *sizes = &settings->sizes;
    json_t *list = json_array();
    for (size_t i = sizes->thp_count; i--;)
        append_sized(list, sizes->thp[i].size,
                     json_pack("{ss}", "mode", pf_thp_mode_name(sizes->thp[i].mode)));
    return json_pack("{so so sb sb}", "sizes", list, "defrag", pf_json_text(settings->thp_defrag), "shmem",
                     sizes->shmem_thp, "disabled_for_process", sizes->thp_disabled);
}

static json_t *mounts_json(const struct pf_doctor_settings *settings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < settings->mount_count; i++) {
        const struct pf_doctor_mount *mount = &settings->mounts[i];
        append_sized(list, mount->page_size,
                     json_pack("{so sb}", "path", pf_json_text(mount->path), "writable", mount->writable));
    }
    return list;
}

static json_t *cgroup_json(const struct pf_doctor_settings *settings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < settings->pools.count; i++) {
        const struct pf_hugetlb_limit *limit = &settings->limits[i];
        if (limit->file[0])
            append_sized(list, settings->pools.of[i].page_size,
                         json_pack("{sI sI so}", "limit_bytes", (json_int_t)limit->limit, "room_bytes",
                                   (json_int_t)limit->room, "file", pf_json_text(limit->file)));
    }
    return json_pack("{so sb}", "limits", list, "may_hide_limits", settings->limits[0].hidden);
}

static json_t *default_pages_json(const struct pf_doctor_settings *settings)
{
    struct pf_backing pages = pf_doctor_default_pages(settings);
    json_t *object = size_json(pages.page_size);
    json_object_set_new(object, "source", json_string(pf_source_name(pages.source)));
    return object;
}

static json_t *gaps_json(const struct pf_gaps *gaps)
{
    json_t *list = json_array();
    for (const struct pf_gap *gap = gaps->of; gap < gaps->of + gaps->count; gap++)
        json_array_append_new(list, json_pack("{ss sb so so}", "topic", gap->topic, "optional", gap->optional,
                                              "problem", pf_json_text(gap->problem), "command",
                                              pf_json_text(gap->command)));
    return list;
}

static json_t *regions_json(const struct pf_doctor_program *program)
{
    json_t *list = json_array();
    for (size_t at = 0; program->program.is_elf && at < PF_DOCTOR_REGION_COUNT; at++) {
        const struct pf_doctor_region *region = &program->regions[at];
        json_t *fits = json_array();
        for (size_t i = 0; !program->program.barrier && i < program->page_size_count; i++)
            append_sized(fits, program->page_sizes[i],
                         json_pack("{sI sI}", "least_bytes", (json_int_t)region->fits[i].least, "most_bytes",
                                   (json_int_t)region->fits[i].most));
        json_array_append_new(list, json_pack("{ss sI so}", "kind", pf_region_name(region->kind), "bytes",
                                              (json_int_t)region->bytes, "fits", fits));
    }
    return list;
}

static json_t *program_json(const struct pf_doctor_program *found)
{
    const struct pf_program *program = &found->program;
    char barrier[3 * PATH_MAX];
    struct pf_text why = PF_TEXT(barrier);
    if (program->barrier)
        pf_program_describe_barrier(program, &why);
    const struct pf_json_member members[] = {
        {"path", pf_json_text(program->path)},
        {"binary", pf_json_text(program->binary)},
        {"can_preload", program->barrier  ? json_false()
                        : program->is_elf ? json_true()
                                          : json_null()},
        {"barrier", pf_json_text(barrier)},
        {"fix", pf_json_text(pf_barrier_fix(program->barrier))},
        {"libraries", found->libraries_known ? json_integer((json_int_t)found->library_count) : json_null()},
        {"missing_library", pf_json_text(found->missing_library)},
        {"openmp", pf_json_text(found->openmp)},
        {"openmp_file", pf_json_text(found->openmp_file)},
        {"own_malloc", pf_json_text(found->malloc_file)},
        {"regions", regions_json(found)},
        {"command", pf_json_text(found->command)},
    };
    return pf_json_object(members, PF_COUNT(members));
}

void pf_doctor_print_json(const struct pf_doctor_machine *machine, const struct pf_gaps *gaps,
                          const struct pf_doctor_program *program, json_t *options)
{
    const struct pf_doctor_settings *settings = &machine->settings;
    const struct pf_json_member members[] = {
        {"format", json_integer(1)},
        {"kernel", kernel_json(&machine->trials.kernel)},
        {"topology", topology_json(&machine->trials.topology)},
        {"numa_balancing", json_boolean(settings->numa_balancing)},
        {"libraries", libraries_json(&machine->trials)},
        {"counters", counters_json(machine)},
        {"base_page_size", json_integer((json_int_t)settings->sizes.base)},
        {"hash_mmu", json_boolean(settings->sizes.sliced)},
        {"thp", thp_json(settings)},
        {"pools", pf_pools_json(&settings->pools)},
        {"mounts", mounts_json(settings)},
        {"cgroup", cgroup_json(settings)},
        {"hugetlb_shm", json_pack("{sI sb}", "group", (json_int_t)settings->shm_group, "allowed",
                                  settings->pools.count && !machine->trials.hugetlb_shm_denied)},
        {"default_pages", default_pages_json(settings)},
        {"settings", json_incref(options)},
        {"gaps", gaps_json(gaps)},
        {"program", program ? program_json(program) : json_null()},
    };
    pf_json_print(pf_json_object(members, PF_COUNT(members)));
}
