/* What kills a program on hugetlb memory, or corrupts its data. Apart from the controls, each case
 * passes on glibc alone. */
#include "support/cases.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <pwd.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static char bss_array[8 * MIB];
static size_t size = 32 * MIB;
static atomic_bool stop;

static char *aligned_block(unsigned seed)
{
    void *block = NULL;
    REQUIRE(posix_memalign(&block, base_page(), size) == 0);
    fill(block, size, seed);
    return block;
}

static void many_blocks(void)
{
    enum { COUNT = 24 };
    char *blocks[COUNT];
    for (unsigned i = 0; i < COUNT; i++)
        fill(blocks[i] = must_malloc(size / COUNT), size / COUNT, i);
    for (unsigned i = 0; i < COUNT; i++)
        check(blocks[i], size / COUNT, i);
    show_view(view_blocks((void **)blocks, COUNT, size / COUNT));
}

static void show_pool(const char *name)
{
    long taken =
        proc_field("/proc/meminfo", "HugePages_Total") - proc_field("/proc/meminfo", "HugePages_Free");
    figure(name, (size_t)(taken + proc_field("/proc/meminfo", "HugePages_Rsvd")));
}

static void twelve_blocks(void)
{
    for (int i = 0; i < 12; i++)
        fill(must_malloc(2 * MIB), 2 * MIB, 1);
    show_pool("pool_pages");
}

/* Such a page gives the system call EFAULT, which no signal handler sees. */
static void read_into(void)
{
    char *block = must_malloc(size);
    FILE *zeroes = fopen("/dev/zero", "r");
    REQUIRE(zeroes && read(fileno(zeroes), block, size) == (ssize_t)size);
    show_view(view_range(block, size));
    fclose(zeroes);
    free(block);
}

static unsigned rest_us; /* between rounds of counting */

static volatile unsigned long *rounds_done; /* on ordinary memory */

/* Counts in every huge page of a block, and would see a lost write. */
static void *keep_counting(void *block)
{
    for (unsigned long round = 0; !stop; round++) {
        for (size_t at = 8; at < size; at += MIB)
            REQUIRE((*(volatile unsigned long *)((char *)block + at))++ == round);
        *rounds_done = round + 1;
        if (rest_us)
            usleep(rest_us);
    }
    return NULL;
}

