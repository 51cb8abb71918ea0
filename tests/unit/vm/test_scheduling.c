/* Barriers, warp-wide operations, lockstep and progress, in both orders of threads. */
#include "devices/vm/vm.h"
#include "unit/support/expect.h"

enum { WORDS = 256 };

static uint32_t words[WORDS];
static cw_device device;

static cw_status launch_descending(cw_device_kernel *kernel, const cw_launch *launch,
                                   cw_diagnostic *diagnostic)
{
    return cw_vm_launch(kernel, launch, CW_VM_DESCENDING, diagnostic);
}

static void run(const char *text, uint32_t blocks, uint32_t threads)
{
    memset(words, 0, sizeof words);
    cw_expect_run(text, (cw_test_launch){.device = &device,
                                         .grid = {.x = blocks},
                                         .block = {.x = threads},
                                         .dynamic_shared_size = sizeof words,
                                         .buffer = words,
                                         .size = sizeof words});
}

CW_TEST(barrier_orders_shared_memory)
{
    run(CW_TEST_KERNEL "%mine = i32 mul %thread, i32 4\n"
                       "store.shared %mine, %thread\n"
                       "barrier i32 0, i32 0\n"
                       "%other = i32 sub i32 396, %mine\n"
                       "%value = i32 load.shared %other\n"
                       "store.global %cell, %value\n"
                       "return",
        1, 100);
    for (uint32_t i = 0; i < 100; i++) {
        assert_int_equal(words[i], 99 - i);
    }
}

CW_TEST(exited_threads_leave_barriers)
{
    run(CW_TEST_KERNEL "%shifted = i32 sub %thread, i32 10\n"
                       "%stays = i1 lt_u %shifted, i32 40\n"
                       "branch %stays, stay, leave\n"
                       "stay:\n"
                       "%odd = i1 truncate %thread\n"
                       "%count = i32 barrier_count i32 3, i32 0, %odd\n"
                       "store.global %cell, %count\n"
                       "return\n"
                       "leave:\n"
                       "exit",
        1, 128);
    for (uint32_t i = 0; i < 128; i++) {
        assert_int_equal(words[i], i >= 10 && i < 50 ? 20 : 0);
    }
}

/* The producer then waits for the consumer, which would never end if arriving made it wait. */
CW_TEST(arriving_does_not_wait)
{
    run(CW_TEST_KERNEL "%produces = i1 lt_u %thread, i32 32\n"
                       "branch %produces, produce, consume\n"
                       "produce:\n"
                       "barrier_arrive i32 1, i32 64\n"
                       "store.shared i32 0, i32 7\n"
                       "barrier i32 2, i32 64\n"
                       "return\n"
                       "consume:\n"
                       "barrier i32 2, i32 64\n"
                       "barrier i32 1, i32 64\n"
                       "%value = i32 load.shared i32 0\n"
                       "store.global %cell, %value\n"
                       "return",
        1, 64);
    assert_int_equal(words[32], 7);
    assert_int_equal(words[63], 7);
}

CW_TEST(partners_meet_at_different_instructions)
{
    run(CW_TEST_KERNEL "%lane = i32 special lane\n"
                       "%partner = i32 xor %lane, i32 1\n"
                       "%odd = i1 truncate %thread\n"
                       "branch %odd, left, right\n"
                       "left:\n"
                       "%raised = i32 add %thread, i32 100\n"
                       "%a = i32 shuffle i32 -1, %raised, %partner\n"
                       "store.global %cell, %a\n"
                       "return\n"
                       "right:\n"
                       "%b = i32 shuffle i32 -1, %thread, %partner\n"
                       "store.global %cell, %b\n"
                       "return",
        1, 40);
    for (uint32_t i = 0; i < 40; i++) {
        assert_int_equal(words[i], i % 2 ? i - 1 : i + 101);
    }
}

/* Only lanes 2 to 9 come to the operation. The rest of the warp exits. */
#define AMONG_EIGHT_LANES(operation)                   \
    CW_TEST_KERNEL "%rank = i32 sub %thread, i32 2\n"  \
                   "%stays = i1 lt_u %rank, i32 8\n"   \
                   "%odd = i1 truncate %thread\n"      \
                   "%half = i32 shr_u %rank, i32 2\n"  \
                   "%value = i32 sub %thread, i32 4\n" \
                   "branch %stays, stay, leave\n"      \
                   "stay:\n"                           \
                   "%result = i32 " operation "\n"     \
                   "store.global %cell, %result\n"     \
                   "return\n"                          \
                   "leave:\n"                          \
                   "return"

