#include "api/api.h"

#include "api/bind.h"
#include "api/count.h"
#include "api/memory.h"
#include "api/migrate.h"
#include "numa/migration.h"
#include "os/dynamic.h"

#include <stdatomic.h>

const struct pf_api pf_own_api = {
    .size = sizeof(struct pf_api),
    .alloc = pf_api_alloc,
    .free = pf_api_free,
    .shared_open = pf_api_shared_open,
    .shared_unlink = pf_api_shared_unlink,
    .query = pf_api_query,
    .bind = pf_api_bind,
    .bind_thread = pf_api_bind_thread,
    .count_start = pf_api_count_start,
    .count_stop = pf_api_count_stop,
    .count_get = pf_api_count_get,
    .count_unavailable = pf_api_count_unavailable,
    .count_free = pf_api_count_free,
    .migrate_start = pf_api_migrate_start,
    .migrate_tune = pf_api_migrate_tune,
    .migrate_stop = pf_migration_stop,
    .migrate_watch = pf_api_migrate_watch,
    .migrate_step = pf_migration_step,
    .migrate_get = pf_api_migrate_get,
    .migrate_record = pf_api_migrate_record,
};

static const struct pf_api *api(void)
{
    static const struct pf_api *_Atomic chosen;
    if (!chosen) {
        const struct pf_api *const *shims = pf_global_symbol("pf_preloaded_api");
        chosen = shims && (*shims)->size >= sizeof(struct pf_api) ? *shims : &pf_own_api;
    }
    return chosen;
}

const char *pagefit_version(void)
{
    return PF_VERSION;
}

int pagefit_alloc(size_t size, size_t page_size, int node, unsigned flags, void **out)
{
    return api()->alloc(size, page_size, node, flags, out);
}

int pagefit_free(void *address)
{
    return api()->free(address);
}

int pagefit_shared_open(const char *name, size_t size, size_t page_size, unsigned flags, void **out)
{
    return api()->shared_open(name, size, page_size, flags, out);
}

int pagefit_shared_unlink(const char *name)
{
    return api()->shared_unlink(name);
}

int pagefit_query(const void *address, size_t *page_size, int *source, int *node)
{
    return api()->query(address, page_size, source, node);
}

int pagefit_bind(const char *policy)
{
    return api()->bind(policy);
}

int pagefit_bind_thread(const char *policy, int index, int count)
{
    return api()->bind_thread(policy, index, count);
}

int pagefit_count_start(struct pagefit_count **out)
{
    return api()->count_start(out);
}

int pagefit_count_stop(struct pagefit_count *count)
{
    return api()->count_stop(count);
}

int pagefit_count_get(const struct pagefit_count *count, int event, uint64_t *value)
{
    return api()->count_get(count, event, value);
}

const char *pagefit_count_unavailable(const struct pagefit_count *count)
{
    return api()->count_unavailable(count);
}

void pagefit_count_free(struct pagefit_count *count)
{
    api()->count_free(count);
}

int pagefit_migrate_start(const char *tuning)
{
    return api()->migrate_start(tuning);
}

int pagefit_migrate_tune(const char *tuning)
{
    return api()->migrate_tune(tuning);
}

void pagefit_migrate_stop(void)
{
    api()->migrate_stop();
}

int pagefit_migrate_watch(const void *address, size_t size)
{
    return api()->migrate_watch(address, size);
}

void pagefit_migrate_step(void)
{
    api()->migrate_step();
}

int pagefit_migrate_get(int figure, uint64_t *value)
{
    return api()->migrate_get(figure, value);
}

int pagefit_migrate_record(const char *path)
{
    return api()->migrate_record(path);
}
