/* What a module tells the runtime: kernels, variables and their values, and the result of linking.
 */
#include "unit/ptx/harness.h"

static uint64_t address_of(size_t index)
{
    return UINT64_C(0x1122334455660000) + index * 0x100;
}

static size_t index_of(const cw_ptx_module *module, const char *name)
{
    size_t index = 0;
    assert_true(cw_ptx_find_variable(module, name, &index));
    return index;
}

static void expect_contents(const cw_ptx_module *module, const char *name, const void *expected,
                            size_t size)
{
    size_t count = cw_ptx_variable_count(module);
    uint64_t *addresses = CW_NEW_ARRAY(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        addresses[i] = address_of(i);
    }
    size_t index = index_of(module, name);
    assert_int_equal(cw_ptx_variable_at(module, index)->size, size);
    void *memory = cw_arena_allocate(arena, size, 1);
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_ptx_initialise_variable(module, index, addresses, memory, &diagnostic),
                 &diagnostic);
    assert_memory_equal(memory, expected, size);
}

#define EXPECT_VALUE(module, name, type, ...) \
    expect_contents(module, name, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

CW_TEST(parameters_are_laid_out_by_their_own_alignment)
{
    cw_ptx_module *module =
        open_text(".version 9.0 .target sm_90a, debug .address_size 64\n"
                  ".entry k(.param .u8 a, .param .u64 .ptr .global .align 1 b, .param .f32 c,"
                  "         .param .align 16 .b8 d[20], .param .u16 e)"
                  " .maxntid 8, 4 .minnctapersm 2 .pragma \"nounroll\"; {}\n"
                  ".visible .entry bare .reqntid 32, 2 {}");
    assert_int_equal(cw_ptx_kernel_count(module), 2);
    const cw_ptx_kernel *kernel = cw_ptx_find_kernel(module, "k");
    static const uint32_t offsets[] = {0, 8, 16, 32, 52};
    assert_int_equal(kernel->parameters.count, CW_COUNT_OF(offsets));
    for (size_t i = 0; i < CW_COUNT_OF(offsets); i++) {
        assert_int_equal(kernel->parameters.items[i].place, offsets[i]);
    }
    assert_int_equal(kernel->parameter_size, 54);
    assert_int_equal(kernel->max_threads, 32);
    assert_int_equal(kernel->architecture, 90);
    assert_memory_equal(cw_ptx_kernel_at(module, 1)->required_block, ((uint32_t[]){32, 2, 1}), 12);
    assert_null(cw_ptx_find_kernel(module, "a"));
    cw_ptx_module_close(module);
}

CW_TEST(initialisers_fill_arrays_and_vectors)
{
    cw_ptx_module *module = open_text(HEADER ".global .s16 rows[3][2] = {{1, -2}, {3}};\n"
                                             ".const .f32 open[][2] = {{.5, -1.5}, {0f40000000}};\n"
                                             ".global .v2 .u8 pairs[2] = {{1, 2}, {3, 4}};\n"
                                             ".global .f64 one = 0d3FF0000000000000, zero;\n"
                                             ".global .attribute(.managed) .align 64 .u32 m = 3;\n"
                                             ".shared .u32 not_listed;");
    assert_int_equal(cw_ptx_variable_count(module), 6);
    EXPECT_VALUE(module, "rows", int16_t, 1, -2, 3, 0, 0, 0);
    EXPECT_VALUE(module, "open", float, 0.5F, -1.5F, 2, 0);
    EXPECT_VALUE(module, "pairs", uint8_t, 1, 2, 3, 4);
    EXPECT_VALUE(module, "one", double, 1);
    EXPECT_VALUE(module, "zero", double, 0);
    assert_int_equal(cw_ptx_variable_at(module, index_of(module, "open"))->space,
                     CW_SPACE_CONSTANT);
    const cw_ptx_variable *managed = cw_ptx_variable_at(module, index_of(module, "m"));
    assert_true(managed->managed);
    assert_int_equal(managed->alignment, 64);
    cw_ptx_module_close(module);
}

CW_TEST(initialisers_hold_addresses)
{
    cw_ptx_module *module = open_text(
        HEADER
        ".const .u32 a; .global .u32 b[4];\n"
        ".global .u64 pointers[] = {a, generic(b) + 8, b - 4, pointers};\n"
        ".global .u8 bytes[] = {0xFF(generic(b) + 3), 0XFF00000000000000(a), 0xFF00(0x1234)};");
    uint64_t b = address_of(index_of(module, "b"));
    EXPECT_VALUE(module, "pointers", uint64_t, address_of(index_of(module, "a")), b + 8, b - 4,
                 address_of(index_of(module, "pointers")));
    EXPECT_VALUE(module, "bytes", uint8_t, 3, 0x11, 0x12);
    cw_ptx_module_close(module);
}

CW_TEST(an_initialiser_with_an_undefined_name_is_refused)
{
    cw_ptx_module *module = open_text(HEADER ".global .u64 p = missing;");
    uint64_t address = 0;
    uint64_t value = 0;
    cw_diagnostic diagnostic;
    assert_int_equal(cw_ptx_initialise_variable(module, 0, &address, &value, &diagnostic),
                     CW_INVALID_PTX);
    cw_expect_message(&diagnostic, "'missing'");
    assert_int_equal(diagnostic.line, 4);
    cw_ptx_module_close(module);
}

CW_TEST(a_function_has_one_address_in_tables_and_in_code)
{
    cw_ptx_module *module =
        open_text(MODULE(".func unused() {} .func f(); .global .u64 table[1] = {f}; .func f() {}",
                         "mov.u64 %rd1, f; cvt.u32.u64 result, %rd1;"));
    uint64_t address = 0;
    uint64_t stored = 0;
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_ptx_initialise_variable(module, 0, &address, &stored, &diagnostic),
                 &diagnostic);
    assert_int_not_equal(stored, 0);
    assert_int_equal(run_program(lower_module(module), 1)[0], stored);
}

