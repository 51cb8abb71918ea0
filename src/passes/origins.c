#include "passes/origins.h"

static const cw_origin unknown = {CW_ORIGIN_UNKNOWN, .is_ragged = true};

static bool is_integer(cw_origin origin)
{
    return origin.kind <= CW_ORIGIN_INTEGER;
}

static cw_origin either(cw_origin a, cw_origin b)
{
    if (a.kind == CW_ORIGIN_ANY || b.kind == CW_ORIGIN_ANY) {
        return a.kind == CW_ORIGIN_ANY ? b : a;
    }
    a.is_ragged |= b.is_ragged;
    return a.kind == b.kind && a.detail == b.detail ? a : unknown;
}

static cw_origin sum(cw_origin a, cw_origin b)
{
    if (a.kind == CW_ORIGIN_ANY || b.kind == CW_ORIGIN_ANY) {
        return (cw_origin){.kind = CW_ORIGIN_ANY};
    }
    cw_origin result = is_integer(b) ? a : is_integer(a) ? b : unknown;
    result.is_ragged |= a.is_ragged || b.is_ragged;
    return result;
}

static cw_origin integer(bool is_ragged)
{
    return (cw_origin){CW_ORIGIN_INTEGER, .is_ragged = is_ragged};
}

static cw_origin origin_of_choice(const cw_origin *origins, const cw_value *value)
{
    cw_origin result = {.kind = CW_ORIGIN_ANY};
    for (uint32_t i = value->op == CW_OP_SELECT; i < value->sources.count; i++) {
        result = either(result, origins[cw_source(value, i)->id]);
    }
    return result;
}

static cw_origin origin_of_binary(const cw_origin *origins, const cw_value *value)
{
    cw_origin a = origins[cw_source(value, 0)->id];
    cw_origin b = origins[cw_source(value, 1)->id];
    bool is_fixed = cw_is_constant(cw_source(value, 1));
    uint64_t constant = is_fixed ? cw_source(value, 1)->attributes.immediate : 1;
    switch (value->op) {
    case CW_OP_ADD: return sum(a, b);
    case CW_OP_SUB: return is_integer(b) ? sum(a, b) : unknown;
    case CW_OP_MUL:
        return integer((!is_integer(a) || a.is_ragged) && (!is_integer(b) || b.is_ragged));
    /* So large a shift puts a pointer together from its halves. */
    case CW_OP_SHL: return constant >= 32 ? unknown : integer(constant < 2);
    case CW_OP_AND:
        if (is_fixed && constant <= UINT32_MAX) {
            return integer(true);
        }
        /* fall through */
    case CW_OP_OR:
    case CW_OP_XOR: return sum(sum(a, b), integer(true));
    case CW_OP_MIN_S:
    case CW_OP_MIN_U:
    case CW_OP_MAX_S:
    case CW_OP_MAX_U: return sum(either(a, b), integer(true));
    default: return integer(true);
    }
}

static cw_origin origin_of(const cw_origin *origins, const cw_value *value)
{
    switch (value->op) {
    case CW_OP_UNDEFINED: return (cw_origin){.kind = CW_ORIGIN_ANY};
    case CW_OP_CONSTANT: return integer(value->attributes.immediate % 4);
    case CW_OP_VARIABLE: return (cw_origin){.kind = CW_ORIGIN_VARIABLE};
    case CW_OP_TO_GENERIC: return (cw_origin){CW_ORIGIN_WINDOW, value->attributes.space, true};
    case CW_OP_PHI:
    case CW_OP_SELECT: return origin_of_choice(origins, value);
    case CW_OP_LOAD:
        if (value->type == CW_I64 && value->attributes.space == CW_SPACE_PARAMETER &&
            cw_is_constant(cw_source(value, 0))) {
            return (cw_origin){CW_ORIGIN_PARAMETER,
                               .detail = (uint32_t)cw_source(value, 0)->attributes.immediate};
        }
        break;
    case CW_OP_BITCAST: break;
    default:
        if (cw_op_is(value->op, CW_PURE)) {
            return value->sources.count == 2 ? origin_of_binary(origins, value) : integer(true);
        }
    }
    return value->type == CW_I64 ? unknown : integer(true);
}

cw_origin *cw_find_origins(cw_arena *arena, const cw_function *function)
{
    cw_origin *origins = CW_NEW_ARRAY(arena, cw_origin, function->value_count);
    for (bool changed = true; changed;) {
        changed = false;
        CW_EACH (block, function->blocks) {
            CW_EACH_INSTRUCTION (value, *block) {
                cw_origin old = origins[value->id];
                cw_origin next = either(old, origin_of(origins, value));
                /* Nothing narrower is an address, whatever it is made of. */
                origins[value->id] = next =
                    value->type == CW_I64 || is_integer(next) ? next : integer(true);
                changed |= next.kind != old.kind || next.is_ragged != old.is_ragged;
            }
        }
    }
    return origins;
}
