/* libgomp has no tool interface, so the shim wraps the body of each parallel region.
 *
 * The entry points are exported only as non-default versions, such as GOMP_parallel@GOMP_4.0. Code that was
 * linked with libgomp asks for just those. dlsym and weak references do not see them, so a program that
 * probes for OpenMP finds it only where it really is. */
#include "gomp_runtime.h"

#include "base/log.h"
#include "bind/teams.h"
#include "numa/migration.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef void body_function(void *);

struct region {
    void *reductions; /* GOMP_parallel_reductions reads the first word of a region's data */
    body_function *body;
    void *data;
    const struct pf_gomp_runtime *runtime;
    struct region *outer; /* the one that this thread had begun before */
    bool leading, is_cached;
    bool is_split; /* the program ends it, with GOMP_parallel_end */
};

static PF_THREAD_LOCAL struct region *innermost;

/* Set while a region uses one of the slots in cache_region(). */
static _Alignas(128) atomic_flag cache_in_use = ATOMIC_FLAG_INIT;

static void join(const struct region *region)
{
    pf_team_join(region->leading, (unsigned)region->runtime->thread_num(),
                 (unsigned)region->runtime->num_threads());
}

static void run_body(void *context)
{
    const struct region *region = context;
    join(region);
    region->body(region->data);
}

/* A region's record is read by every thread of its team. On the stack it would be a cache miss for each,
 * every time. Here it is written once, and then stays in their caches. */
static struct region *cache_region(struct region *region)
{
    enum { SLOTS = 61 };
    static struct {
        _Alignas(64) struct region region;
    } slots[SLOTS];
    if (atomic_flag_test_and_set_explicit(&cache_in_use, memory_order_acquire))
        return region;
    region->is_cached = true;
    struct region *slot = &slots[((uintptr_t)region->body ^ (uintptr_t)region->data) % SLOTS].region;
    if (slot->body != region->body || slot->data != region->data || slot->runtime != region->runtime)
        *slot = *region;
    return slot;
}

/* Fills `region`, and turns the arguments into those that the real entry point gets. */
static void begin(struct region *region, body_function **body, void **data, unsigned team_size,
                  bool may_cache)
{
    *region = (struct region){
        .body = *body, .data = *data, .runtime = pf_gomp_runtime_of(*body), .outer = innermost};
    innermost = region;
    if (region->runtime->passes)
        return;
    if (!team_size)
        team_size = (unsigned)region->runtime->max_threads();
    region->leading = pf_team_begin(team_size);
    if (region->leading)
        pf_migration_before_region(region->body);
    *body = run_body;
    *data = may_cache && region->leading && team_size > 1 ? cache_region(region) : region;
}

static void end(const struct region *region)
{
    innermost = region->outer;
    if (!region->runtime->passes)
        pf_team_end();
    if (region->is_cached)
        atomic_flag_clear_explicit(&cache_in_use, memory_order_release);
}

#define UNPACK(...) __VA_ARGS__
#define ENTRY(type, name, version, ...)                                                                      \
    __asm__(".symver pf_gomp_entry_" #name ", GOMP_" #name "@GOMP_" version);                                \
    PF_EXPORT type pf_gomp_entry_##name(__VA_ARGS__);                                                        \
    type pf_gomp_entry_##name(__VA_ARGS__)
#define REAL(region, name) ((__typeof__(&pf_gomp_entry_##name))(region).runtime->name)

/* These run the whole region. */
#define WHOLE(name, version, parameters, arguments)                                                          \
    ENTRY(void, name, version, body_function *body, void *data, unsigned team_size, UNPACK parameters)       \
    {                                                                                                        \
        struct region region;                                                                                \
        begin(&region, &body, &data, team_size, true);                                                       \
        REAL(region, name)(body, data, team_size, UNPACK arguments);                                         \
        end(&region);                                                                                        \
    }
#define CHUNKED_LOOP(name, version)                                                                          \
    WHOLE(parallel_loop_##name, version, (long from, long to, long step, long chunk, unsigned flags),        \
          (from, to, step, chunk, flags))
#define RUNTIME_LOOP(name, version)                                                                          \
    WHOLE(parallel_loop_##name, version, (long from, long to, long step, unsigned flags),                    \
          (from, to, step, flags))

WHOLE(parallel, "4.0", (unsigned flags), (flags))
WHOLE(parallel_sections, "4.0", (unsigned count, unsigned flags), (count, flags))
CHUNKED_LOOP(static, "4.0")
CHUNKED_LOOP(dynamic, "4.0")
CHUNKED_LOOP(guided, "4.0")
CHUNKED_LOOP(nonmonotonic_dynamic, "4.5")
CHUNKED_LOOP(nonmonotonic_guided, "4.5")
RUNTIME_LOOP(runtime, "4.0")
RUNTIME_LOOP(nonmonotonic_runtime, "5.0")
RUNTIME_LOOP(maybe_nonmonotonic_runtime, "5.0")

ENTRY(unsigned, parallel_reductions, "5.0", body_function *body, void *data, unsigned team_size,
      unsigned flags)
{
    struct region region;
    begin(&region, &body, &data, team_size, false);
    region.reductions = *(void **)region.data;
    unsigned threads = REAL(region, parallel_reductions)(body, data, team_size, flags);
    end(&region);
    return threads;
}

/* Code from before gcc 4.9 starts the other threads, runs the body itself, and calls GOMP_parallel_end. */
static struct region *begin_split(body_function **body, void **data, unsigned team_size)
{
    struct region *region = malloc(sizeof *region);
    if (!region)
        pf_die("out of memory while starting an OpenMP team");
    begin(region, body, data, team_size, false);
    region->is_split = true;
    return region;
}

#define START(name, parameters, arguments)                                                                   \
    ENTRY(void, name, "1.0", body_function *body, void *data, UNPACK parameters)                             \
    {                                                                                                        \
        struct region *region = begin_split(&body, &data, team_size);                                        \
        REAL(*region, name)(body, data, UNPACK arguments);                                                   \
        if (!region->runtime->passes)                                                                        \
            join(region);                                                                                    \
    }
#define CHUNKED_LOOP_START(name)                                                                             \
    START(parallel_loop_##name##_start, (unsigned team_size, long from, long to, long step, long chunk),     \
          (team_size, from, to, step, chunk))

START(parallel_start, (unsigned team_size), (team_size))
START(parallel_sections_start, (unsigned team_size, unsigned count), (team_size, count))
START(parallel_loop_runtime_start, (unsigned team_size, long from, long to, long step),
      (team_size, from, to, step))
CHUNKED_LOOP_START(static)
CHUNKED_LOOP_START(dynamic)
CHUNKED_LOOP_START(guided)

/* Another interposer may have started the region behind the shim's back. */
ENTRY(void, parallel_end, "1.0", void)
{
    struct region *region = innermost;
    if (!region) {
        ((void (*)(void))pf_gomp_runtime_of(__builtin_return_address(0))->parallel_end)();
        return;
    }
    REAL(*region, parallel_end)();
    if (region->is_split) {
        end(region);
        free(region);
    }
}
