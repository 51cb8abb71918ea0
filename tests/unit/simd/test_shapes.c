/* Shapes must be true of every lane, and good enough for the usual ways to compute an index. */
#include "targets/simd/prepare.h"
#include "unit/support/expect.h"
#include "unit/support/trace.h"

enum { SEEDS = 600, VARYING = 1 };

typedef struct {
    cw_loop_forest forest;
    const cw_shape *shapes;
} analysis;

static analysis analyse(cw_program *program, cw_dim3 block, unsigned width, bool simplifies)
{
    cw_function *kernel = cw_kernel_of(program);
    cw_simd_options options = {.block = {block.x, block.y, block.z}, .max_grid_x = 1 << 20};
    cw_special_limits limits = cw_limits_for_block(&options);
    cw_specialise_for_block(kernel, &options);
    if (simplifies) {
        cw_simplify(kernel, &limits);
    }
    analysis result = {.forest = cw_normalise_loops(program->arena, kernel)};
    cw_close_loops(kernel, &result.forest);
    cw_renumber_values(kernel);
    cw_divergence_request request = {.arena = program->arena,
                                     .function = kernel,
                                     .forest = &result.forest,
                                     .limits = &limits,
                                     .width = width};
    result.shapes = cw_find_divergence(&request).shapes;
    return result;
}

/* The lanes of a segment that come to a value in the same turn must share an aligned base. */
static bool holds(const cw_shape *shape, const cw_test_sample *samples, uint32_t thread_count)
{
    uint64_t common = 0;
    bool is_known = false;
    for (uint32_t thread = 0; thread < thread_count; thread++) {
        is_known &= thread % shape->segment != 0;
        if (!samples[thread].was_reached) {
            continue;
        }
        uint64_t base = (samples[thread].bits - shape->offsets[thread % shape->width]) &
                        cw_low_bits(shape->bits);
        if ((base & cw_low_bits(shape->zeros)) || (is_known && base != common)) {
            return false;
        }
        common = base;
        is_known = true;
    }
    return true;
}

/* Returns how many values have a shape that is neither uniform, constant nor varying. */
static uint32_t check_drawn_kernel(cw_arena *arena, uint32_t seed)
{
    static const cw_dim3 blocks[] = {{64, 1, 1}, {16, 4, 1}, {8, 5, 1}, {24, 2, 1}, {45, 1, 1}};
    static const unsigned widths[] = {32, 32, 16, 8};
    cw_dim3 block = blocks[seed % CW_COUNT_OF(blocks)];
    cw_program *program = cw_test_draw_kernel(arena, seed);
    analysis found = analyse(program, block, widths[seed % CW_COUNT_OF(widths)], false);
    cw_test_trace trace;
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_test_trace_kernel(program, &found.forest, block, seed, &trace, &diagnostic),
                 &diagnostic);
    uint32_t structured = 0;
    CW_EACH (each, cw_kernel_of(program)->blocks) {
        for (const cw_value *value = (*each)->first; value->next; value = value->next) {
            const cw_shape *shape = &found.shapes[value->id];
            for (uint32_t turn = 0; turn < CW_TRACE_TURNS; turn++) {
                if (!holds(shape, cw_test_samples(&trace, value, turn), trace.thread_count)) {
                    fail_msg("seed %u: the shape of value %u, '%s', is wrong", seed, value->id,
                             cw_op_table[value->op].name);
                }
            }
            structured += !cw_shape_is_uniform(shape) && !cw_shape_is_constant(shape) &&
                          !cw_shape_is_varying(shape);
        }
    }
    return structured;
}

CW_TEST(shapes_are_true_of_what_the_vm_computes)
{
    uint32_t structured = 0;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        cw_arena *arena = cw_arena_create();
        structured += check_drawn_kernel(arena, seed);
        cw_arena_destroy(arena);
    }
    assert_true(structured > 10 * SEEDS);
}

