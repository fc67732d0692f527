/* A user's own OMPT tool. It marks each region, and counts the threads that find the mark. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREAD_BEGIN = 1, PARALLEL_BEGIN = 3, IMPLICIT_TASK = 7, SCOPE_BEGIN = 1, MARK = 77 };

struct tool {
    int (*initialize)(void *(*look_up)(const char *name), int device, void *data);
    void (*finalize)(void *data);
    void *data;
};

struct tool *ompt_start_tool(unsigned version, const char *runtime);

static atomic_int marked, threads;

static void count_thread(void)
{
    threads++;
}

static void mark(void *task, const void *frame, unsigned long *region)
{
    (void)task, (void)frame;
    *region = MARK;
}

static void count_mark(int endpoint, const unsigned long *region)
{
    marked += endpoint == SCOPE_BEGIN && region && *region == MARK;
}

static int initialize(void *(*look_up)(const char *name), int device, void *data)
{
    (void)device, (void)data;
    int (*set_callback)(int event, void *callback) = look_up("ompt_set_callback");
    set_callback(THREAD_BEGIN, count_thread);
    set_callback(PARALLEL_BEGIN, mark);
    set_callback(IMPLICIT_TASK, count_mark);
    puts("tool started");
    return !getenv("TOOL_DECLINES");
}

static void finalize(void *data)
{
    (void)data;
    printf("tool_saw %d/%d\n", marked, threads);
}

struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static struct tool tool = {initialize, finalize, NULL};
    return &tool;
}
