#include "image/image.h"

#include "os/modules.h"
#include "os/worker.h"
#include "pages/pages.h"
#include "pages/promotion.h"
#include "pages/remap.h"

#include <gnu/libc-version.h>
#include <sys/auxv.h>

struct scan {
    const struct pf_image_settings *settings;
    bool past_program, moved_text;
};

static void place(struct scan *scan, enum pf_region region, uintptr_t start, uintptr_t end)
{
    const struct pf_image_settings *settings = scan->settings;
    size_t page = pf_os_base_page_size();
    struct pf_remap remap = {.region = region, .choice = settings->choice[region]};
    remap.start = (char *)pf_align_up(start, page);
    remap.end = (char *)pf_align_down(end, page);
    if (!(settings->regions >> region & 1) || remap.start >= remap.end)
        return;
    struct pf_range range = {
        .start = remap.start, .size = (size_t)(remap.end - remap.start), .region = region};
    bool large = pf_worth_large_pages(&remap.choice, range.size);
    struct pf_range known;
    /* The main program's segments are registered for the report even if they are too small for large pages.
     */
    if ((!large && scan->past_program) || pf_registry_find(range.start, &known))
        return;
    if (!large) {
        range.backing = (struct pf_backing){page, PF_SOURCE_BASE};
        pf_registry_add(&range);
        return;
    }
    remap.alone = pf_program_threads() == 1;
    scan->moved_text |= pf_remap(&remap) && region == PF_REGION_TEXT;
}

/* The first address of `segment` that is still writable after RELRO. */
static uintptr_t writable_start(const struct dl_phdr_info *object, const ElfW(Phdr) * segment)
{
    uintptr_t start = segment->p_vaddr;
    for (const ElfW(Phdr) *other = object->dlpi_phdr; other < object->dlpi_phdr + object->dlpi_phnum; other++)
        if (other->p_type == PT_GNU_RELRO && other->p_vaddr < segment->p_vaddr + segment->p_memsz)
            start = pf_max(start, other->p_vaddr + other->p_memsz);
    return object->dlpi_addr + start;
}

/* The shim, the dynamic loader and the vDSO are never remapped: the remapping code itself uses them. */
static bool is_ours(const struct pf_module *object)
{
    static const char here;
    return pf_module_holds(object, &here) || pf_module_holds(object, (void *)getauxval(AT_BASE)) ||
           pf_module_holds(object, (void *)getauxval(AT_SYSINFO_EHDR));
}

static int scan_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct scan *scan = context;
    size_t page = pf_os_base_page_size();
    struct pf_module module = pf_module_of(object);
    if (is_ours(&module))
        return 0;
    bool is_libc = pf_module_holds(&module, gnu_get_libc_version());
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr, file_end = start + segment->p_filesz;
        unsigned rights = segment->p_type == PT_LOAD ? segment->p_flags & (PF_R | PF_W | PF_X) : 0;
        if (rights == (PF_R | PF_X))
            place(scan, PF_REGION_TEXT, start, file_end);
        if (rights != (PF_R | PF_W) || is_libc)
            continue;
        uintptr_t writable = writable_start(object, segment);
        place(scan, PF_REGION_DATA, writable, file_end);
        place(scan, PF_REGION_BSS, pf_max(writable, file_end), pf_align_up(start + segment->p_memsz, page));
    }
    scan->past_program = true;
    return 0;
}

bool pf_image_scan(const struct pf_image_settings *settings)
{
    struct scan scan = {.settings = settings};
    dl_iterate_phdr(scan_object, &scan);
    return scan.moved_text;
}

static int holds_address(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    struct pf_module module = pf_module_of(object);
    return module.end && pf_module_holds(&module, address);
}

void pf_image_prune(void)
{
    PF_EACH_RANGE (range) {
        if (pf_region_is_image(range.region) && !dl_iterate_phdr(holds_address, range.start)) {
            pf_promotion_forget(range.start, range.size);
            pf_registry_remove(range.start, range.size);
        }
    }
}
