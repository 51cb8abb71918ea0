/* The meaning of warp operations, barriers and lane registers, on the vm. */
#include "unit/ptx/harness.h"

/* One whole warp and a partial one. */
enum { THREADS = 40 };

/* Checks each thread's result against a C expression in `thread` and `lane`. */
#define EXPECT_EACH(body, ...)                                          \
    do {                                                                \
        const uint32_t *results = run(KERNEL(body), THREADS);           \
        for (uint32_t thread = 0; thread < THREADS; thread++) {         \
            uint32_t lane __attribute__((unused)) = thread % 32;        \
            assert_int_equal(results[thread], (uint32_t)(__VA_ARGS__)); \
        }                                                               \
    } while (0)

/* As the CUDA guide describes it, by segments of `width` lanes. Negative if out of range. */
static int source_lane(const char *mode, int lane, int operand, int width)
{
    int first = lane / width * width;
    if (strcmp(mode, "idx") == 0) {
        return first + operand % width;
    }
    if (strcmp(mode, "up") == 0) {
        return lane - operand >= first ? lane - operand : -1;
    }
    int source = strcmp(mode, "down") == 0 ? lane + operand : lane ^ operand;
    return source < first + width ? source : -1;
}

static void expect_shuffle(const char *mode, int operand, int width)
{
    int control = (32 - width) << 8 | (strcmp(mode, "up") == 0 ? 0 : 31);
    const char *instruction = cw_arena_format(
        arena, "shfl.sync.%s.b32 result|%%p1, thread, %d, %d, -1;", mode, operand, control);
    const char *frame = KERNEL("? @%p1 add.u32 result, result, 100;");
    const char *gap = strchr(frame, '?');
    const uint32_t *results = run(
        cw_arena_format(arena, "%.*s%s%s", (int)(gap - frame), frame, instruction, gap + 1), 32);
    for (int lane = 0; lane < 32; lane++) {
        int source = source_lane(mode, lane, operand % 32, width);
        assert_int_equal(results[lane], source < 0 ? lane : source + 100);
    }
}

CW_TEST(shuffles_keep_to_their_segments)
{
    static const char *const modes[] = {"up", "down", "bfly", "idx"};
    static const int operands[] = {0, 1, 5, 16, 31, 35};
    for (size_t mode = 0; mode < CW_COUNT_OF(modes); mode++) {
        for (size_t i = 0; i < CW_COUNT_OF(operands); i++) {
            for (int width = 1; width <= 32; width *= 2) {
                expect_shuffle(modes[mode], operands[i], width);
            }
        }
    }
}

#define FROM_35 "setp.ge.u32 %p1, thread, 35;"
#define RESULT_IS_P2 "selp.u32 result, 1, 0, %p2;"

CW_TEST(votes_count_only_the_lanes_that_exist)
{
    EXPECT_EACH(FROM_35 "vote.ballot.sync.b32 result, !%p1, -1;", thread < 32 ? UINT32_MAX : 7);
    EXPECT_EACH(FROM_35 "vote.sync.any.pred %p2, %p1, -1;" RESULT_IS_P2, thread >= 32);
    EXPECT_EACH(FROM_35 "vote.sync.uni.pred %p2, %p1, -1;" RESULT_IS_P2, thread < 32);
    EXPECT_EACH("setp.ne.u32 %p1, thread, 3; vote.sync.all.pred %p2, %p1, -1;" RESULT_IS_P2,
                thread >= 32);
}

CW_TEST(matches_reductions_and_elections)
{
    EXPECT_EACH("shr.u32 %r1, thread, 2; match.any.sync.b32 result, %r1, -1;", 15U << (lane & ~3U));
    EXPECT_EACH("shr.u32 %r1, thread, 3; cvt.u64.u32 %rd1, %r1; shl.b64 %rd1, %rd1, 40;"
                "match.all.sync.b64 result|%p1, %rd1, -1; @!%p1 add.u32 result, result, 1;",
                thread < 32 ? 1 : 0xff);
    EXPECT_EACH("redux.sync.add.u32 result, thread, -1;", thread < 32 ? 496 : 284);
    EXPECT_EACH("sub.u32 %r1, thread, 2; redux.sync.min.s32 result, %r1, -1;",
                thread < 32 ? -2 : 30);
    EXPECT_EACH("sub.u32 %r1, thread, 2; redux.sync.max.u32 result, %r1, -1;",
                thread < 32 ? -1 : 37);
    EXPECT_EACH("redux.sync.or.b32 result, thread, -1;", thread < 32 ? 31 : 39);
    EXPECT_EACH("setp.lt.u32 %p1, thread, 5; @%p1 exit; elect.sync result|%p2, -1;"
                "@%p2 mov.u32 result, 99;",
                thread == 5 || thread == 32 ? 99 : (thread > 5 && thread < 32) * 5);
}

