#include "targets/simd/prepare.h"

cw_value *cw_build_thread_number(cw_builder *builder)
{
    cw_value *warp = cw_leaf(builder, CW_OP_SPECIAL, CW_I32, CW_SPECIAL_WARP);
    cw_value *first = cw_binary_constant(builder, CW_OP_MUL, warp, CW_WARP_SIZE);
    return cw_binary(builder, CW_OP_ADD, first,
                     cw_leaf(builder, CW_OP_SPECIAL, CW_I32, CW_SPECIAL_LANE));
}

static cw_value *build_thread_index(cw_builder *builder, const uint32_t block[3], unsigned axis)
{
    uint64_t before = 1;
    uint64_t after = 1;
    for (unsigned other = 0; other < 3; other++) {
        before *= other < axis ? block[other] : 1;
        after *= other > axis ? block[other] : 1;
    }
    if (block[axis] == 1) {
        return cw_constant(builder, CW_I32, 0);
    }
    cw_value *index =
        cw_binary_constant(builder, CW_OP_DIV_U, cw_build_thread_number(builder), before);
    /* The last axis runs on into the idle lanes of a partial warp, which keeps it consecutive. */
    return after == 1 ? index : cw_binary_constant(builder, CW_OP_REM_U, index, block[axis]);
}

static cw_value *read_block_size(cw_builder *builder, const cw_simd_options *options, unsigned axis)
{
    if (options->openness == CW_BLOCK_FIXED) {
        return cw_constant(builder, CW_I32, options->block[axis]);
    }
    /* The mask tells the analyses what is known. */
    uint32_t step = axis == 0 && options->openness == CW_BLOCK_REGULAR ? CW_REGULAR_ROW : 1;
    return cw_binary_constant(
        builder, CW_OP_AND, cw_leaf(builder, CW_OP_SPECIAL, CW_I32, CW_SPECIAL_BLOCK_SIZE_X + axis),
        (2 * CW_MAX_BLOCK_THREADS) - step);
}

/* By a reciprocal, which LLVM moves out of the loop over the groups. It is exact for a thread's
 * number. */
static cw_value *divide_by_size(cw_builder *builder, cw_value *number, cw_value *size)
{
    enum { SHIFT = 20 };
    cw_value *inverse =
        cw_binary(builder, CW_OP_FDIV, cw_float_constant(builder, CW_F32, 1 << SHIFT),
                  cw_convert(builder, CW_OP_S_TO_FLOAT, CW_F32, size));
    inverse = cw_binary_constant(builder, CW_OP_ADD,
                                 cw_convert(builder, CW_OP_FLOAT_TO_S, CW_I32, inverse), 1);
    return cw_binary_constant(builder, CW_OP_SHR_U, cw_binary(builder, CW_OP_MUL, number, inverse),
                              SHIFT);
}

static cw_value *build_open_index(cw_builder *builder, const cw_simd_options *options,
                                  unsigned axis)
{
    uint32_t step = options->openness == CW_BLOCK_REGULAR ? CW_REGULAR_ROW : 1;
    cw_value *number = cw_build_thread_number(builder);
    cw_value *rest = cw_binary_constant(builder, CW_OP_AND, number, CW_MAX_BLOCK_THREADS - step);
    for (unsigned inner = 0; inner < axis; inner++) {
        rest = divide_by_size(builder, rest, read_block_size(builder, options, inner));
    }
    if (axis < 2) {
        cw_value *size = read_block_size(builder, options, axis);
        rest = cw_binary(builder, CW_OP_SUB, rest,
                         cw_binary(builder, CW_OP_MUL, divide_by_size(builder, rest, size), size));
    }
    step = axis == 0 ? step : 1;
    rest = cw_binary_constant(builder, CW_OP_AND, rest, CW_MAX_BLOCK_THREADS - step);
    return cw_binary(builder, CW_OP_ADD, rest,
                     cw_binary_constant(builder, CW_OP_AND, number, step - 1));
}

