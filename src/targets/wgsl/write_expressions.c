/* Values as WGSL. Integers are u32, and an operation with no row here is a call to the library. */
#include <math.h>
#include <string.h>

#include "passes/cancellation.h"
#include "targets/wgsl/translator.h"

#define PRIMARY(...) \
    ((cw_wgsl_expression){cw_arena_format(self->arena, __VA_ARGS__), CW_WGSL_PRIMARY})

/*
 * In a pattern, #0 is the first source as an argument, $0 the same beside an operator, ~0 the same
 * as an i32, and @0 its bits as an argument. #R is the rounding.
 */
typedef struct {
    const char *pattern;
    cw_wgsl_binding binding;
} rule;

#define CALL(text) {text, CW_WGSL_PRIMARY}

/* && and || would be branches, and a few dozen more of those can take SwiftShader minutes. */
static const rule boolean_rules[CW_OP_COUNT] = {
    [CW_OP_AND] = {"$0 & $1", CW_WGSL_LOOSE},  [CW_OP_OR] = {"$0 | $1", CW_WGSL_LOOSE},
    [CW_OP_XOR] = {"$0 != $1", CW_WGSL_LOOSE}, [CW_OP_NE] = {"$0 != $1", CW_WGSL_LOOSE},
    [CW_OP_EQ] = {"$0 == $1", CW_WGSL_LOOSE},
};

static const rule word_rules[CW_OP_COUNT] = {
    [CW_OP_ADD] = {"$0 + $1", CW_WGSL_SUM},
    [CW_OP_SUB] = {"$0 - $1", CW_WGSL_SUM},
    [CW_OP_MUL] = {"$0 * $1", CW_WGSL_PRODUCT},
    [CW_OP_MIN_S] = CALL("u32(min(~0, ~1))"),
    [CW_OP_MIN_U] = CALL("min(#0, #1)"),
    [CW_OP_MAX_S] = CALL("u32(max(~0, ~1))"),
    [CW_OP_MAX_U] = CALL("max(#0, #1)"),
    [CW_OP_AND] = {"$0 & $1", CW_WGSL_LOOSE},
    [CW_OP_OR] = {"$0 | $1", CW_WGSL_LOOSE},
    [CW_OP_XOR] = {"$0 ^ $1", CW_WGSL_LOOSE},
    [CW_OP_POPCOUNT] = CALL("countOneBits(#0)"),
    [CW_OP_LEADING_ZEROS] = CALL("countLeadingZeros(#0)"),
    [CW_OP_REVERSE_BITS] = CALL("reverseBits(#0)"),
    [CW_OP_EQ] = {"$0 == $1", CW_WGSL_LOOSE},
    [CW_OP_NE] = {"$0 != $1", CW_WGSL_LOOSE},
    [CW_OP_LT_S] = {"~0 < ~1", CW_WGSL_LOOSE},
    [CW_OP_LT_U] = {"$0 < $1", CW_WGSL_LOOSE},
    [CW_OP_LE_S] = {"~0 <= ~1", CW_WGSL_LOOSE},
    [CW_OP_LE_U] = {"$0 <= $1", CW_WGSL_LOOSE},
};

static const rule negated_word_rules[CW_OP_COUNT] = {
    [CW_OP_EQ] = {"$0 != $1", CW_WGSL_LOOSE},   [CW_OP_NE] = {"$0 == $1", CW_WGSL_LOOSE},
    [CW_OP_LT_S] = {"~0 >= ~1", CW_WGSL_LOOSE}, [CW_OP_LT_U] = {"$0 >= $1", CW_WGSL_LOOSE},
    [CW_OP_LE_S] = {"~0 > ~1", CW_WGSL_LOOSE},  [CW_OP_LE_U] = {"$0 > $1", CW_WGSL_LOOSE},
};

