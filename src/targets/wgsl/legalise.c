/* Rewrites the operations that have no form in WGSL, and are not a plain call to the library. */
#include <string.h>

#include "targets/wgsl/translator.h"

cw_value *cw_wgsl_join_words(cw_builder *builder, cw_value *low, cw_value *high)
{
    low = cw_resize(builder, CW_I64, low, false);
    high = cw_binary_constant(builder, CW_OP_SHL, cw_resize(builder, CW_I64, high, false), 32);
    return cw_binary(builder, CW_OP_OR, low, high);
}

cw_value *cw_wgsl_high_word(cw_builder *builder, cw_value *value)
{
    return cw_resize(builder, CW_I32, cw_binary_constant(builder, CW_OP_SHR_U, value, 32), false);
}

/* A narrow integer is kept in a word, with zeros above it. Returns NULL where that is enough. */
static cw_value *widen(cw_builder *builder, const cw_instruction *value)
{
    cw_op op = value->op;
    bool is_arithmetic = op >= CW_OP_ADD && op <= CW_OP_REVERSE_BITS;
    bool is_signed = strstr(cw_op_table[op].name, "_s") != NULL;
    if (!is_arithmetic && op != CW_OP_LT_S && op != CW_OP_LE_S) {
        return NULL;
    }
    unsigned bits = cw_type_bits(cw_source(value, 0)->type);
    if (bits == 1 || bits >= 32 || op == CW_OP_AND || op == CW_OP_OR || op == CW_OP_XOR) {
        return NULL;
    }
    cw_value *a = cw_resize(builder, CW_I32, cw_source(value, 0), is_signed);
    cw_value *result;
    if (value->sources.count == 1) {
        result = cw_unary(builder, op, a);
        result =
            op == CW_OP_POPCOUNT
                ? result
                : cw_binary_constant(builder, op == CW_OP_REVERSE_BITS ? CW_OP_SHR_U : CW_OP_SUB,
                                     result, 32 - bits);
    } else {
        cw_value *b =
            cw_resize(builder, CW_I32, cw_source(value, 1), is_signed && op != CW_OP_SHR_S);
        bool is_high = op == CW_OP_MUL_HIGH_S || op == CW_OP_MUL_HIGH_U;
        result = cw_binary(builder, is_high ? CW_OP_MUL : op, a, b);
        result = is_high ? cw_binary_constant(builder, CW_OP_SHR_U, result, bits) : result;
    }
    return cw_resize(builder, value->type, result, false);
}

static cw_value *lower_match(cw_builder *builder, const cw_instruction *match)
{
    cw_value *members = cw_source(match, 0);
    cw_value *value = cw_source(match, 1);
    if (value->type == CW_I32) {
        return NULL;
    }
    cw_value *low =
        cw_binary(builder, CW_OP_MATCH, members, cw_resize(builder, CW_I32, value, false));
    cw_value *high = cw_binary(builder, CW_OP_MATCH, members, cw_wgsl_high_word(builder, value));
    return cw_binary(builder, CW_OP_AND, low, high);
}

static cw_value *lower_service(cw_builder *builder, const cw_instruction *request)
{
    static const char *const routines[] = {
        [CW_SERVICE_PRINTF] = "print",
        [CW_SERVICE_ASSERT] = "report_assertion",
        [CW_SERVICE_MALLOC] = "allocate",
        [CW_SERVICE_FREE] = "release",
    };
    return cw_call_named(builder, routines[request->attributes.immediate], CW_I64,
                         request->sources.count, request->sources.items);
}

static cw_value *lower(cw_instruction *value)
{
    cw_builder builder = cw_builder_before(value);
    switch (value->op) {
    case CW_OP_SERVICE: return lower_service(&builder, value);
    case CW_OP_CLOCK: return cw_call_named(&builder, "read_clock", CW_I64, 0, NULL);
    case CW_OP_MATCH: return lower_match(&builder, value);
    case CW_OP_TRAP: {
        cw_value *cause = cw_constant(&builder, CW_I32, CW_WGSL_TRAP + value->attributes.immediate);
        cw_call_named(&builder, "report_fault", CW_I1, 1, &cause);
        value->op = CW_OP_EXIT;
        value->attributes.immediate = 0;
        return NULL;
    }
    default: return widen(&builder, value);
    }
}

void cw_wgsl_legalise_operations(cw_wgsl *self)
{
    cw_exit_after_assertions(self->function);
    CW_EACH (block, self->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            cw_value *replacement = lower(instruction);
            if (replacement) {
                cw_replace(instruction, replacement);
            }
        }
    }
    cw_apply_replacements(self->function);
    cw_remove_dead_code(self->function);
}
