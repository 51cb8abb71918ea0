/*
 * Where it can, this interleaves the local memory of a group's lanes in granules as wide as the
 * widest access, so that the same index in all lanes is one vector access. A generic pointer must
 * see plain bytes, so a kernel that makes one gets each thread's memory in one piece.
 */
#include "targets/simd/prepare.h"

static bool is_local(const cw_instruction *instruction)
{
    return cw_op_is(instruction->op, CW_HAS_SPACE) &&
           instruction->attributes.space == CW_SPACE_LOCAL;
}

/* 0 if the memory cannot be interleaved. */
static unsigned find_granule(const cw_function *function)
{
    unsigned granule = 1;
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (is_local(instruction) && !cw_is_access(instruction)) {
                return 0;
            }
            if (is_local(instruction)) {
                granule = CW_MAX(granule, cw_access_size(instruction));
            }
        }
    }
    return granule;
}

static cw_value *interleave(cw_builder *builder, cw_value *offset, uint32_t size, unsigned width,
                            unsigned granule)
{
    cw_value *thread = cw_build_thread_number(builder);
    cw_value *lane = cw_binary_constant(builder, CW_OP_AND, thread, width - 1);
    cw_value *group = cw_binary_constant(builder, CW_OP_AND, thread, 0 - (uint64_t)width);
    cw_value *within = cw_binary_constant(builder, CW_OP_AND, offset, granule - 1);
    cw_value *row = cw_binary_constant(builder, CW_OP_AND, offset, 0 - (uint64_t)granule);
    cw_value *address = cw_binary_constant(builder, CW_OP_MUL, group, size);
    address = cw_binary(builder, CW_OP_ADD, address,
                        cw_binary_constant(builder, CW_OP_MUL, lane, granule));
    address =
        cw_binary(builder, CW_OP_ADD, address, cw_binary_constant(builder, CW_OP_MUL, row, width));
    return cw_binary(builder, CW_OP_ADD, address, within);
}

static cw_value *thread_start(cw_builder *builder, uint32_t size)
{
    return cw_binary_constant(builder, CW_OP_MUL, cw_build_thread_number(builder), size);
}

static void rewrite(cw_instruction *instruction, uint32_t size, unsigned width, unsigned granule)
{
    cw_builder builder = cw_builder_before(instruction);
    cw_value **address = &instruction->sources.items[0];
    if (instruction->op == CW_OP_FROM_GENERIC) {
        cw_value *in_block =
            cw_build(&builder, instruction->op, CW_I32, instruction->attributes, 1, address);
        cw_replace(instruction,
                   cw_binary(&builder, CW_OP_SUB, in_block, thread_start(&builder, size)));
    } else if (granule) {
        *address = interleave(&builder, *address, size, width, granule);
    } else if (instruction->op != CW_OP_IN_SPACE) {
        *address = cw_binary(&builder, CW_OP_ADD, thread_start(&builder, size), *address);
    }
}

void cw_share_local_window(cw_function *function, uint32_t size, unsigned width)
{
    unsigned granule = width > 1 ? find_granule(function) : 0;
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (is_local(instruction)) {
                rewrite(instruction, size, width, granule);
            }
        }
    }
    cw_apply_replacements(function);
}
