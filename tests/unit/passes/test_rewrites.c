/* Small kernels from which a pass must remove something, and keep the results. */
#include "passes/passes.h"
#include "unit/support/expect.h"

enum { THREADS = 64 };

#define STORE_RESULT "store.global %cell, %result\nreturn"

static void run(const cw_program *program, uint32_t *words)
{
    for (uint32_t i = 0; i < THREADS; i++) {
        words[i] = i * 0x9e3779b1U;
    }
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_program_validate(program, &diagnostic), &diagnostic);
    cw_test_launch launch = {.block = {.x = THREADS},
                             .dynamic_shared_size = THREADS * sizeof *words,
                             .buffer = words,
                             .size = THREADS * sizeof *words};
    cw_expect_ok(cw_test_run(program, launch, &diagnostic), &diagnostic);
}

/* The pass must leave `count` instructions with that operation, of `before`. */
static void expect_left(const char *text, void (*pass)(cw_function *), cw_op op, uint32_t before,
                        uint32_t count)
{
    cw_arena *arena = cw_arena_create();
    cw_program *program;
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_program_parse(arena, "test.ir", text, strlen(text), &program, &diagnostic),
                 &diagnostic);
    uint32_t expected[THREADS];
    uint32_t actual[THREADS];
    run(program, expected);
    assert_int_equal(cw_find_instructions(arena, cw_kernel_of(program), op).count, before);
    pass(cw_kernel_of(program));
    run(program, actual);
    assert_memory_equal(actual, expected, sizeof expected);
    assert_int_equal(cw_find_instructions(arena, cw_kernel_of(program), op).count, count);
    cw_arena_destroy(arena);
}

static void simplify(cw_function *function)
{
    cw_simplify(function, &(cw_special_limits){{[CW_SPECIAL_THREAD_X] = THREADS - 1}});
}

CW_TEST(equal_values_are_merged)
{
    expect_left(CW_TEST_KERNEL "%word = i32 load.global %cell\n"
                               "%a = i32 max_s %word, %thread\n"
                               "%b = i32 max_s %thread, %word\n"
                               "%result = i32 add %a, %b\n" STORE_RESULT,
                simplify, CW_OP_MAX_S, 2, 1);
}

CW_TEST(a_signed_remainder_goes_only_if_the_value_is_not_negative)
{
    expect_left(CW_TEST_KERNEL "%word = i32 load.global %cell\n"
                               "%a = i32 rem_s %thread, i32 8\n"
                               "%b = i32 rem_s %word, i32 8\n"
                               "%result = i32 add %a, %b\n" STORE_RESULT,
                simplify, CW_OP_REM_S, 2, 1);
}

#define BRANCH_BELOW(limit)                                     \
    CW_TEST_KERNEL "%inside = i1 lt_s %thread, i32 " limit "\n" \
                   "branch %inside, yes, no\n"                  \
                   "yes:\njump end\n"                           \
                   "no:\njump end\n"                            \
                   "end:\n"                                     \
                   "%result = i32 phi yes i32 1, no i32 2\n" STORE_RESULT

CW_TEST(a_branch_goes_only_if_the_bound_decides_it)
{
    expect_left(BRANCH_BELOW("64"), simplify, CW_OP_BRANCH, 1, 0);
    expect_left(BRANCH_BELOW("63"), simplify, CW_OP_BRANCH, 1, 1);
}

CW_TEST(a_generic_access_finds_its_space)
{
    expect_left(CW_TEST_KERNEL "%window = i64 to_generic.shared i32 0\n"
                               "%address = i64 add %window, %cell_offset\n"
                               "store.generic %address, %thread\n"
                               "%result = i32 load.generic %address\n" STORE_RESULT,
                simplify, CW_OP_TO_GENERIC, 1, 0);
}

CW_TEST(a_dead_cycle_of_phis_goes)
{
    expect_left(CW_TEST_KERNEL "jump loop\n"
                               "loop:\n"
                               "%turn = i32 phi entry i32 0, loop %result\n"
                               "%idle = i32 phi entry %thread, loop %doubled\n"
                               "%doubled = i32 add %idle, %idle\n"
                               "%result = i32 add %turn, i32 3\n"
                               "%more = i1 lt_u %result, %thread\n"
                               "branch %more, loop, end\n"
                               "end:\n" STORE_RESULT,
                cw_remove_dead_code, CW_OP_PHI, 2, 1);
}

CW_TEST(a_chain_of_blocks_becomes_one)
{
    expect_left(CW_TEST_KERNEL "jump middle\n"
                               "middle:\n"
                               "%result = i32 phi entry %thread\n"
                               "jump end\n"
                               "end:\n" STORE_RESULT,
                cw_merge_blocks, CW_OP_JUMP, 2, 0);
}