CW_TEST(warp_operations_count_only_peers)
{
    static const struct {
        const char *text;
        uint32_t first, last;
    } cases[] = {
        {AMONG_EIGHT_LANES("ballot i32 -1, %odd"), 0x2a8, 0x2a8},
        {AMONG_EIGHT_LANES("match i32 -1, %half"), 0x3c, 0x3c0},
        {AMONG_EIGHT_LANES("warp_reduce.add i32 -1, %value"), 12, 12},
        {AMONG_EIGHT_LANES("warp_reduce.min_s i32 -1, %value"), (uint32_t)-2, (uint32_t)-2},
        {AMONG_EIGHT_LANES("warp_reduce.min_u i32 -1, %value"), 0, 0},
        {AMONG_EIGHT_LANES("active_lanes"), 0x3fc, 0x3fc},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        run(cases[i].text, 1, 32);
        assert_int_equal(words[2], cases[i].first);
        assert_int_equal(words[9], cases[i].last);
    }
}

/* Lane n leaves the loop after n + 1 rounds, and the last after many time slices. */
CW_TEST(lanes_gather_after_a_divergent_loop)
{
    run(CW_TEST_KERNEL "%rounds = i32 mul %thread, i32 1000\n"
                       "jump head\n"
                       "head:\n"
                       "%i = i32 phi entry i32 0, body %next\n"
                       "%done = i1 lt_u %rounds, %i\n"
                       "branch %done, after, body\n"
                       "after:\n"
                       "%active = i32 active_lanes\n"
                       "store.global %cell, %active\n"
                       "return\n"
                       "body:\n"
                       "%inside = i32 active_lanes\n"
                       "%next = i32 add %i, i32 1\n"
                       "jump head",
        1, 20);
    for (uint32_t i = 0; i < 20; i++) {
        assert_int_equal(words[i], 0xfffff);
    }
}

CW_TEST(volatile_accesses_keep_a_warp_in_lockstep)
{
    run(CW_TEST_KERNEL "%mine = i32 mul %thread, i32 4\n"
                       "store.shared %mine, %thread\n"
                       "jump head\n"
                       "head:\n"
                       "%step = i32 phi entry i32 4, latch %next\n"
                       "%own = i32 load.shared.volatile %mine\n"
                       "%adds = i1 le_u %step, %mine\n"
                       "branch %adds, add, latch\n"
                       "add:\n"
                       "%below = i32 sub %mine, %step\n"
                       "%other = i32 load.shared.volatile %below\n"
                       "%sum = i32 add %own, %other\n"
                       "store.shared.volatile %mine, %sum\n"
                       "jump latch\n"
                       "latch:\n"
                       "%next = i32 add %step, %step\n"
                       "%more = i1 lt_u %next, i32 128\n"
                       "branch %more, head, after\n"
                       "after:\n"
                       "%mirror = i32 xor %mine, i32 124\n"
                       "%scanned = i32 load.shared.volatile %mirror\n"
                       "store.global %cell, %scanned\n"
                       "return",
        1, 32);
    for (uint32_t i = 0; i < 32; i++) {
        assert_int_equal(words[31 - i], i * (i + 1) / 2);
    }
}

CW_TEST(a_lock_held_by_a_sibling_lane_comes_free)
{
    run(CW_TEST_KERNEL "%counter = i64 add %buffer, i64 4\n"
                       "jump try\n"
                       "try:\n"
                       "%old = i32 compare_swap.global.acquire %buffer, i32 0, i32 1\n"
                       "%taken = i1 ne %old, i32 0\n"
                       "branch %taken, try, inside\n"
                       "inside:\n"
                       "%count = i32 load.global.volatile %counter\n"
                       "%more = i32 add %count, i32 1\n"
                       "store.global.volatile %counter, %more\n"
                       "%held = i32 atomic.exchange.global.release %buffer, i32 0\n"
                       "return",
        8, 100);
    assert_int_equal(words[1], 800);
}

