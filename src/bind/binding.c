#include "bind/binding.h"

#include "bind/monitor.h"
#include "bind/openmp_settings.h"
#include "bind/pins.h"
#include "bind/teams.h"
#include "bind/thread_log.h"
#include "os/dynamic.h"

#include <sys/syscall.h>
#include <unistd.h>

void pf_bind_start(const struct pf_bind_settings *settings)
{
    pf_pins_start();
    pf_bind_policy_start(settings);
    if (syscall(SYS_gettid) == getpid())
        pf_pin_enter();
}

void pf_bind_before_main(void)
{
    unsigned size = pf_bind_settings()->team_size;
    if (!pf_openmp_default_team_size(size))
        return;
    /* A libgomp that the program links has read its variables by now. */
    void (*set_num_threads)(int) = pf_global_symbol("omp_set_num_threads");
    if (set_num_threads)
        set_num_threads((int)size);
}

void pf_bind_before_fork(void)
{
    pf_pins_refresh_if_narrowed();
}

void pf_bind_after_fork_in_child(void)
{
    pf_pins_reset();
    pf_bind_policy_reset_lock();
    pf_thread_logs_reset();
    pf_teams_reset();
    pf_bind_monitor_reset();
}
