#include "os/tracee.h"

#include <elf.h>
#include <errno.h>
#include <sys/procfs.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The kernel's own result for "restart, unless a signal handler runs". */
enum { ERESTARTNOHAND = 514 };

#if defined __x86_64__
enum { R10 = 7, RAX = 10, RDX = 12, RSI = 13, RDI = 14, ORIG_RAX = 15 };

static struct pf_call call_in(const elf_greg_t *registers)
{
    return (struct pf_call){(long)registers[ORIG_RAX],
                            {registers[RDI], registers[RSI], registers[RDX], registers[R10]},
                            (long)registers[RAX]};
}

static void ask_for_restart(elf_greg_t *registers)
{
    registers[RAX] = (elf_greg_t)-ERESTARTNOHAND;
}
#elif defined __aarch64__
enum { X8 = 8 };

static struct pf_call call_in(const elf_greg_t *registers)
{
    return (struct pf_call){
        (long)registers[X8], {registers[0], registers[1], registers[2], registers[3]}, (long)registers[0]};
}

static void ask_for_restart(const elf_greg_t *registers)
{
    (void)registers;
}
#elif defined __powerpc64__
enum { R3 = 3, ORIG_R3 = 34, CCR = 38, TRAP = 40 };
enum { TRAP_FLAGS = 0xf, BY_SC = 0xc00, BY_SCV = 0x3000, FAILED = 0x10000000 };

/* After `sc` an error is positive, and a flag marks it. */
static struct pf_call call_in(const elf_greg_t *registers)
{
    elf_greg_t trap = registers[TRAP] & ~(elf_greg_t)TRAP_FLAGS;
    bool negate = trap == BY_SC && (registers[CCR] & FAILED);
    return (struct pf_call){trap == BY_SC || trap == BY_SCV ? (long)registers[0] : -1,
                            {registers[ORIG_R3], registers[4], registers[5], registers[6]},
                            (long)(negate ? -registers[R3] : registers[R3])};
}

static void ask_for_restart(elf_greg_t *registers)
{
    registers[R3] = (elf_greg_t)((long)registers[R3] < 0 ? -ERESTARTNOHAND : ERESTARTNOHAND);
}
#else
static struct pf_call call_in(const elf_greg_t *registers)
{
    (void)registers;
    return (struct pf_call){.number = -1};
}

static void ask_for_restart(const elf_greg_t *registers)
{
    (void)registers;
}
#endif

static bool transfer(long request, int tid, elf_gregset_t *registers)
{
    struct iovec buffer = {registers, sizeof *registers};
    return syscall(SYS_ptrace, request, (long)tid, (long)NT_PRSTATUS, &buffer) == 0;
}

bool pf_tracee_call(int tid, struct pf_call *out)
{
    elf_gregset_t registers = {0};
    bool stopped = transfer(PTRACE_GETREGSET, tid, &registers);
    *out = call_in(registers);
    return stopped;
}

/* A restart would reset the call's timeout, which might then never expire. */
static bool can_restart(const struct pf_call *call)
{
    enum { EPOLL_PWAIT2 = 441 }; /* older headers lack it */
    switch (call->number) {
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        return (int)call->arguments[3] < 0;
#ifdef SYS_semtimedop
    case SYS_semtimedop:
#endif
    case EPOLL_PWAIT2:
        return !call->arguments[3];
    case SYS_rt_sigtimedwait:
        return !call->arguments[2];
#ifdef SYS_semop
    case SYS_semop:
        return true;
#endif
    default:
        return false;
    }
}

void pf_tracee_restart(int tid)
{
    elf_gregset_t registers = {0};
    if (!transfer(PTRACE_GETREGSET, tid, &registers))
        return;
    struct pf_call call = call_in(registers);
    if (call.result == -EINTR && can_restart(&call)) {
        ask_for_restart(registers);
        transfer(PTRACE_SETREGSET, tid, &registers);
    }
}
