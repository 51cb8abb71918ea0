/* Values as Rust. Integers are unsigned, as in the IR. */
#include <string.h>

#include "targets/rust/translator.h"

#define TEXT(...) CW_RUST_TEXT(self, __VA_ARGS__)

typedef enum { PRIMARY, PRODUCT, SUM, LOOSE } binding;

/*
 * In a pattern, #0 is the first source in a place that has a type, and @0 in one that has none. $0
 * is the same beside an operator or before a dot, and ~0 is that read as signed. #T is the result's
 * type.
 */
typedef struct {
    const char *text;
    binding binding;
} expression;

#define CALL(text) {text, PRIMARY}

static const expression rules[CW_OP_COUNT] = {
    [CW_OP_ADD] = CALL("$0.wrapping_add(#1)"),
    [CW_OP_SUB] = CALL("$0.wrapping_sub(#1)"),
    [CW_OP_MUL] = CALL("$0.wrapping_mul(#1)"),
    [CW_OP_MUL_HIGH_S] = CALL("$0.high_product_signed(#1)"),
    [CW_OP_MUL_HIGH_U] = CALL("$0.high_product(#1)"),
    [CW_OP_DIV_S] = CALL("$0.quotient_signed(#1)"),
    [CW_OP_DIV_U] = CALL("$0.quotient(#1)"),
    [CW_OP_REM_S] = CALL("$0.remainder_signed(#1)"),
    [CW_OP_REM_U] = CALL("$0.remainder(#1)"),
    [CW_OP_MIN_S] = {"~0.min(~1) as #T", LOOSE},
    [CW_OP_MIN_U] = CALL("$0.min(#1)"),
    [CW_OP_MAX_S] = {"~0.max(~1) as #T", LOOSE},
    [CW_OP_MAX_U] = CALL("$0.max(#1)"),
    [CW_OP_AND] = {"$0 & $1", LOOSE},
    [CW_OP_OR] = {"$0 | $1", LOOSE},
    [CW_OP_XOR] = {"$0 ^ $1", LOOSE},
    [CW_OP_SHL] = CALL("$0.shift_left(#1)"),
    [CW_OP_SHR_S] = CALL("$0.shift_right_signed(#1)"),
    [CW_OP_SHR_U] = CALL("$0.shift_right(#1)"),
    [CW_OP_POPCOUNT] = {"$0.count_ones() as #T", LOOSE},
    [CW_OP_LEADING_ZEROS] = {"$0.leading_zeros() as #T", LOOSE},
    [CW_OP_REVERSE_BITS] = CALL("$0.reverse_bits()"),
    [CW_OP_EQ] = {"$0 == $1", LOOSE},
    [CW_OP_NE] = {"$0 != $1", LOOSE},
    [CW_OP_LT_S] = {"~0 < ~1", LOOSE},
    [CW_OP_LT_U] = {"$0 < $1", LOOSE},
    [CW_OP_LE_S] = {"~0 <= ~1", LOOSE},
    [CW_OP_LE_U] = {"$0 <= $1", LOOSE},
    [CW_OP_FEQ] = {"$0 == $1", LOOSE},
    [CW_OP_FNE] = {"$0 != $1", LOOSE},
    [CW_OP_FLT] = {"$0 < $1", LOOSE},
    [CW_OP_FLE] = {"$0 <= $1", LOOSE},
    [CW_OP_SELECT] = {"if #0 { @1 } else { #2 }", LOOSE},
    [CW_OP_FADD] = {"$0 + $1", SUM},
    [CW_OP_FSUB] = {"$0 - $1", SUM},
    [CW_OP_FMUL] = {"$0 * $1", PRODUCT},
    [CW_OP_FDIV] = {"$0 / $1", PRODUCT},
    [CW_OP_FMA] = CALL("$0.mul_add(#1, #2)"),
    [CW_OP_FSQRT] = CALL("$0.sqrt()"),
    [CW_OP_FNEG] = {"-$0", LOOSE},
    [CW_OP_FABS] = CALL("$0.abs()"),
    [CW_OP_FMIN] = CALL("$0.least(#1)"),
    [CW_OP_FMAX] = CALL("$0.greatest(#1)"),
    [CW_OP_FLUSH] = CALL("$0.flush()"),
    [CW_OP_SATURATE] = CALL("$0.saturate()"),
    [CW_OP_EXTEND_S] = {"~0 as #T", LOOSE},
    [CW_OP_EXTEND_U] = CALL("#T::from(@0)"),
    [CW_OP_TRUNCATE] = {"$0 as #T", LOOSE},
    [CW_OP_FCONVERT] = {"$0 as #T", LOOSE},
    [CW_OP_S_TO_FLOAT] = {"~0 as #T", LOOSE},
    [CW_OP_U_TO_FLOAT] = {"$0 as #T", LOOSE},
    [CW_OP_FLOAT_TO_U] = {"$0 as #T", LOOSE},
    [CW_OP_HALF_TO_FLOAT] = CALL("ptx::half_to_float(#0)"),
    [CW_OP_FLOAT_TO_HALF] = CALL("ptx::float_to_half(#0)"),
    [CW_OP_CLOCK] = CALL("ptx::clock()"),
    [CW_OP_FENCE] = CALL("atomic::fence()"),
    [CW_OP_BARRIER] = CALL("block::barrier(#0, #1, false).await"),
    [CW_OP_BARRIER_COUNT] = CALL("block::barrier(#0, #1, #2).await"),
    [CW_OP_BARRIER_ARRIVE] = CALL("block::arrive(#0, #1).await"),
    [CW_OP_WARP_SYNC] = CALL("warp::sync(#0).await"),
    [CW_OP_SHUFFLE] = CALL("warp::shuffle(#0, @1, #2).await"),
    [CW_OP_BALLOT] = CALL("warp::ballot(#0, #1).await"),
    [CW_OP_MATCH] = CALL("warp::matching(#0, @1).await"),
    [CW_OP_ACTIVE_LANES] = CALL("warp::active_lanes().await"),
};

