#include "image/perf_map.h"

#include "base/log.h"
#include "base/text.h"
#include "os/modules.h"
#include "os/symbols.h"
#include "pages/registry.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_moved_text(const struct pf_range *range)
{
    return range->region == PF_REGION_TEXT && range->backing.source != PF_SOURCE_BASE;
}

static bool has_moved_text(const struct dl_phdr_info *object)
{
    struct pf_module module = pf_module_of(object);
    PF_EACH_RANGE (range) {
        if (is_moved_text(&range) && pf_module_holds(&module, range.start))
            return true;
    }
    return false;
}

struct writing {
    FILE *map;
    uintptr_t load_offset;
};

static void write_function(const struct pf_symbol *symbol, void *context)
{
    const struct writing *writing = context;
    if (symbol->is_function)
        fprintf(writing->map, "%" PRIx64 " %" PRIx64 " %s\n", writing->load_offset + symbol->address,
                symbol->size, symbol->name);
}

static int write_object(struct dl_phdr_info *object, size_t size, void *map)
{
    (void)size;
    struct Elf *elf = has_moved_text(object)
                          ? pf_elf_open(object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe")
                          : NULL;
    if (elf)
        pf_elf_each_symbol(elf, write_function, &(struct writing){map, object->dlpi_addr});
    pf_elf_close(elf);
    return 0;
}

/* Another user may create a symbolic link, a FIFO or a file at this path at any time. Later calls append to
 * our own file, which a JIT compiler may share. */
static FILE *open_map(const char *path)
{
    static pid_t created_by;
    bool first = created_by != getpid();
    if (first)
        unlink(path);
    int fd =
        open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | (first ? O_EXCL : 0),
             0600);
    if (fd < 0)
        return NULL;
    struct stat file;
    bool ours =
        fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_uid == geteuid() && file.st_nlink == 1;
    FILE *map = ours ? fdopen(fd, "a") : NULL;
    if (map)
        created_by = getpid();
    else
        close(fd);
    return map;
}

void pf_perf_map_write(void)
{
    /* Past the limit on file sizes, a write raises SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < PF_GIB) {
        pf_note(PF_NOTE_INFO, "perf-map",
                "`ulimit -f` is below 1 GiB, so `perf record -p` cannot name functions in moved text");
        return;
    }
    if (!pf_elf_loads()) {
        pf_note(PF_NOTE_INFO, "perf-map",
                "libelf is missing, so `perf record -p` cannot name functions in moved text");
        return;
    }
    char path[40];
    pf_format(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    FILE *map = open_map(path);
    if (map)
        dl_iterate_phdr(write_object, map);
    if (!map || fclose(map) != 0)
        pf_note(PF_NOTE_INFO, "perf-map",
                "%s cannot be written, so `perf record -p` cannot name functions in moved text", path);
}
