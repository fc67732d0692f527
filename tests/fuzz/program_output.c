/* What a program prints, as `pagefit tune` reads it for a figure and `pagefit bench` for its results. */
#include "cli/bench/output.h"
#include "cli/tune/output.h"
#include "fuzz/fuzz.h"

static void as_metric(const char *typed, FILE *stream)
{
    char reason[200];
    struct pf_text why = PF_TEXT(reason);
    struct pf_pattern pattern;
    EXPECT(pf_pattern_compile(&pattern, typed, &why));
    pf_metric_read(&pattern, stream);
    struct pf_digest digest = pf_digest_of(stream, &pattern, 1, true);
    EXPECT(!pf_digests_differ(&digest, &digest, &why));
    free(digest.lines);
    regfree(&pattern.compiled);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const patterns[] = {"time", "time.*([0-9.]+)", "\\d+ s", "(.*)"};
    FILE *stream = size ? fmemopen((void *)data, size, "r") : NULL;
    if (stream) {
        as_metric(patterns[size % PF_COUNT(patterns)], stream);
        fclose(stream);
    }
    char *text = string_of(data, size);
    struct pf_bench_result result = {0};
    pf_bench_read_output(text, &result, (double[PF_RUN_VALUES]){0});
    free(text);
    return 0;
}
