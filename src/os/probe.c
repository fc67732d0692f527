#include "os/probe.h"

#include "base/log.h"
#include "base/parse.h"
#include "base/privilege.h"
#include "base/text.h"
#include "os/dynamic.h"
#include "os/modules.h"
#include "os/subprocess.h"
#include "os/vm.h"
#include "os/worker.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The caller's request follows it. */
struct request {
    char version[16]; /* the file may have been replaced since it was loaded */
    enum pf_probe_subject subject;
};

struct reply {
    int error;
    _Alignas(16) char data[];
};

enum { SEARCH_PATH_MAX = 32 * PATH_MAX };

static const char *loader, *shim;
static char **first_environment;

/* The program may free its current one under the worker's hands. */
static char **environment(void)
{
    return pf_in_worker() ? first_environment : environ;
}

static bool find_loader(const struct pf_module *object, void *unused)
{
    (void)unused;
    if (object->bias == _r_debug.r_ldbase)
        loader = object->path;
    return !loader;
}

void pf_probe_enable(char **envp)
{
    static char absolute[PATH_MAX];
    first_environment = envp;
    pf_modules_each(find_loader, NULL);
    shim = pf_module_path_at(pf_probe_enable);
    /* The program may change its folder. */
    if (shim[0] != '/' && getcwd(absolute, sizeof absolute)) {
        size_t length = strlen(absolute);
        pf_format(absolute + length, sizeof absolute - length, "/%s", shim);
        shim = absolute;
    }
}

bool pf_probe_is_enabled(void)
{
    return shim;
}

/* Of the loader's variables, the probe needs only the one that finds libraries. */
static bool is_for_probe(const char *variable)
{
    return strncmp(variable, "LD_", 3) != 0 || strncmp(variable, "LD_LIBRARY_PATH=", 16) == 0;
}

/* A program may bring a glibc of its own, by its run path. Left to itself, that loader would give the probe
 * the system's libc. Returns whether the probe needs the search path in `out`. */
static bool find_private_glibc(char out[SEARCH_PATH_MAX])
{
    struct pf_module program = pf_module_program();
    const char *libc = pf_module_path_at(gnu_get_libc_version), *slash = strrchr(libc, '/');
    const char *users = pf_env_get(environment(), "LD_LIBRARY_PATH");
    struct pf_slice rest = pf_slice_of(pf_module_run_path(&program)), folder;
    while (slash && pf_slice_split(&rest, ":", &folder)) {
        if (folder.length == (size_t)(slash - libc) && strncmp(folder.data, libc, folder.length) == 0) {
            pf_format(out, SEARCH_PATH_MAX, "%.*s%s%s", PF_SLICE_ARGS(folder), users && *users ? ":" : "",
                      users ? users : "");
            return true;
        }
    }
    return false;
}

static int exchange(const struct pf_probe_call *call, char *const *envp, char *search_path,
                    struct pf_exchange buffers)
{
    char *const plain[] = {(char *)loader, (char *)shim, NULL};
    char *const with_path[] = {(char *)loader, "--library-path", search_path, (char *)shim, NULL};
    long size = pf_subprocess_run(find_private_glibc(search_path) ? with_path : plain, envp, buffers);
    if (size < (long)sizeof(struct reply) || (size_t)size == buffers.output_capacity)
        return -ECHILD;
    const struct reply *reply = buffers.output;
    return reply->error ? reply->error
                        : call->accept(reply->data, (size_t)size - sizeof *reply, call->context);
}

int pf_probe_call(const struct pf_probe_call *call)
{
    char **variables = environment();
    size_t count = 0;
    while (variables && variables[count])
        count++;
    /* One mapping holds the environment, the request, the reply and a search path. A spare byte shows a reply
     * that is too long. */
    size_t request_size = sizeof(struct request) + call->request_size;
    size_t reply_capacity = sizeof(struct reply) + call->reply_capacity + 1;
    size_t request_at = (count + 1) * sizeof(char *), reply_at = pf_align_up(request_at + request_size, 16);
    size_t path_at = reply_at + reply_capacity, size = path_at + SEARCH_PATH_MAX;
    char *table = loader && !pf_is_privileged() ? pf_vm_map_table(size) : NULL;
    if (!table)
        return -ECHILD;

    char **envp = (char **)table;
    for (size_t i = 0, kept = 0; i < count && variables[i]; i++)
        if (is_for_probe(variables[i]))
            envp[kept++] = variables[i];
    struct request *request = (struct request *)(table + request_at);
    *request = (struct request){.version = PF_VERSION, .subject = call->subject};
    if (call->request_size)
        memcpy(request + 1, call->request, call->request_size);
    int error = exchange(call, envp, table + path_at,
                         (struct pf_exchange){request, request_size, table + reply_at, reply_capacity});
    pf_vm_unmap(table, size);
    return error;
}

bool pf_probe_read_request(void *request, size_t size)
{
    for (ssize_t got; size; request = (char *)request + got, size -= (size_t)got)
        if ((got = read(STDIN_FILENO, request, size)) <= 0)
            return false;
    return true;
}

int pf_probe_read_subject(void)
{
    struct request request;
    bool is_ours = !isatty(STDIN_FILENO) && pf_probe_read_request(&request, sizeof request) &&
                   strncmp(request.version, PF_VERSION, sizeof request.version) == 0 &&
                   request.subject < PF_PROBE_SUBJECTS;
    return is_ours ? (int)request.subject : -1;
}

int pf_probe_reply(int error, const void *reply, size_t size)
{
    return pf_write_all(STDIN_FILENO, &(struct reply){error}, sizeof(struct reply)) ||
           pf_write_all(STDIN_FILENO, reply, error ? 0 : size);
}