/* The lines define %result. They may use %thread, %y, %global and the uniform %n. */
static void expect_shape(cw_dim3 block, const char *lines, unsigned segment, int64_t stride)
{
    cw_arena *arena = cw_arena_create();
    const char *text = cw_arena_format(arena, "%s%s\nstore.global %%cell, %%result\nreturn",
                                       CW_TEST_KERNEL "%y = i32 special thread_y\n"
                                                      "%block = i32 special block_x\n"
                                                      "%size = i32 special block_size_x\n"
                                                      "%first = i32 mul %block, %size\n"
                                                      "%global = i32 add %first, %thread\n"
                                                      "%n = i32 load.global %buffer\n",
                                       lines);
    cw_program *program;
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_program_parse(arena, "test.ir", text, strlen(text), &program, &diagnostic),
                 &diagnostic);
    analysis found = analyse(program, block, CW_WARP_SIZE, true);
    cw_value_list stores = cw_find_instructions(arena, cw_kernel_of(program), CW_OP_STORE);
    const cw_shape *shape = &found.shapes[cw_source(stores.items[0], 1)->id];
    assert_int_equal(shape->segment, segment);
    assert_true(segment == VARYING || cw_shape_has_stride(shape, stride));
    cw_arena_destroy(arena);
}

static const cw_dim3 row = {256, 1, 1};
static const cw_dim3 tile = {16, 16, 1};

CW_TEST(a_global_index_is_consecutive)
{
    expect_shape(row, "%result = i32 add %global, %n", 32, 1);
    expect_shape(row, "%result = i32 sub %n, %global", 32, -1);
    expect_shape(row, "%wide = i64 extend_s %global\n%result = i64 mul %wide, i64 12", 32, 12);
    expect_shape((cw_dim3){100, 1, 1}, "%result = i64 extend_s %global", 32, 1);
}

CW_TEST(a_warp_number_is_uniform_and_a_lane_number_consecutive)
{
    expect_shape(row, "%result = i32 shr_u %thread, i32 5", 32, 0);
    expect_shape(row, "%result = i32 div_u %global, i32 96", 32, 0);
    expect_shape(row, "%result = i32 and %global, i32 31", 32, 1);
    expect_shape(row, "%low = i1 lt_u %thread, i32 64\n%result = i32 extend_u %low", 32, 0);
}

CW_TEST(each_row_of_a_tile_is_a_segment)
{
    expect_shape(tile, "%start = i32 mul %y, %n\n%result = i32 add %start, %thread", 16, 1);
    expect_shape(tile, "%result = i32 mul %y, %n", 16, 0);
}

CW_TEST(what_may_differ_in_any_way_is_varying)
{
    expect_shape(row, "%result = i32 load.global %cell", VARYING, 0);
    expect_shape(row, "%result = i32 mul %global, %n", VARYING, 0);
    expect_shape(row, "%sum = i32 add %global, %n\n%result = i64 extend_s %sum", VARYING, 0);
}

#define STEPPING_WHILE_BELOW_N(counter)              \
    "jump loop\n"                                    \
    "loop:\n"                                        \
    "%turn = i32 phi entry i32 0, loop %next\n"      \
    "%index = i32 phi entry %global, loop %result\n" \
    "%next = i32 add %turn, i32 1\n"                 \
    "%result = i32 add %index, %n\n"                 \
    "%more = i1 lt_u " counter ", %n\n"              \
    "branch %more, loop, end\n"                      \
    "end:"

CW_TEST(a_stepped_index_stays_consecutive_only_if_lanes_leave_together)
{
    expect_shape(row, STEPPING_WHILE_BELOW_N("%next"), 32, 1);
    expect_shape(row, STEPPING_WHILE_BELOW_N("%result"), VARYING, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_true_of_what_the_vm_computes),
        cmocka_unit_test(a_global_index_is_consecutive),
        cmocka_unit_test(a_warp_number_is_uniform_and_a_lane_number_consecutive),
        cmocka_unit_test(each_row_of_a_tile_is_a_segment),
        cmocka_unit_test(what_may_differ_in_any_way_is_varying),
        cmocka_unit_test(a_stepped_index_stays_consecutive_only_if_lanes_leave_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
