/* Config files. */
#include "config/sources.h"

#include "config/lines.h"
#include "config/text_file.h"

#include <string.h>

static void refuse(struct pf_reading *reading, const char *path, const char *fault)
{
    pf_reading_problem(reading, PF_PROBLEM_BAD_FILE, "%.300s: %s", path, fault);
}

void pf_read_config_text(struct pf_reading *reading, const char *path, struct pf_slice text)
{
    const char *fault = pf_lines_fault(text);
    if (fault)
        refuse(reading, path, fault);
    for (struct pf_line line = {.rest = text}; !fault && pf_line_next(&line);)
        pf_line_apply(reading, path, &line);
}

void pf_read_config_file(struct pf_reading *reading, const char *path)
{
    struct pf_text_file file = pf_text_file_open(path);
    if (file.forbidden)
        pf_reading_problem(reading, PF_PROBLEM_IGNORED,
                           "%s cannot be opened, so its settings are ignored. Check its permissions.", path);
    else if (file.fault)
        refuse(reading, path, file.fault);
    else if (file.text.data)
        pf_read_config_text(reading, path, file.text);
    pf_text_file_close(&file);
}

bool pf_user_path(const struct pf_reading *reading, const char *name, char out[PF_CONFIG_PATH_MAX])
{
    const char *folder = pf_env_get(reading->envp, "XDG_CONFIG_HOME"), *below = "";
    /* The XDG specification says to ignore a relative path. */
    if (!folder || folder[0] != '/') {
        folder = pf_env_get(reading->envp, "HOME");
        below = "/.config";
    }
    if (!folder || folder[0] != '/')
        return false;
    pf_format(out, PF_CONFIG_PATH_MAX, "%s%s/pagefit/%s", folder, below, name);
    return strlen(out) + 1 < PF_CONFIG_PATH_MAX;
}
