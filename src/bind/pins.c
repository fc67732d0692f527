#include "bind/pins.h"

#include "base/lock.h"
#include "os/affinity.h"
#include "os/openmp.h"
#include "os/process.h"
#include "os/worker.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

enum { NONE_REPORTED = -3 };

/* Under the lock. */
struct pin {
    struct pin *next, **link; /* `link` is NULL while the thread is not listed */
    struct pf_pin_target name;
    int planned;        /* its place */
    int place;          /* where pagefit last put it: there, or for a while somewhere wider */
    unsigned widenings; /* pf_pin_widen calls not yet undone */
    atomic_uint member; /* its number in a team that announces no region, or 0 */
    bool user_set;      /* the program has set its mask since */
    bool held;          /* the program asked pagefit for this place */
    int reported;       /* the place whose mask the program was last given, or NONE_REPORTED */
};

/* Read at every region by all threads. */
static _Alignas(128) struct {
    atomic_uint number;
    char padding[124];
} generation = {.number = 1};

static PF_THREAD_LOCAL struct pin self = {
    .planned = PF_PLACE_FREE, .place = PF_PLACE_FREE, .reported = NONE_REPORTED};
static PF_THREAD_LOCAL volatile bool has_lock;
static struct pf_lock lock;
static struct pin *pins, *main_pin;
static struct pf_cpuset job_mask, share_mask;
static atomic_uint job_mask_changes;
static atomic_bool was_narrowed; /* any thread, ever */
static int worker_tid;           /* the worker, once it has been given the job's mask */
static int relaxed_tid;
static bool yielding;

/* Returns false in a signal handler that has interrupted the holder. */
static bool enter(void)
{
    if (has_lock)
        return false;
    has_lock = true;
    pf_lock(&lock);
    return true;
}

static void leave(void)
{
    pf_unlock(&lock);
    has_lock = false;
}

unsigned pf_pins_generation(void)
{
    return atomic_load_explicit(&generation.number, memory_order_relaxed);
}

void pf_pins_invalidate(void)
{
    generation.number++;
}

void pf_pins_start(void)
{
    pf_os_get_affinity(0, &job_mask);
}

const struct pf_cpuset *pf_pins_job_mask(void)
{
    return &job_mask;
}

unsigned pf_pins_job_mask_changes(void)
{
    return job_mask_changes;
}

void pf_pins_set_share(const struct pf_cpuset *share)
{
    if (!enter())
        return;
    if (!pf_cpuset_count(&share_mask) && pf_cpuset_common(share, &job_mask) == pf_cpuset_count(share))
        share_mask = *share;
    leave();
}

static bool is_mask_of(int place, const struct pf_cpuset *mask)
{
    if (place >= 0)
        return pf_cpuset_has(mask, (unsigned)place) && pf_cpuset_count(mask) == 1;
    return place != NONE_REPORTED && pf_cpuset_equal(mask, place == PF_PLACE_SHARE ? &share_mask : &job_mask);
}

static int apply(int tid, int place)
{
    if (place != PF_PLACE_FREE)
        was_narrowed = true;
    if (place < 0)
        return pf_os_set_affinity(tid, place == PF_PLACE_SHARE ? &share_mask : &job_mask);
    struct pf_cpuset mask = {0};
    pf_cpuset_add(&mask, (unsigned)place);
    return pf_os_set_affinity(tid, &mask);
}

/* libomp gives its threads the job's mask back, where no interposer sees it. */
static bool was_set_by_us(const struct pin *pin, const struct pf_cpuset *mask)
{
    return is_mask_of(pin->place, mask) || is_mask_of(PF_PLACE_FREE, mask);
}

static int wanted_place(const struct pin *pin)
{
    int around = pf_cpuset_count(&share_mask) ? PF_PLACE_SHARE : PF_PLACE_FREE;
    if (pin->widenings || (pin->planned >= 0 && !pf_cpuset_has(&job_mask, (unsigned)pin->planned)))
        return PF_PLACE_FREE;
    if (pin->planned < 0 || pin->held)
        return pin->planned == PF_PLACE_SHARE ? around : pin->planned;
    return yielding ? PF_PLACE_FREE : pin->name.tid == relaxed_tid ? around : pin->planned;
}

