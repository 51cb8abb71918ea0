/* Threads that wait for others, in ways that the fuzzer does not reach. The vm must agree. */
#include "unit/cpu/fixture.h"

static uint32_t words[CW_TEST_WORDS];

static void expect_word(const char *text, uint32_t blocks, uint32_t threads, uint32_t index,
                        uint32_t expected)
{
    const cw_device *devices[] = {&cw_vm_device, &cw_cpu_device};
    for (size_t i = 0; i < CW_COUNT_OF(devices); i++) {
        memset(words, 0, sizeof words);
        cw_test_launch launch = cw_test_on_cpu(blocks, threads, words);
        launch.device = devices[i];
        launch.dynamic_shared_size = sizeof words;
        cw_expect_run(text, launch);
        assert_int_equal(words[index], expected);
    }
}

/* Every thread counts itself in word 0, waits until all have, and counts itself in word 1. */
#define MEETING(lines)                                                                 \
    CW_TEST_KERNEL "%blocks = i32 special grid_size_x\n"                               \
                   "%all = i32 mul %blocks, i32 64\n"                                  \
                   "%before = i32 atomic.global.relaxed.add %buffer, i32 1\n"          \
                   "jump wait\n"                                                       \
                   "wait:\n"                                                           \
                   "%come = i32 load.global.volatile %buffer\n"                        \
                   "%missing = i1 ne %come, %all\n" lines "branch %again, wait, end\n" \
                   "end:\n"                                                            \
                   "%second = i64 add %buffer, i64 4\n"                                \
                   "%after = i32 atomic.global.relaxed.add %second, i32 1\n"           \
                   "return"

static void expect_meeting(const char *text)
{
    uint32_t blocks = cw_cpu_device.processor_count() + 2;
    expect_word(text, blocks, 64, 1, blocks * 64);
}

CW_TEST(more_blocks_than_cores_wait_for_each_other)
{
    expect_meeting(MEETING("%again = i1 and %missing, %missing\n"));
}

CW_TEST(a_block_that_waits_around_a_barrier_lets_others_start)
{
    expect_meeting(MEETING("%votes = i32 barrier_count i32 0, i32 0, %missing\n"
                           "%again = i1 ne %votes, i32 0\n"));
    expect_meeting(MEETING("%slot = i32 mul %thread, i32 4\n"
                           "store.shared %slot, %come\n"
                           "barrier i32 0, i32 0\n"
                           "%seen = i32 load.shared i32 0\n"
                           "barrier i32 0, i32 0\n"
                           "%again = i1 ne %seen, %all\n"));
}

CW_TEST(a_barrier_for_all_meets_one_that_counts_all)
{
    expect_word(CW_TEST_KERNEL "%first = i1 lt_u %thread, i32 32\n"
                               "branch %first, plain, counted\n"
                               "plain:\n"
                               "barrier i32 0, i32 0\n"
                               "%seen = i32 load.shared i32 0\n"
                               "store.global %cell, %seen\n"
                               "return\n"
                               "counted:\n"
                               "store.shared i32 0, i32 77\n"
                               "barrier i32 0, i32 64\n"
                               "return",
                1, 64, 5, 77);
}

CW_TEST(a_difference_of_generic_pointers_leads_to_another_space)
{
    expect_word(CW_TEST_KERNEL "%tile = i64 to_generic.shared i32 0\n"
                               "%distance = i64 sub %cell, %tile\n"
                               "%again = i64 add %tile, %distance\n"
                               "store.generic %again, %thread\n"
                               "return",
                1, 64, 41, 41);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(more_blocks_than_cores_wait_for_each_other),
        SANDBOXED(a_block_that_waits_around_a_barrier_lets_others_start),
        SANDBOXED(a_barrier_for_all_meets_one_that_counts_all),
        SANDBOXED(a_difference_of_generic_pointers_leads_to_another_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
