#include "pages/renew.h"

#include "pages/hugetlb/ranges.h"
#include "pages/pages.h"
#include "pages/usage.h"

void pf_pages_renew(char *start, size_t size)
{
    pf_usage_before_release();
    PF_EACH_PART (part, start, start + size) {
        char *from = part.start, *to = pf_range_end(&part);
        pf_pages_narrow(&from, &to);
        if (part.backing.source == PF_SOURCE_HUGETLB)
            pf_hugetlb_renew(from, to, part.backing.page_size);
        else if (from < to)
            pf_pages_discard(from, (size_t)(to - from));
    }
}
