#include "config/script.h"

#include "base/parse.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

bool pf_program_is_among(const char *path, const char *names)
{
    const char *name = pf_base_name(path);
    size_t length = strcspn(name, ".");
    bool is_script = strcmp(name + length, ".sh") == 0 || strcmp(name + length, ".py") == 0;
    for (struct pf_slice rest = pf_slice_of(names), item; !is_script && pf_slice_split(&rest, " ", &item);)
        if (item.length == length && memcmp(item.data, name, length) == 0)
            return true;
    return false;
}

bool pf_is_interpreter(const char *path)
{
    return pf_program_is_among(
        path, "python python2 python3 pypy pypy3 perl ruby julia java Rscript octave php lua");
}

/* After one of these, the program is no file, and any file is its input. */
static bool ends_search(const char *word)
{
    return strcmp(word, "-") == 0 || strncmp(word, "-c", 2) == 0 || strncmp(word, "-m", 2) == 0 ||
           strcmp(word, "-e") == 0 || strncmp(word, "--eval", 6) == 0;
}

/* The interpreter's options are not known, so the first word that names a file counts. */
const char *pf_script_of(char *const *argv)
{
    if (!argv || !argv[0] || !pf_is_interpreter(argv[0]))
        return NULL;
    struct stat status;
    for (char *const *word = argv + 1; *word && !ends_search(*word); word++)
        if (**word != '-' && stat(*word, &status) == 0 && S_ISREG(status.st_mode))
            return *word;
    return NULL;
}
