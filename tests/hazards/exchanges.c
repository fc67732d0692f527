/* Awkward moments for hugetlb pages to become ordinary memory. Each case passes on glibc alone. */
#include "support/cases.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>

#define SIZE (16 * MIB)

static char *block;
static atomic_bool started, stop;

static void protect_a_page(void)
{
    REQUIRE(mprotect(block, base_page(), PROT_READ) == 0);
}

static void fork_and_check(void)
{
    pid_t child = fork();
    if (child == 0) {
        check(block, MIB, 1);
        fill(block, SIZE / 2, 2);
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
    check(block, MIB, 1);
}

static void in_coroutine(void (*body)(void))
{
    static ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = block + SIZE - MIB, .ss_size = MIB};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, body, 0);
    REQUIRE(swapcontext(&caller, &coroutine) == 0);
}

static void coroutine_forks(void)
{
    in_coroutine(fork_and_check);
}

static void coroutine_protects(void)
{
    in_coroutine(protect_a_page);
}

static void count(void)
{
    volatile unsigned long *counter = (unsigned long *)(block + MIB + 8);
    *counter = 0;
    started = true;
    for (unsigned long round = 0; !stop; round++)
        REQUIRE((*counter)++ == round);
}

static void protect_beside(void *(*routine)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, routine, NULL) == 0);
    while (!started)
        sched_yield();
    protect_a_page();
    stop = true;
    pthread_join(thread, NULL);
    check(block, MIB, 1);
}

static void *count_plainly(void *unused)
{
    count();
    return unused;
}

static void *count_with_signals_blocked(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return count_plainly(unused);
}

static void *count_in_coroutine(void *unused)
{
    in_coroutine(count);
    return unused;
}

static void writer_blocks_signals(void)
{
    protect_beside(count_with_signals_blocked);
}

static void writer_in_coroutine(void)
{
    protect_beside(count_in_coroutine);
}

static void keeps_action(void)
{
    struct sigaction action;
    protect_beside(count_plainly);
    REQUIRE(sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
}

static void *keep_reading(void *unused)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    for (unsigned long round = 0, *word = (unsigned long *)(block + MIB + 8); !stop; round++) {
        REQUIRE(write(ends[1], &round, sizeof round) == sizeof round);
        REQUIRE(read(ends[0], word, sizeof round) == sizeof round && *word == round);
        started = true;
    }
    return unused;
}

static void writer_in_kernel(void)
{
    protect_beside(keep_reading);
}

static void forbid_ptrace(void)
{
    REQUIRE(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0);
}

static void forbid_descriptors(void)
{
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3}) == 0);
}

static void no_ptrace(void)
{
    forbid_ptrace();
    writer_blocks_signals();
}

static void no_descriptors(void)
{
    forbid_descriptors();
    writer_blocks_signals();
}

static _Thread_local sigjmp_buf *volatile after_fault;
static struct sigaction earlier_action;

static void on_fault(int signal)
{
    if (!after_fault)
        _exit(3);
    siglongjmp(*after_fault, signal);
}

static bool write_faults(volatile char *address)
{
    sigjmp_buf here;
    after_fault = &here;
    if (sigsetjmp(here, 1)) {
        after_fault = NULL;
        return true;
    }
    *address = *address;
    after_fault = NULL;
    return false;
}

static void pass_fault_on(int signal, siginfo_t *info, void *context)
{
    if (earlier_action.sa_flags & SA_SIGINFO)
        earlier_action.sa_sigaction(signal, info, context);
    else
        earlier_action.sa_handler(signal);
}

/* As if a fault from the wait were delivered only now. */
static void *fault_late(void *address)
{
    siginfo_t info = {.si_signo = SIGSEGV, .si_code = SEGV_ACCERR};
    info.si_addr = address;
    REQUIRE(syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), SIGSEGV, &info) == 0);
    return NULL;
}

/* Only a signal handler can make the writer wait. The program's own faults come as each wait ends, and must
 * reach its handlers, of which the second calls the one that it found. The writer's must not. */
