/* regions KIND [MIB]: uses one kind of memory, checks its contents, and prints what the kernel put there. */
#include "support/cases.h"

#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/shm.h>

static char bss_array[STATIC_MIB * MIB];
static size_t size = 64 * MIB;

static void use(char *start, size_t bytes)
{
    size_t before = page_faults(), mib = bytes / MIB;
    REQUIRE(mib);
    fill(start, bytes, 1);
    figure("faults_a_mib", (page_faults() - before) / mib);
    check(start, bytes, 1);
    show_view(view_range(start, bytes));
}

static void heap(void)
{
    char *block = must_malloc(size);
    use(block, size);
    free(block);
}

/* What scripts for libhugetlbfs count on. */
static void first_block(void)
{
    char *block = malloc(1024);
    fill(block, 1024, 1);
    show_view(view_range(block, 1024));
    free(block);
}

static void freed_block(void)
{
    char *block = malloc(size);
    memset(block, 1, size);
    free(block);
    if (system("sed -n 's/^HugetlbPages:/held_kib/p' /proc/$PPID/status") != 0) // NOLINT(cert-env33-c)
        abort();
}

static void bss(void)
{
    use(bss_array, sizeof bss_array);
}

static void bss_middle(void)
{
    /* With 2 GiB or more, the middle lies in an aligned 1 GiB. */
    use(bss_array + sizeof bss_array / 2, MIB);
}

static void main_thread_leaves(void)
{
    pthread_exit(NULL);
}

static void *use_stack(void *unused)
{
    use(alloca(size), size);
    return unused;
}

static void main_stack(void)
{
    pthread_attr_t attributes;
    size_t known = 0;
    REQUIRE(pthread_getattr_np(pthread_self(), &attributes) == 0);
    REQUIRE(pthread_attr_getstacksize(&attributes, &known) == 0 && known > size);
    use_stack(NULL);
}

static void thread_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size + MIB);
    REQUIRE(pthread_create(&thread, &attributes, use_stack, NULL) == 0);
    pthread_join(thread, NULL);
}

static char *map(size_t bytes, int protection)
{
    char *start = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(start != MAP_FAILED);
    return start;
}

static bool is_mapped(char *page)
{
    unsigned char state;
    return mincore(page, 1, &state) == 0;
}

static void mapping(void)
{
    size_t odd = size - 3 * base_page();
    char *start = map(odd, PROT_READ | PROT_WRITE);
    use(start, odd);
    bool rounded_up = view_range(start, odd).hugetlb;
    REQUIRE(munmap(start, odd) == 0 && !is_mapped(start) && !(rounded_up && is_mapped(start + odd)));
}

static void mapping_calls(void)
{
    size_t page = base_page(), odd = size - 3 * page;
    char *start = map(odd, PROT_READ | PROT_WRITE);
    fill(start, odd, 2);
    REQUIRE((start = mremap(start, odd, 2 * size, MREMAP_MAYMOVE)) != MAP_FAILED);
    check(start, odd, 2);
    check_zero(start + odd, MIB);
    REQUIRE(munmap(start, 2 * size) == 0);

    start = map(odd, PROT_READ | PROT_WRITE);
    fill(start, odd, 3);
    REQUIRE(munmap(start + odd - page, page) == 0 && !is_mapped(start + odd - page) &&
            !is_mapped(start + odd));
    char *middle = start + size / 2 + page;
    REQUIRE(mmap(middle, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == middle);
    check_zero(middle, page);
    check(start, size / 2, 3);
    REQUIRE(munmap(start, odd - page) == 0);

    start = map(size, PROT_NONE);
    REQUIRE(mprotect(start, page, PROT_READ | PROT_WRITE) == 0);
    start[0] = 1;
    REQUIRE(munmap(start, size) == 0);
}

static void segment(void)
{
    key_t key = 0x70660000 + getpid();
    struct shmid_ds status;
    int id = shmget(key, size - 100, IPC_CREAT | IPC_EXCL | 0600);
    char *start = shmat(id, NULL, 0);
    bool found_again = shmget(key, size - 100, IPC_CREAT | 0600) == id;
    REQUIRE(shmctl(id, IPC_STAT, &status) == 0 && shmctl(id, IPC_RMID, NULL) == 0);
    REQUIRE(start != (void *)-1 && found_again && status.shm_segsz == size - 100);
    use(start, size - 100);
    pid_t child = fork();
    if (child == 0) {
        fill(start, size - 100, 2);
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
    check(start, size - 100, 2);
    REQUIRE(shmdt(start) == 0);
}

/* By its bare name, which only this program's RUNPATH finds. */
static void late_library(void)
{
    for (int round = 0; round < 2; round++) {
        void *library = dlopen("libmemory_library.so", RTLD_NOW);
        REQUIRE(library);
        char *(*array)(size_t *) = (char *(*)(size_t *))dlsym(library, "library_array");
        char *start = array(&size);
        if (round)
            use(start, size);
        REQUIRE(dlclose(library) == 0 && !is_mapped(start - (uintptr_t)start % base_page()));
    }
}

static void add_and_wait(char *array, size_t bytes)
{
    for (size_t at = 0; at < bytes / 2; at += 1024)
        ((volatile char *)array)[at] += 1;
    int tenths = getenv("NO_WAIT") ? 0 : 200;
    for (; tenths && large_percent(view_range(array, bytes)) < 90; tenths--)
        usleep(100000);
    struct kernel_view view = view_range(array, bytes);
    figure("large_percent", (size_t)large_percent(view));
    REQUIRE(view.resident < bytes / 2 + 20 * MIB);
    for (size_t at = 0; at < bytes / 2; at += 1024)
        REQUIRE(array[at] == 1);
}

/* Only the first half is touched, and the rest must stay uncommitted. */
static void bss_read_first(void)
{
    add_and_wait(bss_array, sizeof bss_array);
}

static void calloc_read_first(void)
{
    char *array = calloc(128, MIB);
    REQUIRE(array);
    add_and_wait(array, 128 * MIB);
    free(array);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(heap),
                                             CASE(first_block),
                                             CASE(freed_block),
                                             CASE(bss_middle),
                                             CASE(main_thread_leaves),
                                             CASE(bss),
                                             CASE(main_stack),
                                             CASE(thread_stack),
                                             CASE(mapping),
                                             CASE(mapping_calls),
                                             CASE(segment),
                                             CASE(late_library),
                                             CASE(bss_read_first),
                                             CASE(calloc_read_first),
                                             {0}};
    if (argc > 2)
        size = strtoul(argv[2], NULL, 10) * MIB;
    return run_case(cases, argc, argv);
}
