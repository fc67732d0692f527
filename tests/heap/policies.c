/* What the allocator does with memory, by the kernel's figures. */
#include "heap_info.h"
#include "support/cases.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

static size_t resident_mib(void)
{
    return view_process().resident / MIB;
}

static void in_threads(int count, void *(*work)(void *))
{
    static pthread_t threads[1000];
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work, (void *)(uintptr_t)i) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static char *filled(size_t size)
{
    char *block = must_malloc(size);
    fill(block, size, 1);
    return block;
}

static pthread_barrier_t barrier;

/* The first rounds fault the pages in. */
static void *churn_16_mib(void *unused)
{
    static atomic_size_t faults;
    struct rusage before, after;
    for (int i = 0; i < 110; i++) {
        if (i == 10)
            getrusage(RUSAGE_THREAD, &before);
        free(filled(16 * MIB));
    }
    getrusage(RUSAGE_THREAD, &after);
    faults += (size_t)(after.ru_minflt - before.ru_minflt);
    if (pthread_barrier_wait(&barrier))
        figure("faults", faults);
    return unused;
}

static void churn(void)
{
    pthread_barrier_init(&barrier, NULL, 4);
    in_threads(4, churn_16_mib);
}

static void *idle(void *index)
{
    char *block = filled(100);
    pthread_barrier_wait(&barrier);
    if (!index)
        figure("kib_a_thread", view_process().resident / 1024 / 1000);
    pthread_barrier_wait(&barrier);
    free(block);
    return NULL;
}

static void idle_threads(void)
{
    free(filled(8 * MIB));
    pthread_barrier_init(&barrier, NULL, 1000);
    in_threads(1000, idle);
}

static void *hold_one_of_each_size(void *index)
{
    for (size_t size = 16; size <= 2048; size += size / 4)
        filled(size);
    for (int i = 0; i < 20; i++)
        free(filled(8000));
    /* These use up its refills from the central cache. */
    for (int i = 0; i < 40; i++)
        free(filled(2500));
    free(filled(200000));
    pthread_barrier_wait(&barrier);
    if (!index)
        figure("kib_a_thread", view_process().resident / 1024 / 1000);
    pthread_barrier_wait(&barrier);
    return NULL;
}

/* Each thread holds 10 KiB. */
static void oversubscribed(void)
{
    pthread_barrier_init(&barrier, NULL, 1000);
    in_threads(1000, hold_one_of_each_size);
}

