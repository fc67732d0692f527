#include "base/thread_state.h"

#include <errno.h>
#include <pthread.h>

/* fegetenv is in libm, which the shim must not bring into a program. pagefit has no x87 arithmetic. */
#if defined __x86_64__
static const uint64_t default_modes[2] = {0x1f80};

static void read_registers(uint64_t out[2])
{
    out[0] = __builtin_ia32_stmxcsr();
}

static void write_registers(const uint64_t values[2])
{
    __builtin_ia32_ldmxcsr((unsigned)values[0]);
}
#elif defined __aarch64__
static const uint64_t default_modes[2];

static void read_registers(uint64_t out[2])
{
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(out[0]), "=r"(out[1]));
}

static void write_registers(const uint64_t values[2])
{
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(values[0]), "r"(values[1]) : "memory");
}
#elif defined __powerpc64__
static const uint64_t default_modes[2];

static void read_registers(uint64_t out[2])
{
    __asm__ volatile("mffs 0; stfd 0, 0(%0)" : : "b"(out) : "fr0", "memory");
}

static void write_registers(const uint64_t values[2])
{
    __asm__ volatile("lfd 0, 0(%0); mtfsf 0xff, 0" : : "b"(values) : "fr0", "memory");
}
#else
#error "pagefit supports x86-64, arm64 and ppc64le"
#endif

void pf_thread_state_save(struct pf_thread_state *out)
{
    *out = (struct pf_thread_state){.error = errno};
    read_registers(out->floating_point);
    write_registers(default_modes);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &out->cancel_state);
    /* For this name glibc returns a static object, and takes no lock. */
    out->locale = uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

void pf_thread_state_restore(const struct pf_thread_state *saved)
{
    uselocale(saved->locale);
    pthread_setcancelstate(saved->cancel_state, NULL);
    write_registers(saved->floating_point);
    errno = saved->error;
}
