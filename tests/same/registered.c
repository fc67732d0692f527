/* Registers heap memory with io_uring, which pins its pages as a network card does. What the kernel then
 * reads into them must arrive where the program looks, whatever has been allocated there since. */
#include "exercise.h"

#include <fcntl.h>
#include <linux/io_uring.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#define HEAP (100 * MIB)

static struct io_uring_params layout;
static int ring, source;
static char *queues, *heap;
static struct io_uring_sqe *request;

static unsigned *field(unsigned offset)
{
    return (unsigned *)(queues + offset);
}

/* Returns the errno, for a machine that does not allow it. */
static int register_heap(void)
{
    ring = (int)syscall(SYS_io_uring_setup, 1, &layout);
    heap = filled(HEAP);
    if (ring < 0 ||
        syscall(SYS_io_uring_register, ring, IORING_REGISTER_BUFFERS, &(struct iovec){heap, HEAP}, 1))
        return 1;
    queues = mmap(NULL, base_page(), PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
    request = mmap(NULL, sizeof *request, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
    source = open("source", O_RDWR | O_CREAT | O_TRUNC, 0600);
    REQUIRE(queues != MAP_FAILED && request != MAP_FAILED && write(source, "arrived", 8) == 8);
    return 0;
}

/* Returns how many reads into a block were lost, of those that its place in the registered range allows. */
static size_t lost_in(char *block, size_t size)
{
    size_t lost = 0, tried = 0;
    for (char *at = block; at + 8 <= block + size; at += MIB / 2) {
        if (at < heap || at + 8 > heap + HEAP)
            continue;
        memset(at, 0, 8);
        *request = (struct io_uring_sqe){
            .opcode = IORING_OP_READ_FIXED, .fd = source, .addr = (uintptr_t)at, .len = 8};
        ++*field(layout.sq_off.tail);
        REQUIRE(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) == 1);
        ++*field(layout.cq_off.head);
        lost += strcmp(at, "arrived") != 0;
        tried++;
    }
    figure("tried", tried);
    return lost;
}

static void by_environment(void)
{
    if (register_heap() != 0) {
        figure("refused", 1);
        return;
    }
    free(heap);
    char *zeroed = calloc(40, MIB), *next = must_malloc(33 * MIB);
    REQUIRE(zeroed);
    check_zero(zeroed, 40 * MIB);
    size_t lost = lost_in(zeroed, 40 * MIB);

    /* It must move, and leaves its old place to the next block. */
    char *moved = realloc(zeroed, 200 * MIB), *successor = must_malloc(39 * MIB);
    lost += lost_in(successor, 39 * MIB);

    char *page = (char *)((uintptr_t)(next + MIB) & -base_page());
    REQUIRE(madvise(page, base_page(), MADV_DONTFORK) == 0 && mlock(page, base_page()) == 0);
    free(next);
    next = must_malloc(33 * MIB);
    lost += lost_in(next, 33 * MIB);

    char *small = filled(MIB);
    free(next);
    free(successor);
    free(moved);
    free(small);
    sleep(getenv("WAITS") ? 4 : 0);
    figure("lost", lost + lost_in(must_malloc(90 * MIB), 90 * MIB));
}

static void by_mallopt(void)
{
    REQUIRE(mallopt(M_TRIM_THRESHOLD, -1) && mallopt(M_MMAP_MAX, 0));
    by_environment();
}

static void then_a_threshold(void)
{
    REQUIRE(mallopt(M_TRIM_THRESHOLD, 128 * 1024));
    by_environment();
}

/* Blocks of any size come from what was freed. */
static void reuses_pages(void)
{
    REQUIRE(mallopt(M_TRIM_THRESHOLD, -1) && mallopt(M_MMAP_MAX, 0));
    free(filled(64 * MIB));
    size_t before = view_process().resident;
    for (int i = 0; i < 50; i++)
        filled(MIB);
    REQUIRE(view_process().resident < before + 8 * MIB);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(by_environment), CASE(by_mallopt), CASE(then_a_threshold), CASE(reuses_pages), {0}};
    return run_case(cases, argc, argv);
}
