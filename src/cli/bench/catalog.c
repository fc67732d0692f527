#include "cli/bench/catalog.h"

#include "base/parse.h"
#include "base/text.h"
#include "cli/shim.h"

#include <libgen.h>
#include <strings.h>

const struct pf_benchmark pf_benchmarks[PF_BENCHMARK_COUNT] = {
    {"stream-static", PF_TRAIT_DEFAULT | PF_TRAIT_STATIC, "memory bandwidth, on static arrays"},
    {"stream-malloc", PF_TRAIT_DEFAULT, "memory bandwidth, on malloc arrays"},
    {"matmul-naive-static", PF_TRAIT_DEFAULT | PF_TRAIT_STATIC,
     "matrix product that walks down columns, on static arrays"},
    {"matmul-naive-malloc", PF_TRAIT_DEFAULT, "matrix product that walks down columns, on malloc arrays"},
    {"matmul-blocked-static", PF_TRAIT_DEFAULT | PF_TRAIT_STATIC,
     "matrix product in tiles, on static arrays"},
    {"matmul-blocked-malloc", PF_TRAIT_DEFAULT, "matrix product in tiles, on malloc arrays"},
    {"matmul-fortran-static", PF_TRAIT_OPTIONAL | PF_TRAIT_STATIC,
     "naive matrix product in Fortran, on static arrays"},
    {"matmul-fortran-malloc", PF_TRAIT_OPTIONAL, "naive matrix product in Fortran, on malloc arrays"},
    {"cg-static", PF_TRAIT_STATIC, "sparse conjugate gradients, on static arrays"},
    {"cg-malloc", 0, "sparse conjugate gradients, on malloc arrays"},
    {"multigrid-static", PF_TRAIT_STATIC, "3-D multigrid, on static arrays"},
    {"multigrid-malloc", 0, "3-D multigrid, on malloc arrays"},
    {"fft-static", PF_TRAIT_STATIC, "3-D Fourier transform, on static arrays"},
    {"fft-malloc", 0, "3-D Fourier transform, on malloc arrays"},
    {"adi-static", PF_TRAIT_STATIC, "tridiagonal sweeps in three directions, on static arrays"},
    {"adi-malloc", 0, "tridiagonal sweeps in three directions, on malloc arrays"},
    {"pic-static", PF_TRAIT_STATIC, "particle-in-cell, on static arrays"},
    {"pic-malloc", 0, "particle-in-cell, on malloc arrays"},
    {"random-static", PF_TRAIT_STATIC, "updates at random places of a table, on static arrays"},
    {"random-malloc", 0, "updates at random places of a table, on malloc arrays"},
    {"lockstep-static", PF_TRAIT_STATIC, "24 arrays walked in step, on static arrays"},
    {"lockstep-malloc", 0, "24 arrays walked in step, on malloc arrays"},
    {"temporaries-static", PF_TRAIT_STATIC, "temporaries at every step, on static arrays"},
    {"temporaries-malloc", 0, "temporaries at every step, on malloc arrays"},
    {"code-large", PF_TRAIT_STATIC, "calls all over megabytes of code; give --regions all"},
    {"alloc-conflict", 0, "16 equal power-of-two arrays, walked in step"},
    {"alloc-churn", 0, "16 MiB blocks, allocated and freed over and over"},
    {"alloc-small", PF_TRAIT_SMALL_OBJECTS, "malloc and free of small objects"},
    {"alloc-new", PF_TRAIT_SMALL_OBJECTS | PF_TRAIT_OPTIONAL, "new and delete of small objects, in C++"},
    {"alloc-remote", PF_TRAIT_SMALL_OBJECTS, "small objects that another thread frees"},
    {"alloc-threads", PF_TRAIT_SMALL_OBJECTS, "short-lived threads that inherit each other's objects"},
    {"alloc-medium", 0, "barely touched blocks of 33 KB to 4 MiB"},
    {"alloc-realloc", 0, "buffers that grow by realloc"},
    {"alloc-chase", PF_TRAIT_SMALL_OBJECTS, "a walk through small nodes in random order"},
    {"fill-arrays", 0, "first touches of new arrays: in order, with zeroes, and at random"},
    {"pool-workers", 0, "a worker for each CPU, each with regions and serial work"},
    {"scale-blocks-1x", 0, "a fixed job with 200,000 live blocks"},
    {"scale-blocks-10x", 0, "the same with ten times as many"},
    {"scale-threads-1x", 0, "a fixed job with 100 live threads"},
    {"scale-threads-10x", 0, "the same with ten times as many"},
    {"scale-sparse-1x", 0, "a fixed job that uses 2% of 300 MiB"},
    {"scale-sparse-10x", 0, "the same with ten times as much"},
    {"scale-fragments-1x", 0, "a fixed job whose phases of 50 MiB each leave 2% behind"},
    {"scale-fragments-10x", 0, "the same with ten times as much"},
};

static bool has_word(const char *name, struct pf_slice wanted)
{
    struct pf_slice rest = pf_slice_of(name), word;
    while (pf_slice_split(&rest, "-", &word))
        if (word.length == wanted.length && strncasecmp(word.data, wanted.data, word.length) == 0)
            return true;
    return false;
}

bool pf_benchmark_matches(const struct pf_benchmark *benchmark, const char *choice)
{
    struct pf_slice rest = pf_slice_of(choice), word;
    if (pf_slice_is(rest, "all"))
        return true;
    while (pf_slice_split(&rest, "-", &word))
        if (!has_word(benchmark->name, word))
            return false;
    return true;
}

void pf_benchmark_file(const char *name, char out[PATH_MAX])
{
    char shim[PATH_MAX];
    pf_shim_find(shim);
    pf_format(out, PATH_MAX, "%s/" PF_BENCHMARK_FOLDER "/%s", dirname(shim), name);
}

void pf_benchmark_path(const struct pf_benchmark *benchmark, char out[PATH_MAX])
{
    if (benchmark->traits & PF_TRAIT_JOB)
        pf_format(out, PATH_MAX, "%s", benchmark->summary);
    else
        pf_benchmark_file(benchmark->name, out);
}