/* For a second source that Rust's own operator is defined for. */
static const expression plain_rules[CW_OP_COUNT] = {
    [CW_OP_SHL] = {"$0 << $1", LOOSE},
    [CW_OP_SHR_U] = {"$0 >> $1", LOOSE},
    [CW_OP_DIV_U] = {"$0 / $1", LOOSE},
    [CW_OP_REM_U] = {"$0 % $1", LOOSE},
};

static const expression negated_rules[CW_OP_COUNT] = {
    [CW_OP_EQ] = {"$0 != $1", LOOSE},   [CW_OP_NE] = {"$0 == $1", LOOSE},
    [CW_OP_LT_S] = {"~0 >= ~1", LOOSE}, [CW_OP_LT_U] = {"$0 >= $1", LOOSE},
    [CW_OP_LE_S] = {"~0 > ~1", LOOSE},  [CW_OP_LE_U] = {"$0 > $1", LOOSE},
};

static const char *const specials[CW_SPECIAL_COUNT] = {
    [CW_SPECIAL_THREAD_X] = "thread::index().x",
    [CW_SPECIAL_THREAD_Y] = "thread::index().y",
    [CW_SPECIAL_THREAD_Z] = "thread::index().z",
    [CW_SPECIAL_BLOCK_X] = "block::index().x",
    [CW_SPECIAL_BLOCK_Y] = "block::index().y",
    [CW_SPECIAL_BLOCK_Z] = "block::index().z",
    [CW_SPECIAL_BLOCK_SIZE_X] = "block::dim().x",
    [CW_SPECIAL_BLOCK_SIZE_Y] = "block::dim().y",
    [CW_SPECIAL_BLOCK_SIZE_Z] = "block::dim().z",
    [CW_SPECIAL_GRID_SIZE_X] = "grid::dim().x",
    [CW_SPECIAL_GRID_SIZE_Y] = "grid::dim().y",
    [CW_SPECIAL_GRID_SIZE_Z] = "grid::dim().z",
    [CW_SPECIAL_LANE] = "warp::lane()",
    [CW_SPECIAL_WARP] = "warp::index()",
    [CW_SPECIAL_DYNAMIC_SHARED_SIZE] = "ptx::dynamic_shared_size()",
    [CW_SPECIAL_PROCESSOR] = "ptx::processor()",
    [CW_SPECIAL_PROCESSOR_COUNT] = "ptx::processor_count()",
    [CW_SPECIAL_LAUNCH_NUMBER] = "ptx::launch_number()",
    [CW_SPECIAL_WORKSPACE_HIGH] = "ptx::workspace_half(1)",
    [CW_SPECIAL_WORKSPACE_LOW] = "ptx::workspace_half(0)",
};

