#include "sample/block_signals.h"

#include "sample/timers.h"

#include <sys/syscall.h>
#include <unistd.h>

#define BIT(signal) ((uint64_t)1 << ((signal)-1))

uint64_t pf_signals_block(void)
{
    uint64_t others = ~(BIT(PF_TIMER_SIGNAL) | BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGILL) | BIT(SIGFPE) |
                        BIT(SIGTRAP) | BIT(SIGSYS)),
             before = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &others, &before, sizeof others);
    return before;
}

void pf_signals_restore(uint64_t mask)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}