static pthread_t start_counting(char *block)
{
    pthread_t thread;
    rounds_done = mmap(NULL, base_page(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(rounds_done != MAP_FAILED);
    for (size_t at = 8; at < size; at += MIB)
        memset(block + at, 0, sizeof(unsigned long));
    REQUIRE(pthread_create(&thread, NULL, keep_counting, block) == 0);
    return thread;
}

static void stop_counting(pthread_t thread)
{
    stop = true;
    pthread_join(thread, NULL);
}

/* At any one moment, the first few counters are one ahead of the finished rounds, and the rest are level. */
static void check_counters(const char *block)
{
    unsigned long most = *rounds_done + 1;
    for (size_t at = 8; at < size; at += MIB) {
        unsigned long counter = *(const unsigned long *)(block + at);
        REQUIRE(counter >= *rounds_done && counter <= most);
        most = counter;
    }
}

static void fork_once(char *block, unsigned seed)
{
    int parent_wrote[2];
    char token = 0;
    REQUIRE(pipe(parent_wrote) == 0);
    fill(bss_array, sizeof bss_array, seed);
    pid_t child = fork();
    if (child == 0) {
        REQUIRE(read(parent_wrote[0], &token, 1) == 1);
        if (rounds_done)
            check_counters(block);
        check(block, size, seed);
        check(bss_array, sizeof bss_array, seed);
        fill(block, size, 100);
        fill(bss_array, sizeof bss_array, 100);
        check(aligned_block(101), size, 101);
        _exit(0);
    }
    fill(block, size, seed + 2);
    fill(bss_array, sizeof bss_array, seed + 2);
    free(aligned_block(102));
    REQUIRE(write(parent_wrote[1], &token, 1) == 1 && status_of(child) == 0);
    check(block, size, seed + 2);
    check(bss_array, sizeof bss_array, seed + 2);
}

static void forks(void)
{
    char *block = aligned_block(2);
    show_view(view_range(block, size));
    fork_once(block, 2);
    REQUIRE(system("true") == 0);
    figure("hugetlb_mib_after", view_range(block, size).hugetlb / MIB);
}

/* The open stream lies on hugetlb too, and libc writes to it in the child before any handler runs. */
static void forks_with_threads(void)
{
    for (int i = 0; i < 5000; i++)
        must_malloc(1000);
    FILE *stream = NULL;
    for (int i = 0; i < 100; i++)
        stream = fopen("/dev/null", "w");
    REQUIRE(stream);
    figure("stream_page_kib", view_range(stream, 1).page_size / 1024);
    char *block = aligned_block(2);
    show_view(view_range(block, size));
    /* Under emulation, each of the many page faults would wait for a thread that never rests. */
    rest_us = 2000;
    pthread_t thread = start_counting(block);
    for (unsigned seed = 2; seed < 6; seed += 2)
        fork_once(block, seed);
    stop_counting(thread);
    fclose(stream);
    figure("hugetlb_mib_after", view_range(block, size).hugetlb / MIB);
}

/* No process may trace one that is not dumpable, without a privilege. */
static void forks_untraceable(void)
{
    REQUIRE(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0);
    forks_with_threads();
}

static int wake_up[2];

/* The kernel writes to the block. */
static void *keep_reading(void *block)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    for (unsigned long round = 0, *word = (unsigned long *)block + 2; !stop; round++) {
        REQUIRE(write(ends[1], &round, sizeof round) == sizeof round);
        REQUIRE(read(ends[0], word, sizeof round) == sizeof round && *word == round);
        usleep(rest_us);
    }
    return NULL;
}

/* fork takes a lock of the name service's, which lies on the heap. */
static void *look_up(void *unused)
{
    char text[1024];
    struct passwd entry, *found;
    getpwuid_r(0, &entry, text, sizeof text, &found);
    return unused;
}

static void *keep_starting_threads(void *unused)
{
    for (pthread_t thread; !stop; usleep(rest_us))
        REQUIRE(pthread_create(&thread, NULL, look_up, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return unused;
}

static void *sleep_in_read(void *block)
{
    REQUIRE(read(wake_up[0], (char *)block + 32, 1) == 1);
    return NULL;
}

static void *sleep_in_epoll(void *unused)
{
    struct epoll_event event = {.events = EPOLLIN};
    int poller = epoll_create1(0), ready;
    REQUIRE(epoll_ctl(poller, EPOLL_CTL_ADD, wake_up[0], &event) == 0);
    ready = epoll_wait(poller, &event, 1, -1);
#ifdef __aarch64__
    while (ready < 0 && errno == EINTR)
        ready = epoll_wait(poller, &event, 1, -1);
#endif
    REQUIRE(ready == 1);
    return unused;
}

/* Such a thread cannot be stopped until its child ends. */
static void *sleep_in_vfork(void *unused)
{
    static char token;
    /* NOLINTBEGIN(clang-analyzer-*fork) */
    pid_t child = vfork();
    if (child == 0)
        _exit(read(wake_up[0], &token, 1) != 1);
    /* NOLINTEND(clang-analyzer-*fork) */
    REQUIRE(status_of(child) == 0);
    return unused;
}

static void forks_beside_calls(void)
{
    void *(*const routines[])(void *) = {keep_reading, keep_starting_threads, sleep_in_read, sleep_in_epoll,
                                         sleep_in_vfork};
    enum { COUNT = sizeof routines / sizeof *routines };
    pthread_t threads[COUNT];
    char *block = aligned_block(2);
    REQUIRE(pipe(wake_up) == 0);
    rest_us = 2000;
    pthread_t counter = start_counting(block);
    for (int i = 0; i < COUNT; i++)
        REQUIRE(pthread_create(&threads[i], NULL, routines[i], block) == 0);
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();
        if (child == 0) {
            check_counters(block);
            _exit(0);
        }
        REQUIRE(status_of(child) == 0);
    }
    stop_counting(counter);
    REQUIRE(write(wake_up[1], "123", 3) == 3);
    for (int i = 0; i < COUNT; i++)
        pthread_join(threads[i], NULL);
    REQUIRE(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
    show_view(view_range(block, size));
}

static char *map_hugetlb(void)
{
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1, 0);
    REQUIRE(start != MAP_FAILED);
    fill(start, size, 1);
    return start;
}

/* These two are controls, and show that the hazard is real. */
static void raw_hugetlb(void)
{
    map_hugetlb();
}

static void raw_fork(void)
{
    char *start = map_hugetlb();
    pid_t child = fork();
    if (child == 0) {
        fill(start, size, 2);
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
}

static void *fork_and_protect(void *neighbour)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    REQUIRE(status_of(child) == 0 && mprotect(neighbour, base_page(), PROT_NONE) == 0);
    return NULL;
}

/* A thread runs on a stack from malloc. */
static void own_stack(void)
{
    char *block = aligned_block(1);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstack(&attributes, block, MIB) == 0);
    REQUIRE(pthread_create(&thread, &attributes, fork_and_protect, block + MIB) == 0);
    pthread_join(thread, NULL);
}

static sigjmp_buf after_fault;

static void on_fault(int signal)
{
    siglongjmp(after_fault, signal);
}

static bool write_faults(volatile char *address)
{
    if (sigsetjmp(after_fault, 1))
        return true;
    *address = *address;
    return false;
}

static void discards(void)
{
    size_t page = base_page();
    char *block = aligned_block(1), *aligned = block + (16 * MIB - (uintptr_t)block % (16 * MIB));
    for (char *at = aligned; at < aligned + 4 * page; at += 3 * page) {
        memset(at - 1, 9, page + 2);
        REQUIRE(madvise(at, page, MADV_DONTNEED) == 0 && at[-1] == 9 && at[page] == 9);
        check_zero(at, page);
    }
    REQUIRE(madvise(aligned + page, page, MADV_RANDOM) == 0 &&
            posix_madvise(aligned, page, POSIX_MADV_SEQUENTIAL) == 0);
    REQUIRE(madvise(aligned + 1, page, MADV_DONTNEED) == -1 && errno == EINVAL);
    show_view(view_range(block, size));
}

static void protects(void)
{
    size_t page = base_page();
    char *block = aligned_block(1);
    show_view(view_range(block, size));
    signal(SIGSEGV, on_fault);
    pthread_t thread = start_counting(block);
    for (char *guard = block + page; guard < block + size; guard += 5 * MIB) {
        REQUIRE(mprotect(guard, page, PROT_READ) == 0);
        REQUIRE(write_faults(guard) && !write_faults(guard - 1) && !write_faults(guard + page));
        REQUIRE(mprotect(guard, page, PROT_READ | PROT_WRITE) == 0 && !write_faults(guard));
    }
    stop_counting(thread);
    check(block, size, 1);
    free(block);
    check(aligned_block(2), size, 2);
}

static void keeps_from_child(void)
{
    size_t page = base_page();
    char *block = aligned_block(1), *hidden = block + 3 * MIB;
    show_view(view_range(block, size));
    REQUIRE(madvise(hidden, page, MADV_DONTFORK) == 0);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, on_fault);
        check(block, 3 * MIB, 1);
        _exit(!write_faults(hidden) || write_faults(hidden + page));
    }
    REQUIRE(status_of(child) == 0);
    check(block, size, 1);
}

