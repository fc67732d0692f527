#include "pages/fork.h"

#include "pages/hugetlb/fork_copy.h"
#include "pages/promotion.h"
#include "pages/usage.h"

void pf_pages_before_fork(void)
{
    pf_registry_lock();
    pf_promotion_before_fork();
    pf_fork_copy_prepare();
}

static void unlock(void)
{
    pf_promotion_unlock();
    pf_registry_unlock();
}

void pf_pages_after_fork_in_parent(void)
{
    pf_fork_copy_parent();
    unlock();
}

void pf_pages_after_fork_in_child(void)
{
    pf_fork_copy_child();
    unlock();
    pf_usage_reset();
}