/* WGSL differs from the IR in a shift by 32 or more, and in a division by zero. */
static const rule safe_word_rules[CW_OP_COUNT] = {
    [CW_OP_SHL] = {"$0 << $1", CW_WGSL_LOOSE},  [CW_OP_SHR_U] = {"$0 >> $1", CW_WGSL_LOOSE},
    [CW_OP_SHR_S] = CALL("u32(~0 >> $1)"),      [CW_OP_DIV_S] = CALL("u32(~0 / ~1)"),
    [CW_OP_DIV_U] = {"$0 / $1", CW_WGSL_LOOSE}, [CW_OP_REM_U] = {"$0 % $1", CW_WGSL_LOOSE},
};

static const rule long_rules[CW_OP_COUNT] = {
    [CW_OP_AND] = {"$0 & $1", CW_WGSL_LOOSE}, [CW_OP_OR] = {"$0 | $1", CW_WGSL_LOOSE},
    [CW_OP_XOR] = {"$0 ^ $1", CW_WGSL_LOOSE}, [CW_OP_EQ] = CALL("all($0 == $1)"),
    [CW_OP_NE] = CALL("any($0 != $1)"),
};

static const rule native_float_rules[CW_OP_COUNT] = {
    [CW_OP_FEQ] = {"$0 == $1", CW_WGSL_LOOSE},   [CW_OP_FNE] = {"$0 != $1", CW_WGSL_LOOSE},
    [CW_OP_FLT] = {"$0 < $1", CW_WGSL_LOOSE},    [CW_OP_FLE] = {"$0 <= $1", CW_WGSL_LOOSE},
    [CW_OP_FADD] = {"$0 + $1", CW_WGSL_SUM},     [CW_OP_FSUB] = {"$0 - $1", CW_WGSL_SUM},
    [CW_OP_FMUL] = {"$0 * $1", CW_WGSL_PRODUCT}, [CW_OP_FDIV] = {"$0 / $1", CW_WGSL_PRODUCT},
    [CW_OP_FMA] = CALL("fma(#0, #1, #2)"),       [CW_OP_FSQRT] = CALL("sqrt(#0)"),
    [CW_OP_FNEG] = {"-$0", CW_WGSL_LOOSE},       [CW_OP_FABS] = CALL("abs(#0)"),
    [CW_OP_FMIN] = CALL("min(#0, #1)"),          [CW_OP_FMAX] = CALL("max(#0, #1)"),
};

const char *cw_wgsl_type_name(const cw_wgsl *self, cw_type type)
{
    switch (type) {
    case CW_I1: return "bool";
    case CW_I64: return "Long";
    case CW_F32: return self->options->exact_floats ? "Single" : "f32";
    case CW_F64: return "Double";
    default: return "u32";
    }
}

static bool is_native_float(const cw_wgsl *self, cw_type type)
{
    return type == CW_F32 && !self->options->exact_floats;
}

const char *cw_wgsl_to_bits(const cw_wgsl *self, cw_type type, const char *text)
{
    return is_native_float(self, type) ? PRIMARY("bitcast<u32>(%s)", text).text : text;
}

const char *cw_wgsl_from_bits(const cw_wgsl *self, cw_type type, const char *text)
{
    return is_native_float(self, type) ? PRIMARY("bitcast<f32>(%s)", text).text : text;
}

bool cw_wgsl_is_atom(const cw_value *value)
{
    return value->op == CW_OP_LOAD ? value->attributes.space == CW_SPACE_PARAMETER &&
                                         cw_is_constant(cw_source(value, 0))
                                   : value->sources.count == 0 && cw_op_is(value->op, CW_PURE);
}

static cw_wgsl_expression write_word(const cw_wgsl *self, uint32_t bits)
{
    return bits < 0xffff ? PRIMARY("%uu", bits) : PRIMARY("0x%xu", bits);
}

static cw_wgsl_expression write_float(const cw_wgsl *self, uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    /* A literal cannot be infinite or a NaN, and may lose a subnormal or the sign of zero. */
    if (bits && !isnormal(value)) {
        return PRIMARY("float_of(0x%xu)", bits);
    }
    const char *text = cw_shortest_decimal(self->arena, value, true);
    return (cw_wgsl_expression){PRIMARY("%sf", text).text,
                                value < 0 ? CW_WGSL_LOOSE : CW_WGSL_PRIMARY};
}

