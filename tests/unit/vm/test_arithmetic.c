/* The pure operations at the edges that ops.h defines. The answers are worked out by hand. */
#include <fenv.h>

#include "unit/support/expect.h"

typedef struct {
    const char *instruction;
    uint64_t expected;
} example;

static uint64_t evaluate(const char *instruction)
{
    char text[512];
    bool is_predicate = strncmp(instruction, "i1 ", 3) == 0;
    snprintf(text, sizeof text, "%s%%result = %s\n%s\nreturn", CW_TEST_KERNEL, instruction,
             is_predicate ? "%byte = i8 extend_u %result\nstore.global %buffer, %byte"
                          : "store.global %buffer, %result");
    uint64_t result = 0;
    cw_expect_run(text, (cw_test_launch){.buffer = &result, .size = sizeof result});
    return result;
}

static void check(const example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t result = evaluate(examples[i].instruction);
        if (result != examples[i].expected) {
            fail_msg("%s gives 0x%llx", examples[i].instruction, (unsigned long long)result);
        }
    }
}

CW_TEST(integers)
{
    static const example examples[] = {
        {"i8 add i8 200, i8 100", 44},
        {"i16 sub i16 0, i16 1", 0xffff},
        {"i32 mul i32 0x10001, i32 0x10001", 0x20001},
        {"i16 mul_high_s i16 -2, i16 0x4001", 0xffff},
        {"i16 mul_high_u i16 -2, i16 0x4001", 0x4000},
        {"i64 mul_high_s i64 0x8000000000000000, i64 0x8000000000000000", 0x4000000000000000},
        {"i64 mul_high_u i64 -1, i64 -1", UINT64_MAX - 1},
        {"i32 div_s i32 -7, i32 2", (uint32_t)-3},
        {"i32 rem_s i32 -7, i32 2", (uint32_t)-1},
        {"i32 div_u i32 -7, i32 2", 0x7ffffffc},
        {"i32 div_s i32 5, i32 0", UINT32_MAX},
        {"i8 div_u i8 5, i8 0", 0xff},
        {"i32 rem_s i32 -5, i32 0", (uint32_t)-5},
        {"i64 rem_u i64 5, i64 0", 5},
        {"i64 div_s i64 0x8000000000000000, i64 -1", 0x8000000000000000},
        {"i64 rem_s i64 0x8000000000000000, i64 -1", 0},
        {"i8 min_s i8 -1, i8 1", 0xff},
        {"i8 min_u i8 -1, i8 1", 1},
        {"i8 max_s i8 -1, i8 1", 1},
        {"i8 max_u i8 -1, i8 1", 0xff},
        {"i32 shl i32 3, i32 31", 0x80000000},
        {"i32 shl i32 1, i32 32", 0},
        {"i64 shr_u i64 -1, i64 64", 0},
        {"i16 shr_s i16 0x8000, i16 3", 0xf000},
        {"i16 shr_s i16 0x8000, i16 -1", 0xffff},
        {"i16 popcount i16 -1", 16},
        {"i16 leading_zeros i16 0", 16},
        {"i32 leading_zeros i32 0x10000", 15},
        {"i8 reverse_bits i8 3", 0xc0},
        {"i32 permute_bytes i32 0x33221100, i32 0x77665584, i32 0xffff9c71", 0x00ff7711},
        {"i32 dot4 0, i32 0x01ff, i32 0x03fe, i32 10", 255 * 254 + 13},
        {"i32 dot4 1, i32 0x01ff, i32 0x03fe, i32 10", (uint32_t)(-254 + 13)},
        {"i32 dot4 2, i32 0x01ff, i32 0x03fe, i32 10", (uint32_t)(-510 + 13)},
        {"i1 lt_s i8 -1, i8 0", 1},
        {"i1 lt_u i8 -1, i8 0", 0},
        {"i1 le_s i8 5, i8 5", 1},
        {"i1 xor i1 1, i1 1", 0},
        {"i32 extend_s i1 1", UINT32_MAX},
        {"i64 extend_u i8 -1", 0xff},
        {"i1 truncate i32 2", 0},
        {"f32 select i1 0, f32 1, f32 2", 2},
        {"i32 undefined", 0},
    };
    check(examples, CW_COUNT_OF(examples));
}

