/* Takes vectors apart or packs them into words, and expands the atomics that WGSL lacks. */
#include "ir/floats.h"
#include "targets/wgsl/translator.h"

enum { WORD = 4, MAX_PIECES = 8 };

static bool is_native_atomic(const cw_instruction *atomic)
{
    cw_combine combine = atomic->attributes.combine;
    return atomic->type == CW_I32 && combine != CW_COMBINE_MIN_S && combine != CW_COMBINE_MAX_S &&
           combine <= CW_COMBINE_EXCHANGE;
}

/* Regroups the bits of some values, the lowest first, into `count` values of another type. */
static void regroup(cw_builder *builder, cw_value *const *from, cw_type type, uint32_t count,
                    cw_value **to)
{
    unsigned from_bits = cw_type_bits(from[0]->type);
    unsigned bits = cw_type_bits(type);
    cw_type integer = cw_integer_type(bits);
    for (uint32_t i = 0; i < count; i++) {
        cw_value *result = NULL;
        for (uint32_t at = i * bits; at < (i + 1) * bits; at += from_bits) {
            cw_value *part = cw_bits_of(builder, from[at / from_bits]);
            part = cw_binary_constant(builder, CW_OP_SHR_U, part, at % from_bits);
            part = cw_binary_constant(builder, CW_OP_SHL, cw_resize(builder, integer, part, false),
                                      at % bits);
            result = result ? cw_binary(builder, CW_OP_OR, result, part) : part;
        }
        to[i] = cw_bitcast(builder, type, result);
    }
}

/* Moves the pieces one by one, or else together. A load fills them in. */
static void move_pieces(cw_builder *builder, const cw_instruction *access, cw_type type,
                        uint32_t count, cw_value **pieces)
{
    uint32_t step = cw_wgsl_is_locked(access) ? CW_MIN(count, CW_MAX_COMPONENTS) : 1;
    bool is_load = access->op == CW_OP_LOAD;
    cw_attributes attributes = access->attributes;
    attributes.immediate = is_load ? step : 0;
    for (uint32_t first = 0; first < count; first += step) {
        cw_value *address = cw_binary_constant(builder, CW_OP_ADD, cw_source(access, 0),
                                               (uint64_t)first * cw_type_size(type));
        cw_value *part =
            cw_build(builder, access->op, is_load ? type : CW_VOID, attributes, 1, &address);
        for (uint32_t i = 0; i < step; i++) {
            if (!is_load) {
                cw_add_source(part, pieces[first + i]);
            } else {
                pieces[first + i] = step == 1 ? part
                                              : cw_build(builder, CW_OP_COMPONENT, type,
                                                         (cw_attributes){.immediate = i}, 1, &part);
            }
        }
    }
}

static void reshape(cw_instruction *access)
{
    cw_builder builder = cw_builder_before(access);
    uint32_t size = cw_access_size(access);
    cw_type own = cw_access_type(access);
    cw_type type = cw_type_size(own) < WORD || cw_wgsl_is_locked(access)
                       ? cw_integer_type(8 * CW_MIN(size, WORD))
                       : own;
    uint32_t count = size / cw_type_size(type);
    cw_value *pieces[MAX_PIECES] = {0};
    if (access->op == CW_OP_STORE) {
        regroup(&builder, access->sources.items + 1, type, count, pieces);
        move_pieces(&builder, access, type, count, pieces);
        cw_remove(access);
        return;
    }
    cw_value *parts[CW_MAX_COMPONENTS] = {0};
    move_pieces(&builder, access, type, count, pieces);
    regroup(&builder, pieces, own, cw_access_components(access), parts);
    while (access->next->op == CW_OP_COMPONENT) {
        cw_replace(access->next, parts[access->next->attributes.immediate]);
    }
    cw_replace(access, parts[0]);
}

/* No other thread can see local memory. */
static void swap_plainly(cw_instruction *swap)
{
    cw_builder builder = cw_builder_before(swap);
    cw_value *old = cw_load(&builder, CW_SPACE_LOCAL, swap->type, cw_source(swap, 0));
    cw_value *matches = cw_binary(&builder, CW_OP_EQ, old, cw_source(swap, 1));
    cw_store(&builder, CW_SPACE_LOCAL, cw_source(swap, 0),
             cw_select(&builder, matches, cw_source(swap, 2), old));
    cw_replace(swap, old);
}

void cw_wgsl_legalise_accesses(cw_wgsl *self)
{
    cw_value_list found = cw_find_instructions(self->arena, self->function, CW_OP_ATOMIC);
    while (found.count) {
        cw_instruction *atomic = CW_POP(found);
        if (!is_native_atomic(atomic) || atomic->attributes.space == CW_SPACE_LOCAL) {
            cw_expand_atomic(atomic);
        }
    }
    CW_EACH (block, self->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (cw_is_access(instruction)) {
                CW_PUSH(self->arena, found, instruction);
            }
        }
    }
    CW_EACH (access, found) {
        if ((*access)->op != CW_OP_COMPARE_SWAP) {
            if (cw_access_components(*access) > 1 || cw_wgsl_is_locked(*access)) {
                reshape(*access);
            }
        } else if ((*access)->attributes.space == CW_SPACE_LOCAL) {
            swap_plainly(*access);
        }
    }
    cw_apply_replacements(self->function);
    cw_sort_blocks(self->function);
}
