/* Machine code of each architecture, with made-up registers. The bytes are GNU as's. */
#include "sample/operands.h"
#include "support/unit.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RAX, RBX, RCX, RDX, RSI, RDI, RSP = 7, R9 = 9 };

#define A 0x10000000U
#define B 0x7f0000000000U
#define ROW 8192
#define REGISTERS(...) ((const uint64_t[PF_MAX_REGISTERS]){__VA_ARGS__})

static struct pf_code *x86, *arm64, *ppc;
static char *page;
static size_t page_size;

static struct pf_sample at(struct pf_code *code, size_t offset, const uint64_t *registers)
{
    struct pf_sample sample = {.pc = (uintptr_t)page + offset};
    pf_operands_find(code, registers, &sample);
    return sample;
}

/* The pages before and after it cannot be read. */
static void put(const void *bytes, size_t size)
{
    memset(page, 0xcc, page_size);
    memcpy(page, bytes, size);
}
#define PUT(string) put(string, sizeof(string) - 1)
#define PUT_WORDS(...) put((const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))

static bool lists(struct pf_sample sample, uintptr_t address)
{
    for (size_t i = 0; i < sample.address_count; i++)
        if (sample.addresses[i] == address)
            return true;
    return false;
}

TEST(the_column_is_blamed_wherever_the_sample_lands)
{
    /* movsd (rdx); mulsd (rax); add 8,rax; add rsi,rdx; addsd; cmp; jne; ret */
    PUT("\xf2\x0f\x10\x02\xf2\x0f\x59\x00\x48\x83\xc0\x08\x48\x01\xf2\xf2\x0f\x58\xc8\x48\x39\xc1\x75\xe8"
        "\xc3");
    const uint64_t *registers = REGISTERS([RAX] = A, [RDX] = B, [RSI] = ROW);
    static const size_t before_the_step[] = {0, 4, 8, 12}, after_it[] = {15, 19, 22};
    for (size_t i = 0; i < PF_COUNT(before_the_step); i++)
        assert_int_equal(at(x86, before_the_step[i], registers).data_address, B);
    for (size_t i = 0; i < PF_COUNT(after_it); i++)
        assert_int_equal(at(x86, after_it[i], registers).data_address, B - ROW);
    assert_int_equal(at(x86, 15, registers).access_pc, (uintptr_t)page);
    assert_true(lists(at(x86, 15, registers), A - 8));
}

TEST(an_unrolled_loop_shows_its_strides_in_its_displacements)
{
    /* mov (rdx),edi; imul (rsi),edi; mov 0x2000(rdx),ecx; imul 4(rsi),ecx; ret */
    PUT("\x8b\x3a\x0f\xaf\x3e\x8b\x8a\x00\x20\x00\x00\x0f\xaf\x4e\x04\xc3");
    assert_int_equal(at(x86, 5, REGISTERS([RDX] = B, [RSI] = A)).data_address, B);
}

TEST(an_overwritten_index_leaves_the_array_but_no_exact_address)
{
    /* mov (rsi,rcx,8),rax; mov (rbx,rax,8),rax; add rax,rdx; inc rcx; jmp */
    PUT("\x48\x8b\x04\xce\x48\x8b\x04\xc3\x48\x01\xc2\x48\xff\xc1\xeb\xf0");
    struct pf_sample sample = at(x86, 8, REGISTERS([RAX] = 1 << 30, [RBX] = B, [RSI] = A, [RCX] = 100));
    assert_in_range(sample.data_address, B, B + 8);
    assert_true(lists(sample, A + 800));
    for (size_t i = 0; i < sample.address_count; i++)
        assert_true(sample.addresses[i] < B);
}

TEST(an_overwritten_pointer_is_computed_again)
{
    /* lea (rbx,rcx,8),rax; mov (rax),rax; ret */
    PUT("\x48\x8d\x04\xcb\x48\x8b\x00\xc3");
    assert_int_equal(at(x86, 7, REGISTERS([RAX] = A, [RBX] = B, [RCX] = 5)).data_address, B + 40);
}