static cw_wgsl_expression write_constant(const cw_wgsl *self, cw_type type, uint64_t bits)
{
    if (type == CW_I1) {
        return PRIMARY("%s", bits ? "true" : "false");
    }
    if (cw_type_bits(type) == 64) {
        return PRIMARY("%s(%s, %s)", cw_wgsl_type_name(self, type),
                       write_word(self, (uint32_t)bits).text, write_word(self, bits >> 32).text);
    }
    return is_native_float(self, type) ? write_float(self, (uint32_t)bits)
                                       : write_word(self, (uint32_t)bits);
}

static const char *const specials[CW_SPECIAL_COUNT] = {
    [CW_SPECIAL_THREAD_X] = "thread.x",
    [CW_SPECIAL_THREAD_Y] = "thread.y",
    [CW_SPECIAL_THREAD_Z] = "thread.z",
    [CW_SPECIAL_BLOCK_X] = "block.x",
    [CW_SPECIAL_BLOCK_Y] = "block.y",
    [CW_SPECIAL_BLOCK_Z] = "block.z",
    [CW_SPECIAL_BLOCK_SIZE_X] = "block_size.x",
    [CW_SPECIAL_BLOCK_SIZE_Y] = "block_size.y",
    [CW_SPECIAL_BLOCK_SIZE_Z] = "block_size.z",
    [CW_SPECIAL_GRID_SIZE_X] = "launch.grid.x",
    [CW_SPECIAL_GRID_SIZE_Y] = "launch.grid.y",
    [CW_SPECIAL_GRID_SIZE_Z] = "launch.grid.z",
    [CW_SPECIAL_LANE] = "(index % 32u)",
    [CW_SPECIAL_WARP] = "(index / 32u)",
    [CW_SPECIAL_DYNAMIC_SHARED_SIZE] = "at_run_time(dynamic_shared_size)",
    [CW_SPECIAL_PROCESSOR] = "launch.zero",
    [CW_SPECIAL_PROCESSOR_COUNT] = "(launch.zero + 1u)",
    [CW_SPECIAL_LAUNCH_NUMBER] = "launch.number",
    [CW_SPECIAL_WORKSPACE_HIGH] = "select(0u, launch.space, launch.workspace != 0u)",
    [CW_SPECIAL_WORKSPACE_LOW] = "launch.workspace",
};

static const char *launch_word(const cw_wgsl *self, uint64_t word)
{
    return word >= CW_WGSL_ADDRESSES   ? self->launch_words.items[word - CW_WGSL_ADDRESSES]
           : word == CW_WGSL_SPACE     ? "space"
           : word == CW_WGSL_CONSTANTS ? "constants"
                                       : "constants_size";
}

static const char *enclose(const cw_wgsl *self, cw_wgsl_expression expression,
                           cw_wgsl_binding limit)
{
    return expression.binding <= limit ? expression.text : PRIMARY("(%s)", expression.text).text;
}

const char *cw_wgsl_operand(cw_wgsl *self, const cw_value *value)
{
    return enclose(self, cw_wgsl_use(self, value), CW_WGSL_PRIMARY);
}

static bool is_literal(const cw_wgsl *self, const cw_value *value)
{
    bool result = value->sources.count ? self->expressions.forms[value->id] == CW_FORM_INLINE &&
                                             cw_op_is(value->op, CW_PURE)
                                       : cw_is_constant(value) || value->op == CW_OP_UNDEFINED;
    CW_EACH (source, value->sources) {
        result = result && is_literal(self, *source);
    }
    return result;
}

