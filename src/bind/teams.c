#include "bind/teams.h"

#include "base/lock.h"
#include "base/log.h"
#include "base/thread_state.h"
#include "bind/monitor.h"
#include "bind/openmp_settings.h"
#include "bind/pins.h"
#include "bind/thread_log.h"
#include "os/openmp.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* What a thread last took its place for. While that repeats, there is nothing to do. */
struct position {
    unsigned generation, index, team_size; /* `team_size` is 0 outside the leading team */
};

struct member {
    struct position position;
    unsigned depth;         /* regions that it has begun and not ended */
    unsigned active_depth;  /* the depth at which it heads a team of several, or 0 */
    unsigned leading_depth; /* the depth of its outermost leading region, or 0 */
    unsigned prepared;      /* the largest team that it has prepared for */
    unsigned regions;
    int slot;
    bool is_worker, is_pinned, has_entered;
    struct pf_thread_log *log;
    const void *const *unannounced_team;
};

static PF_THREAD_LOCAL struct member self = {.slot = -1};

/* Read at every region by all threads, and so kept off the cache lines of anything that changes. */
static _Alignas(128) struct {
    struct member *_Atomic leader;
    atomic_bool has_team; /* the leader has had a team of several */
    char padding[112];
} lead;

static atomic_bool ompt_active;
static struct pf_lock slots_lock;
static struct pf_cpuset slots_taken;

static void close_log(void)
{
    if (self.log)
        pf_thread_log_close(self.log);
    self.log = NULL;
}

static void free_slot(int slot)
{
    if (slot < 0)
        return;
    pf_lock(&slots_lock);
    slots_taken.words[slot / PF_CPUSET_WORD_BITS] &= ~(1UL << slot % PF_CPUSET_WORD_BITS);
    pf_unlock(&slots_lock);
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    close_log();
    pf_pin_leave();
    free_slot(self.slot);
    self.slot = -1;
    if (lead.leader == &self) {
        lead.has_team = false;
        lead.leader = NULL;
    }
    /* A later destructor may start a region. It must not take a lead that nothing would give back. */
    self.is_worker = true;
}

static pthread_key_t exit_key;
static bool has_exit_key;

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

static void enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (self.has_entered)
        return;
    self.has_entered = true;
    pthread_once(&once, create_exit_key);
    if (has_exit_key && pthread_setspecific(exit_key, &self) == 0)
        pf_pin_enter();
}

/* Returns false if the program has set the caller's mask. */
static bool move(int place)
{
    enter();
    int error = pf_pin_move(place);
    self.is_pinned = !error && place >= 0;
    if (!error && place != PF_PLACE_FREE && pf_bind_settings()->monitor)
        pf_bind_monitor_start(lead.leader == &self);
    if (error && error != -EBUSY)
        pf_note(
            PF_NOTE_FALLBACK, "bind-refused",
            "the kernel refused to change a thread's CPUs (%s), so threads may move. Check the job's cpuset "
            "and seccomp filter, or use --bind none.",
            pf_error_text(-error));
    return error != -EBUSY;
}

/* A thread that has only ever worked alone gives way to one with a team. */
__attribute__((noinline)) static bool try_to_lead(unsigned team_size)
{
    struct member *leader = lead.leader;
    if (leader && (team_size == 1 || lead.has_team))
        return false;
    enter();
    if (!atomic_compare_exchange_strong(&lead.leader, &leader, &self))
        return false;
    lead.has_team = team_size > 1;
    return true;
}

__attribute__((noinline)) static void prepare(unsigned team_size)
{
    struct pf_thread_state state;
    pf_thread_state_save(&state);
    if (team_size > 1)
        lead.has_team = true;
    pf_bind_policy_prepare(team_size);
    self.prepared = team_size;
    pf_thread_state_restore(&state);
}

bool pf_team_begin(unsigned team_size)
{
    self.depth++;
    if (self.is_worker || self.active_depth)
        return false;
    if (atomic_load_explicit(&lead.leader, memory_order_relaxed) != &self && !try_to_lead(team_size))
        return false;
    if (PF_UNLIKELY(team_size > self.prepared))
        prepare(team_size);
    if (!self.leading_depth) {
        self.leading_depth = self.depth;
        pf_bind_monitor_set_in_region(true);
    }
    return true;
}

__attribute__((noinline)) static void take_position(struct position position)
{
    int saved = errno;
    close_log();
    self.position = position;
    if (!position.team_size) {
        move(pf_bind_policy_default_place());
        self.log = pf_thread_log_open_other();
    } else {
        struct pf_thread_place placement = pf_bind_policy_place(position.index, position.team_size, false);
        /* Pinning the rest of the team could put one of them on this thread's CPU. */
        if (!move(placement.place)) {
            pf_bind_policy_disable("the program sets its threads' CPUs itself");
            placement = pf_bind_policy_place(position.index, position.team_size, false);
        }
        self.log = pf_thread_log_open(position.index, position.team_size, placement);
    }
    errno = saved;
}

/* Whether a thread that heads this team stays where it is. */
static bool keeps_position(bool leading, unsigned team_size)
{
    bool is_nested = self.is_worker || self.active_depth;
    if (team_size > 1 && !self.active_depth)
        self.active_depth = self.depth;
    if (!leading)
        return is_nested || self.slot >= 0;
    /* Small loops often run alone between large ones, and are not worth a move. */
    return team_size == 1 && self.position.team_size > 1;
}