static void *touch_guard(void *unused)
{
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    REQUIRE(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_getstack(&attributes, &bottom, &size);
    *((volatile char *)bottom - 1) = 1;
    return unused;
}

static void stack_guard(void)
{
    in_threads(1, touch_guard);
}

static char *survivors[400][4];

static void *leave_a_few(void *index)
{
    static size_t next;
    for (size_t i = 0; i < 4; i++)
        survivors[next][i] = filled(100 << i);
    next++;
    return index;
}

/* Without adoption, each thread's blocks would pin slabs of their own. */
static void dead_threads(void)
{
    size_t before = heap_info().arena;
    for (int i = 0; i < 400; i++)
        in_threads(1, leave_a_few);
    figure("grown_mib", (heap_info().arena - before) / MIB);
}

static void untouched(void)
{
    char *array = must_malloc(256 * MIB), *zeroes = calloc(256, MIB);
    REQUIRE(zeroes);
    figure("fresh_mib", resident_mib());
    free(array);
    free(zeroes);
    for (int i = 0; i < 8; i++)
        REQUIRE(calloc(i ? 16 : 256, MIB));
    figure("reused_mib", resident_mib());
}

static void growing(void)
{
    char *block = filled(64 * MIB), *obstacle = must_malloc(64 * MIB), *old = block;
    view_range(block, 64 * MIB);
    size_t before = page_faults();
    REQUIRE((block = realloc(block, 256 * MIB)) != NULL);
    figure("faults", page_faults() - before);
    REQUIRE(block != old);
    check(block, 64 * MIB, 1);
    show_view(view_range(block, 64 * MIB));
    size_t moves = 0;
    for (size_t size = 257 * MIB; size < 400 * MIB; size += MIB) {
        uintptr_t was = (uintptr_t)block;
        REQUIRE((block = realloc(block, size)) != NULL);
        moves += (uintptr_t)block != was;
    }
    figure("moves", moves);
    free(obstacle);
    free(block);
}

/* The fewest distinct cache lines, modulo 4 KiB, at which 16 equal arrays start. */
static void colours(void)
{
    int fewest = 16;
    for (size_t size = 512; size <= 64 * MIB; size *= 2) {
        uint64_t lines = 0;
        for (int i = 0; i < 16; i++)
            lines |= (uint64_t)1 << (uintptr_t)must_malloc(size) / 64 % 64;
        fewest = __builtin_popcountll(lines) < fewest ? __builtin_popcountll(lines) : fewest;
    }
    figure("lines", (size_t)fewest);
}

static void same_place_again(void)
{
    size_t shifts = 0;
    uintptr_t last = 0;
    for (int i = 0; i < 10; i++) {
        char *block = must_malloc(16 * MIB);
        shifts += i && (uintptr_t)block != last;
        last = (uintptr_t)block;
        free(block);
    }
    figure("shifts", shifts);
}

/* Grows a block by half, and fills it. Returns how many bytes that moved. */
static size_t grow(char **block, size_t size)
{
    uintptr_t before = (uintptr_t)*block;
    REQUIRE((*block = realloc(*block, size + size / 2)) != NULL);
    fill(*block, size + size / 2, 1);
    return before && (uintptr_t)*block != before ? size : 0;
}

static void growing_by_turns(void)
{
    char *blocks[4] = {0};
    size_t moved = 0, size = 40000;
    free(must_malloc(31 * MIB));
    for (; size < 2 * MIB; size += size / 2)
        for (int i = 0; i < 4; i++)
            moved += grow(&blocks[i], size);
    figure("moved_percent", 100 * moved / (4 * size));
}

/* Buffers grow by a few KiB in turn. Each ends in a huge page of its own. */
static void many_growing(void)
{
    enum { BLOCKS = 48, STEP = 5000 };
    char *blocks[BLOCKS];
    size_t moved = 0, size = MIB / 2;
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = filled(size);
    for (; size < 3 * MIB; size += STEP)
        for (int i = 0; i < BLOCKS; i++) {
            uintptr_t before = (uintptr_t)blocks[i];
            REQUIRE((blocks[i] = realloc(blocks[i], size + STEP)) != NULL);
            moved += (uintptr_t)blocks[i] != before ? size : 0;
            fill(blocks[i] + size, STEP, 1);
        }
    figure("moved_percent", 100 * moved / (BLOCKS * size));
    figure("resident_mib", resident_mib());
}

static void many_grown(void)
{
    static char *blocks[1000];
    size_t live = 0;
    for (size_t i = 0; i < 1000; i++) {
        size_t size = 34000 + i * 7919 % 30000;
        for (int step = 0; step < 4; step++, size += size / 2) {
            grow(&blocks[i], size);
            live += 40000;
            filled(40000);
        }
        live += size;
    }
    figure("resident_percent", 100 * view_process().resident / live);
}

/* The heap has far more free room than these blocks need, and none of it is resident. */
static void grown_in_an_empty_heap(void)
{
    enum { BLOCKS = 600, SIZE = 70000 };
    static char *blocks[BLOCKS];
    for (size_t i = 0; i < 32; i++)
        blocks[i] = must_malloc(16 * MIB);
    for (size_t i = 0; i < 32; i++)
        free(blocks[i]);
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = filled(SIZE);
    for (size_t i = 0; i < BLOCKS; i++)
        grow(&blocks[i], SIZE);
    figure("resident_percent", 100 * view_process().resident / (BLOCKS * (SIZE + SIZE / 2UL)));
}

static void twelve_blocks(void)
{
    for (int i = 0; i < 12; i++)
        filled(2 * MIB);
    /* The pages that two blocks share are the worker's. */
    for (int i = 0; i < 1000 && view_process().thp < 24 * MIB; i++)
        usleep(10000);
    figure("huge_pages", view_process().thp / (2 * MIB));
}

static void *fill_chunks(void *index)
{
    static char *last[2];
    for (int i = 0; i < 8000; i++) {
        pthread_barrier_wait(&barrier);
        last[(uintptr_t)index] = filled(1000);
        pthread_barrier_wait(&barrier);
        REQUIRE(i < 4000 || (uintptr_t)last[0] / (2 * MIB) != (uintptr_t)last[1] / (2 * MIB));
    }
    return NULL;
}

static void own_pages(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    in_threads(2, fill_chunks);
}

static void *churn_many_sizes(void *index)
{
    static uintptr_t chunks[2];
    for (size_t i = 0; i < 2000; i++) {
        char *block = must_malloc(300000 + i * 150001 % 500000);
        chunks[(uintptr_t)index] = (uintptr_t)block / (2 * MIB);
        free(block);
        pthread_barrier_wait(&barrier);
    }
    if (!index)
        figure("chunks_apart", (size_t)labs((long)(chunks[0] - chunks[1])));
    return NULL;
}

static void churning_in_a_small_heap(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    in_threads(2, churn_many_sizes);
}

static void free_many(void)
{
    enum { COUNT = 100000 };
    static char *blocks[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = filled(1000);
    free(filled(100 * MIB));
    for (size_t i = 0; i < COUNT; i++)
        free(blocks[i * 7919 % COUNT]);
}

static void released_later(void)
{
    free_many();
    for (int i = 0; i < 600 && resident_mib() > 30; i++)
        usleep(100000);
    figure("later_mib", resident_mib());
}

static void trimmed(void)
{
    free_many();
    REQUIRE(malloc_trim(0) == 1);
    figure("later_mib", resident_mib());
}

static void main_thread_leaves(void)
{
    free(filled(100 * MIB));
    pthread_exit(NULL);
}

/* Each phase's blocks fit no hole that the last one left. */
static void phases(void)
{
    size_t most = 0;
    for (size_t size = 1000; size < 200 * MIB; size *= 40) {
        void **blocks = (void **)must_malloc(200 * MIB / size * sizeof *blocks);
        for (size_t i = 0; i < 200 * MIB / size; i++)
            blocks[i] = filled(size);
        most = resident_mib() > most ? resident_mib() : most;
        for (size_t i = 0; i < 200 * MIB / size; i++)
            free(blocks[i]);
        free(blocks);
    }
    figure("most_mib", most);
}

static void address_limit(void)
{
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){900 * MIB, 900 * MIB}) == 0);
    for (size_t size = 100 * MIB; size <= 600 * MIB; size += 100 * MIB) {
        char *block = must_malloc(size);
        REQUIRE(malloc(40 * MIB) || size > 300 * MIB);
        free(block);
    }
    void *mapping = mmap(NULL, 500 * MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mapping != MAP_FAILED && munmap(mapping, 500 * MIB) == 0 && !malloc(1000 * MIB));

    mallopt(M_TRIM_THRESHOLD, -1);
    char *blocks[500];
    for (size_t i = 0; i < 500; i++)
        blocks[i] = must_malloc(MIB);
    for (size_t i = 0; i < 500; i++)
        free(blocks[i]);
    free(must_malloc(500 * MIB));
}

