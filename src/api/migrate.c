#include "api/migrate.h"

#include "base/log.h"
#include "config/tuning.h"
#include "numa/hot_ranges.h"
#include "numa/migration.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <pagefit/pagefit.h>
#include <string.h>
#include <unistd.h>

int pf_api_migrate_tune(const char *tuning)
{
    pf_runtime_init();
    char reason[300];
    struct pf_text why = PF_TEXT(reason);
    struct pf_migration_tuning changed = pf_migration_tuning();
    if (!tuning || !pf_tuning_parse(pf_slice_of(tuning), &changed, &why))
        return -EINVAL;
    pf_migration_tune(&changed);
    return 0;
}

int pf_api_migrate_start(const char *tuning)
{
    pf_runtime_init();
    int error = tuning ? pf_api_migrate_tune(tuning) : 0;
    if (error)
        return error;
    enum pf_migration_state state = pf_migration_start();
    return state == PF_MIGRATION_RUNNING || state == PF_MIGRATION_NEEDLESS ? 0 : -ENOTSUP;
}

int pf_api_migrate_watch(const void *address, size_t size)
{
    pf_runtime_init();
    return !address ? -EINVAL : size ? pf_hot_ranges_add(address, size) : pf_hot_ranges_remove(address);
}

static int give_percent(struct pf_locality share, uint64_t *value)
{
    if (share.all)
        *value = pf_locality_percent(share);
    return share.all ? 0 : -ENODATA;
}

int pf_api_migrate_get(int figure, uint64_t *value)
{
    if (figure == PAGEFIT_THREAD_MOVES)
        pf_migration_find_threads();
    struct pf_migration_status status = pf_migration_status();
    const struct pf_engine_figures *figures = &status.figures;
    const uint64_t values[] = {
        [PAGEFIT_PAGES_MOVED] = figures->pages_moved,
        [PAGEFIT_BYTES_MOVED] = figures->bytes_moved,
        [PAGEFIT_THREAD_MOVES] = figures->thread_moves,
        [PAGEFIT_MIGRATION_MS] = figures->busy_ns / 1000000,
        [PAGEFIT_MIGRATION_AWAKE] = status.state == PF_MIGRATION_RUNNING && !figures->asleep,
    };
    if (!value || figure < 0 || (size_t)figure >= PF_COUNT(values))
        return -EINVAL;
    if (figure == PAGEFIT_LOCAL_BEFORE || figure == PAGEFIT_LOCAL_AFTER)
        return give_percent(figure == PAGEFIT_LOCAL_BEFORE ? figures->before : figures->after, value);
    *value = values[figure];
    return 0;
}

int pf_api_migrate_record(const char *path)
{
    if (!path)
        return -EINVAL;
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return -errno;
    int error =
        lseek(fd, 0, SEEK_END) > 0 ? 0 : pf_write_all(fd, PF_COUNTS_HEADING, strlen(PF_COUNTS_HEADING));
    if (!error)
        error = pf_migration_write_counts(fd);
    return close(fd) == 0 || error ? error : -errno;
}
