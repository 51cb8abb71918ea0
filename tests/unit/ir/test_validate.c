/* What the validator rejects. */
#include "unit/support/expect.h"

static cw_arena *arena;

static cw_status parse(const char *text, cw_program **program, cw_diagnostic *diagnostic)
{
    return cw_program_parse(arena, "test.ir", text, strlen(text), program, diagnostic);
}

static void expect_rejected(const char *text, const char *message)
{
    cw_program *program;
    cw_diagnostic diagnostic;
    if (parse(text, &program, &diagnostic) != CW_INVALID_IR) {
        fail_msg("accepted:\n%s", text);
    }
    cw_expect_message(&diagnostic, message);
}

CW_TEST(bad_instructions_are_rejected)
{
    static const char *const cases[][2] = {
        {"%a = i32 add i32 1", "too few sources"},
        {"%a = i32 popcount i32 1, i32 1", "too many sources"},
        {"%a = i64 add i32 1, i32 1", "source of the wrong type"},
        {"%a = f32 add f32 1, f32 1", "result of the wrong type"},
        {"%a = i1 flt f32 1, f64 1", "source of the wrong type"},
        {"%a = i1 lt_u i1 0, i1 1", "does not take an i1"},
        {"%a = i32 add.up i32 1, i32 1", "attribute that it does not take"},
        {"%a = i32 dot4 4, i32 1, i32 1, i32 1", "out of range"},
        {"%a = i8 constant 256", "more bits than its type"},
        {"%a = i8 extend_s i32 1", "cannot convert"},
        {"%a = i32 truncate i32 1", "cannot convert"},
        {"%a = f64 bitcast i32 1", "cannot convert"},
        {"%a = f32 s_to_float i16 1", "cannot convert"},
        {"%a = i32 argument 0", "names nothing"},
        {"%a = i32 frame 0", "names nothing"},
        {"%a = i32 variable 0", "names nothing"},
        {"set 0, i64 1", "names nothing"},
        {"%a = i64 to_generic.global i64 0", "whose addresses are offsets"},
        {"%a = i1 in_space.generic i64 0", "other than generic"},
        {"%a = i32 load.shared i64 0", "source of the wrong type"},
        {"%a = i32 load.shared 3, i32 0", "1, 2 or 4 components"},
        {"store.shared i32 0", "1, 2 or 4 components"},
        {"store.shared i32 0, i1 0", "cannot move an i1"},
        {"store.constant i64 0, i8 0", "cannot write"},
        {"%a = f32 atomic.xor.shared i32 0, f32 0", "only add or exchange"},
        {"%a = i32 load.shared 2, i32 0\n%b = i32 popcount %a", "several components directly"},
        {"%a = i32 load.shared 2, i32 0\n%b = i32 component 2, %a", "beyond the end"},
        {"%a = i32 load.shared 2, i32 0\npause 0\n%b = i32 component 0, %a", "directly follow"},
        {"%a = i32 component 0, i32 0", "needs a load"},
        {"%a = i32 match i32 -1, i16 0", "an i32 or an i64"},
        {"%a = i32 warp_reduce.exchange i32 -1, i32 0", "cannot combine"},
        {"call 0", "names no function"},
        {"call 1, i32 0", "does not match the function's types"},
        {"%a = i8 call 1, i64 0", "does not match the function's types"},
        {"%a = i64 service malloc", "wrong number of arguments"},
        {"%a = i32 popcount %a", "does not dominate"},
        {"exit", "follows a terminator"},
        {"return i32 0\nb1:", "does not match the function's result"},
        {"pause 0\nb1:", "does not end in a terminator"},
        {"jump b0\nb1:", "leads to the entry"},
        {"branch i1 0, b1\nb1:", "wrong number of successors"},
        {"branch i1 0, b1, b1\nb1:", "same successor twice"},
        {"jump b1\nb1:\n%a = i8 phi", "one source for each predecessor"},
        {"jump b1\nb1:\npause 0\n%a = i8 phi b0 i8 0", "does not come first"},
        {"branch i1 0, b1, b2\nb1:\n%a = i8 undefined\njump b2\nb2:\n%b = i8 popcount %a",
         "does not dominate"},
        {"branch i1 0, b1, b2\nb1:\n%a = i8 undefined\njump b2\nb2:\n%b = i8 phi b0 %a, b1 %a",
         "does not dominate"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        expect_rejected(cw_arena_format(arena,
                                        "function \"k\"()\nregister i32\nb0:\n%s\nreturn\n"
                                        "function \"f\"(i32) gives i8\nb0:\nreturn i8 0",
                                        cases[i][0]),
                        cases[i][1]);
    }
}

CW_TEST(bad_declarations_are_rejected)
{
    expect_rejected("", "there is no kernel");
    expect_rejected("function \"k\"(i32)\nb0:\nreturn", "kernel with arguments");
    expect_rejected("function \"k\"()\nobject \"a\" size 1 align 3\nb0:\nreturn", "power of two");
    expect_rejected("shared_size 8\nvariable \"v\" size 8 align 4 in shared at 4\n"
                    "function \"k\"()\nb0:\nreturn",
                    "does not fit in its space");
}

/* Damage that only a pass can do, since the text form cannot say it. */
static void remove_a_used_value(cw_block *entry)
{
    cw_remove(entry->first);
}

static void repeat_an_id(cw_block *entry)
{
    entry->last->id = entry->first->id;
}

static void break_a_link(cw_block *entry)
{
    entry->last->previous = NULL;
}

static void forget_a_predecessor(cw_block *entry)
{
    entry->successors.items[0]->predecessors.count = 0;
}

static void name_a_false_predecessor(cw_block *entry)
{
    entry->successors.items[0]->predecessors.items[0] = entry->successors.items[1];
}

static void renumber_a_block(cw_block *entry)
{
    entry->id = 1;
}

CW_TEST(damaged_structure_is_rejected)
{
    static const struct {
        void (*damage)(cw_block *entry);
        const char *message;
    } cases[] = {
        {remove_a_used_value, "not in the function"},
        {repeat_an_id, "no id of its own"},
        {break_a_link, "broken list"},
        {forget_a_predecessor, "wrong number of predecessors"},
        {name_a_false_predecessor, "does not lead to it"},
        {renumber_a_block, "not at its place"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_program *program;
        cw_diagnostic diagnostic;
        cw_expect_ok(parse("function \"k\"()\nb0:\nbranch i1 0, b1, b2\nb1:\nexit\nb2:\nexit",
                           &program, &diagnostic),
                     &diagnostic);
        cases[i].damage(cw_entry_of(cw_kernel_of(program)));
        assert_int_equal(cw_program_validate(program, &diagnostic), CW_INVALID_IR);
        cw_expect_message(&diagnostic, cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_instructions_are_rejected),
        cmocka_unit_test(bad_declarations_are_rejected),
        cmocka_unit_test(damaged_structure_is_rejected),
    };
    arena = cw_arena_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cw_arena_destroy(arena);
    return failures;
}