#define RETURNING(linkage, name, value) \
    linkage " .func (.reg .b32 r) " name "() { mov.u32 r, " value "; }\n"

CW_TEST(calls_go_to_the_strongest_definition_in_reach)
{
    const char *texts[] = {
        MODULE(
            RETURNING(".weak", "overridden", "1") RETURNING(
                "", "private",
                "20") ".extern .func (.reg .b32 r) other(); .extern .func (.reg .b32 r) alias();",
            "call (%r1), overridden; call (%r2), private; call (%r3), other; call (%r4), alias;"
            "add.u32 %r1, %r1, %r2; add.u32 %r3, %r3, %r4; add.u32 result, %r1, %r3;"),
        HEADER RETURNING(".visible", "overridden", "2") RETURNING("", "private", "300")
            RETURNING("", "aliased", "4000") ".visible .func (.reg .b32 r) other() {"
                                             " call (r), private; }\n"
                                             ".visible .func (.reg .b32 r) alias();"
                                             ".alias alias, aliased;",
    };
    assert_int_equal(run_program(lower_module(open_texts(texts, 2)), 1)[0], 4322);
}

CW_TEST(variables_are_merged_by_their_linkage)
{
    const char *texts[] = {
        HEADER ".weak .global .u32 w = 1; .common .global .u8 c[2]; .extern .global .u32 e;"
               ".global .u64 p = e; .weak .global .u32 twice = 5;",
        HEADER ".visible .global .u32 w = 2; .common .global .u8 c[3]; .visible .global .u32 e = 4;"
               ".weak .global .u32 twice = 5;",
    };
    cw_ptx_module *module = open_texts(texts, 2);
    assert_int_equal(cw_ptx_variable_count(module), 5);
    EXPECT_VALUE(module, "w", uint32_t, 2);
    EXPECT_VALUE(module, "c", uint8_t, 0, 0, 0);
    EXPECT_VALUE(module, "p", uint64_t, address_of(index_of(module, "e")));
    cw_ptx_module_close(module);
}

CW_TEST(two_visible_definitions_are_refused)
{
    cw_image images[] = {image_of(HEADER ".visible .func f() {}"),
                         image_of(HEADER "\n.visible .func f() {}")};
    images[0].name = "first.ptx";
    cw_ptx_module *module;
    cw_diagnostic diagnostic;
    assert_int_equal(cw_ptx_module_open(images, 2, 80, &module, &diagnostic), CW_INVALID_PTX);
    assert_int_equal(diagnostic.line, 5);
    cw_expect_message(&diagnostic, "'f' is already defined, at first.ptx:4");
}

CW_TEST(the_device_runtime_is_left_out)
{
    const char *texts[] = {
        MODULE(".extern .func (.param .b32 r) __cudaCDP2Free();", ""),
        HEADER ".visible .func (.param .b32 r) __cudaCDP2Free() {}\n.visible .entry helper() {}",
    };
    cw_ptx_module *module = open_texts(texts, 2);
    assert_int_equal(cw_ptx_kernel_count(module), 1);
    assert_non_null(cw_ptx_find_kernel(module, "k"));
    cw_ptx_module_close(module);
}

CW_TEST(a_kernel_has_only_the_shared_memory_that_it_reaches)
{
    const cw_program *program =
        lower(MODULE(".shared .b8 unused[4096]; .shared .b8 used[5];"
                     ".extern .shared .align 4 .b8 a[]; .extern .shared .align 64 .b8 b[];"
                     ".func f() { .shared .u32 own; st.shared.u32 [own], 1; }",
                     "st.shared.u8 [used], 1; call f; st.shared.u32 [a], 9;"
                     "ld.shared.u32 %r1, [b]; mov.u32 %r2, b; add.u32 result, %r1, %r2;"));
    assert_int_equal(program->shared_size, 64);
    assert_int_equal(run_program(program, 1)[0], 9 + 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(parameters_are_laid_out_by_their_own_alignment),
        TEST(initialisers_fill_arrays_and_vectors),
        TEST(initialisers_hold_addresses),
        TEST(an_initialiser_with_an_undefined_name_is_refused),
        TEST(a_function_has_one_address_in_tables_and_in_code),
        TEST(calls_go_to_the_strongest_definition_in_reach),
        TEST(variables_are_merged_by_their_linkage),
        TEST(two_visible_definitions_are_refused),
        TEST(the_device_runtime_is_left_out),
        TEST(a_kernel_has_only_the_shared_memory_that_it_reaches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
