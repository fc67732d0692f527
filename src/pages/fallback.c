#include "pages/fallback.h"

#include "base/log.h"
#include "base/text.h"
#include "os/cgroup.h"
#include "pages/registry.h"

#include <inttypes.h>
#include <stdatomic.h>

static atomic_uint regions_fallen;

struct explanation {
    const char *topic;
    char cause[200], fix[200];
};

#define CAUSE(...) pf_format(out->cause, sizeof out->cause, __VA_ARGS__)
#define FIX(...) pf_format(out->fix, sizeof out->fix, __VA_ARGS__)

void pf_fallback_begin(struct pf_fallback *fallback, enum pf_region region,
                       const struct pf_page_choice *choice, size_t size)
{
    fallback->region = region;
    fallback->choice = *choice;
    fallback->size = size;
    fallback->cause = PF_CAUSE_NONE;
    pf_candidates_for(choice, &fallback->candidates);
}

void pf_fallback_skip(struct pf_fallback *fallback, struct pf_backing candidate, enum pf_cause cause)
{
    if (!fallback->cause && candidate.page_size == fallback->candidates.wanted)
        fallback->cause = cause;
}

bool pf_fallback_falls_short(const struct pf_fallback *fallback, struct pf_backing candidate)
{
    if (fallback->candidates.wanted == pf_page_sizes()->base)
        return false;
    if (fallback->cause == PF_CAUSE_FIT && fallback->choice.page_size == PF_PAGES_AUTO)
        return false;
    return candidate.page_size != fallback->candidates.wanted ||
           (fallback->choice.source != PF_SOURCE_AUTO && fallback->choice.source != candidate.source);
}

/* What the job holds and wants now. It cannot be known what it will want later. */
static struct pf_word pool_to_ask_for(const struct pf_fallback *fallback)
{
    size_t held = pf_registry_source_bytes(PF_SOURCE_HUGETLB) + pf_registry_source_bytes(PF_SOURCE_THP);
    return pf_size_word(pf_align_up(held + fallback->size, pf_max(fallback->candidates.wanted, PF_GIB)));
}

static void explain_thp(size_t wanted, struct explanation *out)
{
    const struct pf_page_sizes *sizes = pf_page_sizes();
    const struct pf_thp_size *thp = pf_os_find_thp(sizes, wanted);
    out->topic = "thp";
    if (sizes->thp_disabled) {
        CAUSE("the program or a parent process has disabled THP");
        FIX("start the job from a process that has not");
        return;
    }
    CAUSE("%s THP is switched off", pf_size_word(wanted).text);
    if (thp && thp->has_own_switch)
        FIX("echo madvise | sudo tee " PF_THP_FOLDER "/hugepages-%zukB/enabled", wanted / PF_KIB);
    else
        FIX("echo madvise | sudo tee " PF_THP_FOLDER "/enabled");
}

/* No candidate has the wanted size and source. */
static void explain_absence(const struct pf_fallback *fallback, struct explanation *out)
{
    size_t wanted = fallback->candidates.wanted;
    enum pf_source source = fallback->choice.source;
    if (source != PF_SOURCE_HUGETLB && pf_os_find_thp(pf_page_sizes(), wanted)) {
        explain_thp(wanted, out);
        return;
    }
    out->topic = "size";
    CAUSE("this kernel has no %s %s", wanted ? pf_size_word(wanted).text : "large",
          source == PF_SOURCE_AUTO  ? "pages"
          : source == PF_SOURCE_THP ? "THP"
                                    : "hugetlb pages");
    FIX("see what it offers with `pagefit doctor`");
}

static void explain_pool(const struct pf_fallback *fallback, struct explanation *out)
{
    size_t wanted = fallback->candidates.wanted;
    struct pf_word size = pf_size_word(wanted);
    struct pf_pool pool;
    pf_os_pool(wanted, PF_ALL_NODES, &pool);
    uint64_t available = pf_pool_available(&pool);
    out->topic = "pool";
    FIX("sudo pagefit pool --size %s --for %s", size.text, pool_to_ask_for(fallback).text);
    if (fallback->cause == PF_CAUSE_SHARE)
        CAUSE("this rank has used its share of the %" PRIu64 " pages in the %s pool", pool.total, size.text);
    else if (fallback->cause == PF_CAUSE_NODES)
        CAUSE("the %s pool has too few pages on the nodes that this job may use", size.text);
    else if (!pool.total && fallback->choice.source == PF_SOURCE_AUTO &&
             pf_os_find_thp(pf_page_sizes(), wanted))
        explain_thp(wanted, out);
    else
        CAUSE("the %s pool has %" PRIu64 " free page%s", size.text, available, available == 1 ? "" : "s");
}

