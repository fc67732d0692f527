#include "report/processes.h"
#include "results/schedule.h"
#include "support/unit.h"

TEST(a_lone_job_writes_after_two_seconds_and_then_ever_more_seldom)
{
    assert_int_equal(pf_next_write_ms(0, -1, 0), 2000);
    assert_int_equal(pf_next_write_ms(2000, -1, 0), 4000);
    assert_in_range(pf_next_write_ms(86400000, -1, 0) - 86400000, 30000, 60000);
}

TEST(thousands_of_ranks_write_seldom_and_never_together)
{
    enum { RANKS = 4096, SECONDS = 600 };
    for (int known = 0; known < 2; known++) {
        unsigned writes[SECONDS] = {0};
        for (int rank = 0; rank < RANKS; rank++) {
            for (uint64_t last = 0, next;
                 (next = pf_next_write_ms(last, rank, known * RANKS)) < SECONDS * 1000; last = next) {
                assert_in_range(next - last, 2000, 60000);
                writes[next / 1000]++;
            }
        }
        for (int second = 0; second < SECONDS; second++)
            assert_in_range(writes[second], 0, RANKS / 30);
    }
}

static struct pf_process_row row(int pid, uint64_t started_ms, uint64_t cpu_ms, const char *cpus)
{
    struct pf_process_row made = {.pid = pid,
                                  .started_ms = started_ms,
                                  .elapsed_ms = 1000,
                                  .cpu_ms = cpu_ms,
                                  .state = PF_STATE_RUNNING};
    pf_format(made.cpus, sizeof made.cpus, "%s", cpus);
    return made;
}

static void put(struct pf_process_table *table, struct pf_process_row added)
{
    pf_processes_put(table, &added);
}

TEST(a_table_keeps_the_busiest_in_order)
{
    struct pf_process_table table = {0};
    for (int pid = 1; pid <= 100; pid++)
        put(&table, row(pid, 0, (uint64_t)pid * 37 % 101, "0"));
    put(&table, row(table.of[9].pid, 0, 500, "0"));
    assert_int_equal(table.count, PF_MAX_PROCESS_ROWS);
    assert_int_equal(table.of[0].cpu_ms, 500);
    assert_int_equal(table.of[9].cpu_ms, 92);
    assert_int_equal(table.of[10].cpu_ms, 90);
    assert_int_equal(table.of[PF_MAX_PROCESS_ROWS - 1].cpu_ms, 101 - PF_MAX_PROCESS_ROWS);
}

static bool crowd(struct pf_process_row first, struct pf_process_row second)
{
    char words[128];
    struct pf_text text = PF_TEXT(words);
    pf_processes_describe_crowding(&(struct pf_process_table){2, {first, second}}, &text);
    return text.length;
}

TEST(crowding_takes_one_cpu_one_time_and_work_in_both)
{
    assert_true(crowd(row(1, 0, 500, "3"), row(2, 100, 450, "3")));
    assert_false(crowd(row(1, 0, 500, "3"), row(2, 100, 450, "4")));
    assert_false(crowd(row(1, 0, 500, "3-4"), row(2, 100, 450, "3-4")));
    assert_false(crowd(row(1, 0, 500, "3"), row(2, 1000, 450, "3")));
    assert_false(crowd(row(1, 0, 900, "3"), row(2, 0, 60, "3")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_job_writes_after_two_seconds_and_then_ever_more_seldom),
        cmocka_unit_test(thousands_of_ranks_write_seldom_and_never_together),
        cmocka_unit_test(a_table_keeps_the_busiest_in_order),
        cmocka_unit_test(crowding_takes_one_cpu_one_time_and_work_in_both)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
