#include "cli/html/save.h"

#include "cli/html/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* `--html *.json` is an easy slip, and would cost the first rank's report. */
void pf_html_check_path(const char *path)
{
    struct stat status;
    bool is_file = strcmp(path, "-") != 0 && pf_report_descriptor(path) < 0 && stat(path, &status) == 0 &&
                   S_ISREG(status.st_mode);
    FILE *stream = is_file ? fopen(path, "re") : NULL;
    if (!stream)
        return;
    char start[256] = "";
    bool is_json =
        fread(start, 1, sizeof start - 1, stream) && start[strspn(start, " \t\r\n\xef\xbb\xbf")] == '{';
    fclose(stream);
    if (is_json)
        pf_die("--html would overwrite %s, which holds JSON. Name the page: pagefit report FILE... --html "
               "page.html",
               path);
}

void pf_html_save(const struct pf_merge *merge, const json_t *tuning, const char *path)
{
    char *page = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&page, &size);
    if (out && tuning)
        pf_html_tuning(out, tuning);
    else if (out && merge->count == 1)
        pf_html_run(out, merge->first, merge->rows[0]->file);
    else if (out)
        pf_html_job(out, merge);
    if (!out || ferror(out) || fclose(out) != 0)
        pf_die("out of memory. Merge fewer reports at a time.");
    int error = pf_report_write(strcmp(path, "-") == 0 ? "/dev/stdout" : path, page);
    if (error)
        pf_die("cannot write the page to %s: %s", path, strerror(-error));
    free(page);
}
