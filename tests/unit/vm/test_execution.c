/* Memory, calls, services and what a thread knows of itself. */
#include "unit/support/expect.h"

static uint32_t words[64];

static void run(const char *text, cw_test_launch launch)
{
    memset(words, 0, sizeof words);
    launch.buffer = words;
    launch.size = sizeof words;
    cw_expect_run(text, launch);
}

#define EXPECT_WORDS(...)                                      \
    do {                                                       \
        const uint32_t expected[] = {__VA_ARGS__};             \
        assert_memory_equal(words, expected, sizeof expected); \
    } while (0)

CW_TEST(vector_accesses_are_little_endian)
{
    run(CW_TEST_KERNEL "store.global.relaxed %buffer, i64 0x0807060504030201, i64 0x1234\n"
                       "%halves = i16 load.global 4, %buffer\n"
                       "%first = i16 component 0, %halves\n"
                       "%last = i16 component 3, %halves\n"
                       "%next = i64 add %buffer, i64 12\n"
                       "store.generic %next, %last, %first\n"
                       "return",
        (cw_test_launch){0});
    EXPECT_WORDS(0x04030201, 0x08070605, 0x1234, 0x02010807);
}

CW_TEST(generic_addresses_reach_each_window)
{
    run(CW_TEST_KERNEL_WITH(
            "shared_size 8\n",
            "object \"a\" size 1 align 1\n"
            "object \"b\" size 4 align 4\n") "%object = i32 frame 1\n"
                                             "%local = i64 to_generic.local %object\n"
                                             "%shared = i64 to_generic.shared i32 4\n"
                                             "store.generic %local, i32 11\n"
                                             "store.generic %shared, i32 22\n"
                                             "%a = i32 load.local %object\n"
                                             "%offset = i32 from_generic.shared %shared\n"
                                             "%b = i32 load.shared %offset\n"
                                             "%yes = i1 in_space.local %local\n"
                                             "%no = i1 in_space.global %shared\n"
                                             "%c = i32 extend_u %yes\n"
                                             "%d = i32 extend_u %no\n"
                                             "store.global %buffer, %a, %b, %c, %d\n"
                                             "return",
        (cw_test_launch){0});
    EXPECT_WORDS(11, 22, 1, 0);
}

CW_TEST(each_block_and_call_starts_with_zeroed_memory)
{
    run(CW_TEST_KERNEL_WITH(
            "shared_size 4\n",
            "object \"a\" size 4 align 4\n") "%object = i32 frame 0\n"
                                             "%a = i32 atomic.add.shared i32 0, i32 5\n"
                                             "%b = i32 load.local %object\n"
                                             "store.local %object, i32 5\n"
                                             "%seen = i32 or %a, %b\n"
                                             "%one_more = i32 add %seen, i32 1\n"
                                             "%old = i32 atomic.add.global %buffer, %one_more\n"
                                             "return",
        (cw_test_launch){.grid = {.x = 50}});
    EXPECT_WORDS(50);
}

CW_TEST(atomic_operations_give_the_old_value_and_leave_the_new)
{
    static const struct {
        const char *space, *instruction;
        uint32_t before, after;
    } cases[] = {
        {"global", "atomic.increment.global %at, i32 5", 4, 5},
        {"global", "atomic.increment.global %at, i32 5", 5, 0},
        {"global", "atomic.decrement.global %at, i32 5", 0, 5},
        {"global", "atomic.decrement.global %at, i32 5", 9, 5},
        {"global", "atomic.decrement.global %at, i32 5", 5, 4},
        {"global", "atomic.max_s.global %at, i32 -1", 3, 3},
        {"global", "atomic.max_u.global %at, i32 -1", 3, UINT32_MAX},
        {"global", "compare_swap.global %at, i32 1, i32 2", 3, 3},
        {"global", "compare_swap.global %at, i32 3, i32 2", 3, 2},
        {"global", "atomic.add.global %at, f32 1", 1, 0},
        {"shared", "atomic.add.shared %at, f32 1", 1, 2},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        const char *space = cases[i].space;
        const char *type = strstr(cases[i].instruction, "f32") ? "f32" : "i32";
        char text[512];
        snprintf(text, sizeof text,
                 "%s%%at = %s\nstore.%s %%at, i32 %u\n%%old = %s %s\n%%new = %s load.%s %%at\n"
                 "store.global %%buffer, %%old, %%new\nreturn",
                 CW_TEST_KERNEL, *space == 's' ? "i32 constant 0" : "i64 add %buffer, i64 16",
                 space, cases[i].before, type, cases[i].instruction, type, space);
        run(text, (cw_test_launch){.dynamic_shared_size = 4});
        EXPECT_WORDS(cases[i].before, cases[i].after);
    }
}

