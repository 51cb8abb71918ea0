#include "passes/expand.h"

#include "ir/builder.h"
#include "ir/edit.h"
#include "passes/expand_rounding.h"

enum { WORD_BYTES = 4, SELECT_HIGH_WORD = 4, SELECT_SIGN = 8 };

/* The terms start as NULL. */
static cw_value *accumulate(cw_builder *builder, cw_op op, cw_value *terms, cw_value *term)
{
    return terms ? cw_binary(builder, op, terms, term) : term;
}

static cw_value *byte_of(cw_builder *builder, cw_value *word, unsigned index, bool is_signed)
{
    cw_value *top = cw_binary_constant(builder, CW_OP_SHL, word, 24 - (8 * index));
    return cw_binary_constant(builder, is_signed ? CW_OP_SHR_S : CW_OP_SHR_U, top, 24);
}

static cw_value *expand_dot4(cw_builder *builder, const cw_instruction *dot)
{
    uint64_t signs = dot->attributes.immediate;
    cw_value *sum = NULL;
    for (unsigned i = 0; i < WORD_BYTES; i++) {
        cw_value *a = byte_of(builder, cw_source(dot, 0), i, signs & CW_DOT_FIRST_SIGNED);
        cw_value *b = byte_of(builder, cw_source(dot, 1), i, signs & CW_DOT_SECOND_SIGNED);
        sum = accumulate(builder, CW_OP_ADD, sum, cw_binary(builder, CW_OP_MUL, a, b));
    }
    return cw_binary(builder, CW_OP_ADD, sum, cw_source(dot, 2));
}

/* Where a byte of a permutation comes from. Bytes that travel alike share a shift and a mask. */
typedef struct {
    cw_value *word;
    int distance; /* in bits, to the left */
    bool spreads_sign;
} byte_route;

static byte_route route_of(const cw_instruction *permute, unsigned index)
{
    unsigned choice = (unsigned)cw_source(permute, 2)->attributes.immediate >> (4 * index);
    bool spreads_sign = choice & SELECT_SIGN;
    int target = spreads_sign ? WORD_BYTES - 1 : (int)index;
    return (byte_route){cw_source(permute, choice & SELECT_HIGH_WORD ? 1 : 0),
                        8 * (target - (int)(choice % WORD_BYTES)), spreads_sign};
}

static bool same_route(byte_route a, byte_route b)
{
    return a.word == b.word && a.distance == b.distance && a.spreads_sign == b.spreads_sign;
}

static cw_value *follow_route(cw_builder *builder, byte_route route)
{
    cw_value *moved = route.distance < 0
                          ? cw_binary_constant(builder, CW_OP_SHR_U, route.word, -route.distance)
                          : cw_binary_constant(builder, CW_OP_SHL, route.word, route.distance);
    return route.spreads_sign ? cw_binary_constant(builder, CW_OP_SHR_S, moved, 31) : moved;
}

static cw_value *expand_constant_permute(cw_builder *builder, const cw_instruction *permute)
{
    cw_value *result = NULL;
    uint32_t done = 0;
    for (unsigned first = 0; first < WORD_BYTES; first++) {
        byte_route route = route_of(permute, first);
        uint32_t mask = 0;
        for (unsigned i = 0; i < WORD_BYTES; i++) {
            mask |= same_route(route, route_of(permute, i)) ? 0xffU << (8 * i) : 0;
        }
        if (!(done & mask)) {
            cw_value *bytes =
                cw_binary_constant(builder, CW_OP_AND, follow_route(builder, route), mask);
            result = accumulate(builder, CW_OP_OR, result, bytes);
            done |= mask;
        }
    }
    return result;
}

static cw_value *has_bit(cw_builder *builder, cw_value *word, unsigned bit)
{
    return cw_binary_constant(builder, CW_OP_NE, cw_binary_constant(builder, CW_OP_AND, word, bit),
                              0);
}

static cw_value *expand_permute(cw_builder *builder, const cw_instruction *permute)
{
    if (cw_is_constant(cw_source(permute, 2))) {
        return expand_constant_permute(builder, permute);
    }
    cw_value *result = NULL;
    for (uint64_t i = 0; i < WORD_BYTES; i++) {
        cw_value *choice = cw_binary_constant(builder, CW_OP_SHR_U, cw_source(permute, 2), 4 * i);
        cw_value *word = cw_select(builder, has_bit(builder, choice, SELECT_HIGH_WORD),
                                   cw_source(permute, 1), cw_source(permute, 0));
        cw_value *index = cw_binary_constant(builder, CW_OP_AND, choice, WORD_BYTES - 1);
        cw_value *low =
            cw_binary(builder, CW_OP_SHR_U, word, cw_binary_constant(builder, CW_OP_SHL, index, 3));
        cw_value *sign =
            cw_binary_constant(builder, CW_OP_SHR_S, byte_of(builder, low, 0, true), 7);
        cw_value *byte = cw_select(builder, has_bit(builder, choice, SELECT_SIGN), sign, low);
        byte = cw_binary_constant(builder, CW_OP_AND, byte, UINT8_MAX);
        result = accumulate(builder, CW_OP_OR, result,
                            cw_binary_constant(builder, CW_OP_SHL, byte, 8 * i));
    }
    return result;
}

/* Returns NULL if the instruction can stay. */
static cw_value *expand(cw_instruction *instruction, unsigned kept)
{
    cw_builder builder = cw_builder_before(instruction);
    switch (instruction->op) {
    case CW_OP_PERMUTE_BYTES: return expand_permute(&builder, instruction);
    case CW_OP_DOT4: return kept & CW_KEEP_DOT4 ? NULL : expand_dot4(&builder, instruction);
    case CW_OP_FROUND: return NULL;
    default:
        return (kept & CW_KEEP_ROUNDING) || instruction->attributes.rounding == CW_ROUND_NEAREST
                   ? NULL
                   : cw_expand_rounding(&builder, instruction);
    }
}

void cw_expand_operations(cw_function *function, unsigned kept)
{
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            cw_value *expansion = expand(instruction, kept);
            if (expansion) {
                cw_replace(instruction, expansion);
            }
        }
    }
    cw_apply_replacements(function);
}