void pf_team_join(bool leading, unsigned index, unsigned team_size)
{
    enum { SAMPLE_PERIOD = 64 };
    if (index)
        self.is_worker = true;
    else if (keeps_position(leading, team_size))
        return;
    struct position position = {pf_pins_generation(), leading ? index : 0, leading ? team_size : 0};
    if (PF_UNLIKELY(position.generation != self.position.generation ||
                    position.index != self.position.index || position.team_size != self.position.team_size))
        take_position(position);
    else if (!self.is_pinned && self.log &&
             (++self.regions < SAMPLE_PERIOD || !(self.regions % SAMPLE_PERIOD)))
        pf_thread_log_sample(self.log);
}

void pf_team_end(void)
{
    if (self.active_depth == self.depth)
        self.active_depth = 0;
    if (self.leading_depth == self.depth) {
        self.leading_depth = 0;
        pf_bind_monitor_set_in_region(false);
    }
    self.depth--;
}

void pf_team_unpin(void)
{
    if (!self.position.generation)
        return;
    close_log();
    self.position = (struct position){0};
    move(PF_PLACE_FREE);
}

bool pf_team_at_work(void)
{
    return self.depth || self.is_worker || self.slot >= 0 ||
           (self.unannounced_team && *self.unannounced_team);
}

void pf_team_set_ompt_active(bool active)
{
    ompt_active = active;
}

static void note_unseen_team(const char *reason)
{
    pf_bind_policy_prepare(0);
    if (pf_openmp_affinity_variable(environ)) {
        pf_thread_logs_explain(pf_bind_policy_place(0, 1, false).reason);
        return;
    }
    pf_thread_logs_explain(reason);
    if (pf_bind_policy_is_explicit())
        pf_note(PF_NOTE_FALLBACK, "bind-ompt",
                "%s, so its threads are not pinned. Use OMP_PLACES and OMP_PROC_BIND for this run.", reason);
}

/* The lowest that no living thread has, so that a pool which is replaced gets the same CPUs. */
static int take_slot(void)
{
    unsigned slot = 0;
    pf_lock(&slots_lock);
    while (pf_cpuset_has(&slots_taken, slot))
        slot++;
    if (slot < PF_MAX_CPUS)
        pf_cpuset_add(&slots_taken, slot);
    pf_unlock(&slots_lock);
    return slot < PF_MAX_CPUS ? (int)slot : -1;
}

/* Doubling keeps the plans few. */
static unsigned plan_size_for(int slot)
{
    unsigned size = 2;
    while (size <= (unsigned)slot)
        size *= 2;
    return size;
}

struct pf_new_thread pf_team_expect_thread(const void *routine)
{
    enum pf_openmp_family family = pf_openmp_family_at(routine);
    struct pf_new_thread thread = {.of_runtime = family != PF_OPENMP_NONE, .slot = -1};
    if (family == PF_OPENMP_LLVM && !ompt_active)
        note_unseen_team("libomp's tool interface is switched off or taken");
    else if (family == PF_OPENMP_VENDOR)
        note_unseen_team("this OpenMP runtime does not announce its teams");
    if (!thread.of_runtime && pf_bind_settings()->pthreads)
        thread.slot = take_slot();
    if (thread.slot >= 0)
        pf_bind_policy_prepare(plan_size_for(thread.slot));
    return thread;
}

/* Such a team is seen only when it grows. Its head counts as at work from then on. */
struct pf_new_thread pf_team_expect_member(const struct pf_unannounced_member *member)
{
    struct pf_new_thread thread = {.of_runtime = true, .slot = -1};
    if (member->is_nested)
        return thread;
    self.unannounced_team = member->creators_team;
    bool is_resized = self.position.team_size != member->team_size,
         leading = pf_team_begin(member->team_size);
    pf_team_join(leading, 0, member->team_size);
    pf_team_end();
    if (!leading)
        return thread;
    pf_bind_monitor_set_in_region(true);
    for (unsigned index = 1; is_resized && index < member->index; index++)
        pf_pins_move_member(index, pf_bind_policy_place(index, member->team_size, false).place);
    thread.index = member->index;
    thread.team_size = member->team_size;
    return thread;
}

void pf_team_thread_started(struct pf_new_thread thread)
{
    /* libomp's hidden helpers are a team too, whose head is such a thread. */
    self.is_worker = thread.of_runtime;
    self.slot = thread.slot;
    if (thread.team_size) {
        pf_team_join(true, thread.index, thread.team_size);
        pf_pin_set_member(thread.index);
    }
    if (thread.slot < 0)
        return;
    struct pf_thread_place placement =
        pf_bind_policy_place((unsigned)thread.slot, plan_size_for(thread.slot), true);
    if (move(placement.place) && self.is_pinned)
        self.log = pf_thread_log_open((unsigned)thread.slot, 0, placement);
}

void pf_team_thread_failed(struct pf_new_thread thread)
{
    free_slot(thread.slot);
}

void pf_team_take_lead(void)
{
    enter();
    self.position = (struct position){0};
    self.prepared = 0;
    lead.leader = &self;
    lead.has_team = true;
}

int pf_team_hold(int place)
{
    enter();
    return pf_pin_force(place, place != PF_PLACE_FREE);
}

void pf_teams_reset(void)
{
    if (!self.has_entered && !lead.leader && !pf_cpuset_count(&slots_taken))
        return;
    slots_lock = (struct pf_lock){0};
    slots_taken = (struct pf_cpuset){0};
    lead.leader = NULL;
    lead.has_team = false;
    self.position = (struct position){0};
    self.prepared = 0;
    self.slot = -1;
    self.log = NULL;
}