/* Each thread waits until the shared word holds its own rank, counted from the last thread. */
#define TAKING_TURNS(poll)                                \
    CW_TEST_KERNEL "%size = i32 special block_size_x\n"   \
                   "%next = i32 sub %size, %thread\n"     \
                   "%rank = i32 sub %next, i32 1\n"       \
                   "jump wait\n"                          \
                   "wait:\n"                              \
                   "%turn = i32 " poll " i32 0\n"         \
                   "%is_mine = i1 eq %turn, %rank\n"      \
                   "branch %is_mine, go, wait\n"          \
                   "go:\n"                                \
                   "store.global %buffer, %next\n"        \
                   "store.shared.volatile i32 0, %next\n" \
                   "return"

CW_TEST(threads_wait_for_later_lanes_and_warps)
{
    run(TAKING_TURNS("load.shared.volatile"), 1, 96);
    assert_int_equal(words[0], 96);
}

CW_TEST(time_slices_end_a_wait_on_plain_loads)
{
    run(TAKING_TURNS("load.shared"), 1, 4);
    assert_int_equal(words[0], 4);
}

CW_TEST(a_grid_barrier_lets_all_blocks_start)
{
    run(CW_TEST_KERNEL "%leads = i1 eq %thread, i32 0\n"
                       "branch %leads, announce, join\n"
                       "announce:\n"
                       "%before = i32 atomic.add.global.relaxed %buffer, i32 1\n"
                       "jump wait\n"
                       "wait:\n"
                       "%arrived = i32 load.global.acquire %buffer\n"
                       "%all = i1 eq %arrived, i32 200\n"
                       "branch %all, join, wait\n"
                       "join:\n"
                       "barrier i32 0, i32 0\n"
                       "%seen = i32 load.global %buffer\n"
                       "%total = i64 add %buffer, i64 4\n"
                       "%old = i32 atomic.add.global.relaxed %total, %seen\n"
                       "return",
        200, 64);
    assert_int_equal(words[1], 200 * 200 * 64);
}

/* No two rounds in a row read the same word, so this wait is not seen to spin. */
CW_TEST(blocks_that_poll_many_flags_let_all_blocks_start)
{
    run(CW_TEST_KERNEL "%block = i32 special block_x\n"
                       "%own = i64 extend_u %block\n"
                       "%flag = i64 add %buffer, %own\n"
                       "store.global.volatile %flag, i8 1\n"
                       "jump wait\n"
                       "wait:\n"
                       "%count = i64 phi entry i64 0, wait %next\n"
                       "%other = i64 add %buffer, %count\n"
                       "%seen = i8 load.global.volatile %other\n"
                       "%is_set = i1 ne %seen, i8 0\n"
                       "%more = i64 add %count, i64 1\n"
                       "%flipped = i64 xor %count, i64 1\n"
                       "%next = i64 select %is_set, %more, %flipped\n"
                       "%done = i1 eq %next, i64 32\n"
                       "branch %done, after, wait\n"
                       "after:\n"
                       "%total = i64 add %buffer, i64 32\n"
                       "%old = i32 atomic.add.global.relaxed %total, i32 1\n"
                       "return",
        32, 1);
    assert_int_equal(words[8], 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(barrier_orders_shared_memory),
        cmocka_unit_test(exited_threads_leave_barriers),
        cmocka_unit_test(arriving_does_not_wait),
        cmocka_unit_test(partners_meet_at_different_instructions),
        cmocka_unit_test(warp_operations_count_only_peers),
        cmocka_unit_test(lanes_gather_after_a_divergent_loop),
        cmocka_unit_test(volatile_accesses_keep_a_warp_in_lockstep),
        cmocka_unit_test(a_lock_held_by_a_sibling_lane_comes_free),
        cmocka_unit_test(threads_wait_for_later_lanes_and_warps),
        cmocka_unit_test(time_slices_end_a_wait_on_plain_loads),
        cmocka_unit_test(a_grid_barrier_lets_all_blocks_start),
        cmocka_unit_test(blocks_that_poll_many_flags_let_all_blocks_start),
    };
    device = cw_vm_device;
    int failures = cmocka_run_group_tests_name("ascending", tests, NULL, NULL);
    device.launch = launch_descending;
    return failures + cmocka_run_group_tests_name("descending", tests, NULL, NULL);
}
