/* Each way that a launch can fail. */
#include "unit/support/expect.h"

static cw_status run(const char *text, cw_dim3 grid, cw_diagnostic *diagnostic)
{
    uint32_t words[37] = {0};
    cw_test_launch launch = {
        .grid = grid,
        .block = {.x = 64},
        .dynamic_shared_size = 8,
        .buffer = words,
        .size = sizeof words,
    };
    return cw_test_run_text(text, launch, diagnostic);
}

#define KERNEL(body) CW_TEST_KERNEL body "\nreturn\n"
#define ENDLESS_RECURSION(frame) \
    KERNEL("call 1") "function \"f\"()\n" frame "entry:\ncall 1\nreturn"

CW_TEST(each_fault_has_its_status)
{
    static const struct {
        const char *text;
        cw_status status;
        const char *message;
    } cases[] = {
        {KERNEL("%a = i8 load.generic i64 0"), CW_ILLEGAL_ADDRESS,
         "illegal address 0x0 in a generic load of 1 byte,"},
        {KERNEL("store.global i64 -8, i64 0"), CW_ILLEGAL_ADDRESS, "0xfffffffffffffff8"},
        {KERNEL("%end = i64 add %buffer, i64 144\nstore.global %end, i64 0"), CW_ILLEGAL_ADDRESS,
         "global store of 8 bytes"},
        {KERNEL("%a = i32 atomic.add.shared i32 8, i32 1"), CW_ILLEGAL_ADDRESS, "shared atomic"},
        {KERNEL("%a = i32 load.local i32 -4"), CW_ILLEGAL_ADDRESS, "local load"},
        {KERNEL("%a = i32 load.parameter i32 8"), CW_ILLEGAL_ADDRESS, "parameter load"},
        {KERNEL("%a = i64 to_generic.parameter i32 0\nstore.generic %a, i8 0"), CW_ILLEGAL_ADDRESS,
         "generic store"},
        {KERNEL("%a = i64 to_generic.shared i32 0\nstore.global %a, i8 0"), CW_ILLEGAL_ADDRESS,
         "global store"},
        {KERNEL("%a = i16 load.shared i32 1"), CW_MISALIGNED_ADDRESS, "misaligned address 0x1"},
        {KERNEL("%a = i32 load.global 4, %cell"), CW_MISALIGNED_ADDRESS, "thread (1,0,0)"},
        {ENDLESS_RECURSION(""), CW_STACK_OVERFLOW, "stack overflow"},
        {ENDLESS_RECURSION("object \"a\" size 512 align 4\n"), CW_STACK_OVERFLOW, "depth of 4,"},
        {KERNEL("set_stack_top i32 0x100000"), CW_STACK_OVERFLOW, "stack overflow"},
        {CW_TEST_KERNEL_WITH("", "object \"a\" size 0xffffffffffffffff align 4\n") "return",
         CW_OUT_OF_MEMORY, "local memory"},
        {KERNEL("call_indirect i64 0") "function \"f\"()\nentry:\nreturn", CW_ILLEGAL_INSTRUCTION,
         "call through 0x0"},
        {KERNEL("call_indirect i64 16, i8 0") "function \"f\"(i32) address 16\nentry:\nreturn",
         CW_ILLEGAL_INSTRUCTION, "no function of that type"},
        {CW_TEST_KERNEL "trap explicit", CW_TRAPPED, "trap"},
        {CW_TEST_KERNEL "trap stack_overflow", CW_STACK_OVERFLOW, "stack overflow"},
        {KERNEL("%a = i64 service malloc, i64 1"), CW_UNSUPPORTED, "malloc failed"},
        {KERNEL("barrier i32 16, i32 0"), CW_ILLEGAL_INSTRUCTION, "no barrier 16"},
        {KERNEL("barrier i32 0, i32 48"), CW_ILLEGAL_INSTRUCTION, "not a multiple of 32"},
        {KERNEL("barrier i32 0, i32 96"), CW_DEADLOCK, "barrier 0"},
        {KERNEL("%warp = i32 special warp\nbarrier %warp, i32 0"), CW_DEADLOCK, "barrier 0"},
        {KERNEL("%mask = i32 shl i32 -1, %thread\nwarp_sync %mask\nbarrier i32 0, i32 0"),
         CW_DEADLOCK, "mask 0xffffffff"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_diagnostic diagnostic;
        if (run(cases[i].text, (cw_dim3){0}, &diagnostic) != cases[i].status) {
            fail_msg("wrong status for:\n%s", cases[i].text);
        }
        cw_expect_message(&diagnostic, cases[i].message);
    }
}

/* Block (0,0,0) spins for ever, and the rest of the faulting block waits at a barrier. */
CW_TEST(a_fault_stops_all_threads_and_names_its_own)
{
    const char *text = CW_TEST_KERNEL "%block = i32 special block_y\n"
                                      "%spins = i1 eq %block, i32 0\n"
                                      "branch %spins, spin, work\n"
                                      "spin:\n"
                                      "pause 0\n"
                                      "jump spin\n"
                                      "work:\n"
                                      "store.global %cell, i32 1 @ \"kernel.cu\":12:7\n"
                                      "barrier i32 0, i32 0\n"
                                      "return";
    cw_diagnostic diagnostic;
    assert_int_equal(run(text, (cw_dim3){1, 2, 1}, &diagnostic), CW_ILLEGAL_ADDRESS);
    cw_expect_message(&diagnostic, "in block (0,1,0), thread (37,0,0) of kernel 'test'");
    assert_string_equal(diagnostic.file, "kernel.cu");
    assert_int_equal(diagnostic.line, 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_has_its_status),
        cmocka_unit_test(a_fault_stops_all_threads_and_names_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
