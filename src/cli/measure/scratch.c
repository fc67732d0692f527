#include "cli/measure/scratch.h"

#include "base/text.h"
#include "cli/report/files.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *pf_scratch_parent(void)
{
    const char *parent = getenv("TMPDIR");
    return parent && *parent && !strchr(parent, '%') ? parent : "/tmp";
}

FILE *pf_scratch_file(void)
{
    char path[PATH_MAX];
    pf_format(path, sizeof path, "%s/pagefit-run-XXXXXX", pf_scratch_parent());
    int fd = mkostemp(path, O_APPEND | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    unlink(path);
    return fdopen(fd, "a+");
}

/* The path is absolute, since the program may change its folder. */
static bool make_under(const char *parent, struct pf_report_folder *out)
{
    char absolute[PATH_MAX];
    if (!realpath(parent, absolute) || strchr(absolute, '%'))
        return false;
    pf_format(out->path, sizeof out->path, "%s/.pagefit-run-XXXXXX", absolute);
    return mkdtemp(out->path);
}

void pf_report_folder_make(struct pf_report_folder *out, bool shared)
{
    /* Other machines cannot reach this one's TMPDIR, but they share the current folder. */
    if (!(shared && make_under(".", out)) && !make_under(pf_scratch_parent(), out) &&
        !make_under("/tmp", out))
        pf_die("cannot make a folder for reports in %s: %s. Set TMPDIR to another", pf_scratch_parent(),
               strerror(errno));
    pf_format(out->file, sizeof out->file, "%s/run.json", out->path);
}

struct drain {
    const char *folder;
    pf_report_visitor *visit;
    void *context;
    bool whole;
};

static void visit_saved(const struct pf_saved *saved, void *context)
{
    const struct drain *drain = context;
    if (saved->report)
        drain->visit(saved->report, drain->context);
}

static bool drain_file(const char *name, void *context)
{
    struct drain *drain = context;
    char path[PATH_MAX];
    pf_format(path, sizeof path, "%s/%s", drain->folder, name);
    drain->whole &= pf_saved_read(path, visit_saved, drain);
    unlink(path);
    return true;
}

bool pf_report_folder_drain(const struct pf_report_folder *folder, pf_report_visitor *visit, void *context)
{
    struct drain drain = {folder->path, visit, context, true};
    pf_os_each_entry(folder->path, drain_file, &drain);
    rmdir(folder->path);
    return drain.whole;
}
