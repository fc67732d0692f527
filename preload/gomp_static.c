#include "gomp_static.h"

#include "os/openmp.h"
#include "os/vm.h"

#include <string.h>

/* How libgomp's gomp_thread_start_data begins, from gcc 4.4 on. */
struct start_data {
    const void *body, *data;
    const struct team {
        unsigned size;
    } * team;
    const char *work_share; /* the first of those inside the team */
    const void *last_work_share;
    unsigned index, level, active_level;
};

enum { MOST_THREADS = 1 << 16, MOST_LEVELS = 255, TEAM_BYTES = 2048, STACK_REACH = 32 * PF_MIB };

/* It lies in the creator's frame. Most other arguments fail that test, and so are never read. */
static bool read_start_data(const void *argument, struct start_data *out)
{
    if ((uintptr_t)argument - (uintptr_t)__builtin_frame_address(0) > STACK_REACH ||
        (uintptr_t)argument % sizeof(void *) || !pf_vm_is_readable(argument, sizeof *out))
        return false;
    memcpy(out, argument, sizeof *out);
    uintptr_t offset = (uintptr_t)out->work_share - (uintptr_t)out->team;
    return out->body && offset && offset < TEAM_BYTES && !out->last_work_share && out->index &&
           out->active_level && out->active_level <= out->level && out->level <= MOST_LEVELS &&
           pf_vm_is_readable(out->team, sizeof *out->team) && out->index < out->team->size &&
           out->team->size <= MOST_THREADS;
}

struct search {
    const void *routine;
    const struct start_data *start;
    const void *const *found;
};

/* The creator's own state is in that object's thread-local data, and begins with the same two pointers. */
static int find_team_pointer(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct pf_module object = pf_module_of(info);
    if (!pf_module_holds(&object, search->routine))
        return 0;
    const void *const *words = info->dlpi_tls_data;
    for (size_t i = 0; words && i < info->dlpi_phnum; i++) {
        size_t count = info->dlpi_phdr[i].p_type == PT_TLS ? info->dlpi_phdr[i].p_memsz / sizeof *words : 0;
        for (size_t at = 0; at + 1 < count; at++)
            if (words[at] == search->start->team && words[at + 1] == search->start->work_share)
                search->found = &words[at];
    }
    return 1;
}

bool pf_gomp_recognise_worker(const void *routine, const void *argument, struct pf_unannounced_member *out)
{
    static PF_THREAD_LOCAL struct search known;
    struct start_data start;
    if (pf_openmp_family_at(routine) != PF_OPENMP_NONE || !read_start_data(argument, &start))
        return false;
    if (known.routine != routine || !known.found) {
        known = (struct search){routine, &start, NULL};
        dl_iterate_phdr(find_team_pointer, &known);
        known.start = NULL;
    }
    if (!known.found || *known.found != start.team)
        return false;
    pf_openmp_seen_at(routine);
    *out = (struct pf_unannounced_member){start.index, start.team->size, start.active_level > 1, known.found};
    return true;
}