static void faults_of_its_own(void)
{
    bool waits = view_range(block, SIZE).hugetlb != 0;
    pthread_t late;
    forbid_ptrace();
    forbid_descriptors();
    signal(SIGSEGV, on_fault);
    protect_beside(count_plainly);
    REQUIRE(write_faults(block));
    if (waits)
        REQUIRE(pthread_create(&late, NULL, fault_late, block + MIB) == 0 && pthread_join(late, NULL) == 0);
    struct sigaction second = {.sa_sigaction = pass_fault_on, .sa_flags = SA_SIGINFO};
    REQUIRE(sigaction(SIGSEGV, &second, &earlier_action) == 0 && write_faults(block));
    REQUIRE((block = aligned_alloc(base_page(), SIZE)) != NULL);
    fill(block, SIZE, 1);
    started = stop = false;
    protect_beside(count_plainly);
    REQUIRE(write_faults(block) && write_faults(block));
}

static void protects_by_key(void)
{
    REQUIRE(pkey_mprotect(block, base_page(), PROT_READ, -1) == 0);
}

/* Other memory takes the place of a mapping, by calls that no interposer sees. */
static char *replace_unseen(void)
{
    char *start = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(start != MAP_FAILED);
    REQUIRE(syscall(SYS_mmap, start, SIZE, (long)(PROT_READ | PROT_WRITE),
                    (long)(MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED), -1L, 0L) == (long)start);
    return start;
}

