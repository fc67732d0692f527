/* A sanitizer intercepts libc's string functions, and is not ready for a call yet. So none is used here. */
#include "step_aside.h"

#include "job/job.h"
#include "os/debug_tools.h"
#include "os/modules.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What follows `prefix` in `text`, or NULL. */
static char *after(const char *prefix, const char *text)
{
    while (*prefix && *prefix == *text)
        prefix++, text++;
    return *prefix ? NULL : (char *)text;
}

static bool ends_entry(char character)
{
    return !character || character == ':' || character == ' ';
}

/* The last part of the path that starts there. Stores where it ends. */
static const char *base_name(const char *entry, const char **end)
{
    const char *name = entry;
    for (*end = entry; !ends_entry(**end); ++*end)
        name = **end == '/' ? *end + 1 : name;
    return name;
}

/* Edits the list in place. Returns whether it named the shim. */
static bool remove_shim(char *list)
{
    const char *own = pf_module_path_at(remove_shim), *end;
    for (const char *at = own; *at; at++)
        own = *at == '/' ? at + 1 : own;
    bool found = false;
    volatile char *out = list;
    for (const char *entry = list; *entry; entry = end + (*end != '\0')) {
        const char *name = base_name(entry, &end);
        bool is_shim = after(own, name) == end;
        found |= is_shim;
        if (!is_shim && entry < end && out > list)
            *out++ = ':';
        while (!is_shim && entry < end)
            *out++ = *entry++;
    }
    *out = '\0';
    return found;
}

static bool remove_from_environment(char **envp)
{
    bool found = false;
    char *volatile *out = envp;
    for (char **entry = envp; *entry; entry++) {
        char *list = after("LD_PRELOAD=", *entry);
        found |= list && remove_shim(list);
        if (!(list && !*list) && !after(PF_JOB_VARIABLE "=", *entry))
            *out++ = *entry;
    }
    *out = NULL;
    return found;
}

/* By the name that it was started with, which becomes the process's; but that may be a script's. */
static void execute_again(char **argv, char **envp)
{
    static char path[PATH_MAX];
    const char *given = (const char *)getauxval(AT_EXECFN);
    struct stat named, running;
    bool is_other = syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/exe", &running, 0) == 0 &&
                    (syscall(SYS_newfstatat, AT_FDCWD, given, &named, 0) != 0 ||
                     named.st_ino != running.st_ino || named.st_dev != running.st_dev);
    if (is_other && getauxval(AT_BASE) &&
        syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1) > 0)
        given = path;
    syscall(SYS_execve, given, argv, envp);
}

bool pf_step_aside(char **argv, char **envp)
{
    /* A new program would escape Valgrind. */
    if (pf_valgrind_is_present())
        return true;
    if (!pf_sanitizer_is_present())
        return false;
    if (remove_from_environment(envp))
        execute_again(argv, envp);
    return true;
}