TEST(unoptimised_code_gets_its_pointer_from_the_stack)
{
    /* mov 8(rsp),rax; add rdx,rax; mov (rax),rax; ret */
    PUT("\x48\x8b\x44\x24\x08\x48\x01\xd0\x48\x8b\x00\xc3");
    const uint64_t frame[] = {0, B};
    struct pf_sample sample = at(x86, 11, REGISTERS([RSP] = (uintptr_t)frame, [RDX] = A));
    assert_int_equal(sample.data_address, B + A);
    assert_int_equal(sample.address_count, 0);
}

TEST(a_walk_along_a_list_gives_the_next_node)
{
    /* mov (rax),rax; test; jne */
    PUT("\x48\x8b\x00\x48\x85\xc0\x75\xf8");
    assert_int_equal(at(x86, 3, REGISTERS([RAX] = B)).data_address, B);
}

TEST(a_wait_for_a_flag_is_no_access)
{
    /* pause; mov (rdi),edx; cmp; je */
    PUT("\xf3\x90\x8b\x17\x39\xd6\x74\xf8");
    assert_int_equal(at(x86, 4, REGISTERS([RDI] = B)).access_pc, 0);
}

TEST(gathers_and_scatters_go_to_their_base)
{
    const uint64_t *registers = REGISTERS([RBX] = B, [RCX] = 1 << 20);
    PUT("\xc4\xe2\xed\x92\x04\xcb");
    assert_in_range(at(x86, 6, registers).data_address, B, B + 8);
    PUT("\x62\xf2\xfd\x49\xa2\x04\xcb");
    assert_in_range(at(x86, 7, registers).data_address, B, B + 8);
    assert_int_equal(at(x86, 7, registers).address_count, 0);
}

TEST(avx512_that_capstone_may_lack)
{
    const uint64_t *registers = REGISTERS([R9] = B, [RCX] = 2, [RSI] = A);
    /* vpternlogd 1,0x80(r9,rcx,8); vpdpbusd 0x40(rsi) */
    PUT("\x62\xc3\x75\x20\x25\x54\xc9\x04\x01\x62\xf2\x75\x48\x50\x56\x01");
    assert_int_equal(at(x86, 9, registers).data_address, B + 16 + 0x80);
    assert_true(lists(at(x86, 9, registers), A + 0x40));
    /* kmovd k1,ecx; mov (rsi,rcx,8),rax */
    PUT("\xc5\xfb\x93\xc9\x48\x8b\x04\xce");
    assert_int_equal(at(x86, 0, registers).address_count, 0);
}

TEST(a_string_instruction_is_itself_the_slow_access)
{
    /* mov (rbx,rcx,8),rax; rep movsb */
    PUT("\x48\x8b\x04\xcb\xf3\xa4");
    struct pf_sample sample = at(x86, 4, REGISTERS([RSI] = A, [RDI] = B, [RBX] = 2 * A));
    assert_int_equal(sample.data_address, B);
    assert_true(lists(sample, A));
}

TEST(arm64_loops_and_indices)
{
    /* ldr d1,[x2]; ldr d2,[x0],8; add x2,x2,x5; fmadd; cmp; b.ne */
    PUT_WORDS(0xfd400041, 0xfc408402, 0x8b050042, 0x1f420020, 0xeb03001f, 0x54ffff61);
    struct pf_sample sample = at(arm64, 12, REGISTERS([0] = A, [2] = B, [5] = ROW));
    assert_int_equal(sample.data_address, B - ROW);
    assert_true(lists(sample, A - 8));
    /* ldr x1,[x4,w6,sxtw 3]; ldp x7,x8,[x9,16]!; ret */
    PUT_WORDS(0xf866d881, 0xa9c12127, 0xd65f03c0);
    sample = at(arm64, 8, REGISTERS([4] = B, [6] = 0x5fffffffeU, [9] = A));
    assert_true(lists(sample, B - 16));
    assert_true(lists(sample, A));
}