static void freed_while_protected(void)
{
    for (int i = 0; i < 3; i++) {
        void *block = NULL;
        REQUIRE(posix_memalign(&block, base_page(), 40 * MIB) == 0);
        fill(block, 40 * MIB, 2);
        REQUIRE(mprotect((char *)block + MIB, base_page(), PROT_NONE) == 0);
        free(block);
    }
}

static void moved_while_protected(void)
{
    char *block = aligned_alloc(base_page(), 40 * MIB), *obstacle = must_malloc(40 * MIB);
    REQUIRE(block && mprotect(block, 40 * MIB, PROT_READ) == 0);
    REQUIRE((block = realloc(block, 100 * MIB)) != NULL);
    free(block);
    free(filled(100 * MIB));
    free(obstacle);
}

static void freed_while_locked(void)
{
    char *block = filled(MIB);
    REQUIRE(mlock(block + MIB / 2, 1) == 0 && proc_field("/proc/self/status", "VmLck") > 0);
    free(block);
    REQUIRE(proc_field("/proc/self/status", "VmLck") == 0);
}

enum { BUILT = 200000 };
static char *built[4][BUILT];

static void *build_and_idle(void *index)
{
    for (size_t i = 0; i < BUILT; i++)
        built[(uintptr_t)index][i] = filled(250);
    pthread_barrier_wait(&barrier);
    pause();
    return NULL;
}

