#include "sample/fork.h"

#include "sample/profiler.h"
#include "sample/references.h"
#include "sample/sampler.h"

void pf_sample_after_fork_in_child(void)
{
    pf_sampler_after_fork();
    pf_profiler_after_fork();
    pf_references_after_fork();
}
