#include "counters/reason.h"
#include "support/unit.h"

#include <errno.h>
#include <string.h>

TEST(each_obstacle_is_named_with_its_cure)
{
    static const struct {
        const char *words;
        struct pf_perf_access access;
        struct pf_papi_result papi;
    } cases[] = {
        {"sudo sysctl kernel.perf_event_paranoid=2", {-EACCES, -EACCES, 3}, {0}},
        {"--cap-add PERFMON", {-EPERM, -EPERM, 2}, {0}},
        {"no perf_event_open", {-ENOSYS, -ENOSYS, 0}, {0}},
        {"no PMU", {0, -ENOENT, 2}, {0}},
        {"no PMU", {0, -ENOENT, 2}, {.state = PF_PAPI_OFF, .detail = "no default PMU found"}},
        {"PAPI is not installed either", {0, -ENOENT, 2}, {.state = PF_PAPI_MISSING}},
        {"papi-dev", {0, 0, 2}, {.state = PF_PAPI_MISSING}},
        {"does not know this CPU", {0, 0, 2}, {.state = PF_PAPI_OFF, .detail = "no default PMU found"}},
        {"off (bad table)", {0, 0, 2}, {.state = PF_PAPI_OFF, .detail = "bad table"}},
        {"did not start (no memory)", {0, 0, 2}, {.state = PF_PAPI_FAILED, .detail = "no memory"}},
        {"no such event", {0, 0, 2}, {0}},
        {"papi_native_avail", {0, -ENOENT, 2}, {.events[0].missing = PF_MISSING_NAME}},
        {"no sum", {0, 0, 2}, {.events[0].missing = PF_MISSING_FORMULA}},
    };
    for (size_t i = 0; i < PF_COUNT(cases); i++) {
        char reason[256];
        struct pf_text text = PF_TEXT(reason);
        pf_counters_explain(&cases[i].access, &cases[i].papi, 0, &text);
        if (!strstr(reason, cases[i].words))
            fail_msg("no '%s' in: %s", cases[i].words, reason);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_obstacle_is_named_with_its_cure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