CW_TEST(barriers_order_and_reduce)
{
    EXPECT_EACH(".shared .u32 s; setp.eq.u32 %p1, thread, 39; @%p1 st.shared.u32 [s], 7;"
                "barrier.cta.sync.aligned 3; ld.shared.u32 result, [s];",
                7);
    EXPECT_EACH(".shared .u32 s; setp.ge.u32 %p1, thread, 32; @%p1 st.shared.u32 [s], 7;"
                "@%p1 bar.arrive 1, 64; @!%p1 bar.sync 1, 64; ld.shared.u32 result, [s];",
                7);
    EXPECT_EACH(FROM_35 "bar.red.popc.u32 result, 0, !%p1;", 35);
    EXPECT_EACH(FROM_35 "bar.red.or.pred %p2, 0, 64, %p1;" RESULT_IS_P2, 1);
    EXPECT_EACH(FROM_35 "bar.red.and.pred %p2, 0, %p1;" RESULT_IS_P2, 0);
    EXPECT_EACH("setp.lt.u32 %p1, thread, 40; bar.red.and.pred %p2, 0, %p1;" RESULT_IS_P2, 1);
}

CW_TEST(sums_of_halves_lose_no_update)
{
    const uint32_t *results =
        run(KERNEL("mov.b16 %h1, 0x3c00; red.add.noftz.f16 [buffer+402], %h1;"), THREADS);
    assert_int_equal(results[100], 0x5100 << 16);
}

CW_TEST(special_registers_describe_the_thread)
{
    EXPECT_EACH("mov.u32 result, %lanemask_eq;", 1U << lane);
    EXPECT_EACH("mov.u32 result, %lanemask_lt;", (1U << lane) - 1);
    EXPECT_EACH("mov.u32 result, %lanemask_le;", (2U << lane) - 1);
    EXPECT_EACH("mov.u32 result, %lanemask_ge;", ~((1U << lane) - 1));
    EXPECT_EACH("mov.u32 result, %lanemask_gt;", ~((2U << lane) - 1));
    EXPECT_EACH("mov.u32 result, %warpid;", thread / 32);
    EXPECT_EACH("mov.u16 %h1, %ntid.x; mov.u16 %h2, %ntid.y; mov.b32 result, {%h1, %h2};",
                0x10000 + THREADS);
    EXPECT_EACH(".shared .b8 s[32]; st.shared.u8 [s], 0; mov.u32 result, %total_smem_size;",
                32 + DYNAMIC_SHARED_SIZE);
}

/* Every lane has the same registers, so each result is c plus copies of one register's terms. */
CW_TEST(products_of_8_bit_floats_and_rounded_doubles)
{
    /* 8 × (1 × 4 + 2 × 1 + 0.5 × 2 − 3 × 1.5) + 1 */
    const char *bytes =
        KERNEL("mov.b32 %r1, 0xc4304038; mov.b32 %r2, 0x3e403c44; mov.f32 %f1, 1.0;"
               "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32 {%f2, %f3, %f4, %f5},"
               "{%r1, %r1, %r1, %r1}, {%r2, %r2}, {%f1, %f1, %f1, %f1};"
               "cvt.rzi.u32.f32 result, %f5;");
    assert_int_equal(run(bytes, 32)[31], 21);
    /* Each of the four tiny terms rounds 1 up by a step. */
    const char *doubles = KERNEL("mov.f64 %fd1, 1e-30; mov.f64 %fd2, 1.0;"
                                 "mma.sync.aligned.m8n8k4.row.col.rp.f64.f64.f64.f64 {%fd3, %fd4},"
                                 "{%fd1}, {%fd1}, {%fd2, %fd2}; mov.b64 {result, %r1}, %fd4;");
    assert_int_equal(run(doubles, 32)[5], 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(shuffles_keep_to_their_segments),
        TEST(votes_count_only_the_lanes_that_exist),
        TEST(matches_reductions_and_elections),
        TEST(barriers_order_and_reduce),
        TEST(sums_of_halves_lose_no_update),
        TEST(special_registers_describe_the_thread),
        TEST(products_of_8_bit_floats_and_rounded_doubles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
