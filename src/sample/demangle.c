#include "sample/demangle.h"

#include "base/library.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static char *demangle_cpp(const char *symbol)
{
    static const char *const files[] = {"libstdc++.so.6", "libc++abi.so.1", NULL};
    static char *(*demangle)(const char *symbol, char *buffer, size_t *length, int *status);
    int status;
    if (!demangle && pf_library_load(files, (const char *const[]){"__cxa_demangle", NULL}, &demangle) != 0)
        return NULL;
    return demangle(symbol, NULL, NULL, &status);
}

/* The parameter list is the last pair of parentheses, unless a name follows it, as for a function's static
 * variable. */
static void drop_parameters(char *name)
{
    char *close = strrchr(name, ')'), *open = close;
    if (!close || strstr(close, "::"))
        return;
    for (int depth = 1; depth && open > name;) {
        open--;
        depth += (*open == ')') - (*open == '(');
    }
    *open = '\0';
}

/* "int grid::sweep<std::vector<int> >" becomes "grid::sweep<>". An operator may have such brackets in its
 * name. */
static void shorten_template(char *name)
{
    if (strstr(name, "operator"))
        return;
    char *to = name;
    int angles = 0, brackets = 0;
    for (const char *from = name; *from; from++) {
        angles -= *from == '>' && angles;
        brackets += (*from == '(') - (*from == ')');
        if (*from == ' ' && !angles && !brackets)
            to = name;
        else if (!angles)
            *to++ = *from;
        angles += *from == '<';
    }
    *to = '\0';
}

void pf_demangle(const char *symbol, char *buffer, size_t capacity)
{
    /* gcc appends suffixes such as "._omp_fn.0" and ".constprop.0" to functions, and a number to static
     * locals. */
    char stem[1024];
    int length = (int)strcspn(symbol, ".@");
    pf_format(stem, sizeof stem, "%.*s", length, symbol);
    const char *suffix = symbol + length,
               *module_end = strncmp(stem, "__", 2) == 0 ? strstr(stem + 2, "_MOD_") : NULL;
    if (*suffix == '@' || (*suffix && !suffix[1 + strspn(suffix + 1, "0123456789")]))
        suffix = "";
    char *cpp = strncmp(stem, "_Z", 2) == 0 ? demangle_cpp(stem) : NULL;
    if (cpp) {
        drop_parameters(cpp);
        shorten_template(cpp);
    }
    if (module_end)
        pf_format(buffer, capacity, "%.*s::%s%s", (int)(module_end - stem - 2), stem + 2, module_end + 5,
                  suffix);
    else
        pf_format(buffer, capacity, "%s%s", cpp ? cpp : stem, suffix);
    free(cpp);
}

bool pf_is_standard_library(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return false;
    const char *name = symbol + 2 + strspn(symbol + 2, "NK");
    return (name[0] == 'S' && name[1] && strchr("tabs", name[1])) || strncmp(name, "9__gnu_cxx", 10) == 0;
}
