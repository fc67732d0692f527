/* A random life of blocks, from $SEED: phases with sizes, ways of touching and shares of survivors of their
 * own. */
#include "usage.h"

#include <malloc.h>

enum { MOST_BLOCKS = 300000, PHASES = 6 };
enum touch { BY_MEMSET, BY_STORES, BY_ZEROES, AT_THE_HEAD, AT_RANDOM, BY_STRIDES, TOUCHES };

static struct block {
    char *start;
    size_t size;
} blocks[MOST_BLOCKS];
static size_t count;

static void touch(struct block block, enum touch way)
{
    if (way == BY_MEMSET)
        memset(block.start, 1, block.size);
    else if (way == BY_STORES || way == BY_ZEROES)
        store(block.start, block.size, 1024, (char)(way == BY_STORES));
    else if (way == AT_THE_HEAD)
        store(block.start, block.size / 16, 1024, 1);
    else if (way == BY_STRIDES)
        store(block.start, block.size, 3 * base_page(), 1);
    for (size_t i = 0; way == AT_RANDOM && i <= block.size >> 17; i++)
        block.start[pick(block.size)] = 1;
    block.start[0] = (char)block.size;
}

static void thin_out(size_t stay_percent, size_t resized_percent)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct block block = blocks[i];
        REQUIRE(block.start[0] == (char)block.size);
        if (pick(100) >= stay_percent) {
            free(block.start);
            continue;
        }
        if (pick(100) < resized_percent) {
            block.size = 1 + pick(2 * block.size);
            REQUIRE((block.start = realloc(block.start, block.size)));
            block.start[0] = (char)block.size;
        }
        blocks[kept++] = block;
    }
    count = kept;
}

int main(void)
{
    static const size_t stay_percents[] = {0, 2, 10, 50, 90};
    for (int phase = 0; phase < PHASES; phase++) {
        size_t least = (size_t)64 << pick(20), spread = pick(2) ? least : 1, wanted = (50 + pick(200)) * MIB;
        enum touch way = pick(TOUCHES);
        size_t zeroed = pick(3) == 0;
        for (size_t bytes = 0; bytes < wanted && count < MOST_BLOCKS; bytes += blocks[count++].size) {
            size_t size = least + pick(spread);
            blocks[count] = (struct block){zeroed ? calloc(1, size) : malloc(size), size};
            REQUIRE(blocks[count].start &&
                    !(zeroed && (blocks[count].start[0] || blocks[count].start[size - 1])));
            touch(blocks[count], way);
        }
        thin_out(stay_percents[pick(5)], pick(2) ? 30 : 0);
    }
    malloc_trim(0);
    show_usage();
    return 0;
}
