/* Loads and stores of vectors, as ones of other pieces. */
#include <assert.h>

#include "ir/floats.h"
#include "passes/passes.h"

enum { MAX_PIECES = 8 };

/* Regroups the bits of some values, the lowest first, into `count` values of another type. */
static void regroup(cw_builder *builder, cw_value *const *from, cw_type type, uint32_t count,
                    cw_value **to)
{
    assert(from[0]);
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

/* Moves the pieces, `step` at a time. A load fills them in. */
static void move_pieces(cw_builder *builder, const cw_instruction *access, cw_type type,
                        uint32_t count, uint32_t step, cw_value **pieces)
{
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

void cw_reshape_access(cw_instruction *access, cw_type type, bool keeps_together)
{
    cw_builder builder = cw_builder_before(access);
    uint32_t size = cw_access_size(access);
    cw_type own = cw_access_type(access);
    uint32_t count = size / cw_type_size(type);
    uint32_t step = keeps_together ? CW_MIN(count, CW_MAX_COMPONENTS) : 1;
    assert(count > 0 && count <= MAX_PIECES);
    cw_value *pieces[MAX_PIECES] = {0};
    if (access->op == CW_OP_STORE) {
        regroup(&builder, access->sources.items + 1, type, count, pieces);
        move_pieces(&builder, access, type, count, step, pieces);
        cw_remove(access);
        return;
    }
    cw_value *parts[CW_MAX_COMPONENTS] = {0};
    move_pieces(&builder, access, type, count, step, pieces);
    regroup(&builder, pieces, own, cw_access_components(access), parts);
    while (access->next->op == CW_OP_COMPONENT) {
        cw_replace(access->next, parts[access->next->attributes.immediate]);
    }
    cw_replace(access, parts[0]);
}
