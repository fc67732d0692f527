/* CPUID's three ways to describe a TLB, on registers made up for the purpose. */
#include "cli/tlb/cpuid.h"
#include "support/unit.h"

#include <string.h>

static const struct leaf {
    unsigned leaf, subleaf, registers[4];
} * leaves;

static bool fake_cpuid(unsigned leaf, unsigned subleaf, unsigned out[4])
{
    for (const struct leaf *at = leaves; at->leaf; at++)
        if (at->leaf == leaf && at->subleaf == subleaf)
            return memcpy(out, at->registers, sizeof at->registers) != NULL;
    return false;
}

/* `entries` has both levels of 4K, 2M and 1G. */
static struct pf_tlb_geometry assert_geometry(const struct leaf *cpu, const unsigned entries[6])
{
    static const size_t sizes[] = {4 * PF_KIB, 2 * PF_MIB, PF_GIB};
    struct pf_tlb_geometry geometry;
    leaves = cpu;
    pf_tlb_read_geometry(fake_cpuid, &geometry);
    for (unsigned i = 0; i < 6; i++)
        assert_int_equal(pf_tlb_cpuid_entries(&geometry, sizes[i / 2], i % 2), entries[i]);
    assert_int_equal(pf_tlb_cpuid_entries(&geometry, 64 * PF_KIB, 0), 0);
    return geometry;
}

TEST(amd_has_fixed_fields)
{
    static const struct leaf plain[] = {{1, 0, {0, 0, 1U << 31}},
                                        {0x80000005, 0, {0xff48ff10, 0xff40ff20}},
                                        {0x80000006, 0, {0x44002200, 0x68004200}},
                                        {0x80000019, 0, {0xf020f040, 0xf0400000}},
                                        {0}};
    static const struct leaf times_32[] = {
        {1, 0, {0}}, {0x80000021, 0, {1 << 14}}, {0x80000006, 0, {0x40802040, 0x60804040}}, {0}};
    assert_true(assert_geometry(plain, (unsigned[]){64, 2048, 72, 1024, 32, 64}).hypervisor);
    assert_false(assert_geometry(times_32, (unsigned[]){0, 4096, 0, 4096, 0, 0}).hypervisor);
}

TEST(intel_lists_its_tlbs)
{
    static const struct leaf cpu[] = {{0x18, 0, {5}},
                                      {0x18, 1, {0, 0x80001, 32, 0x22}},  /* instructions */
                                      {0x18, 2, {0, 0x80000f, 1, 0x125}}, /* stores */
                                      {0x18, 3, {0, 0x60001, 16, 0x24}},
                                      {0x18, 4, {0, 0x40006, 8, 0x24}},
                                      {0x18, 5, {0, 0x8000b, 256, 0x43}},
                                      {0x18, 6, {0, 0x80001, 512, 0x43}}, /* past the last */
                                      {0}};
    assert_geometry(cpu, (unsigned[]){96, 2048, 32, 2048, 0, 2048});
}

TEST(older_intel_names_them)
{
    static const struct leaf cpu[] = {{2, 0, {0x76036301, 0x00f0b5ff, 0x8000006c, 0x00c30000}}, {0}};
    assert_geometry(cpu, (unsigned[]){64, 1536, 32, 1536, 4, 16});
}

TEST(other_cpus_say_nothing)
{
    assert_false(assert_geometry((const struct leaf[]){{0}}, (unsigned[6]){0}).has_cpuid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amd_has_fixed_fields), cmocka_unit_test(intel_lists_its_tlbs),
        cmocka_unit_test(older_intel_names_them), cmocka_unit_test(other_cpus_say_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