bool cw_rust_is_atom(const cw_rust *self, const cw_value *value)
{
    return value->op == CW_OP_LOAD ? self->notes[value->id].route == CW_RUST_PARAMETER
                                   : value->sources.count == 0 && cw_op_is(value->op, CW_PURE);
}

static expression write_constant(const cw_rust *self, const cw_value *constant, bool shows_type)
{
    uint64_t bits = constant->attributes.immediate;
    const char *suffix = shows_type ? cw_rust_type_name(constant->type) : "";
    if (cw_type_is_float(constant->type)) {
        const char *text = cw_rust_float(self->arena, constant->type, bits, shows_type);
        return (expression){text, *text == '-' ? LOOSE : PRIMARY};
    }
    if (constant->type == CW_I1) {
        return (expression)CALL(bits ? "true" : "false");
    }
    return (expression)CALL(TEXT(bits < 0xffff ? "%ju%s" : "0x%jx%s", (uintmax_t)bits, suffix));
}

static expression define(cw_rust *self, const cw_value *value);

static expression use(cw_rust *self, const cw_value *value, bool shows_type)
{
    if (cw_is_constant(value) || value->op == CW_OP_UNDEFINED) {
        return write_constant(self, value, shows_type);
    }
    return self->body.expressions.forms[value->id] == CW_FORM_INLINE
               ? define(self, value)
               : (expression)CALL(cw_rust_name_of(&self->body, value));
}

static const char *enclose(const cw_rust *self, expression inner, binding limit)
{
    return inner.binding <= limit ? inner.text : TEXT("(%s)", inner.text);
}

static const char *write_signed(cw_rust *self, const cw_value *source, bool is_argument)
{
    unsigned bits = cw_type_bits(source->type);
    int64_t number = cw_sign_extend(source->attributes.immediate, bits);
    const char *operand = enclose(self, use(self, source, true), PRIMARY);
    if (bits == 1) {
        return TEXT("-i8::from(%s)", use(self, source, true).text);
    }
    if (cw_is_constant(source) && (number >= 0 || is_argument)) {
        return TEXT("%jdi%u", (intmax_t)number, bits);
    }
    return TEXT(is_argument ? "%s as i%u" : "(%s as i%u)", operand, bits);
}

static const char *write_placeholder(cw_rust *self, const cw_value *value, expression form,
                                     const char *at)
{
    if (at[1] == 'T') {
        return cw_rust_type_name(value->type);
    }
    uint32_t index = (uint32_t)(at[1] - '0');
    const cw_value *source = cw_source(value, index);
    const char *limit = cw_rust_deciding_limit(self->arena, value, index);
    if (limit) {
        return limit;
    }
    if (*at == '~') {
        return write_signed(self, source, at[2] == ')');
    }
    if (*at != '$') {
        return use(self, source, *at == '@').text;
    }
    bool is_arithmetic = form.binding == SUM || form.binding == PRODUCT;
    return enclose(self, use(self, source, index == 0),
                   is_arithmetic ? form.binding - (index != 0) : PRIMARY);
}

static expression apply(cw_rust *self, const cw_value *value, expression form)
{
    cw_text text = {.arena = self->arena};
    for (const char *at = form.text; *at;) {
        size_t plain = strcspn(at, "#@$~");
        cw_text_append(&text, at, plain);
        at += plain;
        if (*at) {
            cw_text_format(&text, "%s", write_placeholder(self, value, form, at));
            at += 2;
        }
    }
    return (expression){text.data, form.binding};
}

/* Memory */

static const char *test_window(const cw_rust *self, cw_space space)
{
    return space == CW_SPACE_SHARED
               ? TEXT("ptx::is_within(*shared, %u + ptx::dynamic_shared_size(), #0)",
                      self->program->shared_size)
               : TEXT("ptx::is_within(%s, %u, #0)", cw_rust_window_name(space),
                      space == CW_SPACE_LOCAL ? self->local_size : self->program->parameter_size);
}

