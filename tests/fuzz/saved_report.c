/* A saved report or tuning, through `pagefit report`: as text and as a page, alone and beside a sound report.
 */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/report/files.h"
#include "fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static void report(char *first, char *second, char *third)
{
    char *argv[] = {"report", first, second, third, NULL};
    pf_command_report(2 + !!second + !!third, argv);
}

static void note_run(const struct pf_saved *saved, void *has_run)
{
    *(bool *)has_run |= saved->report != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    int fd = memfd_create("report", 0);
    EXPECT(fd >= 0 && write(fd, data, size) == (ssize_t)size);
    pf_format(path, sizeof path, "/proc/self/fd/%d", fd);
    bool has_run = false;
    if (pf_saved_read(path, note_run, &has_run)) {
        report(path, NULL, NULL);
        report(path, "--html=-", NULL);
    }
    if (has_run) {
        report(path, SOUND_REPORT, size % 2 ? "--json" : NULL);
        report(path, SOUND_REPORT, "--html=-");
    }
    close(fd);
    return 0;
}
