/* What the parser accepts, checked by what the kernel then computes. */
#include <fenv.h>

#include "unit/ptx/harness.h"

#define INTEGER(expression) KERNEL("mov.u32 result, " expression ";")
#define FLOAT(expression) KERNEL("mov.f32 %f1, " expression "; mov.b32 result, %f1;")

CW_TEST(integer_constants_follow_the_isa)
{
    static const example examples[] = {
        {INTEGER("0x8000U"), 0x8000},
        {INTEGER("0XaBe + 1"), 0xabf},
        {INTEGER("0x1e+1"), 0x1f},
        {INTEGER("017"), 15},
        {INTEGER("0b101"), 5},
        {INTEGER("0U"), 0},
        {INTEGER("WARP_SZ * 2"), 64},
        {INTEGER("1 + 2 * 3 - 4 / 2"), 5},
        {INTEGER("10 - 3 - 2"), 5},
        {INTEGER("1 << 2 + 1 | 1"), 9},
        {INTEGER("6 & 3 ^ 1"), 3},
        {INTEGER("-7 / 2"), (uint32_t)-3},
        {INTEGER("-7 % 10"), 9}, /* the operands of % are unsigned */
        {INTEGER("-1 >> 60"), UINT32_MAX},
        {INTEGER("-1U >> 60"), 15},
        {INTEGER("~0 >> 60"), 15},
        {INTEGER("(.s64)~0 >> 60"), UINT32_MAX},
        {INTEGER("0xffffffffffffffff >> 60"), 15},
        {INTEGER("(-1 < 0) + 2 * ((.u64)-1 < 0)"), 1},
        {INTEGER("(2 >= 2) + (2 > 2) + (1 <= 2) + (1 != 2) + (1 == 2)"), 3},
        {INTEGER("(!5 || 2 && 3)"), 1},
        {INTEGER("0 ? 1 : 1.5 < 2.5 ? 2 : 3"), 2},
        {INTEGER("(1 ? -1 : 0U) >> 60"), 15},
        {INTEGER("(-0x7fffffffffffffff - 1) / -1 >> 63"), UINT32_MAX},
    };
    EXPECT_EXAMPLES(examples);
}

CW_TEST(float_constants_take_the_type_of_their_use)
{
    static const example examples[] = {
        {FLOAT("0f3FC00000"), 0x3fc00000},
        {FLOAT("0F7F800001"), 0x7f800001},
        {FLOAT("0d3FF8000000000000"), 0x3fc00000},
        {FLOAT("1.5"), 0x3fc00000},
        {FLOAT(".15e+1"), 0x3fc00000},
        {FLOAT("15E-1"), 0x3fc00000},
        {FLOAT("-0.0"), 0x80000000},
        {FLOAT("3.0 / 4.0 * (1.0 + 1.0)"), 0x3fc00000},
        {KERNEL("mov.b32 result, 0f3FC00000;"), 0x3fc00000},
        {KERNEL("mov.f64 %fd1, 1.5; mov.b64 {_, result}, %fd1;"), 0x3ff80000},
    };
    EXPECT_EXAMPLES(examples);
}

CW_TEST(constants_ignore_the_hosts_rounding_mode)
{
    fesetround(FE_TOWARDZERO);
    const cw_program *program = lower(FLOAT("0.1"));
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_TOWARDZERO);
    assert_int_equal(run_program(program, 1)[0], 0x3dcccccd);
}

CW_TEST(scopes_hide_and_reuse_names)
{
    static const example examples[] = {
        {KERNEL("mov.u32 %r1, 1; {.reg.b32 %r1; mov.u32 %r1, 2;} mov.u32 result, %r1;"), 1},
        {KERNEL("mov.u32 %r1, 1; {.reg .b32 %r<2>; mov.u32 %r1, 2; mov.u32 %r2, 4;}"
                "add.u32 result, %r1, %r2;"),
         5},
        {KERNEL(".reg .b32 a1<12>; mov.u32 a111, 7; mov.u32 a10, 1; sub.u32 result, a111, a10;"),
         6},
        {KERNEL(".reg .b32 %many<2000000000>; mov.u32 %many1999999999, 3;"
                "mov.u32 result, %many1999999999;"),
         3},
        {KERNEL("{ bra L; trap; L: add.u32 result, result, 1; }"
                "{ bra L; trap; L: add.u32 result, result, 2; }"),
         3},
        {KERNEL(
             "bra start; L: trap; start: { bra L; L: bra done; } trap; done: mov.u32 result, 1;"),
         1},
        {KERNEL(".reg .b32 __$temp3, $a; mov.u32 $a, 4; mov.u32 __$temp3, $a;"
                "mov.u32 result, __$temp3;"),
         4},
    };
    EXPECT_EXAMPLES(examples);
}

CW_TEST(braces_in_comments_and_strings_do_not_count)
{
    static const example examples[] = {
        {KERNEL("// }\nmov.u32 /* } \n { { */ result, 8 / 2; .pragma \"}\";"), 4},
        {MODULE(".section .debug_info { .b8 1, 2 // }\n $L: .b32 .debug_abbrev }",
                "mov.u32 result, 1;"),
         1},
    };
    EXPECT_EXAMPLES(examples);
}

CW_TEST(windows_text_is_read)
{
    cw_text text = {.arena = arena};
    cw_text_format(&text, "\xef\xbb\xbf");
    for (const char *c = INTEGER("5 // five\n"); *c; c++) {
        cw_text_format(&text, *c == '\n' ? "\r%c" : "%c", *c);
    }
    assert_int_equal(run(text.data, 1)[0], 5);
}

static cw_location location_of_trap(const char *text)
{
    cw_location location = CW_NOWHERE;
    const cw_function *kernel = cw_kernel_of(lower(text));
    CW_EACH (block, kernel->blocks) {
        location = (*block)->last->op == CW_OP_TRAP ? (*block)->last->location : location;
    }
    return location;
}

CW_TEST(locations_come_from_loc_or_else_from_the_ptx)
{
    cw_location plain = location_of_trap(KERNEL("\n  trap;"));
    assert_string_equal(plain.file, "test.ptx");
    assert_int_equal(plain.line, 8);
    assert_int_equal(plain.column, 3);

    cw_location source = location_of_trap(
        KERNEL(".loc 1 5 1\n.loc 2 31 9, function_name $L__info_string0+4, inlined_at 1 5 1\n"
               ".loc 1 0 0\ntrap;") ".file 1 \"a.cu\", 1700000000, 99\n"
                                    ".file 2 \"/src\" \"caf\\303\\251 \\\"b\\\".cuh\"\n");
    assert_string_equal(source.file, "/src/caf\xc3\xa9 \"b\".cuh");
    assert_int_equal(source.line, 31);
    assert_int_equal(source.column, 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(integer_constants_follow_the_isa),
        TEST(float_constants_take_the_type_of_their_use),
        TEST(constants_ignore_the_hosts_rounding_mode),
        TEST(scopes_hide_and_reuse_names),
        TEST(braces_in_comments_and_strings_do_not_count),
        TEST(windows_text_is_read),
        TEST(locations_come_from_loc_or_else_from_the_ptx),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
