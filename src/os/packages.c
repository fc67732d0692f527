#include "os/packages.h"

#include "os/file.h"

#include <string.h>

enum family { DEBIAN, RED_HAT, SUSE, FAMILIES };

static const char *const managers[FAMILIES] = {"apt-get", "dnf", "zypper"};

/* SUSE numbers its libraries' packages by release, so there the headers' package stands in. */
static const char *const packages[][FAMILIES] = {
    {"libcapstone-dev", "capstone-devel", "libcapstone-devel"},
    {"libdw-dev", "elfutils-devel", "libdw-devel"},
    {"libdw1", "elfutils-libs", "libdw1"},
    {"libelf1", "elfutils-libelf", "libelf1"},
    {"libhugetlbfs-dev", "libhugetlbfs-devel", "libhugetlbfs-devel"},
    {"libhugetlbfs0", "libhugetlbfs", "libhugetlbfs"},
    {"libhwloc15", "hwloc-libs", "libhwloc15"},
    {"libjansson4", "jansson", "libjansson4"},
    {"libjemalloc2", "jemalloc", "libjemalloc2"},
    {"libmimalloc2.0", "mimalloc", "mimalloc-devel"},
    {"libnuma-dev", "numactl-devel", "libnuma-devel"},
    {"libnuma1", "numactl-libs", "libnuma1"},
    {"libpapi-dev", "papi-devel", "papi-devel"},
    {"libtcmalloc-minimal4", "gperftools-libs", "gperftools-devel"},
};

static bool read_family(const char *line, void *family)
{
    if (strncmp(line, "ID=", 3) != 0 && strncmp(line, "ID_LIKE=", 8) != 0)
        return true;
    if (strstr(line, "suse") || strstr(line, "sles"))
        *(enum family *)family = SUSE;
    else if (strstr(line, "rhel") || strstr(line, "fedora"))
        *(enum family *)family = RED_HAT;
    return true;
}

struct pf_install_command pf_os_install_command(const char *debian_package)
{
    enum family family = DEBIAN;
    pf_os_each_line("/etc/os-release", read_family, &family);
    const char *name = debian_package;
    for (size_t i = 0; i < PF_COUNT(packages); i++)
        if (strcmp(packages[i][DEBIAN], debian_package) == 0)
            name = packages[i][family];
    struct pf_install_command command;
    pf_format(command.text, sizeof command.text, "sudo %s install %s", managers[family], name);
    return command;
}

const char *pf_os_say_missing(struct pf_missing_library *out, const char *trouble, const char *debian_package)
{
    pf_format(out->text, sizeof out->text, "%s. To fix it: %s", trouble,
              pf_os_install_command(debian_package).text);
    return out->text;
}