CW_TEST(atomic_operations_hold_across_cores)
{
    run(CW_TEST_KERNEL "%old = i32 atomic.add.global.relaxed %buffer, i32 1\nreturn",
        (cw_test_launch){.grid = {20, 10, 5}, .block = {.x = 250}});
    EXPECT_WORDS(250000);
}

/* Each call keeps its argument in its frame across the calls that it makes. */
CW_TEST(recursion_has_a_frame_for_each_call)
{
    run(CW_TEST_KERNEL "%result = i32 call_indirect i64 0x20, %thread\n"
                       "store.global %cell, %result\n"
                       "return\n"
                       "function \"fibonacci\"(i32) gives i32 address 0x20\n"
                       "object \"n\" size 4 align 4\n"
                       "entry:\n"
                       "%n = i32 argument 0\n"
                       "%place = i32 frame 0\n"
                       "store.local %place, %n\n"
                       "%small = i1 lt_u %n, i32 2\n"
                       "branch %small, base, step\n"
                       "base:\n"
                       "return %n\n"
                       "step:\n"
                       "%less = i32 sub %n, i32 1\n"
                       "%a = i32 call 1, %less\n"
                       "%kept = i32 load.local %place\n"
                       "%least = i32 sub %kept, i32 2\n"
                       "%b = i32 call 1, %least\n"
                       "%sum = i32 add %a, %b\n"
                       "return %sum",
        (cw_test_launch){.block = {.x = 21}});
    EXPECT_WORDS(0, 1, 1, 2, 3, 5, 8, 13);
    assert_int_equal(words[20], 6765);
}

CW_TEST(returning_restores_the_stack_top)
{
    run(CW_TEST_KERNEL "%before = i32 stack_top\n"
                       "%inside = i32 call 1\n"
                       "%after = i32 stack_top\n"
                       "%grew = i32 sub %inside, %before\n"
                       "%stayed = i32 sub %after, %before\n"
                       "store.global %buffer, %grew, %stayed\n"
                       "return\n"
                       "function \"grow\"() gives i32\n"
                       "entry:\n"
                       "%old = i32 stack_top\n"
                       "%new = i32 add %old, i32 96\n"
                       "set_stack_top %new\n"
                       "store.local %old, i8 1\n"
                       "%top = i32 stack_top\n"
                       "return %top",
        (cw_test_launch){0});
    EXPECT_WORDS(96, 0);
}

CW_TEST(threads_are_numbered_with_x_fastest)
{
    run(CW_TEST_KERNEL "%lane = i32 special lane\n"
                       "%warp = i32 special warp\n"
                       "%first = i32 mul %warp, i32 32\n"
                       "%index = i32 add %first, %lane\n"
                       "%wide = i64 extend_u %index\n"
                       "%offset = i64 mul %wide, i64 4\n"
                       "%at = i64 add %buffer, %offset\n"
                       "%y = i32 special thread_y\n"
                       "%z = i32 special thread_z\n"
                       "%x8 = i8 truncate %thread\n"
                       "%y8 = i8 truncate %y\n"
                       "%z8 = i8 truncate %z\n"
                       "store.global %at, %x8, %y8, %z8, i8 0\n"
                       "return",
        (cw_test_launch){.block = {5, 3, 4}});
    for (uint32_t i = 0; i < 60; i++) {
        assert_int_equal(words[i], i % 5 | i / 5 % 3 << 8 | i / 15 << 16);
    }
}

static uint32_t served_count;

/* Answers with its place in the queue, and with how much of the thread's window it may read. */
static cw_status serve(const cw_service_request *request, uint64_t *result)
{
    *result = served_count++ | request->thread.x << 8 |
              request->window_bytes(request->device_state, request->arguments[1]) << 16;
    return request->service == CW_SERVICE_PRINTF ? CW_OK : CW_UNSUPPORTED;
}

CW_TEST(services_come_in_thread_order)
{
    run(CW_TEST_KERNEL "%shared = i64 to_generic.shared i32 3\n"
                       "%answer = i64 service printf, %buffer, %shared\n"
                       "%word = i32 truncate %answer\n"
                       "store.global %cell, %word\n"
                       "return",
        (cw_test_launch){.block = {.x = 64}, .dynamic_shared_size = 10, .serve = serve});
    for (uint32_t i = 0; i < 64; i++) {
        assert_int_equal(words[i], i | i << 8 | 7 << 16);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_accesses_are_little_endian),
        cmocka_unit_test(generic_addresses_reach_each_window),
        cmocka_unit_test(each_block_and_call_starts_with_zeroed_memory),
        cmocka_unit_test(atomic_operations_give_the_old_value_and_leave_the_new),
        cmocka_unit_test(atomic_operations_hold_across_cores),
        cmocka_unit_test(recursion_has_a_frame_for_each_call),
        cmocka_unit_test(returning_restores_the_stack_top),
        cmocka_unit_test(threads_are_numbered_with_x_fastest),
        cmocka_unit_test(services_come_in_thread_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
