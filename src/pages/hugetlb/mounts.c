#include "pages/hugetlb/mounts.h"

#include "os/hugetlbfs.h"
#include "os/packages.h"
#include "pages/hugetlb/pool.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void open_file(const char *mount, size_t page_size)
{
    int fd = pf_os_hugetlbfs_open(page_size);
    if (fd >= 0) {
        pf_hugetlb_use_file(page_size, fd);
        close(fd);
    } else if (!PF_HAVE_LIBHUGETLBFS) {
        pf_note(PF_NOTE_FALLBACK, "mount",
                "this pagefit was built without libhugetlbfs, so pages come from the pool without a mount. "
                "`pagefit doctor` says how to fix it");
    } else if (fd == -ELIBACC) {
        pf_note(PF_NOTE_FALLBACK, "mount",
                "libhugetlbfs is not installed, so pages come from the pool without a "
                "mount. To fix it: %s",
                pf_os_install_command("libhugetlbfs0").text);
    } else {
        pf_note(
            PF_NOTE_FALLBACK, "mount",
            "--mount %s gives no file with %s pages, so they come from the pool without a mount. `pagefit "
            "doctor` shows the mounts",
            mount, pf_size_word(page_size).text);
    }
}

void pf_mounts_open(const struct pf_config *config)
{
    size_t mounts_size = strcmp(config->mount, "auto") != 0 ? pf_os_hugetlbfs_choose(config->mount) : 0;
    if (mounts_size)
        pf_page_sizes_set_default_hugetlb(mounts_size);
    size_t tried = 0;
    for (enum pf_region region = 0; region < PF_REGION_API; region++) {
        if (!pf_config_has_region(config, region) || region == PF_REGION_STACK || region == PF_REGION_SHM)
            continue;
        struct pf_candidates candidates;
        pf_candidates_for(&config->choice[region], &candidates);
        struct pf_backing best = candidates.list[0];
        if (best.source == PF_SOURCE_HUGETLB && !(tried & best.page_size))
            open_file(config->mount, best.page_size);
        tried |= best.source == PF_SOURCE_HUGETLB ? best.page_size : 0;
    }
}
