/* The table, and the values of each option. */
#include "fixture.h"

#include <string.h>
#include <unistd.h>

TEST(each_row_is_whole_and_states_its_true_default)
{
    for (const struct pf_option *option = pf_options; option < pf_options + PF_OPTION_COUNT; option++) {
        assert_true(option->name && option->summary && option->details && option->type);
        assert_ptr_equal(pf_option_find(pf_slice_of(option->name)), option);
        char variable[64];
        pf_format(variable, sizeof variable, "%s=%s", pf_option_variable(option).text, option->initial);
        assert_reads(variable, option->name, option->initial);
        READ(NULL);
        assert_value(option->name, option == &pf_options[PF_OPTION_COUNTERS] ? "off" : option->initial);
    }
}

TEST(page_sizes_as_people_type_them)
{
    static const char *const spellings[] = {"2M", "2MB", "2m", "2MiB", "2048kB", "2097152", " 2 M ", "2M,"};
    char variable[64];
    for (size_t i = 0; i < PF_COUNT(spellings); i++) {
        pf_format(variable, sizeof variable, "PAGEFIT_PAGES=%s", spellings[i]);
        READ(variable);
        assert_problems(0, 0, "");
        for (int region = 0; region < PF_REGION_COUNT; region++)
            assert_int_equal(got.config.choice[region].page_size, 2 * PF_MIB);
        assert_value("regions", "heap,bss");
    }
    pf_format(variable, sizeof variable, "PAGEFIT_PAGES=%ld", sysconf(_SC_PAGESIZE));
    assert_reads(variable, "pages", "base");
    assert_reads("PAGEFIT_PAGES=BASE", "pages", "base");
}

TEST(a_size_is_common_or_offered)
{
    assert_reads("PAGEFIT_PAGES=16M", "pages", "16M");
    assert_reads("PAGEFIT_PAGES=16G", "pages", "16G");
    assert_reads("PAGEFIT_PAGES=8M", "pages", "8M");
    assert_refused("PAGEFIT_PAGES=4M", "not offered");
    assert_refused("PAGEFIT_PAGES=0", "not offered");
    assert_refused("PAGEFIT_PAGES=1", "not offered");
    assert_refused("PAGEFIT_PAGES=huge", "'huge' is no page size");
    assert_refused("PAGEFIT_PAGES=-2M", "no page size");
    assert_refused("PAGEFIT_PAGES=99999999999999999999G", "no page size");
}

TEST(pages_by_region)
{
    assert_reads("PAGEFIT_PAGES=heap=1G,text=2M", "pages", "auto,heap=1G,text=2M");
    assert_value("regions", "heap,bss,text");
    assert_reads("PAGEFIT_PAGES=2M,heap=1G", "pages", "2M,heap=1G");
    assert_reads("PAGEFIT_PAGES=Heap = 1G, 2M", "pages", "2M,heap=1G");
    assert_reads("PAGEFIT_PAGES=.bss=base", "pages", "auto,bss=base");
    assert_refused("PAGEFIT_PAGES=text=2M,hep=1G", "'hep' is no region");
    assert_refused("PAGEFIT_PAGES=api=2M", "is no region");
    assert_refused("PAGEFIT_PAGES=heap=", "no page size");
    assert_refused("PAGEFIT_PAGES=2M,1G", "one value for all");
    assert_refused("PAGEFIT_PAGES=,", "one value for all");
}

TEST(sources_and_regions)
{
    assert_reads("PAGEFIT_SOURCE=THP", "source", "thp");
    assert_reads("PAGEFIT_SOURCE=thp,shm=hugetlbfs", "source", "thp,shm=hugetlb");
    assert_refused("PAGEFIT_SOURCE=base", "use auto, thp or hugetlb");
    assert_reads("PAGEFIT_REGIONS=all", "regions", "heap,bss,data,text,stack,mmap,shm");
    assert_reads("PAGEFIT_REGIONS=Text, .data stack", "regions", "data,text,stack");
    assert_reads("PAGEFIT_REGIONS=none", "regions", "none");
    assert_refused("PAGEFIT_REGIONS=text,code", "'code' is no region");
    assert_refused("PAGEFIT_REGIONS=,", "empty");
}

TEST(reserve_and_mount_imply_hugetlb)
{
    assert_reads("PAGEFIT_RESERVE=1.5G", "source", "auto,heap=hugetlb");
    assert_int_equal(got.config.reserve, 1536 * PF_MIB);
    assert_reads("PAGEFIT_RESERVE=0", "source", "auto");
    assert_reads("PAGEFIT_MOUNT=auto", "source", "hugetlb");
    assert_int_equal(got.config.choice[PF_REGION_STACK].source, PF_SOURCE_AUTO);
    READ("PAGEFIT_MOUNT=auto", "PAGEFIT_SOURCE=bss=thp");
    assert_value("source", "hugetlb,bss=thp");
    assert_refused("PAGEFIT_RESERVE=512", "with its unit");
    assert_refused("PAGEFIT_RESERVE=lots", "no size");
    assert_refused("PAGEFIT_RESERVE=16000000T", "more memory");
    assert_refused("PAGEFIT_MOUNT=/proc", "not a hugetlbfs mount");
    assert_refused("PAGEFIT_MOUNT=absent", "no such folder");
}

