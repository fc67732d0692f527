#include "cli/tlb/pages.h"

#include "os/file.h"
#include "os/process.h"
#include "os/smaps.h"
#include "os/vm.h"
#include "pages/hugetlb/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Of pages that cannot be views of others. */
#define MOST_MEMORY (256 * PF_MIB)

/* A slow machine still gets a curve that shows the first level. */
static bool is_enough(const struct pf_tlb_pages *pages, size_t most, uint64_t deadline_ms)
{
    return pages->count == most || (pages->count >= 512 && pf_os_now_ms() > deadline_ms);
}

static void read_byte(const char *address)
{
    (void)*(const volatile char *)address;
}

/* A file of `size` bytes, or of one page at least, whose pages are all there: reading raises no SIGBUS. */
static int open_file(size_t page_size, bool hugetlb, size_t *size)
{
    int fd = memfd_create("pagefit-tlb",
                          MFD_CLOEXEC | (hugetlb ? MFD_HUGETLB | pf_hugetlb_size_flag(page_size) : 0));
    if (fd < 0)
        return -errno;
    size_t had = 0;
    while (had < *size && fallocate(fd, 0, (off_t)had, (off_t)page_size) == 0)
        had += page_size;
    *size = had;
    if (had)
        return fd;
    int error = errno;
    close(fd);
    return -error;
}

static bool map_views(bool hugetlb, uint64_t deadline_ms, struct pf_tlb_pages *pages, struct pf_text *why)
{
    size_t page_size = pages->page_size, file_size = PF_TLB_MOST_PAGES * pages->line_size;
    if (page_size > PF_GIB) {
        pf_text_add(why, "one such page takes too long to clear");
        return false;
    }
    int fd = open_file(page_size, hugetlb, &file_size);
    if (hugetlb && (fd == -ENOSPC || fd == -ENOMEM)) {
        pf_text_add(why,
                    "its pool has no page for this job. To get one: sudo pagefit pool --size %s --for %s",
                    pf_size_word(page_size).text, pf_size_word(pf_max(page_size, PF_MIB)).text);
        return false;
    }
    int error = fd < 0 ? -fd : 0;
    for (size_t most = pf_min(PF_TLB_MOST_PAGES, file_size / pages->line_size);
         !error && !is_enough(pages, most, deadline_ms);) {
        off_t offset = (off_t)(pages->count / pf_tlb_lines_per_page(pages) * page_size);
        char *view = mmap(NULL, page_size, PROT_READ, MAP_SHARED, fd, offset);
        if (view == MAP_FAILED)
            error = errno;
        else
            read_byte(pages->at[pages->count++] = view);
    }
    if (fd >= 0)
        close(fd);
    /* A limit on addresses may have been reached, and the rest of the command needs some. */
    for (size_t spare = error ? pages->count / 2 : 0; spare; spare--)
        pf_vm_unmap(pages->at[--pages->count], page_size);
    struct pf_mapping mapping;
    if (!pages->count)
        pf_text_add(why, "the kernel refused the pages (%s)", strerror(error));
    else if (pf_os_mapping_at(pages->at[pages->count - 1], &mapping) != 0 || mapping.page_size != page_size ||
             mapping.pmd_bytes)
        pf_text_add(why, "smaps does not confirm their size");
    else
        pages->proof = "smaps";
    return pages->proof != NULL;
}

static bool reserve(size_t most, struct pf_tlb_pages *pages)
{
    for (; most && !pages->reserved; most /= 2) {
        pages->reserved_size = most * pages->page_size;
        if (pf_vm_map_aligned(pages->reserved_size, pages->page_size, MAP_PRIVATE | MAP_NORESERVE,
                              &pages->reserved) != 0)
            pages->reserved = NULL;
    }
    return pages->reserved && pf_vm_advise(pages->reserved, pages->reserved_size, MADV_HUGEPAGE) == 0;
}

/* Reading gives each PMD-size page a view of the kernel's huge page of zeroes, which smaps does not count.
 * Smaller THP must be written, each in a mapping of its own, or a fault would take the largest size that is
 * on. Either way, a page is proved by the fault at its start bringing in its end. */
static bool map_thp(const struct pf_page_sizes *sizes, struct pf_tlb_page_choice choice,
                    struct pf_tlb_pages *pages, struct pf_text *why)
{
    size_t page_size = pages->page_size;
    uint64_t has_zero_page = 0;
    pf_os_read_number(&has_zero_page, PF_THP_FOLDER "/use_zero_page");
    bool reads = page_size == sizes->pmd && has_zero_page && !choice.own_memory;
    size_t most =
        pf_min(PF_TLB_MOST_PAGES, reads ? pf_os_address_limit() / 2 / page_size : MOST_MEMORY / page_size);
    most = reserve(most, pages) ? pages->reserved_size / page_size : 0;
    while (pages->reserved && !is_enough(pages, most, choice.deadline_ms)) {
        char *page = pages->reserved + pages->count * page_size;
        if (page_size < sizes->pmd)
            pf_vm_advise(page, page_size, pages->count % 2 ? MADV_SEQUENTIAL : MADV_RANDOM);
        if (reads)
            read_byte(page);
        else
            *(volatile char *)page = 0;
        if (pf_vm_resident(page + page_size - sizes->base) != 1)
            break;
        pages->at[pages->count++] = page;
    }
    int is_huge =
        pages->count && page_size == sizes->pmd ? pf_os_page_is_huge(pages->at[pages->count - 1]) : -ENOTSUP;
    if (pages->count && is_huge)
        pages->proof = is_huge > 0 ? "pagemap" : "mincore";
    else
        pf_text_add(why, "the kernel gave no THP of this size");
    return pages->proof != NULL;
}

bool pf_tlb_pages_map(const struct pf_page_sizes *sizes, struct pf_tlb_page_choice choice,
                      struct pf_tlb_pages *out, struct pf_text *why)
{
#ifdef __powerpc__
    const size_t line_size = 128;
#else
    const size_t line_size = 64;
#endif
    *out = (struct pf_tlb_pages){.page_size = choice.page_size, .line_size = line_size};
    choice.deadline_ms -= (choice.deadline_ms - pf_min(pf_os_now_ms(), choice.deadline_ms)) / 2;
    bool mapped = choice.source == PF_SOURCE_THP
                      ? map_thp(sizes, choice, out, why)
                      : map_views(choice.source == PF_SOURCE_HUGETLB, choice.deadline_ms, out, why);
    if (!mapped)
        pf_tlb_pages_unmap(out);
    return mapped;
}

void pf_tlb_pages_unmap(struct pf_tlb_pages *pages)
{
    if (pages->reserved)
        pf_vm_unmap(pages->reserved, pages->reserved_size);
    for (size_t i = 0; !pages->reserved && i < pages->count; i++)
        pf_vm_unmap(pages->at[i], pages->page_size);
    pages->count = 0;
    pages->reserved = NULL;
}