/* Puts a thread where it should be, unless someone else has set its mask. */
static int update_mask(struct pin *pin)
{
    struct pf_cpuset mask;
    int place = wanted_place(pin), error = pin->user_set ? -EBUSY : pf_os_get_affinity(pin->name.tid, &mask);
    if (error || !was_set_by_us(pin, &mask))
        return error ? error : -EBUSY;
    error = is_mask_of(place, &mask) ? 0 : apply(pin->name.tid, place);
    if (!error)
        pin->place = place;
    return error;
}

static void adopt_job_mask(const struct pf_cpuset *changed)
{
    for (struct pin *pin = pins; pin; pin = pin->next) {
        struct pf_cpuset mask;
        if (!pin->user_set && pf_os_get_affinity(pin->name.tid, &mask) == 0 && was_set_by_us(pin, &mask))
            pf_os_set_affinity(pin->name.tid, changed);
        pin->planned = pin->place = PF_PLACE_FREE;
        pin->reported = NONE_REPORTED;
        pin->held = false;
    }
    if (worker_tid && worker_tid == pf_worker_tid())
        pf_os_set_affinity(worker_tid, changed);
    job_mask = *changed;
    share_mask = (struct pf_cpuset){0};
    job_mask_changes++;
    pf_pins_invalidate();
}

/* `taskset -p` sets the main thread's mask. With -a, or by a cpuset, the worker's changes too, which shows
 * even where the new mask is the main thread's one CPU. */
static void follow_job_mask(void)
{
    struct pf_cpuset mask;
    if ((main_pin && !main_pin->user_set && pf_os_get_affinity(main_pin->name.tid, &mask) == 0 &&
         !was_set_by_us(main_pin, &mask)) ||
        (worker_tid && worker_tid == pf_worker_tid() && pf_os_get_affinity(worker_tid, &mask) == 0 &&
         !pf_cpuset_equal(&mask, &job_mask)))
        adopt_job_mask(&mask);
}

void pf_pins_follow_job_mask(void)
{
    if (!enter())
        return;
    follow_job_mask();
    if (pf_in_worker() && !(worker_tid && worker_tid == pf_worker_tid()) && apply(0, PF_PLACE_FREE) == 0)
        worker_tid = pf_worker_tid();
    leave();
}

void pf_pin_enter(void)
{
    if (self.link || !enter())
        return;
    self.name = (struct pf_pin_target){pf_os_own_tid(), pthread_self()};
    self.next = pins;
    self.link = &pins;
    if (self.next)
        self.next->link = &self.next;
    pins = &self;
    if (self.name.tid == getpid())
        main_pin = &self;
    leave();
}

void pf_pin_leave(void)
{
    if (!self.link || !enter())
        return;
    *self.link = self.next;
    if (self.next)
        self.next->link = self.link;
    self.link = NULL;
    if (main_pin == &self)
        main_pin = NULL;
    leave();
}

/* For a child, which has the mask that its parent's thread had at some moment. */
static void widen_inherited_mask(void)
{
    struct pf_cpuset mask;
    if (was_narrowed && self.link && !self.user_set && pf_os_get_affinity(0, &mask) == 0 &&
        (is_mask_of(self.planned, &mask) || is_mask_of(self.place, &mask) ||
         is_mask_of(PF_PLACE_SHARE, &mask)))
        apply(0, PF_PLACE_FREE);
}

void pf_pins_refresh_if_narrowed(void)
{
    if (was_narrowed)
        pf_pins_follow_job_mask();
}

void pf_pins_reset(void)
{
    bool was_listed = self.link;
    widen_inherited_mask();
    lock = (struct pf_lock){0};
    has_lock = false;
    yielding = false;
    was_narrowed = false;
    pins = main_pin = NULL;
    worker_tid = relaxed_tid = 0;
    self = (struct pin){.planned = PF_PLACE_FREE,
                        .place = PF_PLACE_FREE,
                        .user_set = self.user_set,
                        .reported = self.reported};
    if (was_listed)
        pf_pin_enter();
    pf_pins_invalidate();
}

int pf_pin_move(int place)
{
    if (!enter())
        return -EBUSY;
    follow_job_mask();
    int error = -EBUSY;
    if (!self.held) {
        self.planned = place;
        if (relaxed_tid == self.name.tid)
            relaxed_tid = 0;
        if ((error = update_mask(&self)))
            self.planned = self.place;
    }
    leave();
    return error;
}

