/* The format of profiles. */
#include "fixture.h"

#include "config/profile.h"
#include "config/text_file.h"
#include "job/machine_checks.h"

#include <string.h>

static char reason[300];
static struct pf_profile profile;

static bool parses(struct pf_slice text)
{
    struct pf_text why = PF_TEXT(reason);
    return pf_profile_parse(text, &profile, &why);
}

static bool applies(struct pf_slice text)
{
    READ(NULL);
    struct pf_text why = PF_TEXT(reason);
    struct pf_reading reading = pf_reading_of(&got.config, NULL, NULL, &pf_machine_checks);
    return pf_profile_apply(&reading, "file", text, &why);
}

static void assert_is_the_sample(struct pf_slice text)
{
    assert_true(parses(text));
    assert_string_equal(profile.program, "/home/user/run #1/solver");
    assert_string_equal(profile.machine, "AMD EPYC (25/1), 2 CPUs, 1 node, 4K pages");
    assert_string_equal(profile.build, "16840 bytes, modified at 1798188000.123456789");
    assert_true(applies(text));
    assert_value("pages", "2M,heap=1G");
    assert_value("bind", "close");
    assert_value("keep-heap", "yes");
}

TEST(a_saved_profile_keeps_opening_and_is_what_we_write)
{
    struct pf_text_file file = pf_text_file_open(SAVED_PROFILE);
    assert_is_the_sample(file.text);
    char written[2048];
    struct pf_text text = PF_TEXT(written);
    const char *values[PF_OPTION_COUNT] = {
        [PF_OPTION_PAGES] = "2M,heap=1G", [PF_OPTION_KEEP_HEAP] = "yes", [PF_OPTION_BIND] = "close"};
    assert_true(pf_profile_format(&profile, values, &text));
    assert_int_equal(text.length, file.text.length);
    assert_memory_equal(written, file.text.data, text.length);
    pf_text_file_close(&file);
}

TEST(an_editor_may_save_it_its_own_way)
{
    assert_is_the_sample(pf_slice_of("\xEF\xBB\xBF FORMAT=1\r\nProgram = \"/home/user/run #1/solver\"\r\n"
                                     "machine: AMD EPYC (25/1), 2 CPUs, 1 node, 4K pages \r\n\r\n"
                                     "BUILD\t=\t16840 bytes, modified at 1798188000.123456789\r\n"
                                     "Pages = '2m, heap=1g' # why\r\nkeep_heap\r\nbind = close"));
}

TEST(a_profile_that_is_cut_anywhere_is_not_its_programs)
{
    struct pf_text_file file = pf_text_file_open(SAVED_PROFILE);
    assert_true(file.text.length > 100);
    for (size_t length = 0; length + 1 < file.text.length; length++)
        if (parses((struct pf_slice){file.text.data, length}))
            assert_string_not_equal(profile.program, "/home/user/run #1/solver");
    pf_text_file_close(&file);
}

TEST(any_byte_of_a_path_survives)
{
    struct pf_profile original = {.machine = "m", .build = "b"};
    for (int byte = 1; byte < 256; byte++) {
        char written[512];
        struct pf_text text = PF_TEXT(written);
        pf_format(original.program, sizeof original.program, "/a %cb%c", byte, byte);
        assert_true(pf_profile_format(&original, (const char *[PF_OPTION_COUNT]){0}, &text));
        assert_true(parses(pf_slice_of(written)));
        assert_string_equal(profile.program, original.program);
    }
}

TEST(a_bad_value_leaves_every_setting_alone)
{
    assert_false(applies(pf_slice_of("format = 1\npages = base\nbind = far\n")));
    assert_non_null(strstr(reason, "file:3: bind = far"));
    assert_value("pages", "auto");
}

TEST(a_bad_escape_is_damage)
{
    static const char *const paths[] = {"/a%", "/a%4", "/a%zz", "/a%00", "'/a"};
    for (size_t i = 0; i < PF_COUNT(paths); i++) {
        char text[128];
        pf_format(text, sizeof text, "format = 1\nbuild = b\nmachine = m\nprogram = %s", paths[i]);
        assert_false(parses(pf_slice_of(text)));
        assert_string_equal(reason, "line 4 is damaged");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_profile_keeps_opening_and_is_what_we_write),
        cmocka_unit_test(an_editor_may_save_it_its_own_way),
        cmocka_unit_test(a_profile_that_is_cut_anywhere_is_not_its_programs),
        cmocka_unit_test(any_byte_of_a_path_survives),
        cmocka_unit_test(a_bad_value_leaves_every_setting_alone),
        cmocka_unit_test(a_bad_escape_is_damage),
    };
    return RUN_TESTS(tests);
}
