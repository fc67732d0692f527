#include "numa/library.h"

#include "os/mempolicy.h"
#include "os/packages.h"

#include <errno.h>
#include <pthread.h>

static struct pf_libnuma libnuma;
static const char *obstacle;

static void load(void)
{
    static const char *const files[] = {"libnuma.so.1", "libnuma.so", NULL};
    static const char *const names[] = {PF_LIBNUMA_SYMBOLS(PF_LIBRARY_NAME) NULL};
    static struct pf_missing_library missing;
    int mode;
    if (!PF_HAVE_LIBNUMA)
        obstacle = "this pagefit was built without libnuma";
    else if (pf_library_load(files, names, &libnuma) != 0)
        obstacle = pf_os_say_missing(&missing, "libnuma is not installed", "libnuma1");
    else if (libnuma.numa_available() < 0 || libnuma.get_mempolicy(&mode, NULL, 0, NULL, 0) != 0)
        obstacle = PF_NUMA_CALLS_REFUSED;
}

const char *pf_libnuma_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;
    pthread_once(&once, load);
    errno = saved;
    return obstacle;
}

const struct pf_libnuma *pf_libnuma(void)
{
    return &libnuma;
}

bool pf_libnuma_loads(void)
{
    pf_libnuma_load();
    return libnuma.move_pages;
}

int pf_libnuma_locate(size_t count, void **pages, int *nodes)
{
    int error = count && libnuma.move_pages(0, count, pages, NULL, nodes, 0) != 0 ? -errno : 0;
    for (size_t i = 0; error && i < count; i++)
        nodes[i] = error;
    return error;
}
