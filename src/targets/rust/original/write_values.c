/* Arithmetic, comparisons and conversions. */
#include <ctype.h>
#include <string.h>

#include "targets/rust/original/writer.h"

#define TEXT(...) CW_WRITE(self, __VA_ARGS__)

typedef struct {
    const char *sign;
    cw_binding binding;
    const char *method;  /* for where the sign could panic */
    const char *swapped; /* of a comparison */
    const char *negated;
    const char *negated_swapped;
} operator_rule;

#define LESS {"<", CW_BINDS_COMPARISON, NULL, ">", ">=", "<="}
#define AT_MOST {"<=", CW_BINDS_COMPARISON, NULL, ">=", ">", "<"}
#define EQUAL {"==", CW_BINDS_COMPARISON, NULL, "==", "!=", "!="}
#define UNEQUAL {"!=", CW_BINDS_COMPARISON, NULL, "!=", "==", "=="}
#define OPERATOR(sign_, binding_, method_) \
    {.sign = (sign_), .binding = CW_BINDS_##binding_, .method = (method_)}

static const operator_rule operators[CW_OP_COUNT] = {
    [CW_OP_ADD] = OPERATOR("+", SUM, "wrapping_add"),
    [CW_OP_SUB] = OPERATOR("-", SUM, "wrapping_sub"),
    [CW_OP_MUL] = OPERATOR("*", PRODUCT, "wrapping_mul"),
    [CW_OP_DIV_S] = OPERATOR("/", PRODUCT, NULL),
    [CW_OP_DIV_U] = OPERATOR("/", PRODUCT, NULL),
    [CW_OP_REM_S] = OPERATOR("%", PRODUCT, NULL),
    [CW_OP_REM_U] = OPERATOR("%", PRODUCT, NULL),
    [CW_OP_AND] = OPERATOR("&", BITS, NULL),
    [CW_OP_OR] = OPERATOR("|", BITS, NULL),
    [CW_OP_XOR] = OPERATOR("^", BITS, NULL),
    [CW_OP_SHL] = OPERATOR("<<", BITS, "unbounded_shl"),
    [CW_OP_SHR_S] = OPERATOR(">>", BITS, "unbounded_shr"),
    [CW_OP_SHR_U] = OPERATOR(">>", BITS, "unbounded_shr"),
    [CW_OP_FADD] = OPERATOR("+", SUM, NULL),
    [CW_OP_FSUB] = OPERATOR("-", SUM, NULL),
    [CW_OP_FMUL] = OPERATOR("*", PRODUCT, NULL),
    [CW_OP_FDIV] = OPERATOR("/", PRODUCT, NULL),
    [CW_OP_EQ] = EQUAL,
    [CW_OP_FEQ] = EQUAL,
    [CW_OP_NE] = UNEQUAL,
    [CW_OP_FNE] = UNEQUAL,
    [CW_OP_LT_S] = LESS,
    [CW_OP_LT_U] = LESS,
    [CW_OP_FLT] = LESS,
    [CW_OP_LE_S] = AT_MOST,
    [CW_OP_LE_U] = AT_MOST,
    [CW_OP_FLE] = AT_MOST,
};

static const cw_source_type *type_of(const cw_writer *self, const cw_value *value)
{
    return cw_source_type_of(self->routine, value);
}

static bool is_inline(const cw_writer *self, const cw_value *value)
{
    return cw_fact_of(self->routine, value)->is_inline;
}

static bool is_shift(const cw_value *value)
{
    return value->op == CW_OP_SHL || value->op == CW_OP_SHR_S || value->op == CW_OP_SHR_U;
}

static bool has_bits(const cw_value *value, uint64_t bits)
{
    return cw_is_constant(value) &&
           value->attributes.immediate == (bits & cw_low_bits(cw_type_bits(value->type)));
}

static bool is_not(const cw_value *value)
{
    return value->op == CW_OP_XOR && has_bits(cw_source(value, 1), UINT64_MAX);
}

static bool is_minus(const cw_value *value)
{
    return value->op == CW_OP_SUB && has_bits(cw_source(value, 0), 0);
}

const char *cw_operator_of(cw_writer *self, const cw_value *value)
{
    const operator_rule *rule = &operators[value->op];
    const cw_source_note *note = cw_noted(self->routine, value);
    if (!rule->sign || rule->swapped || note->role || note->is_lazy || is_not(value) ||
        is_minus(value)) {
        return NULL;
    }
    const cw_value *count = cw_source(value, 1);
    bool is_safe = is_shift(value) ? cw_is_constant(count) &&
                                         count->attributes.immediate < cw_type_bits(value->type)
                                   : !rule->method || note->cannot_wrap;
    return is_safe ? rule->sign : NULL;
}

bool cw_is_untyped(cw_writer *self, const cw_value *value)
{
    const cw_source_type *type = type_of(self, value);
    if (!is_inline(self, value) || type->kind == CW_KIND_BOOL) {
        return false;
    }
    if (cw_is_constant(value)) {
        return type->kind != CW_KIND_STRUCTURE;
    }
    bool chooses = value->op == CW_OP_SELECT;
    if (!chooses && value->op != CW_OP_FNEG && !is_not(value) && !cw_operator_of(self, value)) {
        return false;
    }
    return cw_is_untyped(self, cw_source(value, chooses)) &&
           cw_is_untyped(self, CW_LAST(value->sources));
}

static cw_phrase cast(cw_writer *self, cw_phrase phrase, const cw_source_type *type)
{
    return (cw_phrase){
        TEXT("%s as %s", cw_enclose(self, phrase, CW_BINDS_CAST), cw_write_type(self, type)),
        .binding = CW_BINDS_CAST};
}

/* After a type, `<` would open its arguments. */
static bool ends_in_cast(const char *text)
{
    const char *word = text + strlen(text);
    while (word > text && isalnum(word[-1])) {
        word--;
    }
    return word - text > 4 && strncmp(word - 4, " as ", 4) == 0;
}

static cw_phrase join(const cw_writer *self, cw_phrase left, const char *sign, cw_phrase right,
                      cw_binding binding)
{
    bool repeats =
        left.sign && !sign[1] && strcmp(left.sign, sign) == 0 && binding == CW_BINDS_BITS;
    bool chains = binding != CW_BINDS_BITS && binding != CW_BINDS_COMPARISON;
    cw_binding limit = binding == CW_BINDS_BITS ? CW_BINDS_CAST : binding - 1;
    const char *first = cw_enclose(self, left, chains || repeats ? binding : limit);
    first = *sign == '<' && sign[1] != '=' && ends_in_cast(first) ? TEXT("(%s)", first) : first;
    bool is_logic = binding >= CW_BINDS_AND;
    return (cw_phrase){
        TEXT("%s %s %s", first, sign, cw_enclose(self, right, is_logic ? binding : limit)), binding,
        sign};
}

/* Comparisons */

static cw_phrase write_compared(cw_writer *self, const cw_value *comparison, uint32_t index,
                                bool shows_type)
{
    const cw_value *value = cw_source(comparison, index);
    const cw_source_type *type = cw_operand_type(self->routine, comparison);
    if (type->kind == CW_KIND_POINTER) {
        cw_phrase pointer = cw_use_value(self, value, type_of(self, value), true);
        return cw_primary(TEXT("%s.address()", cw_enclose(self, pointer, CW_BINDS_PRIMARY)));
    }
    const char *limit = cw_rust_deciding_limit(self->arena, comparison, index);
    return limit ? cw_primary(limit) : cw_use_value(self, value, type, shows_type);
}

static cw_phrase negate(const cw_writer *self, cw_phrase phrase)
{
    return (cw_phrase){TEXT("!%s", cw_enclose(self, phrase, CW_BINDS_UNARY)),
                       .binding = CW_BINDS_UNARY};
}

static cw_phrase write_comparison(cw_writer *self, const cw_value *value, bool is_negated)
{
    const operator_rule *rule = &operators[value->op];
    const cw_value *first = cw_source(value, 0);
    bool is_equality = value->op == CW_OP_EQ || value->op == CW_OP_NE;
    if (is_equality && has_bits(cw_source(value, 1), 0)) {
        bool tests_zero = (value->op == CW_OP_EQ) != is_negated;
        if (type_of(self, first)->kind == CW_KIND_POINTER) {
            cw_phrase pointer = cw_use_value(self, first, type_of(self, first), true);
            cw_phrase test =
                cw_primary(TEXT("%s.is_null()", cw_enclose(self, pointer, CW_BINDS_PRIMARY)));
            return tests_zero ? test : negate(self, test);
        }
        return cw_write_truth(self, first, tests_zero);
    }
    if (is_negated && (value->op == CW_OP_FLT || value->op == CW_OP_FLE)) {
        return negate(self, write_comparison(self, value, false));
    }
    bool is_swapped = cw_noted(self->routine, value)->is_swapped;
    const char *sign = is_negated ? (is_swapped ? rule->negated_swapped : rule->negated)
                                  : (is_swapped ? rule->swapped : rule->sign);
    cw_phrase left =
        write_compared(self, value, is_swapped, cw_is_untyped(self, cw_source(value, !is_swapped)));
    return join(self, left, sign, write_compared(self, value, !is_swapped, false), rule->binding);
}

cw_phrase cw_write_truth(cw_writer *self, const cw_value *value, bool is_negated)
{
    const cw_source_type *type = type_of(self, value);
    bool is_here = is_inline(self, value);
    if (is_here && operators[value->op].swapped) {
        return write_comparison(self, value, is_negated);
    }
    if (is_here && is_not(value) && type->kind == CW_KIND_BOOL) {
        return cw_write_truth(self, cw_source(value, 0), !is_negated);
    }
    bool only_converts = value->op == CW_OP_EXTEND_U || value->op == CW_OP_EXTEND_S ||
                         (value->op == CW_OP_TRUNCATE && type->kind == CW_KIND_BOOL);
    if (is_here && only_converts) {
        return cw_write_truth(self, cw_source(value, 0), is_negated);
    }
    cw_phrase own =
        is_here && value->op == CW_OP_CALL ? cw_write_test_call(self, value) : (cw_phrase){0};
    bool is_number = !own.text && type->kind != CW_KIND_BOOL;
    own = own.text ? own : cw_use_value(self, value, type, true);
    if (is_number) {
        return join(self, own, is_negated ? "==" : "!=", cw_primary("0"), CW_BINDS_COMPARISON);
    }
    return is_negated ? negate(self, own) : own;
}

/* All the rest */

cw_phrase cw_write_second(cw_writer *self, const cw_value *value)
{
    const cw_value *second = cw_source(value, 1);
    uint64_t bits = second->attributes.immediate;
    bool is_mask = operators[value->op].binding == CW_BINDS_BITS && !is_shift(value) &&
                   cw_is_constant(second) &&
                   cw_sign_extend(bits, cw_type_bits(second->type)) > CW_WARP_SIZE;
    return is_mask ? cw_primary(TEXT("0x%jx", (uintmax_t)bits))
                   : cw_use_value(self, second, type_of(self, value), false);
}

static cw_phrase write_operator(cw_writer *self, const cw_value *value, const cw_source_type *type,
                                bool shows_type)
{
    const operator_rule *rule = &operators[value->op];
    const cw_value *first = cw_source(value, 0);
    const cw_value *second = cw_source(value, 1);
    if (cw_noted(self->routine, value)->is_lazy) {
        bool is_or = value->op == CW_OP_OR;
        cw_phrase left = cw_write_truth(self, first, false);
        return join(self, left, is_or ? "||" : "&&", cw_write_truth(self, second, false),
                    is_or ? CW_BINDS_OR : CW_BINDS_AND);
    }
    if (is_not(value)) {
        return type->kind == CW_KIND_BOOL
                   ? cw_write_truth(self, first, true)
                   : negate(self, cw_use_value(self, first, type, shows_type));
    }
    if (is_minus(value)) {
        cw_phrase own = cw_use_value(self, second, type, true);
        return cw_noted(self->routine, value)->cannot_wrap
                   ? (cw_phrase){TEXT("-%s", cw_enclose(self, own, CW_BINDS_PRIMARY)),
                                 .binding = CW_BINDS_UNARY}
                   : cw_primary(TEXT("%s.wrapping_neg()", cw_enclose(self, own, CW_BINDS_PRIMARY)));
    }
    const char *sign = cw_operator_of(self, value);
    cw_phrase left =
        cw_use_value(self, first, type, !sign || (shows_type && cw_is_untyped(self, second)));
    if (sign) {
        return join(self, left, sign, cw_write_second(self, value), rule->binding);
    }
    if (is_shift(value)) {
        bool is_extended = is_inline(self, second) && second->op == CW_OP_EXTEND_U;
        second =
            is_extended && cw_source(second, 0)->type == CW_I32 ? cw_source(second, 0) : second;
        type = cw_scalar_type(self->routine->imported, CW_KIND_UNSIGNED, sizeof(uint32_t));
    }
    return cw_primary(TEXT("%s.%s(%s)", cw_enclose(self, left, CW_BINDS_PRIMARY), rule->method,
                           cw_use_value(self, second, type, false).text));
}

static cw_phrase write_choice(cw_writer *self, const cw_value *value, const cw_source_type *type,
                              bool shows_type)
{
    const cw_value *other = cw_source(value, 2);
    const char *test = cw_write_truth(self, cw_source(value, 0), false).text;
    const char *first =
        cw_use_value(self, cw_source(value, 1), type, shows_type && cw_is_untyped(self, other))
            .text;
    const char *second = cw_use_value(self, other, type, false).text;
    bool is_chain = other->op == CW_OP_SELECT && strncmp(second, "if ", 3) == 0;
    return (cw_phrase){
        TEXT(is_chain ? "if %s { %s } else %s" : "if %s { %s } else { %s }", test, first, second),
        .binding = CW_BINDS_LOOSELY};
}

static cw_phrase write_constant(cw_writer *self, const cw_value *value, const cw_source_type *type,
                                bool shows_type)
{
    if (type->kind == CW_KIND_POINTER) {
        const char *name = cw_write_type(self, type);
        int stem = (int)strcspn(name, "<");
        return cw_primary(TEXT("%.*s%s%s::NULL", stem, name, shows_type ? "::" : "",
                               shows_type ? name + stem : ""));
    }
    return cw_is_aggregate(type)
               ? cw_primary(cw_write_contents(self, type, cw_noted(self->routine, value)->contents))
               : cw_write_number(self, type, value->attributes.immediate, shows_type);
}

static cw_phrase write_bitcast(cw_writer *self, const cw_value *value)
{
    const cw_source_type *from = type_of(self, cw_source(value, 0));
    if (type_of(self, value)->kind == CW_KIND_FLOAT) {
        from = cw_scalar_type(self->routine->imported, CW_KIND_UNSIGNED, from->size);
        return cw_primary(TEXT("%s::from_bits(%s)", cw_write_type(self, type_of(self, value)),
                               cw_use_value(self, cw_source(value, 0), from, false).text));
    }
    const char *own =
        cw_enclose(self, cw_use_value(self, cw_source(value, 0), from, true), CW_BINDS_PRIMARY);
    return cw_primary(from->kind == CW_KIND_FLOAT ? TEXT("%s.to_bits()", own)
                                                  : TEXT("%s.address()", own));
}

static cw_phrase write_conversion(cw_writer *self, const cw_value *value,
                                  const cw_source_type *type)
{
    const cw_value *source = cw_source(value, 0);
    if (type->kind == CW_KIND_BOOL) {
        return cw_write_truth(self, source, false);
    }
    cw_phrase own = cw_use_value(self, source, cw_operand_type(self->routine, value), true);
    if (source->type == CW_I1 && type->kind == CW_KIND_FLOAT) {
        own = cast(self, own, cw_scalar_type(self->routine->imported, CW_KIND_UNSIGNED, 1));
    }
    return cast(self, own, type);
}

/* The type is its own, or any that it can have. */
cw_phrase cw_define_value(cw_writer *self, const cw_value *value, const cw_source_type *type,
                          bool shows_type)
{
    static const char *const specials[] = {"thread::index", "block::index", "block::dim",
                                           "grid::dim"};
    uint64_t immediate = value->attributes.immediate;
    if (cw_noted(self->routine, value)->role) {
        return cw_write_pointer(self, value);
    }
    switch (value->op) {
    case CW_OP_CONSTANT: return write_constant(self, value, type, shows_type);
    case CW_OP_ARGUMENT: return cw_primary(self->parameter_names[immediate]);
    case CW_OP_SPECIAL:
        return cw_primary(TEXT("%s().%c", specials[immediate / 3], "xyz"[immediate % 3]));
    case CW_OP_LOAD: return cw_write_load(self, value);
    case CW_OP_CALL: return cw_write_call(self, value);
    case CW_OP_PAUSE: return cw_primary("thread::step().await");
    case CW_OP_SELECT: return write_choice(self, value, type, shows_type);
    case CW_OP_BITCAST: return write_bitcast(self, value);
    case CW_OP_FNEG: {
        cw_phrase own = cw_use_value(self, cw_source(value, 0), type, shows_type);
        return (cw_phrase){TEXT("-%s", cw_enclose(self, own, CW_BINDS_PRIMARY)),
                           .binding = CW_BINDS_UNARY};
    }
    default: break;
    }
    return operators[value->op].swapped ? write_comparison(self, value, false)
           : operators[value->op].sign  ? write_operator(self, value, type, shows_type)
                                        : write_conversion(self, value, type);
}

cw_phrase cw_use_value(cw_writer *self, const cw_value *value, const cw_source_type *type,
                       bool shows_type)
{
    const cw_source_type *own = type_of(self, value);
    bool is_here = is_inline(self, value);
    bool is_pointer = own->kind == CW_KIND_POINTER;
    bool adapts = cw_is_constant(value) ||
                  (is_here && own->size == type->size && cw_has_either_sign(self->routine, value));
    own = adapts ? type : own;
    cw_phrase phrase = value->op == CW_OP_FRAME || value->op == CW_OP_VARIABLE
                           ? cw_write_pointer(self, value)
                       : is_here ? cw_define_value(self, value, own, shows_type || own != type)
                                 : cw_primary(cw_rust_name_of(&self->body, value));
    if (is_pointer) {
        return type->is_const && !own->is_const
                   ? cw_primary(TEXT("%s.cast_const()", cw_enclose(self, phrase, CW_BINDS_PRIMARY)))
                   : phrase;
    }
    return own == type ? phrase : cast(self, phrase, type);
}
