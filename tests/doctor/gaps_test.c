/* Machines that no guest gives us. The commands themselves are run in fixes.sh. */
#include "cli/doctor/gaps.h"

#include "base/text.h"
#include "support/fake_root.h"
#include "support/unit.h"

#include <string.h>

static struct pf_doctor_machine machine;
static struct pf_gaps gaps;

/* Reads the fake tree, for a user on whose machine every trial went well. */
static void examine(void)
{
    pf_doctor_read_settings(&machine.settings);
    machine.settings.sizes.base = 4 * PF_KIB;
    machine.settings.sizes.thp_disabled = false;
    machine.trials = (struct pf_doctor_trials){.kernel = {.collapse = true, .moves_hugetlb = true},
                                               .counts.of[PF_EVENT_DTLB_MISSES].available = true,
                                               .user = 1000,
                                               .group = 100};
    for (size_t i = 0; i < PF_DOCTOR_LIBRARY_COUNT; i++)
        machine.trials.libraries[i].loads = true;
}

static const char *topics(bool optional)
{
    static char buffer[400];
    struct pf_text text = PF_TEXT(buffer);
    pf_doctor_find_gaps(&machine, &gaps);
    for (size_t i = 0; i < gaps.count; i++)
        if (gaps.of[i].optional == optional)
            pf_text_add(&text, "%s%s", text.length ? " " : "", gaps.of[i].topic);
    return buffer;
}

static const char *command(const char *topic)
{
    pf_doctor_find_gaps(&machine, &gaps);
    for (size_t i = 0; i < gaps.count; i++)
        if (strcmp(gaps.of[i].topic, topic) == 0)
            return gaps.of[i].command;
    return "no such gap";
}

static void expect_default_pages(size_t page_size, enum pf_source wanted)
{
    struct pf_backing pages = pf_doctor_default_pages(&machine.settings);
    assert_int_equal(pages.page_size, page_size);
    assert_int_equal(pages.source, wanted);
}

TEST(a_stock_machine_has_only_optional_gaps)
{
    fake_machine("arm64-6.1");
    examine();
    assert_string_equal(topics(false), "");
    assert_string_equal(topics(true), "pool-64K pool-2M mount-2M pool-32M shmem-thp numa-balancing");
    expect_default_pages(2 * PF_MIB, PF_SOURCE_THP);
}

TEST(a_pool_is_suggested_in_proportion_to_memory)
{
    fake_machine("x86-6.12");
    examine();
    assert_string_equal(command("pool-2M"), "sudo pagefit pool --size 2M --for 128M");
    assert_string_equal(command("pool-1G"), "no such gap");
    machine.settings.free_memory = 512 * PF_GIB;
    assert_string_equal(command("pool-1G"), "sudo pagefit pool --size 1G --for 4G");
}

TEST(without_thp_the_default_pool_is_needed)
{
    fake_machine("x86-6.12");
    examine();
    machine.settings.sizes.thp_disabled = true;
    assert_string_equal(topics(false), "thp-disabled pool-2M");
    expect_default_pages(4 * PF_KIB, PF_SOURCE_BASE);
    machine.settings.pools.of[0].pages.free = 1;
    expect_default_pages(2 * PF_MIB, PF_SOURCE_HUGETLB);
}

TEST(a_kernel_may_have_nothing)
{
    examine();
    assert_string_equal(topics(false), "thp");
    assert_string_equal(topics(true), "");
    expect_default_pages(4 * PF_KIB, PF_SOURCE_BASE);
}

TEST(an_old_kernel_has_no_command)
{
    fake_machine("x86-6.1");
    examine();
    machine.trials.kernel = (struct pf_doctor_kernel){0};
    assert_string_equal(command("madv-collapse"), "");
    assert_string_equal(command("hugetlb-mremap"), "");
}

TEST(the_switch_that_decides_is_the_one_named)
{
    fake_machine("x86-6.12");
    fake_file("inherit advise [never]\n", PF_THP_FOLDER "/hugepages-2048kB/shmem_enabled");
    examine();
    assert_string_equal(command("shmem-thp"),
                        "echo advise | sudo tee " PF_THP_FOLDER "/hugepages-2048kB/shmem_enabled");
}

TEST(a_v1_limit_is_lifted_in_its_own_way)
{
    fake_machine("x86-6.1");
    fake_file("4:hugetlb:/bob's job\n", "/proc/self/cgroup");
    fake_file("32 24 0:28 / /v1 rw - cgroup cgroup rw,hugetlb\n", "/proc/self/mountinfo");
    fake_file("4194304\n", "/v1/bob's job/hugetlb.2MB.limit_in_bytes");
    examine();
    assert_string_equal(command("cgroup-2M"),
                        "echo -1 | sudo tee '/v1/bob'\\''s job/hugetlb.2MB.limit_in_bytes'");
    machine.settings.limits[0].room = PF_GIB;
    assert_string_equal(command("cgroup-2M"), "no such gap");
}

TEST(another_group_keeps_its_right_to_segments)
{
    fake_machine("x86-6.1");
    fake_file("27\n", "/proc/sys/vm/hugetlb_shm_group");
    examine();
    machine.trials.hugetlb_shm_denied = true;
    assert_non_null(strstr(command("shm-group"), "usermod -aG 27 "));
}

TEST(reads_mounts_with_odd_names)
{
    fake_machine("x86-6.1");
    fake_file("tmpfs /tmp tmpfs rw 0 0\nnone /no\\040such hugetlbfs rw,pagesize=1024M,size=0 0 0\n",
              "/proc/self/mounts");
    examine();
    assert_int_equal(machine.settings.mount_count, 1);
    assert_string_equal(machine.settings.mounts[0].path, "/no such");
    assert_int_equal(machine.settings.mounts[0].page_size, PF_GIB);
    assert_false(machine.settings.mounts[0].writable);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_ROOT_TEST(a_stock_machine_has_only_optional_gaps),
        FAKE_ROOT_TEST(a_pool_is_suggested_in_proportion_to_memory),
        FAKE_ROOT_TEST(without_thp_the_default_pool_is_needed),
        FAKE_ROOT_TEST(a_kernel_may_have_nothing),
        FAKE_ROOT_TEST(an_old_kernel_has_no_command),
        FAKE_ROOT_TEST(the_switch_that_decides_is_the_one_named),
        FAKE_ROOT_TEST(a_v1_limit_is_lifted_in_its_own_way),
        FAKE_ROOT_TEST(another_group_keeps_its_right_to_segments),
        FAKE_ROOT_TEST(reads_mounts_with_odd_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