TEST(a_reserve_that_cannot_apply_is_not_dropped_in_silence)
{
    static const char *const others[] = {"PAGEFIT_SOURCE=thp", "PAGEFIT_PAGES=base", "PAGEFIT_REGIONS=bss"};
    for (size_t i = 0; i < PF_COUNT(others); i++) {
        READ("PAGEFIT_RESERVE=1G", others[i]);
        assert_problems(0, 1, "--reserve 1G is ignored");
        assert_int_equal(got.config.reserve, 0);
    }
}

TEST(a_report_path_becomes_absolute)
{
    char folder[256], expected[300];
    assert_reads("PAGEFIT_REPORT=/a b/%p.json", "report", "/a b/%p.json");
    assert_reads("PAGEFIT_REPORT=-", "report", "/dev/stdout");
    assert_non_null(getcwd(folder, sizeof folder));
    pf_format(expected, sizeof expected, "%s/r.json", folder);
    assert_reads("PAGEFIT_REPORT=r.json", "report", expected);
    READ("PAGEFIT_REPORT=~/%p", "HOME=/100%real/");
    assert_value("report", "/100%%real/%p");
    READ("PAGEFIT_REPORT=~/r", "HOME=");
    assert_problems(1, 0, "full path");
}

TEST(a_long_value_is_refused_and_never_cut)
{
    char variable[3000];
    pf_format(variable, sizeof variable, "PAGEFIT_REPORT=/%02000d", 0);
    assert_refused(variable, "longer than");
    pf_format(variable, sizeof variable, "PAGEFIT_BIND=%02000d", 0);
    assert_refused(variable, "longer than");
}

TEST(bindings_are_checked_and_kept_as_text)
{
    assert_reads("PAGEFIT_BIND=6,0,2-4", "bind", "6,0,2-4");
    assert_refused("PAGEFIT_BIND=sprad", "spread");
    assert_refused("PAGEFIT_BIND=100000", "CPU numbers");
}

TEST(switches_and_modes)
{
    assert_reads("PAGEFIT_STRICT=1", "strict", "yes");
    assert_reads("PAGEFIT_STRICT=0", "strict", "no");
    assert_reads("PAGEFIT_STRICT=", "strict", "no");
    assert_reads("PAGEFIT_KEEP_HEAP=True", "keep-heap", "yes");
    assert_reads("PAGEFIT_BIND_PTHREADS=on", "bind-pthreads", "yes");
    assert_reads("PAGEFIT_COUNTERS=on", "counters", "count");
    assert_refused("PAGEFIT_QUIET=maybe", "yes or no");
    assert_refused("PAGEFIT_COUNTERS=all", "no such value");
    assert_refused("PAGEFIT_COUNTERS=samples", "use count, sample or off");
}

TEST(an_unknown_variable_is_named)
{
    READ("PAGEFIT_PAGE=2M");
    assert_problems(0, 1, "PAGEFIT_PAGE is no setting, so it is ignored. Did you mean PAGEFIT_PAGES?");
    READ("PAGEFIT_pages=2M");
    assert_problems(0, 1, "Did you mean PAGEFIT_PAGES?");
    READ("PAGEFIT_COLOUR=red", "PAGEFIT_=1");
    assert_problems(0, 2, "pagefit run --help");
    READ("PAGEFIT_JOB=1", "PAGEFIT_WARNED=1", "PAGEFITTING=1", "PAGEFIT_PAGES");
    assert_problems(0, 0, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_is_whole_and_states_its_true_default),
        cmocka_unit_test(page_sizes_as_people_type_them),
        cmocka_unit_test(a_size_is_common_or_offered),
        cmocka_unit_test(pages_by_region),
        cmocka_unit_test(sources_and_regions),
        cmocka_unit_test(reserve_and_mount_imply_hugetlb),
        cmocka_unit_test(a_reserve_that_cannot_apply_is_not_dropped_in_silence),
        cmocka_unit_test(a_report_path_becomes_absolute),
        cmocka_unit_test(a_long_value_is_refused_and_never_cut),
        cmocka_unit_test(bindings_are_checked_and_kept_as_text),
        cmocka_unit_test(switches_and_modes),
        cmocka_unit_test(an_unknown_variable_is_named),
    };
    return RUN_TESTS(tests);
}