#define ONE "f32 0x3f800000"
#define TINY "f32 0x30800000"
#define THREE "f32 0x40400000"
#define NOT_A_NUMBER "f32 0x7fc00000"
#define MINUS_ZERO "f32 0x80000000"

static const example floats[] = {
    {"f32 fadd " ONE ", " TINY, 0x3f800000},
    {"f32 fadd.up " ONE ", " TINY, 0x3f800001},
    {"f32 fsub.zero " ONE ", " TINY, 0x3f7fffff},
    {"f32 fsub.down " ONE ", " ONE, 0x80000000},
    {"f32 fmul.zero f32 0x7f7fffff, " THREE, 0x7f7fffff},
    {"f32 fmul f32 1, " THREE, 3},
    {"f32 fdiv " ONE ", " THREE, 0x3eaaaaab},
    {"f32 fdiv.down " ONE ", " THREE, 0x3eaaaaaa},
    {"f64 fdiv.up f64 0x3ff0000000000000, f64 0x4008000000000000", 0x3fd5555555555556},
    {"f32 fma f32 0x3f800001, f32 0x3f800001, f32 0xbf800002", 0x28800000},
    {"f32 fma.up " TINY ", " TINY ", " ONE, 0x3f800001},
    {"f32 fsqrt.up f32 0x40000000", 0x3fb504f4},
    {"f64 fsqrt.zero f64 0x4000000000000000", 0x3ff6a09e667f3bcc},
    {"f32 fround f32 0x40200000", 0x40000000},
    {"f32 fround.up f32 0xbf000000", 0x80000000},
    {"f32 fround.down f32 0xbf000000", 0xbf800000},
    {"f32 fneg f32 0x7f800001", 0xff800001},
    {"f64 fabs f64 -1", INT64_MAX},
    {"f32 fmin f32 0, " MINUS_ZERO, 0x80000000},
    {"f32 fmax " MINUS_ZERO ", f32 0", 0},
    {"f32 fmin " NOT_A_NUMBER ", " ONE, 0x3f800000},
    {"f32 fmax " ONE ", f32 0x7f800001", 0x3f800000},
    {"f32 flush f32 0x807fffff", 0x80000000},
    {"f32 flush f32 0x00800000", 0x00800000},
    {"f32 saturate " NOT_A_NUMBER, 0},
    {"f32 saturate " MINUS_ZERO, 0},
    {"f32 saturate " THREE, 0x3f800000},
    {"i1 fne " NOT_A_NUMBER ", " NOT_A_NUMBER, 1},
    {"i1 fle " NOT_A_NUMBER ", " ONE, 0},
    {"i1 feq f32 0, " MINUS_ZERO, 1},
    {"f32 fconvert.up f64 0x3ff0000000000001", 0x3f800001},
    {"f64 fconvert f32 1", 0x36a0000000000000},
    {"f32 s_to_float.down i32 -16777217", 0xcb800001},
    {"f32 u_to_float.zero i64 -1", 0x5f7fffff},
    {"f32 u_to_float i64 0x8000008000000001", 0x5f000001},
    {"f64 u_to_float.down i64 0", 0},
    {"i32 float_to_s f32 0xc0200000", (uint32_t)-2},
    {"i32 float_to_s f32 0x4f000000", INT32_MAX},
    {"i64 float_to_s f32 0xff800000", 0x8000000000000000},
    {"i64 float_to_s " NOT_A_NUMBER, 0},
    {"i32 float_to_u f32 0xc0200000", 0},
    {"i64 float_to_u f32 0x5f800000", UINT64_MAX},
    {"f32 half_to_float i16 0x8001", 0xb3800000},
    {"i16 float_to_half f32 0x3f801000", 0x3c00},
    {"i16 float_to_half f32 0x3f803000", 0x3c02},
    {"i16 float_to_half f32 0x477ff000", 0x7c00},
    {"i16 float_to_half f32 0xffc00001", 0x7fff},
};

CW_TEST(floats_ignore_and_keep_the_hosts_rounding_mode)
{
    static const int modes[] = {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t i = 0; i < CW_COUNT_OF(modes); i++) {
        fesetround(modes[i]);
        check(floats, CW_COUNT_OF(floats));
        assert_int_equal(fegetround(), modes[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers),
        cmocka_unit_test(floats_ignore_and_keep_the_hosts_rounding_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