static cw_wgsl_expression write_source(cw_wgsl *self, const cw_value *user, uint32_t index)
{
    const cw_value *source = cw_source(user, index);
    cw_wgsl_expression result = cw_wgsl_use(self, source);
    if (is_native_float(self, source->type) && cw_invites_reassociation(user, index)) {
        return PRIMARY("rounded(%s)", result.text);
    }
    /* WGSL would evaluate it at once, and refuse an overflow. */
    bool is_all_literal = index == 0 && source->type != CW_I1 && cw_type_bits(source->type) <= 32;
    CW_EACH (each, user->sources) {
        is_all_literal = is_all_literal && is_literal(self, *each);
    }
    return is_all_literal && cw_op_is(user->op, CW_PURE)
               ? PRIMARY("%s(%s)", is_native_float(self, source->type) ? "rounded" : "at_run_time",
                         result.text)
               : result;
}

static const char *write_placeholder(cw_wgsl *self, const cw_value *value, rule form,
                                     const char *at)
{
    static const char *const roundings[] = {"NEAREST", "TOWARDS_ZERO", "DOWN", "UP"};
    if (at[1] == 'R') {
        return roundings[value->attributes.rounding];
    }
    uint32_t index = (uint32_t)(at[1] - '0');
    const cw_value *source = cw_source(value, index);
    cw_wgsl_expression own = write_source(self, value, index);
    if (*at == '~') {
        int32_t number = (int32_t)source->attributes.immediate;
        return cw_is_constant(source) && number != INT32_MIN && index
                   ? PRIMARY("%di", number).text
                   : PRIMARY("i32(%s)", own.text).text;
    }
    if (*at == '$') {
        bool compares = value->type == CW_I1;
        bool is_arithmetic = form.binding == CW_WGSL_SUM || form.binding == CW_WGSL_PRODUCT;
        return enclose(self, own,
                       compares        ? CW_WGSL_SUM
                       : is_arithmetic ? form.binding - (index != 0)
                                       : CW_WGSL_PRIMARY);
    }
    /* Before a comma, `a < b` could pass for the start of a template. */
    bool is_exposed = source->type == CW_I1 && at[2] == ',';
    const char *text = enclose(self, own, is_exposed ? CW_WGSL_PRIMARY : CW_WGSL_LOOSE);
    return *at == '@' ? cw_wgsl_to_bits(self, source->type, text) : text;
}

static cw_wgsl_expression apply(cw_wgsl *self, const cw_value *value, rule form)
{
    cw_text text = {.arena = self->arena};
    for (const char *at = form.pattern; *at;) {
        size_t plain = strcspn(at, "#$~@");
        cw_text_append(&text, at, plain);
        at += plain;
        if (*at) {
            cw_text_format(&text, "%s", write_placeholder(self, value, form, at));
            at += 2;
        }
    }
    return (cw_wgsl_expression){text.data, form.binding};
}

/* The library works on bits. */
static rule call_to(const cw_wgsl *self, const cw_value *value, const char *name)
{
    cw_text text = {.arena = self->arena};
    for (uint32_t i = 0; i < value->sources.count; i++) {
        cw_text_format(&text, "%s@%u", i ? ", " : "", i);
    }
    const char *rounding = cw_op_is(value->op, CW_HAS_ROUNDING) ? ", #R" : "";
    const char *call = PRIMARY("%s(%s%s)", name, cw_text_string(&text), rounding).text;
    return (rule){cw_wgsl_from_bits(self, value->type, call), CW_WGSL_PRIMARY};
}

static const char *suffix_of(cw_type type)
{
    return type == CW_F32 ? "f32" : type == CW_F64 ? "f64" : type == CW_I64 ? "i64" : "i32";
}

static const char *resize_pattern(const cw_wgsl *self, const cw_value *value)
{
    cw_type from = cw_source(value, 0)->type;
    bool is_signed = value->op == CW_OP_EXTEND_S;
    unsigned bits = cw_type_bits(value->type);
    const char *word = from == CW_I64  ? "$0.x"
                       : from == CW_I1 ? (is_signed ? "select(0u, 0xffffffffu, #0)" : "u32(#0)")
                       : is_signed && from != CW_I32
                           ? PRIMARY("u32(extractBits(~0, 0u, %uu))", cw_type_bits(from)).text
                       : bits == 64 ? "#0"
                                    : "$0";
    if (bits == 64) {
        return PRIMARY(is_signed ? "extend_s(%s)" : "Long(%s, 0u)", word).text;
    }
    return bits == 1 ? PRIMARY("bool(%s & 1u)", word).text
           : bits == 32 || value->op == CW_OP_EXTEND_U
               ? word
               : PRIMARY("(%s & 0x%xu)", word, (unsigned)cw_low_bits(bits)).text;
}

