/* Printing and parsing. */
#include "base/random.h"
#include "unit/support/expect.h"

/* As the printer writes it. It has each kind of declaration, attribute and operand. */
static const char sample[] =
    "parameter_size 16\n"
    "shared_size 64\n"
    "variable \"out\" size 8 align 8 in parameter at 8\n"
    "variable \"a \\22tile\\22\\0a\\5c\\c3\" size 64 align 16 in shared at 0\n"
    "\n"
    "function \"kernel\"()\n"
    "    register f32\n"
    "    object \"array\" size 16 align 4\n"
    "b0:\n"
    "    %0 = i32 special block_size_y @ \"a.cu\":3:5\n"
    "    %1 = i32 variable 1 @ \"a.cu\":4:1\n"
    "    %2 = f32 load.shared.volatile.block 2, %1 @ \"a.cu\":5:1\n"
    "    %3 = f32 component 1, %2 @ \"a.cu\":5:1\n"
    "    %4 = f32 fadd.up %3, %3 @ \"a.cu\":6:1\n"
    "    set 0, %4 @ \"a.cu\":7:1\n"
    "    %5 = i64 constant 0xffffffffffffffff @ \"a.cu\":8:1\n"
    "    %6 = i32 atomic.max_u.generic.acquire_release.system %5, %0 @ \"a.cu\":9:1\n"
    "    %7 = i1 call 1, %6, %5 @ \"a.cu\":10:1\n"
    "    branch %7, b1, b2 @ \"a.cu\":11:1\n"
    "b1:\n"
    "    %8 = i32 load.local %0 @ \"b.cu\":1:1\n"
    "    jump b2 @ \"b.cu\":2:1\n"
    "b2:\n"
    "    %9 = i32 phi b1 %8, b0 %0 @ \"b.cu\":3:1\n"
    "    trap bad_call @ \"b.cu\":4:1\n"
    "\n"
    "function \"callee\"(i32, i64) gives i1 address 0x10\n"
    "b0:\n"
    "    %0 = i1 undefined @ \"b.cu\":5:1\n"
    "    return %0 @ \"b.cu\":6:1\n";

static cw_arena *arena;

static cw_program *parse(const char *text)
{
    cw_program *program;
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_program_parse(arena, "test.ir", text, strlen(text), &program, &diagnostic),
                 &diagnostic);
    return program;
}

static const char *print(const cw_program *program, bool with_locations)
{
    cw_text text = {.arena = arena};
    cw_program_print(&text, program, with_locations);
    return text.data;
}

CW_TEST(text_reads_back_as_it_is)
{
    const cw_program *program = parse(sample);
    assert_string_equal(program->variables.items[1].name, "a \"tile\"\n\\\xc3");
    assert_string_equal(print(program, true), sample);
    assert_string_equal(print(cw_program_clone(arena, program), true), sample);
}

CW_TEST(text_without_locations_ignores_places_and_numbering)
{
    const char *first = "function \"k\"()\nstart:\n%x = i32 add i32 -1, i32 -1\nreturn";
    const char *second = "\n; the same\nfunction \"k\"()\nb7:\n%a = i32 constant 0xffffffff\n"
                         "%b = i32 constant 4294967295\n%c = i32 add %b, %a\nreturn\n";
    assert_string_equal(print(parse(first), false), print(parse(second), false));
    assert_string_not_equal(print(parse(first), true), print(parse(second), true));
}

#define FUNCTION "function \"k\"()\nb0:\n"

CW_TEST(errors_name_their_place)
{
    static const struct {
        const char *text;
        uint32_t line, column;
        const char *message;
    } cases[] = {
        {"jump b0", 1, 1, "expected a declaration, not 'jump'"},
        {"shared_size 4294967296", 1, 13, "is too large"},
        {"shared_size 12z", 1, 13, "expected a number"},
        {"shared_size 1 2", 1, 15, "expected the end of the line"},
        {"function \"k", 1, 10, "is not closed"},
        {"function \"\\x\"()", 1, 10, "bad escape"},
        {"function \"k\"(void)", 1, 14, "expected a type"},
        {"function \"k\"()\n  return", 2, 3, "comes before any block"},
        {FUNCTION "b0:", 3, 1, "'b0' is defined twice"},
        {FUNCTION "  leap b0", 3, 3, "expected an operation"},
        {FUNCTION "jump b9", 3, 6, "'b9' is not defined"},
        {FUNCTION "fence.strong", 3, 7, "expected an attribute"},
        {FUNCTION "trap", 3, 5, "before the end of the line"},
        {FUNCTION "%a = i8 popcount %b", 3, 19, "'b' is not defined"},
        {FUNCTION "%a = i8 popcount i8 256", 3, 21, "does not fit its type"},
        {FUNCTION "%a = i8 undefined\n%a = i8 undefined", 4, 2, "'a' is defined twice"},
        {FUNCTION "jump b1\nb1:\n%a = i8 phi b1 %a", 5, 13, "is not the predecessor"},
        {FUNCTION "%a = i8 add i8 1, i16 1\nreturn", 3, 9, "wrong type"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_program *program;
        cw_diagnostic diagnostic;
        assert_int_equal(cw_program_parse(arena, "test.ir", cases[i].text, strlen(cases[i].text),
                                          &program, &diagnostic),
                         CW_INVALID_IR);
        cw_expect_message(&diagnostic, cases[i].message);
        assert_string_equal(diagnostic.file, "test.ir");
        assert_int_equal(diagnostic.line, cases[i].line);
        assert_int_equal(diagnostic.column, cases[i].column);
    }
}

/* The copy has no NUL after it, so that a sanitizer sees any read past the end. */
static void expect_error_or_stable_text(const char *text, size_t length)
{
    char *exact = memcpy(cw_arena_allocate(arena, length, 1), text, length);
    cw_program *program;
    cw_diagnostic diagnostic;
    cw_status status = cw_program_parse(arena, "test.ir", exact, length, &program, &diagnostic);
    if (status == CW_OK) {
        assert_string_equal(print(parse(print(program, false)), false), print(program, false));
    } else {
        assert_int_equal(status, CW_INVALID_IR);
    }
}

CW_TEST(damaged_text_is_rejected_or_still_reads_back)
{
    size_t length = strlen(sample);
    for (size_t cut = 0; cut < length; cut++) {
        expect_error_or_stable_text(sample, cut);
    }
    cw_random random = {1};
    for (int i = 0; i < 3000; i++) {
        char *text = cw_arena_copy(arena, sample, length);
        char other = sample[cw_random_below(&random, length)];
        text[cw_random_below(&random, length)] = other;
        expect_error_or_stable_text(text, length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_reads_back_as_it_is),
        cmocka_unit_test(text_without_locations_ignores_places_and_numbering),
        cmocka_unit_test(errors_name_their_place),
        cmocka_unit_test(damaged_text_is_rejected_or_still_reads_back),
    };
    arena = cw_arena_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cw_arena_destroy(arena);
    return failures;
}