static void explain_cgroup(const struct pf_fallback *fallback, struct explanation *out)
{
    struct pf_word size = pf_size_word(fallback->candidates.wanted);
    struct pf_hugetlb_limit limit;
    pf_os_hugetlb_limit(fallback->candidates.wanted, &limit);
    out->topic = "cgroup";
    if (limit.file[0]) {
        CAUSE("a cgroup limits this job to %s of %s pages", pf_bytes_word(limit.limit).text, size.text);
        FIX("ask for huge pages with the job, or have %s raised", limit.file);
    } else {
        CAUSE("a cgroup limit outside this container refused a %s page", size.text);
        FIX("ask for huge pages with the container");
    }
}

static void explain(const struct pf_fallback *fallback, struct explanation *out)
{
    static const struct {
        const char *topic, *cause, *fix;
    } fixed[] = {
        [PF_CAUSE_MOUNT] = {"mount", "the hugetlbfs mount is full", "remount it with a larger size="},
        [PF_CAUSE_NO_MOUNT] = {"no-mount",
                               PF_HAVE_LIBHUGETLBFS ? "no writable hugetlbfs mount has that page size"
                                                    : "this pagefit was built without libhugetlbfs",
                               PF_HAVE_LIBHUGETLBFS ? "mount one, as `pagefit doctor` shows"
                                                    : "build it again, as `pagefit doctor` shows"},
        [PF_CAUSE_SLICE] = {"slice", "this MMU cannot put hugetlb pages inside a loaded program", ""},
        [PF_CAUSE_THREADS] = {"threads", "other threads were running, and a copy could lose their writes",
                              ""},
        [PF_CAUSE_MREMAP] = {"mremap", "this kernel cannot move hugetlb pages", "use Linux 5.16 or later"},
        [PF_CAUSE_REFUSED] = {"refused", "the kernel refused the mapping", ""},
        [PF_CAUSE_SHM_GROUP] = {"shm-group", "this user may not create hugetlb segments",
                                "sudo sysctl vm.hugetlb_shm_group=$(id -g)"},
    };
    switch (fallback->cause) {
    case PF_CAUSE_NONE:
        explain_absence(fallback, out);
        break;
    case PF_CAUSE_POOL:
    case PF_CAUSE_SHARE:
    case PF_CAUSE_NODES:
        explain_pool(fallback, out);
        break;
    case PF_CAUSE_CGROUP:
        explain_cgroup(fallback, out);
        break;
    case PF_CAUSE_SHMEM_THP:
        out->topic = "shmem-thp";
        CAUSE("THP of that size is off for shared memory");
        FIX("see `pagefit doctor`, or use --source hugetlb");
        break;
    case PF_CAUSE_FIT:
        out->topic = "fit";
        CAUSE("no aligned %s page fits in %s", pf_size_word(fallback->candidates.wanted).text,
              pf_bytes_word(fallback->size).text);
        FIX("name the region that needs them, as in --pages heap=%s",
            pf_size_word(fallback->candidates.wanted).text);
        break;
    default:
        out->topic = fixed[fallback->cause].topic;
        CAUSE("%s", fixed[fallback->cause].cause);
        FIX("%s", fixed[fallback->cause].fix);
    }
}

void pf_fallback_end(const struct pf_fallback *fallback, struct pf_backing candidate)
{
    static const char *const subjects[PF_REGION_COUNT] = {
        "the heap",  ".bss",        ".data",         "the text",
        "the stack", "mmap memory", "shared memory", "pagefit_alloc memory"};
    if (!pf_fallback_falls_short(fallback, candidate))
        return;
    pf_fallback_mark(fallback->region);

    /* Explaining reads files, and a heap that has fallen back comes here each time it grows. */
    static atomic_uint_least64_t explained[PF_CAUSE_SHMEM_THP + 1];
    uint64_t size_bit = fallback->candidates.wanted ? fallback->candidates.wanted : 1;
    if (atomic_fetch_or(&explained[fallback->cause], size_bit) & size_bit)
        return;

    struct explanation why = {0};
    explain(fallback, &why);
    char topic[48], landing[40];
    pf_format(topic, sizeof topic, "%s-%s", why.topic, pf_size_word(fallback->candidates.wanted).text);
    pf_format(landing, sizeof landing, "%s %s", pf_size_word(candidate.page_size).text,
              candidate.source == PF_SOURCE_THP ? "THP" : pf_source_name(candidate.source));
    bool partly = fallback->cause && fallback->cause != PF_CAUSE_FIT && fallback->region == PF_REGION_HEAP &&
                  pf_registry_bytes((struct pf_backing){fallback->candidates.wanted, PF_SOURCE_HUGETLB});
    pf_note(PF_NOTE_FALLBACK, topic, "%s, so %s%s is on %s pages.%s%s", why.cause,
            partly ? "the rest of " : "", subjects[fallback->region], landing,
            why.fix[0] ? " To fix it: " : "", why.fix);
}

void pf_fallback_mark(enum pf_region region)
{
    atomic_fetch_or(&regions_fallen, 1U << region);
}

bool pf_fell_back(enum pf_region region)
{
    return atomic_load(&regions_fallen) >> region & 1;
}