static const char *conversion_pattern(const cw_wgsl *self, const cw_value *value)
{
    cw_type from = cw_source(value, 0)->type;
    bool is_signed = value->op == CW_OP_S_TO_FLOAT || value->op == CW_OP_FLOAT_TO_S;
    const char *name = is_signed ? "signed" : "unsigned";
    if (from == CW_I32 && is_native_float(self, value->type) && !value->attributes.rounding) {
        return is_signed ? "f32(~0)" : "f32(#0)";
    }
    if (value->type == CW_I32 && is_native_float(self, from)) {
        return PRIMARY("float_to_%s(#0)", name).text;
    }
    const char *real = cw_type_is_float(from) ? PRIMARY("unpack_%s(@0)", suffix_of(from)).text
                                              : PRIMARY("real_from_%s(%s)", name,
                                                        from == CW_I64 ? "#0"
                                                        : is_signed    ? "extend_s(#0)"
                                                                       : "Long(#0, 0u)")
                                                    .text;
    if (!cw_type_is_float(value->type)) {
        bool is_long = value->type == CW_I64;
        return PRIMARY("real_to_%s(%s, %d)%s", name, real, is_long ? 64 : 32, is_long ? "" : ".x")
            .text;
    }
    return cw_wgsl_from_bits(self, value->type,
                             PRIMARY("pack_%s(%s, #R)", suffix_of(value->type), real).text);
}

static rule native_float_rule(const cw_value *value)
{
    static const rule roundings[] = {CALL("round(#0)"), CALL("trunc(#0)"), CALL("floor(#0)"),
                                     CALL("ceil(#0)")};
    /* A compiler may take it that no value is a NaN. */
    bool tests_for_nan = value->type == CW_I1 && cw_source(value, 0) == cw_source(value, 1);
    if (value->op == CW_OP_FROUND) {
        return roundings[value->attributes.rounding];
    }
    if (value->attributes.rounding || tests_for_nan) {
        return (rule){0};
    }
    return value->op == CW_OP_FMA && cw_needs_fusion(value) ? (rule)CALL("careful_fma(#0, #1, #2)")
                                                            : native_float_rules[value->op];
}

static rule word_rule(const cw_wgsl *self, const cw_value *value)
{
    if (!safe_word_rules[value->op].pattern) {
        return word_rules[value->op];
    }
    const cw_value *second = cw_source(value, 1);
    bool is_shift = value->op >= CW_OP_SHL;
    bool is_safe = is_shift ? cw_upper_bound(&self->bounds, second) < 32
                            : cw_is_constant(second) && (int32_t)second->attributes.immediate > 0;
    return is_safe ? safe_word_rules[value->op] : (rule){0};
}

static const char *sample_pattern(const cw_wgsl *self, const cw_value *sample)
{
    uint64_t choice = sample->attributes.immediate;
    return PRIMARY("sample_%ud_in_%s(#0, #1%s).%c", sample->sources.count,
                   self->texture_names.items[choice / 4], sample->sources.count == 3 ? ", #2" : "",
                   "rgba"[choice % 4])
        .text;
}

