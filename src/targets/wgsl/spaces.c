/* Generic addresses. The high word says which memory one is in, and the low word says where. */
#include "targets/wgsl/translator.h"

typedef CW_ARRAY(cw_space) space_list;

static cw_value *is_in(cw_builder *builder, cw_space space, cw_value *address)
{
    return cw_build(builder, CW_OP_IN_SPACE, CW_I1, (cw_attributes){.space = space}, 1, &address);
}

static void move_to_space(cw_instruction *access, cw_space space)
{
    cw_builder builder = cw_builder_before(access);
    access->attributes.space = space;
    access->sources.items[0] =
        cw_convert(&builder, CW_OP_TRUNCATE, cw_address_type(space), cw_source(access, 0));
}

/* Results pass through registers, which are numbered from `first`. */
static void copy_access(cw_builder *builder, const cw_instruction *access, cw_space space,
                        uint32_t first)
{
    cw_value *copy = cw_build(builder, access->op, access->type, access->attributes,
                              access->sources.count, access->sources.items);
    move_to_space(copy, space);
    uint32_t count = access->type == CW_VOID ? 0 : cw_access_components(access);
    cw_value *parts[CW_MAX_COMPONENTS] = {copy};
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        parts[i] = cw_build(builder, CW_OP_COMPONENT, copy->type, (cw_attributes){.immediate = i},
                            1, &copy);
    }
    for (uint32_t i = 0; i < count; i++) {
        cw_set(builder, first + i, parts[i]);
    }
}

static void branch_on_space(cw_function *function, cw_instruction *access, space_list windows)
{
    cw_builder builder = {.block = access->block, .location = access->location};
    cw_block *rest = cw_split_block(access);
    uint32_t first = function->registers.count;
    for (uint32_t i = 0; access->type != CW_VOID && i < cw_access_components(access); i++) {
        cw_add_register(function, access->type);
    }
    CW_EACH (space, windows) {
        if (*space != CW_SPACE_PARAMETER || access->op == CW_OP_LOAD) {
            cw_builder inside = {.block = cw_add_block(function), .location = access->location};
            cw_block *outside = cw_add_block(function);
            cw_branch(&builder, is_in(&builder, *space, cw_source(access, 0)), inside.block,
                      outside);
            copy_access(&inside, access, *space, first);
            cw_jump(&inside, rest);
            builder.block = outside;
        }
    }
    copy_access(&builder, access, CW_SPACE_GLOBAL, first);
    cw_jump(&builder, rest);

    builder = cw_builder_before(access);
    while (access->next->op == CW_OP_COMPONENT) {
        cw_replace(access->next, cw_get(&builder, first + access->next->attributes.immediate));
    }
    if (access->type == CW_VOID) {
        cw_remove(access);
    } else {
        cw_replace(access, cw_get(&builder, first));
    }
}

void cw_wgsl_resolve_spaces(cw_wgsl *self)
{
    const cw_origin *origins = cw_find_origins(self->arena, self->function);
    bool is_exposed[CW_SPACE_COUNT] = {0};
    space_list windows = {0};
    cw_value_list accesses = {0};
    CW_EACH (block, self->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            cw_space space = instruction->attributes.space;
            if (cw_is_access(instruction) && space == CW_SPACE_GENERIC) {
                CW_PUSH(self->arena, accesses, instruction);
            } else if (instruction->op == CW_OP_TO_GENERIC && !is_exposed[space]) {
                is_exposed[space] = true;
                CW_PUSH(self->arena, windows, space);
            }
        }
    }
    /* From the last, so that each split of a block moves little. */
    while (accesses.count) {
        cw_instruction *access = CW_POP(accesses);
        cw_origin origin = origins[cw_source(access, 0)->id];
        if (origin.kind == CW_ORIGIN_WINDOW &&
            (origin.detail != CW_SPACE_PARAMETER || access->op == CW_OP_LOAD)) {
            move_to_space(access, (cw_space)origin.detail);
        } else if (origin.kind == CW_ORIGIN_PARAMETER || origin.kind == CW_ORIGIN_VARIABLE ||
                   !windows.count) {
            move_to_space(access, CW_SPACE_GLOBAL);
        } else {
            branch_on_space(self->function, access, windows);
        }
    }
    cw_apply_replacements(self->function);
    cw_promote_registers(self->function);
}

static cw_value *test_space(cw_builder *builder, cw_space space, cw_value *address)
{
    if (space == CW_SPACE_GLOBAL) {
        cw_value *is_shared = test_space(builder, CW_SPACE_SHARED, address);
        cw_value *is_local = test_space(builder, CW_SPACE_LOCAL, address);
        return cw_not(builder, cw_binary(builder, CW_OP_OR, is_shared, is_local));
    }
    if (space != CW_SPACE_CONSTANT) {
        return cw_binary_constant(builder, CW_OP_EQ, cw_wgsl_high_word(builder, address),
                                  CW_WGSL_WINDOW_TAG + space);
    }
    cw_value *low = cw_wgsl_launch_word(builder, CW_WGSL_CONSTANTS);
    cw_value *begin = cw_wgsl_join_words(builder, low, cw_wgsl_launch_word(builder, CW_WGSL_SPACE));
    cw_value *size = cw_wgsl_launch_word(builder, CW_WGSL_CONSTANTS_SIZE);
    size = cw_resize(builder, CW_I64, size, false);
    return cw_binary(builder, CW_OP_LT_U, cw_binary(builder, CW_OP_SUB, address, begin), size);
}

static cw_value *lower(cw_instruction *value)
{
    cw_builder builder = cw_builder_before(value);
    cw_space space = value->attributes.space;
    switch (value->op) {
    case CW_OP_TO_GENERIC:
        return cw_wgsl_join_words(&builder, cw_source(value, 0),
                                  cw_constant(&builder, CW_I32, CW_WGSL_WINDOW_TAG + space));
    case CW_OP_FROM_GENERIC: return cw_resize(&builder, CW_I32, cw_source(value, 0), false);
    case CW_OP_IN_SPACE: return test_space(&builder, space, cw_source(value, 0));
    default: return NULL;
    }
}

void cw_wgsl_lower_spaces(cw_wgsl *self)
{
    CW_EACH (block, self->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            cw_value *replacement = lower(instruction);
            if (replacement) {
                cw_replace(instruction, replacement);
            }
        }
    }
    cw_apply_replacements(self->function);
}