static expression test_space(const cw_rust *self, cw_space space)
{
    if (space == CW_SPACE_GLOBAL) {
        return (expression){TEXT("!(%s | %s)", test_window(self, CW_SPACE_SHARED),
                                 test_window(self, CW_SPACE_LOCAL)),
                            LOOSE};
    }
    return (expression)CALL(space == CW_SPACE_CONSTANT
                                ? TEXT("%s.is_constant(#0)", self->options->variables)
                                : test_window(self, space));
}

static const char *read_parameter(const cw_rust *self, const cw_value *load)
{
    const cw_rust_note *note = &self->notes[load->id];
    cw_type type = CW_I64;
    CW_EACH (parameter, self->parameters) {
        type = parameter->name == note->base ? parameter->type : type;
    }
    const char *text = note->is_pointer ? TEXT("%s.address()", note->base) : note->base;
    return type == load->type       ? text
           : cw_type_is_float(type) ? TEXT("%s.to_bits()", text)
                                    : TEXT("#T::from_bits(%s)", text);
}

/* A pointer to just the element. */
static const char *point_at(const cw_rust *self, const cw_instruction *access)
{
    const cw_rust_note *note = &self->notes[access->id];
    const char *type = cw_rust_type_name(cw_access_type(access));
    switch (note->route) {
    case CW_RUST_INDEX: return TEXT("%s.offset(@0)", note->base);
    case CW_RUST_RAW: return TEXT("unsafe { PtrMut::<%s>::raw(#0) }", type);
    default:
        return TEXT("%s.%s::<%s>(#0)", note->base, note->route == CW_RUST_AT ? "at" : "byte", type);
    }
}

static const char *combine(const cw_rust *self, const cw_instruction *atomic)
{
    static const char *const changes[] = {
        [CW_COMBINE_ADD] = "old.wrapping_add(#1)",
        [CW_COMBINE_MIN_U] = "old.min(#1)",
        [CW_COMBINE_MAX_U] = "old.max(#1)",
        [CW_COMBINE_AND] = "old & $1",
        [CW_COMBINE_OR] = "old | $1",
        [CW_COMBINE_XOR] = "old ^ $1",
        [CW_COMBINE_INCREMENT] = "if old < $1 { old + 1 } else { 0 }",
        [CW_COMBINE_DECREMENT] = "old.wrapping_sub(1).min(#1)",
    };
    static const char flushed[] = "(old.flush() + #T::flush(#1)).flush()";
    cw_combine how = atomic->attributes.combine;
    cw_space space = atomic->attributes.space;
    if (how == CW_COMBINE_MIN_S || how == CW_COMBINE_MAX_S) {
        return TEXT("(old as i%u).%s(~1) as #T", cw_type_bits(atomic->type),
                    how == CW_COMBINE_MIN_S ? "min" : "max");
    }
    if (!cw_type_is_float(atomic->type)) {
        return changes[how];
    }
    return atomic->type == CW_F64 || space == CW_SPACE_SHARED ? "old + $1"
           : space == CW_SPACE_GENERIC && self->notes[atomic->id].route != CW_RUST_INDEX
               ? TEXT("if %s { old + $1 } else { %s }", test_window(self, CW_SPACE_SHARED), flushed)
               : flushed;
}

static const char *access_pattern(const cw_rust *self, const cw_instruction *access)
{
    const cw_rust_note *note = &self->notes[access->id];
    bool is_load = access->op == CW_OP_LOAD;
    if (note->route == CW_RUST_PARAMETER) {
        return read_parameter(self, access);
    }
    const char *pointer = point_at(self, access);
    if (access->op == CW_OP_COMPARE_SWAP) {
        return TEXT("atomic::compare_and_swap(%s, #1, #2)", pointer);
    }
    if (access->op == CW_OP_ATOMIC && access->attributes.combine != CW_COMBINE_EXCHANGE) {
        return TEXT("atomic::update(%s, |old| %s)", pointer, combine(self, access));
    }
    /* One thread of the host runs a whole block. */
    bool is_private = access->attributes.space >= CW_SPACE_SHARED;
    if (access->op == CW_OP_ATOMIC || (access->attributes.order != CW_ORDER_WEAK && !is_private)) {
        return TEXT(is_load ? "atomic::load(%s)" : "atomic::exchange(%s, #1)", pointer);
    }
    if (note->route == CW_RUST_INDEX) {
        return TEXT(is_load ? "%s[@0]" : "%s[@0] = #1", note->base);
    }
    return TEXT(is_load ? "%s.read()" : "%s.write(#1)", pointer);
}

