/* Stacks on THP. A stack has a guard and may grow, so it is never on hugetlb.
 *
 * The first few hundred KiB of each stay on base pages. Otherwise every idle thread, and every small
 * process, would cost a huge page. */
#pragma once

#include "base/region.h"

/* For the main thread. It allocates nothing. */
void pf_stack_fit_main(const struct pf_page_choice *choice);

/* For the calling thread, as it starts. */
void pf_stack_fit_thread(const struct pf_page_choice *choice);

/* The same two by default, as pages/adopt.h describes. They pass over stacks too small for large arrays. */
void pf_stack_adopt_main(void);
void pf_stack_adopt_thread(void);
