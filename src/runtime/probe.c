#include "runtime/probe.h"

#include "base/log.h"
#include "base/privilege.h"
#include "os/modules.h"
#include "os/subprocess.h"
#include "os/vm.h"
#include "report/json.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_JSON (4 * PF_MIB)
#define LARGEST_TOPOLOGY (sizeof(struct pf_topology) + PF_MAX_CPUS * sizeof(struct pf_cpu))

enum subject { TOPOLOGY, EVENTS, JSON };

struct question {
    char version[16]; /* the file may have been replaced since it was loaded */
    enum subject subject;
    size_t standard_events;
    char extra_events[PF_MAX_EXTRA_EVENTS * (PF_EXTRA_NAME_MAX + 1)];
    struct pf_report report[];
};

struct answer {
    int error;
    _Alignas(16) char data[];
};

static const char *loader, *shim;

static bool find_loader(const struct pf_module *object, void *unused)
{
    (void)unused;
    if (object->bias == _r_debug.r_ldbase)
        loader = object->path;
    return !loader;
}

void pf_probe_enable(void)
{
    static char absolute[PATH_MAX];
    pf_modules_each(find_loader, NULL);
    shim = pf_module_path_at(pf_probe_enable);
    /* The program may change its folder. */
    if (shim[0] != '/' && getcwd(absolute, sizeof absolute)) {
        size_t length = strlen(absolute);
        pf_format(absolute + length, sizeof absolute - length, "/%s", shim);
        shim = absolute;
    }
}

/* Of the loader's variables, the probe needs only the one that finds libraries. */
static bool is_for_probe(const char *variable)
{
    return strncmp(variable, "LD_", 3) != 0 || strncmp(variable, "LD_LIBRARY_PATH=", 16) == 0;
}

/* One table holds the question, the probe's environment and the answer. */
struct talk {
    size_t size;
    struct question *question;
    char **envp;
    struct answer *answer;
    size_t question_size, answer_capacity, data_size;
};

static bool open_talk(struct talk *talk, enum subject subject, size_t data_capacity)
{
    char **variables = environ;
    size_t count = 0;
    while (variables && variables[count])
        count++;
    talk->question_size = sizeof(struct question) + (subject == JSON ? sizeof(struct pf_report) : 0);
    talk->answer_capacity = sizeof(struct answer) + data_capacity;
    size_t answer_at = pf_align_up(talk->question_size + (count + 1) * sizeof(char *), 16);
    talk->size = answer_at + talk->answer_capacity + 1;
    char *table = pf_vm_map_table(talk->size);
    if (!table)
        return false;
    talk->question = (struct question *)table;
    talk->envp = (char **)(table + talk->question_size);
    talk->answer = (struct answer *)(table + answer_at);
    *talk->question = (struct question){.version = PF_VERSION, .subject = subject};
    for (size_t i = 0, kept = 0; i < count && variables[i]; i++)
        if (is_for_probe(variables[i]))
            talk->envp[kept++] = variables[i];
    return true;
}

/* Returns the probe's error, or -ECHILD. */
static int ask(struct talk *talk)
{
    struct pf_exchange exchange = {talk->question, talk->question_size, talk->answer, talk->answer_capacity};
    long size =
        loader && !pf_is_privileged()
            ? pf_subprocess_run((char *const[]){(char *)loader, (char *)shim, NULL}, talk->envp, exchange)
            : -1;
    if (size < (long)sizeof(struct answer) || (size_t)size == talk->answer_capacity)
        return -ECHILD;
    talk->data_size = (size_t)size - sizeof(struct answer);
    return talk->answer->error;
}

static void close_talk(const struct talk *talk)
{
    pf_vm_unmap(talk->question, talk->size);
}

static size_t topology_size(const struct pf_topology *topology)
{
    return sizeof *topology + topology->count * sizeof topology->cpus[0];
}

int pf_probe_topology(struct pf_topology **out)
{
    struct talk talk;
    if (!shim)
        return pf_topology_load(out);
    if (!open_talk(&talk, TOPOLOGY, LARGEST_TOPOLOGY + 1))
        return -ENOMEM;
    int error = ask(&talk);
    if (!error && talk.data_size != topology_size((const struct pf_topology *)talk.answer->data))
        error = -ECHILD;
    if (!error && (*out = malloc(talk.data_size)))
        memcpy(*out, talk.answer->data, talk.data_size);
    close_talk(&talk);
    return error || *out ? error : -ENOMEM;
}

void pf_probe_events(size_t standard, const char *extra, struct pf_papi_result *out)
{
    struct talk talk;
    *out = (struct pf_papi_result){.state = PF_PAPI_FAILED, .detail = "no process could be started for it"};
    if (!open_talk(&talk, EVENTS, sizeof *out + 1))
        return;
    talk.question->standard_events = standard;
    pf_format(talk.question->extra_events, sizeof talk.question->extra_events, "%s", extra);
    if (ask(&talk) == 0 && talk.data_size == sizeof *out)
        memcpy(out, talk.answer->data, sizeof *out);
    close_talk(&talk);
}

int pf_probe_save_report(const struct pf_report *report, const char *path)
{
    struct talk talk;
    if (!shim || !open_talk(&talk, JSON, LARGEST_JSON))
        return -ECHILD;
    memcpy(talk.question->report, report, sizeof *report);
    int error = ask(&talk);
    /* The text comes with its NUL, or the probe died halfway. */
    if (!error)
        error = talk.data_size && !talk.answer->data[talk.data_size - 1]
                    ? pf_report_write(path, talk.answer->data)
                    : -ECHILD;
    close_talk(&talk);
    return error;
}

static bool receive(void *buffer, size_t size)
{
    for (ssize_t got; size; buffer = (char *)buffer + got, size -= (size_t)got)
        if ((got = read(STDIN_FILENO, buffer, size)) <= 0)
            return false;
    return true;
}

static int reply(int error, const void *data, size_t size)
{
    return pf_write_all(STDIN_FILENO, &(struct answer){error}, sizeof(struct answer)) ||
           pf_write_all(STDIN_FILENO, data, error ? 0 : size);
}

int pf_probe_serve(void)
{
    struct question *question = pf_vm_map_table(sizeof *question + sizeof(struct pf_report));
    if (!question || isatty(STDIN_FILENO) || !receive(question, sizeof *question) ||
        strncmp(question->version, PF_VERSION, sizeof question->version) != 0) {
        pf_error("this library is for LD_PRELOAD. Try: pagefit run PROGRAM");
        return PF_EXIT_FAILURE;
    }
    if (question->subject == TOPOLOGY) {
        struct pf_topology *topology = NULL;
        int error = pf_topology_load(&topology);
        return reply(error, topology, error ? 0 : topology_size(topology));
    }
    if (question->subject == EVENTS) {
        struct pf_papi_result result = {0};
        pf_papi_choose(question->standard_events, question->extra_events, &result);
        return reply(0, &result, sizeof result);
    }
    char *json = NULL;
    int error = receive(question->report, sizeof(struct pf_report))
                    ? pf_report_to_text(question->report, &json)
                    : -ECHILD;
    return reply(error, json, error ? 0 : strlen(json) + 1);
}