/* Half in order and half scattered. Their owners never allocate again. */
static void freed_for_idle_threads(void)
{
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 5);
    for (uintptr_t i = 0; i < 4; i++)
        REQUIRE(pthread_create(&thread, NULL, build_and_idle, (void *)i) == 0);
    pthread_barrier_wait(&barrier);
    for (size_t owner = 0; owner < 4; owner++)
        for (size_t i = 0; i < BUILT; i++)
            free(built[owner][owner % 2 ? i : i * 7919 % BUILT]);
    figure("in_use_mib", heap_info().uordblks / MIB);
    malloc_trim(0);
    figure("later_mib", resident_mib());
}

static void *allocate_on_little_stack(void *unused)
{
    volatile char locals[4096] = {0};
    free(filled(40 * MIB + (size_t)locals[4095]));
    return unused;
}

static void little_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)sysconf(_SC_THREAD_STACK_MIN));
    REQUIRE(pthread_create(&thread, &attributes, allocate_on_little_stack, NULL) == 0);
    pthread_join(thread, NULL);
}

static void *trim_with_the_other(void *index)
{
    static atomic_int ready;
    ready++;
    while (ready < 2)
        continue;
    /* An alignment that is no power of two goes to glibc as well. */
    volatile size_t odd = 48;
    if (index)
        free(memalign(odd, 100));
    malloc_trim(0);
    return NULL;
}

/* glibc sets its own heap up at its first call, with no lock, and expects no second thread by then. */
static void first_calls_of_glibc_at_once(void)
{
    for (int i = 0; i < 300; i++) {
        pid_t child = fork();
        if (child == 0) {
            in_threads(2, trim_with_the_other);
            _exit(0);
        }
        REQUIRE(status_of(child) == 0);
    }
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(churn),
                                             CASE(moved_while_protected),
                                             CASE(freed_while_locked),
                                             CASE(freed_for_idle_threads),
                                             CASE(little_stack),
                                             CASE(idle_threads),
                                             CASE(stack_guard),
                                             CASE(dead_threads),
                                             CASE(untouched),
                                             CASE(growing),
                                             CASE(colours),
                                             CASE(same_place_again),
                                             CASE(growing_by_turns),
                                             CASE(many_growing),
                                             CASE(many_grown),
                                             CASE(grown_in_an_empty_heap),
                                             CASE(twelve_blocks),
                                             CASE(own_pages),
                                             CASE(first_calls_of_glibc_at_once),
                                             CASE(oversubscribed),
                                             CASE(churning_in_a_small_heap),
                                             CASE(released_later),
                                             CASE(trimmed),
                                             CASE(phases),
                                             CASE(address_limit),
                                             CASE(freed_while_protected),
                                             CASE(main_thread_leaves),
                                             {0}};
    return run_case(cases, argc, argv);
}