static void binds_later(void)
{
    void *libnuma = dlopen("libnuma.so.1", RTLD_NOW);
    REQUIRE(libnuma);
    void *(*parse)(const char *) = (void *(*)(const char *))dlsym(libnuma, "numa_parse_nodestring");
    void (*bind_thread)(void *) = (void (*)(void *))dlsym(libnuma, "numa_set_membind");
    void (*bind_range)(void *, size_t, int) =
        (void (*)(void *, size_t, int))dlsym(libnuma, "numa_tonode_memory");
    char *first = aligned_alloc(base_page(), size), *second = must_malloc(size);
    REQUIRE(first);
    bind_range(first, size, 1);
    fill(first, size, 1);
    bind_thread(parse("1"));
    fill(second, size, 2);
    check(aligned_block(3), size, 3);
    check(first, size, 1);
    check(second, size, 2);
    free(second);
    free(first);
}

/* Each half is first touched from a CPU of another node. Prints how much of it is elsewhere, leaving out
 * the huge pages at its ends, which it shares with its neighbours. */
static void first_touch(void)
{
    show_pool("pool_pages_at_start");
    char *block = calloc(1, size);
    REQUIRE(block);
    int nodes[2];
    for (int half = 0; half < 2; half++) {
        cpu_set_t cpus = {0};
        CPU_SET(half * (sysconf(_SC_NPROCESSORS_ONLN) - 1), &cpus);
        REQUIRE(sched_setaffinity(0, sizeof cpus, &cpus) == 0 &&
                syscall(SYS_getcpu, NULL, &nodes[half], NULL) == 0);
        for (size_t at = 0; at < size / 2; at += 1024)
            ((volatile char *)block)[half * size / 2 + at] += 1;
    }
    for (int tenths = 200; tenths && large_percent(view_range(block, size)) < 90; tenths--)
        usleep(100000);
    size_t misplaced = 0;
    for (size_t at = 0; at < size; at += MIB) {
        int node = -1;
        REQUIRE(syscall(SYS_get_mempolicy, &node, NULL, 0L, block + at, (long)(MPOL_F_NODE | MPOL_F_ADDR)) ==
                0);
        uintptr_t half = (uintptr_t)block + (at >= size / 2) * size / 2;
        uintptr_t page = (uintptr_t)(block + at) / (2 * MIB) * (2 * MIB);
        misplaced += page >= half && page + 2 * MIB <= half + size / 2 && node != nodes[at >= size / 2];
    }
    REQUIRE(nodes[0] != nodes[1]);
    figure("misplaced_mib", misplaced);
    show_view(view_range(block, size));
    free(block);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(many_blocks),       CASE(raw_hugetlb),        CASE(raw_fork),    CASE(own_stack),
        CASE(twelve_blocks),     CASE(read_into),          CASE(forks),       CASE(forks_with_threads),
        CASE(forks_untraceable), CASE(forks_beside_calls), CASE(discards),    CASE(protects),
        CASE(keeps_from_child),  CASE(binds_later),        CASE(first_touch), {0}};
    if (argc > 2)
        size = strtoul(argv[2], NULL, 10) * MIB;
    return run_case(cases, argc, argv);
}
