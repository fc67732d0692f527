/* pagefit pool: shows the hugetlb pools, after changing them if asked to. */
#include "base/log.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/pool/change.h"
#include "cli/pool/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What is left for someone with the right to do it. */
struct root_command {
    int error;        /* why we may not, or 0 */
    json_t *commands; /* that need no pagefit */
};

/* The options that repeat `request`, without its goal. */
static void add_scope(struct pf_text *text, size_t page_size, const struct pf_pool_request *request)
{
    if (page_size)
        pf_text_add(text, " --size %s", pf_size_word(page_size).text);
    if (pf_cpuset_count(&request->nodes)) {
        pf_text_add(text, " --node ");
        pf_cpuset_format(&request->nodes, text);
    }
}

static void format_command(struct pf_text *text, size_t page_size, const struct pf_pool_request *request)
{
    pf_text_add(text, "sudo pagefit pool");
    add_scope(text, page_size, request);
    if (request->goal == PF_POOL_RELEASE)
        pf_text_add(text, " release");
    else if (request->goal == PF_POOL_TOTAL)
        pf_text_add(text, " --pages %" PRIu64, request->pages);
    else
        pf_text_add(text, " --for %s", pf_size_word(request->pages * page_size).text);
}

static void add_to_command(struct root_command *root_command, size_t page_size,
                           const struct pf_pool_outcome *outcome)
{
    root_command->error = outcome->error;
    for (size_t i = 0; i < outcome->plan.count; i++) {
        char file[128];
        const struct pf_pool_write *write = &outcome->plan.writes[i];
        pf_pool_file(page_size, write->node, file, sizeof file);
        json_array_append_new(root_command->commands,
                              json_sprintf("echo %" PRIu64 " | sudo tee %s", write->pages, file));
    }
}

static void explain_shortage(const struct pf_pool_state *pool, const struct pf_pool_request *request,
                             uint64_t given)
{
    char buffer[300];
    struct pf_text fix = PF_TEXT(buffer);
    struct pf_word size = pf_size_word(pool->page_size);
    if (given > pf_pool_measure(pool, request)) {
        struct pf_pool_request smaller = *request;
        smaller.pages = given;
        pf_text_add(&fix, " To take what there is: ");
        format_command(&fix, pool->page_size, &smaller);
    }
    pf_error(
        "the kernel gave only %" PRIu64 " of %" PRIu64 " pages of %s, since free memory is short or "
        "fragmented, so the pool is left as it was. Stop other jobs, or set the pages aside at boot with "
        "the kernel options 'hugepagesz=%s hugepages=%" PRIu64 "'.%s",
        given, request->pages, size.text, size.text, request->pages, buffer);
}

/* Returns whether the request was met. */
static bool change_pool(struct pf_pool_state *pool, const struct pf_pool_request *request,
                        struct root_command *root_command)
{
    struct pf_pool_outcome outcome;
    pf_pool_change(pool, request, &outcome);
    struct pf_word size = pf_size_word(pool->page_size);
    switch (outcome.result) {
    case PF_POOL_DONE:
        return true;
    case PF_POOL_UNEVEN:
        pf_error("not every node could give its share of %s pages, so the others gave more. Threads on the "
                 "short nodes will use distant memory.",
                 size.text);
        return true;
    case PF_POOL_IN_USE:
        pf_error("running jobs hold %" PRIu64 " pages of %s, so the pool cannot shrink to %" PRIu64
                 ". To give them back as the jobs end, use 'release'.",
                 outcome.pages, size.text, request->pages);
        break;
    case PF_POOL_NO_MEMORY:
        pf_error("the %s pool needs %" PRIu64 " more pages, but free memory holds only %" PRIu64
                 " (%s), so it is left as it was. Ask for less, or stop other jobs.",
                 size.text, request->pages - pf_pool_measure(pool, request), outcome.pages,
                 pf_bytes_word(outcome.pages * pool->page_size).text);
        break;
    case PF_POOL_NOT_ALLOWED:
        add_to_command(root_command, pool->page_size, &outcome);
        break;
    case PF_POOL_REFUSED:
        pf_error("the kernel refused to resize the %s pool (%s), so it is left as it was. Some sizes can be "
                 "set only at boot, with the kernel options 'hugepagesz=%s hugepages=%" PRIu64 "'.",
                 size.text, strerror(outcome.error), size.text, request->pages);
        break;
    case PF_POOL_SHORT:
        explain_shortage(pool, request, outcome.pages);
        break;
    }
    return false;
}

static void print_command(const struct root_command *root_command, const char *command)
{
    printf("Ask an administrator to run:\n  %s\nor, without pagefit:\n", command);
    for (size_t i = 0; i < json_array_size(root_command->commands); i++)
        printf("  %s\n", json_string_value(json_array_get(root_command->commands, i)));
}

static void print_result(const struct pf_pools *pools, const struct pf_pool_options *options,
                         const struct root_command *root_command)
{
    char command[300];
    struct pf_text text = PF_TEXT(command);
    if (root_command->error) {
        format_command(&text, options->page_size, &options->request);
        pf_error("%s, so nothing was changed",
                 root_command->error == EROFS ? "/sys is read-only here and only the host can resize a pool"
                                              : "only root can resize a pool");
    }
    if (options->json) {
        json_t *result = json_pack("{si so}", "format", 1, "pools", pf_pools_json(pools));
        if (root_command->error)
            json_object_set_new(
                result, "ask_administrator",
                json_pack("{ss sO}", "command", command, "without_pagefit", root_command->commands));
        pf_json_print(result);
    } else if (root_command->error) {
        print_command(root_command, command);
    } else {
        pf_pools_print(pools, "");
    }
}

static void keep_only(struct pf_pools *pools, size_t page_size)
{
    for (size_t i = 0; i < pools->count; i++) {
        if (pools->of[i].page_size == page_size) {
            pools->of[0] = pools->of[i];
            pools->count = 1;
        }
    }
}

int pf_command_pool(int argc, char **argv)
{
    static struct pf_pools pools;
    pf_pools_read(&pools);
    struct pf_pool_options options;
    (void)argc;
    pf_pool_options_read(argv, &pools, &options);
    keep_only(&pools, options.page_size);

    struct root_command root_command = {.commands = json_array()};
    bool met = true;
    for (size_t i = 0; options.changes && i < pools.count; i++)
        met &= change_pool(&pools.of[i], &options.request, &root_command);
    print_result(&pools, &options, &root_command);
    json_decref(root_command.commands);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
