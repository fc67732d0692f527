#include "pages/hugetlb/fork_copy.h"

#include "base/log.h"
#include "base/text.h"
#include "os/stop.h"
#include "os/vm.h"
#include "os/worker.h"
#include "pages/hugetlb/demote.h"
#include "pages/hugetlb/replacement.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* glibc's other name for sigaction. The shim's interposer may take locks, which a stopped thread may hold. */
int __sigaction(int signal, const struct sigaction *action, struct sigaction *previous);

#define SIGNAL_STACK_SIZE (256 * PF_KIB)

/* More than libc's record of a thread and our thread-local storage take, on either side of errno. */
#define STORAGE_MARGIN (64 * PF_KIB)

static struct fork_state {
    bool active;
    bool followed; /* by the helper that stops the other threads */
    bool withheld; /* the copy is made, and the pages are marked not to be inherited */
    bool torn;     /* other threads ran meanwhile */
    pid_t parent;
    struct pf_replacement replacement;
    const char *exposed_frame; /* if the child needs its stack before a handler can run */
    bool storage_is_exposed;
    char *signal_stack;
    stack_t programs_stack;
    sigset_t programs_mask;
    struct sigaction programs_action;
} state;

static void take_copy(void)
{
    state.withheld = false;
    pf_replacement_commit(&state.replacement, true);
    __sigaction(SIGSEGV, &state.programs_action, NULL);
}

/* In the child, libc uses the heap before any atfork handler runs: it resets the locks of open streams. So
 * the copy may have to be put in place from here. The parent comes here only if its threads are not stopped.
 */
static void on_fault(int signal, siginfo_t *info, void *context)
{
    (void)context;
    int saved = errno;
    if (getpid() != state.parent) {
        take_copy();
    } else if (pf_registry_held()) {
        __sigaction(signal, &state.programs_action, NULL);
    } else {
        pf_registry_lock(); /* waits until the program's action is back */
        pf_registry_unlock();
    }
    if (info->si_code <= 0)
        raise(signal);
    errno = saved;
}

static void advise_all(int advice)
{
    for (size_t i = 0; i < state.replacement.count; i++)
        pf_vm_advise(state.replacement.items[i].range.start, state.replacement.items[i].range.size, advice);
}

static void withhold_pages(bool all_stopped)
{
    state.torn = !all_stopped;
    pf_replacement_fill(&state.replacement, true);
    struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    ours.sa_flags |= state.signal_stack ? SA_ONSTACK : 0;
    __sigaction(SIGSEGV, &ours, &state.programs_action);
    state.withheld = true;
    advise_all(MADV_DONTFORK);
}

static void release_pages(void)
{
    advise_all(MADV_DOFORK);
    state.withheld = false;
    /* Another thread may have set an action of its own meanwhile. */
    struct sigaction found;
    if (__sigaction(SIGSEGV, NULL, &found) == 0 && found.sa_sigaction == on_fault)
        __sigaction(SIGSEGV, &state.programs_action, NULL);
}

static bool use_signal_stack(void)
{
    stack_t ours = {.ss_sp = pf_vm_map_table(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE};
    if (ours.ss_sp && sigaltstack(&ours, &state.programs_stack) == 0)
        state.signal_stack = ours.ss_sp;
    else if (ours.ss_sp)
        pf_vm_unmap(ours.ss_sp, SIGNAL_STACK_SIZE);
    return state.signal_stack != NULL;
}

/* Then the thread was given a stack on memory that could not be replaced. */
static bool storage_is_exposed(void)
{
    return pf_demote_needed(&errno, 1) || pf_demote_needed((void *)pthread_self(), 1);
}

static bool is_near(const struct pf_range *page, const char *address, size_t margin)
{
    return pf_range_end(page) > address - margin && page->start < address + margin;
}

/* Nobody writes to text. And no handler can supply what the kernel needs in order to call it. */
static bool is_inherited(const struct pf_range *page)
{
    bool needed = (state.exposed_frame && is_near(page, state.exposed_frame, PF_STACK_MARGIN)) ||
                  (state.storage_is_exposed && is_near(page, (const char *)&errno, STORAGE_MARGIN));
    return page->region == PF_REGION_TEXT || needed;
}

static bool has_writable_hugetlb(void)
{
    if (!pf_registry_source_bytes(PF_SOURCE_HUGETLB))
        return false;
    PF_EACH_RANGE (range) {
        if (pf_range_is_private_hugetlb(&range) && range.region != PF_REGION_TEXT)
            return true;
    }
    return false;
}

static void plan_copy(void)
{
    state.storage_is_exposed = storage_is_exposed();
    if (state.storage_is_exposed || state.exposed_frame)
        pf_note(PF_NOTE_WARNING, "fork-stack",
                "the program forked from a stack on hugetlb pages that must stay, so the child gets SIGBUS "
                "unless the pool has spare pages. Use --source thp");
    if (pf_replacement_plan(&state.replacement, NULL, (const char *)UINTPTR_MAX, is_inherited) != 0)
        pf_note(
            PF_NOTE_WARNING, "fork-memory",
            "a forked child has no room to copy its hugetlb memory, and may get SIGBUS. Use --source thp");
    else if (state.replacement.bytes)
        pf_note(PF_NOTE_INFO, "fork",
                "fork gave the child its own copy of %s of hugetlb memory, on ordinary pages. posix_spawn, "
                "system and --source thp need no copy",
                pf_bytes_word(state.replacement.bytes).text);
}

void pf_fork_copy_prepare(void)
{
    state = (struct fork_state){0};
    /* Both processes write to the stack before the child can take its copy. */
    bool stack_is_exposed = !pf_demote_own_stack();
    if (!has_writable_hugetlb())
        return;
    bool alone = pf_program_threads() == 1;
    state.followed = (!alone || stack_is_exposed) && pf_stop_others_at_fork(withhold_pages, release_pages);
    if (!alone && !state.followed) {
        pf_demote_for_fork();
        if (!has_writable_hugetlb())
            return;
    }
    /* Only the helper can copy a stack as it is at the system call. */
    if (stack_is_exposed && !(state.followed && use_signal_stack()))
        state.exposed_frame = __builtin_frame_address(0);
    state.active = true;
    state.parent = getpid();
    plan_copy();
    sigset_t fault;
    sigemptyset(&fault);
    sigaddset(&fault, SIGSEGV);
    pthread_sigmask(SIG_UNBLOCK, &fault, &state.programs_mask);
    if (!state.followed)
        withhold_pages(alone);
}

static void finish(void)
{
    pf_replacement_end(&state.replacement);
    if (state.signal_stack) {
        sigaltstack(&state.programs_stack, NULL);
        pf_vm_unmap(state.signal_stack, SIGNAL_STACK_SIZE);
    }
    pthread_sigmask(SIG_SETMASK, &state.programs_mask, NULL);
}

void pf_fork_copy_parent(void)
{
    if (!state.active)
        return;
    if (state.followed)
        pf_stop_end();
    if (state.withheld)
        release_pages();
    if (state.torn)
        pf_note(PF_NOTE_WARNING, "fork-threads",
                "ptrace is not allowed here, so other threads ran on while fork copied hugetlb memory, and "
                "the child may have only some of their last writes. Use --source thp");
    finish();
}

void pf_fork_copy_child(void)
{
    if (!state.active)
        return;
    if (state.withheld)
        take_copy();
    if (state.followed)
        pf_stop_end();
    finish();
}