static void stranger_stays_shared(void)
{
    char *start = replace_unseen();
    pid_t child = fork();
    if (child == 0) {
        fill(start, SIZE, 3);
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
    check(start, SIZE, 3);
}

/* io_uring pins a registered buffer's pages, as a network card does. */
static struct {
    int fd;
    struct io_uring_params layout;
    char *rings;
    struct io_uring_sqe *request;
} uring;

static void pin(void *start, size_t size)
{
    uring.fd = (int)syscall(SYS_io_uring_setup, 1, &uring.layout);
    REQUIRE(uring.fd >= 0);
    uring.rings = mmap(NULL, base_page(), PROT_READ | PROT_WRITE, MAP_SHARED, uring.fd, IORING_OFF_SQ_RING);
    uring.request = mmap(NULL, base_page(), PROT_READ | PROT_WRITE, MAP_SHARED, uring.fd, IORING_OFF_SQES);
    REQUIRE(uring.rings != MAP_FAILED && uring.request != MAP_FAILED);
    REQUIRE(syscall(SYS_io_uring_register, uring.fd, IORING_REGISTER_BUFFERS, &(struct iovec){start, size},
                    1) == 0);
}

/* What is read into the pinned page must arrive where the program looks. */
static void check_pinned(volatile char *address)
{
    int ends[2];
    char sent = (char)(*address + 1);
    REQUIRE(pipe(ends) == 0 && write(ends[1], &sent, 1) == 1);
    *uring.request = (struct io_uring_sqe){
        .opcode = IORING_OP_READ_FIXED, .fd = ends[0], .addr = (uintptr_t)address, .len = 1};
    ++*(atomic_uint *)(uring.rings + uring.layout.sq_off.tail);
    REQUIRE(syscall(SYS_io_uring_enter, uring.fd, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0L) == 1);
    ++*(atomic_uint *)(uring.rings + uring.layout.cq_off.head);
    REQUIRE(*address == sent);
}

static void *sleep_for_good(void *unused)
{
    while (!stop)
        pause();
    return unused;
}

static void pinned_forks_untraceable(void)
{
    pin(block + SIZE - MIB, MIB);
    REQUIRE(pthread_create(&(pthread_t){0}, NULL, sleep_for_good, NULL) == 0);
    forbid_ptrace();
    fork_and_check();
    check_pinned(block + SIZE - 1);
}

static void pinned_forks(void)
{
    char *buffer = block + SIZE - 2 * MIB;
    pin(buffer, 2 * MIB);
    fork_and_check();
    check_pinned(buffer + 1);
    coroutine_forks();
    check_pinned(buffer + MIB + 1);
    REQUIRE(pthread_create(&(pthread_t){0}, NULL, sleep_for_good, NULL) == 0);
    fork_and_check();
    check_pinned(buffer + 1);
}

/* Through the shim's, where there is one. */
static long mbind_to_default(void *start, size_t size)
{
    long (*bind)(void *, size_t, int, void *, size_t, unsigned) =
        (long (*)(void *, size_t, int, void *, size_t, unsigned))dlsym(RTLD_DEFAULT, "mbind");
    return bind ? bind(start, size, 0, NULL, 0, 0) : syscall(SYS_mbind, start, size, 0L, NULL, 0L, 0L);
}

static void pinned_advice(void)
{
    size_t page = base_page();
    char *hidden = block + page, *wiped = block + 3 * page, *shown = block + 5 * page;
    pin(block, 8 * page);
    signal(SIGSEGV, on_fault);
    REQUIRE(madvise(hidden, page, MADV_DONTFORK) == 0 && madvise(wiped, page, MADV_WIPEONFORK) == 0);
    REQUIRE(madvise(shown, page, MADV_DONTFORK) == 0 && madvise(shown, page, MADV_DOFORK) == 0);
    REQUIRE(madvise(block, page, MADV_DONTDUMP) == 0 && mprotect(block, page, PROT_READ | PROT_WRITE) == 0);
    REQUIRE(mbind_to_default(block, page) == 0);
    pid_t child = fork();
    if (child == 0) {
        check(block, page, 1);
        check_zero(wiped, page);
        _exit(!write_faults(hidden) || write_faults(hidden + page) || *shown != mark_at(5 * page, 1));
    }
    REQUIRE(status_of(child) == 0);
    check(block, SIZE, 1);
    check_pinned(hidden + 1);
}

static void pinned_protection(void)
{
    char *whole = block + (4 * MIB - (uintptr_t)block % (2 * MIB)), kept = *whole;
    pin(block, MIB);
    signal(SIGSEGV, on_fault);
    char *fresh = aligned_alloc(base_page(), SIZE / 2);
    REQUIRE(fresh && mprotect(fresh + 4 * MIB, base_page(), PROT_NONE) == 0 && write_faults(fresh + 4 * MIB));
    /* Either it works, or it says that it has not. */
    REQUIRE((mprotect(block, base_page(), PROT_READ) == 0) == write_faults(block));
    check_pinned(block + base_page() + 1);
    REQUIRE(mprotect(whole, 2 * MIB, PROT_NONE) == 0);
    pid_t child = fork();
    if (child == 0)
        _exit(!write_faults(whole) || mprotect(whole, 2 * MIB, PROT_READ) != 0 || *whole != kept);
    REQUIRE(status_of(child) == 0 && write_faults(whole));
    REQUIRE(mprotect(whole, 2 * MIB, PROT_READ | PROT_WRITE) == 0 && !write_faults(whole));
    check_pinned(block + base_page() + 1);
}

static void *fork_in_thread(void *unused)
{
    fork_and_check();
    return unused;
}

static void pinned_stack(void)
{
    char *stack = block + SIZE - MIB;
    pthread_attr_t attributes;
    pthread_t thread;
    pin(stack, MIB);
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstack(&attributes, stack, MIB) == 0);
    REQUIRE(pthread_create(&thread, &attributes, fork_in_thread, NULL) == 0 &&
            pthread_join(thread, NULL) == 0);
    check_pinned(stack + 1);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(coroutine_forks),
                                             CASE(coroutine_protects),
                                             CASE(writer_blocks_signals),
                                             CASE(writer_in_coroutine),
                                             CASE(keeps_action),
                                             CASE(no_descriptors),
                                             CASE(protects_by_key),
                                             CASE(stranger_stays_shared),
                                             CASE(writer_in_kernel),
                                             CASE(no_ptrace),
                                             CASE(faults_of_its_own),
                                             CASE(pinned_forks),
                                             CASE(pinned_forks_untraceable),
                                             CASE(pinned_advice),
                                             CASE(pinned_protection),
                                             CASE(pinned_stack),
                                             {0}};
    REQUIRE((block = aligned_alloc(base_page(), SIZE)) != NULL);
    fill(block, SIZE, 1);
    show_view(view_range(block, SIZE));
    return run_case(cases, argc, argv);
}