/* All the rest */

static bool has_plain_operator(const cw_rust *self, const cw_value *value)
{
    const cw_value *second = cw_source(value, 1);
    return value->op >= CW_OP_SHL
               ? cw_upper_bound(&self->bounds, second) < cw_type_bits(value->type)
               : cw_is_constant(second) && second->attributes.immediate;
}

static expression rule_for(const cw_rust *self, const cw_value *value)
{
    static const char *const roundings[] = {"round_ties_even", "trunc", "floor", "ceil"};
    static const char *const reductions[] = {"Add", "SignedMin", "Min", "SignedMax",
                                             "Max", "And",       "Or",  "Xor"};
    uint64_t immediate = value->attributes.immediate;
    cw_space space = value->attributes.space;
    switch (value->op) {
    case CW_OP_SPECIAL: return (expression)CALL(specials[immediate]);
    case CW_OP_VARIABLE:
        return (expression)CALL(TEXT("%s.address(%u)", self->options->variables,
                                     self->program->variables.items[immediate].place));
    case CW_OP_FROUND:
        return (expression)CALL(TEXT("$0.%s()", roundings[value->attributes.rounding]));
    case CW_OP_BITCAST:
        return (expression)CALL(cw_type_is_float(value->type) ? "#T::from_bits(#0)"
                                                              : "$0.to_bits()");
    case CW_OP_FLOAT_TO_S:
        return (expression){TEXT("$0 as i%u as #T", cw_type_bits(value->type)), LOOSE};
    case CW_OP_TRUNCATE:
        return value->type == CW_I1 ? (expression){"$0 & 1 != 0", LOOSE} : rules[value->op];
    case CW_OP_TO_GENERIC:
        return (expression)CALL(TEXT("%s.offset(~0).address()", cw_rust_window_name(space)));
    case CW_OP_FROM_GENERIC:
        return (expression){
            TEXT("$0.wrapping_sub(%s.address()) as u32", cw_rust_window_name(space)), LOOSE};
    case CW_OP_IN_SPACE: return test_space(self, space);
    case CW_OP_PAUSE:
        return (expression)CALL(immediate == CW_PAUSE_WAIT ? "thread::pause().await"
                                                           : "thread::step().await");
    case CW_OP_WARP_REDUCE:
        return (expression)CALL(TEXT("warp::reduce(#0, #1, warp::Reduction::%s).await",
                                     reductions[value->attributes.combine]));
    case CW_OP_BARRIER:
        return cw_is_zero(cw_source(value, 0)) && cw_is_zero(cw_source(value, 1))
                   ? (expression)CALL("block::sync().await")
                   : rules[value->op];
    default: break;
    }
    if (cw_is_access(value)) {
        return (expression)CALL(access_pattern(self, value));
    }
    return plain_rules[value->op].text && has_plain_operator(self, value) ? plain_rules[value->op]
                                                                          : rules[value->op];
}

static expression negate(cw_rust *self, const cw_value *condition)
{
    expression opposite = negated_rules[condition->op];
    return opposite.text && self->body.expressions.forms[condition->id] == CW_FORM_INLINE
               ? apply(self, condition, opposite)
               : (expression){TEXT("!%s", enclose(self, use(self, condition, false), PRIMARY)),
                              PRODUCT};
}

static expression define(cw_rust *self, const cw_value *value)
{
    if (value->op == CW_OP_CALL) {
        return (expression)CALL(
            TEXT("ptx::trap(%s)", cw_rust_quote(self->arena, cw_callee_name(value))));
    }
    if (value->op == CW_OP_XOR && value->type == CW_I1 && cw_is_constant(cw_source(value, 1)) &&
        !cw_is_zero(cw_source(value, 1))) {
        return negate(self, cw_source(value, 0));
    }
    return apply(self, value, rule_for(self, value));
}

const char *cw_rust_define(cw_rust *self, const cw_value *value)
{
    return define(self, value).text;
}

const char *cw_rust_use(cw_rust *self, const cw_value *value)
{
    return use(self, value, false).text;
}

const char *cw_rust_negate(cw_rust *self, const cw_value *condition)
{
    return negate(self, condition).text;
}