static void promote_locals(cw_function *function)
{
    cw_promote_locals(function);
    cw_remove_dead_code(function);
}

#define LOCAL_WORD_AT(offset)                                    \
    CW_TEST_KERNEL_WITH("", "object \"array\" size 8 align 8\n") \
    "%array = i32 frame 0\n"                                     \
    "%word = i32 load.global %cell\n"                            \
    "%wide = i64 extend_s %word\n"                               \
    "store.local %array, %wide\n"                                \
    "%third = i32 add %array, i32 2\n"                           \
    "%byte = i8 truncate %thread\n"                              \
    "store.local %third, %byte\n"                                \
    "%varying = i32 and %thread, i32 4\n"                        \
    "%address = i32 add %array, " offset "\n"                    \
    "%result = i32 load.local %address\n" STORE_RESULT

CW_TEST(overlapping_local_accesses_become_values)
{
    expect_left(LOCAL_WORD_AT("i32 0"), promote_locals, CW_OP_FRAME, 1, 0);
}

CW_TEST(a_varying_index_keeps_an_object_in_memory)
{
    expect_left(LOCAL_WORD_AT("%varying"), promote_locals, CW_OP_STORE, 3, 3);
}

static void unroll(cw_function *function)
{
    uint32_t budget = 1000;
    while (cw_unroll_cooperation(function, &budget)) {
        simplify(function);
    }
}

#define HALVING_LOOP(start)                                            \
    CW_TEST_KERNEL "%word = i32 load.global %cell\n"                   \
                   "%lane = i32 special lane\n"                        \
                   "%uniform = i32 shuffle i32 -1, %word, i32 1\n"     \
                   "%unknown = i32 and %uniform, i32 31\n"             \
                   "jump loop\n"                                       \
                   "loop:\n"                                           \
                   "%distance = i32 phi entry " start ", loop %half\n" \
                   "%sum = i32 phi entry %word, loop %result\n"        \
                   "%partner = i32 xor %lane, %distance\n"             \
                   "%other = i32 shuffle i32 -1, %sum, %partner\n"     \
                   "%result = i32 sub %sum, %other\n"                  \
                   "%half = i32 shr_u %distance, i32 1\n"              \
                   "%again = i1 ne %half, i32 0\n"                     \
                   "branch %again, loop, end\n"                        \
                   "end:\n" STORE_RESULT

CW_TEST(a_cooperative_loop_of_known_turns_is_unrolled)
{
    expect_left(HALVING_LOOP("i32 16"), unroll, CW_OP_SHUFFLE, 2, 6);
    expect_left(HALVING_LOOP("i32 16"), unroll, CW_OP_BRANCH, 1, 0);
    expect_left(HALVING_LOOP("%unknown"), unroll, CW_OP_SHUFFLE, 2, 2);
}

#define COUNTING_LOOP(start, limit)                                 \
    CW_TEST_KERNEL "%below = i32 add %thread, i32 -9\n"             \
                   "jump loop\n"                                    \
                   "loop:\n"                                        \
                   "%index = i32 phi entry " start ", loop %next\n" \
                   "%result = i32 div_s %index, i32 7\n"            \
                   "%next = i32 add %index, i32 3\n"                \
                   "%again = i1 lt_s %next, " limit "\n"            \
                   "branch %again, loop, end\n"                     \
                   "end:\n" STORE_RESULT

CW_TEST(a_counter_with_a_limit_is_known_not_to_be_negative)
{
    expect_left(COUNTING_LOOP("%thread", "i32 100"), simplify, CW_OP_DIV_S, 1, 0);
    expect_left(COUNTING_LOOP("%below", "i32 1"), simplify, CW_OP_DIV_S, 1, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_values_are_merged),
        cmocka_unit_test(a_signed_remainder_goes_only_if_the_value_is_not_negative),
        cmocka_unit_test(a_branch_goes_only_if_the_bound_decides_it),
        cmocka_unit_test(a_generic_access_finds_its_space),
        cmocka_unit_test(a_dead_cycle_of_phis_goes),
        cmocka_unit_test(a_chain_of_blocks_becomes_one),
        cmocka_unit_test(overlapping_local_accesses_become_values),
        cmocka_unit_test(a_varying_index_keeps_an_object_in_memory),
        cmocka_unit_test(a_cooperative_loop_of_known_turns_is_unrolled),
        cmocka_unit_test(a_counter_with_a_limit_is_known_not_to_be_negative),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