static uint32_t last_warp(const cw_simd_options *options)
{
    return (cw_thread_count(options) - 1) / CW_WARP_SIZE;
}

void cw_specialise_for_block(cw_function *function, const cw_simd_options *options)
{
    cw_value_list reads = cw_find_instructions(function->program->arena, function, CW_OP_SPECIAL);
    CW_EACH (read, reads) {
        cw_builder builder = cw_builder_before(*read);
        unsigned special = (unsigned)(*read)->attributes.immediate;
        if (special <= CW_SPECIAL_THREAD_Z) {
            cw_replace(*read, options->openness
                                  ? build_open_index(&builder, options, special)
                                  : build_thread_index(&builder, options->block, special));
        } else if (special >= CW_SPECIAL_BLOCK_SIZE_X && special <= CW_SPECIAL_BLOCK_SIZE_Z) {
            cw_replace(*read,
                       read_block_size(&builder, options, special - CW_SPECIAL_BLOCK_SIZE_X));
        }
    }
    cw_apply_replacements(function);
    if (last_warp(options) == 0) {
        reads = cw_find_instructions(function->program->arena, function, CW_OP_SPECIAL);
        CW_EACH (read, reads) {
            if ((*read)->attributes.immediate == CW_SPECIAL_WARP) {
                (*read)->op = CW_OP_CONSTANT;
                (*read)->attributes.immediate = 0;
            }
        }
    }
}

cw_special_limits cw_limits_for_block(const cw_simd_options *options)
{
    return (cw_special_limits){{
        [CW_SPECIAL_LANE] = CW_WARP_SIZE - 1,
        [CW_SPECIAL_WARP] = last_warp(options),
        [CW_SPECIAL_BLOCK_X] = options->max_grid_x - 1,
        [CW_SPECIAL_BLOCK_Y] = UINT16_MAX - 1,
        [CW_SPECIAL_BLOCK_Z] = UINT16_MAX - 1,
        [CW_SPECIAL_GRID_SIZE_X] = options->max_grid_x,
        [CW_SPECIAL_GRID_SIZE_Y] = UINT16_MAX,
        [CW_SPECIAL_GRID_SIZE_Z] = UINT16_MAX,
    }};
}

/* A bit for each word of the parameters that the load reads as an integer, if it does. */
static uint32_t words_read(const cw_value *load)
{
    const cw_value *address = cw_source(load, 0);
    uint64_t offset = address->attributes.immediate;
    uint64_t end = offset + cw_type_size(load->type);
    if (load->attributes.space != CW_SPACE_PARAMETER ||
        (load->type != CW_I32 && load->type != CW_I64) || !cw_is_constant(address) ||
        offset % cw_type_size(load->type) ||
        end > CW_MIN(load->block->function->program->parameter_size,
                     sizeof((cw_fixed_words){0}.values))) {
        return 0;
    }
    return (load->type == CW_I64 ? 3U : 1U) << offset / sizeof(uint32_t);
}

void cw_fix_arguments(cw_function *function, const cw_fixed_words *fixed, cw_simd_layout *layout)
{
    cw_value_list loads = cw_find_instructions(function->program->arena, function, CW_OP_LOAD);
    CW_EACH (load, loads) {
        uint32_t words = words_read(*load);
        if (!words) {
            continue;
        }
        unsigned first = cw_trailing_zeros(words);
        bool is_wide = (*load)->type == CW_I64;
        *(is_wide ? &layout->wide_integers : &layout->narrow_integers) |= UINT32_C(1) << first;
        if ((words & ~fixed->mask) == 0) {
            cw_builder builder = cw_builder_before(*load);
            uint64_t high = is_wide ? fixed->values[first + 1] : 0;
            cw_replace(*load,
                       cw_constant(&builder, (*load)->type, high << 32 | fixed->values[first]));
        }
    }
    cw_apply_replacements(function);
}