TEST(arm64_sve)
{
    /* ld1d [x1,x2,lsl 3]; ld1d [x3,z0.d,lsl 3]; fmla */
    PUT_WORDS(0xa5e24020, 0xc5e0c061, 0x65e20020, 0xd65f03c0);
    struct pf_sample sample = at(arm64, 12, REGISTERS([1] = A, [2] = 4, [3] = B));
    assert_in_range(sample.data_address, B, B + 8);
    assert_true(lists(sample, A + 32));
}

TEST(power_updates_and_indices)
{
    /* lfdux 0,9,7; lfdu 12,8(10); fmadd; bdnz */
    PUT_WORDS(0x7c093cee, 0xcd8a0008, 0xfc200b3a, 0x4200fff4);
    struct pf_sample sample = at(ppc, 8, REGISTERS([9] = B, [7] = ROW, [10] = A));
    assert_int_equal(sample.data_address, B);
    assert_true(lists(sample, A) && lists(sample, B + ROW));
    /* lxvd2x 0,0,5; ldx 3,4,6; lxv 1,32(8); blr */
    PUT_WORDS(0x7c002e98, 0x7c64302a, 0xf4280021, 0x4e800020);
    sample = at(ppc, 0, REGISTERS([0] = 999, [5] = A, [4] = B, [6] = 8, [8] = 2 * A));
    assert_true(lists(sample, A) && lists(sample, B + 8) && lists(sample, 2 * A + 32));
}

TEST(code_that_is_gone_gives_nothing)
{
    static const size_t nowhere[] = {0, 16, SIZE_MAX - 16};
    for (size_t i = 0; i < PF_COUNT(nowhere); i++)
        assert_int_equal(at(x86, nowhere[i] - (uintptr_t)page, REGISTERS(A)).address_count, 0);
    assert_int_equal(at(x86, page_size + 1000, REGISTERS(A)).address_count, 0);
}

/* What is decoded may be data, or read from a wrong byte. */
TEST(any_bytes_are_survived)
{
    uint64_t random = 1, found = 0;
    for (int round = 0; round < 8; round++) {
        for (size_t i = 0; i < 4096; i++)
            page[i] = (char)((random = random * 6364136223846793005U + 1) >> 56);
        for (size_t offset = 0; offset < 4096; offset += 36) {
            found += at(x86, offset, REGISTERS(A, B, random)).address_count;
            found += at(arm64, offset, REGISTERS(A, B, random)).address_count;
            found += at(ppc, offset, REGISTERS(A, B, random)).address_count;
        }
    }
    assert_true(found > 100);
}

int main(void)
{
    const char *trouble;
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    page = (char *)mmap(NULL, 3 * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page_size;
    if (mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0 ||
        !(x86 = pf_code_open(&pf_isa_x86_64, &trouble)) || !(arm64 = pf_code_open(&pf_isa_arm64, &trouble)) ||
        !(ppc = pf_code_open(&pf_isa_ppc64le, &trouble)))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_column_is_blamed_wherever_the_sample_lands),
        cmocka_unit_test(an_unrolled_loop_shows_its_strides_in_its_displacements),
        cmocka_unit_test(an_overwritten_index_leaves_the_array_but_no_exact_address),
        cmocka_unit_test(an_overwritten_pointer_is_computed_again),
        cmocka_unit_test(unoptimised_code_gets_its_pointer_from_the_stack),
        cmocka_unit_test(a_walk_along_a_list_gives_the_next_node),
        cmocka_unit_test(a_wait_for_a_flag_is_no_access),
        cmocka_unit_test(gathers_and_scatters_go_to_their_base),
        cmocka_unit_test(avx512_that_capstone_may_lack),
        cmocka_unit_test(a_string_instruction_is_itself_the_slow_access),
        cmocka_unit_test(arm64_loops_and_indices),
        cmocka_unit_test(arm64_sve),
        cmocka_unit_test(power_updates_and_indices),
        cmocka_unit_test(code_that_is_gone_gives_nothing),
        cmocka_unit_test(any_bytes_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