int pf_pin_force(int place, bool hold)
{
    if (!enter())
        return -EBUSY;
    int error = apply(0, place);
    if (!error) {
        self.planned = self.place = place;
        self.user_set = false;
        self.held = hold;
        pf_pins_invalidate();
    }
    leave();
    return error;
}

bool pf_pin_widen(void)
{
    if (!was_narrowed || !self.link || !enter())
        return false;
    follow_job_mask();
    bool widens = self.name.tid == pf_os_own_tid() && self.planned != PF_PLACE_FREE;
    self.widenings += widens;
    if (widens)
        update_mask(&self);
    else if (self.name.tid != pf_os_own_tid())
        widen_inherited_mask();
    leave();
    return widens;
}

void pf_pin_narrow(bool widened)
{
    if (!widened || !enter())
        return;
    follow_job_mask();
    self.widenings--;
    update_mask(&self);
    leave();
}

static void update_all_masks(void)
{
    for (struct pin *pin = pins; pin; pin = pin->next)
        if (pin->place != wanted_place(pin))
            update_mask(pin);
}

void pf_pin_set_member(unsigned index)
{
    self.member = index;
}

void pf_pins_move_member(unsigned index, int place)
{
    if (!enter())
        return;
    for (struct pin *pin = pins; pin; pin = pin->next)
        if (pin->member == index && !pin->held)
            pin->planned = place;
    update_all_masks();
    leave();
}

void pf_pins_relax(int tid)
{
    if (!enter())
        return;
    if (relaxed_tid != tid) {
        relaxed_tid = tid;
        update_all_masks();
        generation.number += tid != 0;
    }
    leave();
}

void pf_pins_yield(bool on)
{
    if (!enter())
        return;
    yielding = on;
    update_all_masks();
    pf_pins_invalidate();
    leave();
}

size_t pf_pins_list(int *tids, size_t capacity, size_t skip)
{
    size_t count = 0;
    if (!enter())
        return 0;
    for (const struct pin *pin = pins; pin; pin = pin->next)
        if (pin->planned >= 0 && !pin->user_set && count++ >= skip && count - skip <= capacity)
            tids[count - skip - 1] = pin->name.tid;
    leave();
    return count;
}

/* Takes the lock, unless it returns NULL. */
static struct pin *lock_pin(struct pf_pin_target target)
{
    if (!enter())
        return NULL;
    for (struct pin *pin = pins; pin; pin = pin->next)
        if (target.tid ? pin->name.tid == target.tid : pthread_equal(pin->name.handle, target.handle))
            return pin;
    leave();
    return NULL;
}

bool pf_pin_program_asked(struct pf_pin_target target, bool at_work, const void *caller,
                          struct pf_cpuset *mask)
{
    bool is_runtime = was_narrowed && pf_openmp_family_at(caller) != PF_OPENMP_NONE;
    struct pin *pin = lock_pin(target);
    if (!pin)
        return false;
    if (was_narrowed)
        follow_job_mask();
    /* The worker may have moved the thread since the program's call. */
    bool is_ours = was_narrowed && !pin->user_set && pf_os_get_affinity(pin->name.tid, mask) == 0 &&
                   is_mask_of(pin->place, mask);
    bool hide = is_ours && (is_runtime || (!at_work && !pin->held));
    if (hide)
        *mask = job_mask;
    if (!pin->user_set)
        pin->reported = hide ? PF_PLACE_FREE : pin->place;
    leave();
    return is_ours;
}

int pf_pin_program_sets(struct pf_pin_target target, const struct pf_cpuset *mask)
{
    struct pin *pin = lock_pin(target);
    if (!pin)
        return -ESRCH;
    int error = pf_os_set_affinity(pin->name.tid, mask);
    /* To put back a mask that was read is not to choose one. hwloc does it after visiting each CPU. */
    if (!error && !(pin->user_set = !is_mask_of(pin->reported, mask))) {
        pin->planned = pin->place = pin->reported;
        pin->reported = NONE_REPORTED;
    }
    generation.number += !error;
    leave();
    return error;
}

bool pf_pins_lock_held(void)
{
    return has_lock;
}
