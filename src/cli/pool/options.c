#include "cli/pool/options.h"

#include "base/log.h"
#include "cli/commands.h"
#include "cli/flags.h"

#include <string.h>

/* As typed, or NULL. */
struct words {
    const char *size, *bytes, *pages, *nodes;
    bool release, json;
};

#define STORE(member) PF_STORE(struct words, member)
const struct pf_syntax pf_pool_syntax = {
    .name = "pool",
    .summary = "show and size the hugetlb pools",
    .usage = "[--size SIZE] [--json]\n"
             "[--size SIZE] [--node NODES] --for BYTES | --pages N\n"
             "[--size SIZE] [--node NODES] release",
    .description =
        "Shows or sizes the kernel's hugetlb pools. A change needs root, and lasts until the next boot.",
    .flags =
        {
            {"size", "SIZE", "the page size, such as 2M or 1G; to grow, the kernel's default size is assumed",
             STORE(size)},
            {"for", "BYTES", "grow the pool until this much, such as 6G, is free for a new job",
             STORE(bytes)},
            {"pages", "N", "make the pool hold exactly N pages", STORE(pages)},
            {"node", "NODES", "only on these NUMA nodes, such as 1 or 0,2-3; otherwise evenly on all",
             STORE(nodes)},
            {"release", NULL, "give the pages back; those in use follow when their jobs end", STORE(release)},
            {"json", NULL, "print JSON", STORE(json)},
        },
};

static struct words read_words(char **argv)
{
    struct words words = {0};
    for (char **word = pf_flags_parse(&pf_pool_syntax, argv, &words, NULL).operands; *word; word++) {
        if (strcmp(*word, "release") == 0)
            words.release = true;
        else if (strcmp(*word, "show") != 0)
            pf_die("pool does not take '%s'; see 'pagefit pool --help'", *word);
    }
    return words;
}

/* With no `word`, the default pool. */
static const struct pf_pool_state *find_pool(const struct pf_pools *pools, const char *word)
{
    if (!pools->count)
        pf_die(
            "this kernel has no hugetlb pages, so there is no pool; 'pagefit doctor' shows what it offers");
    size_t size = 0;
    if (word && pf_parse_size(pf_slice_of(word), &size) != 0)
        pf_die("--size: '%s' is not a size; write it as in 2M or 1G", word);
    char buffer[200];
    struct pf_text offered = PF_TEXT(buffer);
    for (const struct pf_pool_state *pool = pools->of; pool < pools->of + pools->count; pool++) {
        if (word ? pool->page_size == size : pool->is_default)
            return pool;
        pf_text_add(&offered, "%s%s", offered.length ? ", " : "", pf_size_word(pool->page_size).text);
    }
    pf_die("this kernel has no pool of %s pages; give --size one of: %s", word ? word : "default-size",
           buffer);
}

static void read_nodes(const char *word, const struct pf_pool_state *pool, struct pf_cpuset *out)
{
    if (pf_cpuset_parse(pf_slice_of(word), out) != 0 || !pf_cpuset_count(out))
        pf_die("--node: '%s' is not a list of nodes; write it as in 1 or 0,2-3", word);
    struct pf_cpuset present = {0};
    for (size_t i = 0; i < pool->node_count; i++)
        pf_cpuset_add(&present, pf_pool_node_bit(pool->nodes[i].node));
    for (int node = pf_cpuset_next(out, -1); node >= 0; node = pf_cpuset_next(out, node)) {
        if (pf_cpuset_has(&present, (unsigned)node))
            continue;
        char buffer[200];
        struct pf_text list = PF_TEXT(buffer);
        pf_cpuset_format(&present, &list);
        pf_die("--node: this machine has no node %d with memory; it has: %s", node, buffer);
    }
}

static uint64_t pages_for(const char *word, size_t page_size)
{
    size_t bytes;
    if (pf_parse_size(pf_slice_of(word), &bytes) != 0 || !bytes)
        pf_die("--for: '%s' is not an amount of memory; write it as in 512M or 6G", word);
    return bytes / page_size + (bytes % page_size != 0);
}

void pf_pool_options_read(char **argv, const struct pf_pools *pools, struct pf_pool_options *out)
{
    struct words words = read_words(argv);
    int goals = !!words.bytes + !!words.pages + words.release;
    if (goals > 1)
        pf_die("give only one of --for, --pages and release");
    if (words.nodes && !goals)
        pf_die("--node goes with --for, --pages or release; 'pagefit pool' alone shows every node");

    *out = (struct pf_pool_options){.json = words.json, .changes = goals, .request.goal = PF_POOL_RELEASE};
    if (words.size || words.bytes || words.pages)
        out->page_size = find_pool(pools, words.size)->page_size;
    if (words.nodes && pools->count)
        read_nodes(words.nodes, &pools->of[0], &out->request.nodes);
    if (words.bytes) {
        out->request.goal = PF_POOL_FREE;
        out->request.pages = pages_for(words.bytes, out->page_size);
    } else if (words.pages) {
        out->request.goal = PF_POOL_TOTAL;
        if (pf_parse_uint(pf_slice_of(words.pages), &out->request.pages) != 0)
            pf_die("--pages: '%s' is not a number of pages; for an amount of memory, use --for", words.pages);
    }
}