static rule rule_for(const cw_wgsl *self, const cw_value *value)
{
    static const char *const signs[] = {
        "dot4(#0, #1, #2, false, false)", "dot4(#0, #1, #2, true, false)",
        "dot4(#0, #1, #2, false, true)", "dot4(#0, #1, #2, true, true)"};
    cw_type type = value->sources.count ? cw_source(value, 0)->type : CW_VOID;
    switch (value->op) {
    case CW_OP_CALL: return call_to(self, value, cw_callee_name(value));
    case CW_OP_SAMPLE: return (rule)CALL(sample_pattern(self, value));
    case CW_OP_SELECT: return (rule)CALL("select(#2, #1, #0)");
    case CW_OP_DOT4: return (rule)CALL(signs[value->attributes.immediate]);
    case CW_OP_COMPONENT:
        return (rule)CALL(PRIMARY("$0.%c", "xyzw"[value->attributes.immediate]).text);
    case CW_OP_BITCAST:
        return (rule)CALL(is_native_float(self, type)          ? "@0"
                          : is_native_float(self, value->type) ? "bitcast<f32>(#0)"
                                                               : "$0");
    case CW_OP_EXTEND_S:
    case CW_OP_EXTEND_U:
    case CW_OP_TRUNCATE: return (rule)CALL(resize_pattern(self, value));
    case CW_OP_FCONVERT:
    case CW_OP_S_TO_FLOAT:
    case CW_OP_U_TO_FLOAT:
    case CW_OP_FLOAT_TO_S:
    case CW_OP_FLOAT_TO_U: return (rule)CALL(conversion_pattern(self, value));
    case CW_OP_HALF_TO_FLOAT:
    case CW_OP_FLOAT_TO_HALF: return call_to(self, value, cw_op_table[value->op].name);
    default: break;
    }
    rule own = is_native_float(self, type) ? native_float_rule(value)
               : cw_type_is_float(type)    ? (rule){0}
               : type == CW_I64            ? long_rules[value->op]
               : type == CW_I1             ? boolean_rules[value->op]
                                           : word_rule(self, value);
    return own.pattern
               ? own
               : call_to(self, value,
                         PRIMARY("%s_%s", cw_op_table[value->op].name, suffix_of(type)).text);
}

cw_wgsl_expression cw_wgsl_negate(cw_wgsl *self, const cw_value *condition)
{
    rule opposite = negated_word_rules[condition->op];
    bool is_open = self->expressions.forms[condition->id] == CW_FORM_INLINE;
    if (is_open && opposite.pattern && cw_source(condition, 0)->type != CW_I64) {
        return apply(self, condition, opposite);
    }
    return PRIMARY("!%s", cw_wgsl_operand(self, condition));
}

cw_wgsl_expression cw_wgsl_define(cw_wgsl *self, const cw_value *value)
{
    uint64_t immediate = value->attributes.immediate;
    if (cw_is_access(value)) {
        return PRIMARY("%s", cw_wgsl_write_access(self, value));
    }
    bool has_constant = value->sources.count == 2 && cw_is_constant(cw_source(value, 1));
    uint64_t constant = has_constant ? cw_source(value, 1)->attributes.immediate : 0;
    if (value->op == CW_OP_XOR && value->type == CW_I1 && constant) {
        return cw_wgsl_negate(self, cw_source(value, 0));
    }
    if (value->op == CW_OP_ADD && value->type == CW_I32 && constant > UINT32_MAX - 0xffff) {
        return apply(self, value,
                     (rule){PRIMARY("$0 - %uu", 0 - (uint32_t)constant).text, CW_WGSL_SUM});
    }
    switch (value->op) {
    case CW_OP_CONSTANT:
    case CW_OP_UNDEFINED: return write_constant(self, value->type, immediate);
    case CW_OP_SPECIAL: return PRIMARY("%s", specials[immediate]);
    case CW_OP_ARGUMENT: return PRIMARY("launch.%s", launch_word(self, immediate));
    case CW_OP_GET: return PRIMARY("r%u", (unsigned)immediate);
    default: return apply(self, value, rule_for(self, value));
    }
}

cw_wgsl_expression cw_wgsl_use(cw_wgsl *self, const cw_value *value)
{
    return self->expressions.forms[value->id] == CW_FORM_INLINE
               ? cw_wgsl_define(self, value)
               : (cw_wgsl_expression){cw_wgsl_name_of(self, value), CW_WGSL_PRIMARY};
}
