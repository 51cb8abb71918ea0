#include "passes/bounds.h"

static uint64_t type_maximum(const cw_value *value)
{
    return cw_low_bits(cw_type_bits(value->type));
}

uint64_t cw_upper_bound(const cw_bounds *bounds, const cw_value *value)
{
    if (cw_is_constant(value)) {
        return value->attributes.immediate;
    }
    bool recorded = value->id < bounds->headroom.count;
    return type_maximum(value) - (recorded ? bounds->headroom.items[value->id] : 0);
}

static uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static uint64_t bound_of_binary(const cw_bounds *bounds, const cw_value *value)
{
    const cw_value *left = cw_source(value, 0);
    const cw_value *right = cw_source(value, 1);
    uint64_t a = cw_upper_bound(bounds, left);
    uint64_t b = cw_upper_bound(bounds, right);
    uint64_t least_b = cw_is_constant(right) ? b : 0;
    switch (value->op) {
    case CW_OP_ADD: return a + b < a ? UINT64_MAX : a + b;
    case CW_OP_MUL: return saturating_multiply(a, b);
    case CW_OP_SHL: return b < 64 ? saturating_multiply(a, UINT64_C(1) << b) : UINT64_MAX;
    case CW_OP_SHR_U: return least_b < 64 ? a >> least_b : 0;
    case CW_OP_DIV_U: return least_b ? a / least_b : UINT64_MAX;
    case CW_OP_REM_U: return least_b ? CW_MIN(a, b - 1) : a;
    case CW_OP_AND:
    case CW_OP_MIN_U: return CW_MIN(a, b);
    case CW_OP_OR:
    case CW_OP_XOR: return cw_low_bits(cw_bit_length(a | b));
    case CW_OP_MAX_U:
    case CW_OP_MAX_S:
    case CW_OP_MIN_S: return CW_MAX(a, b);
    default: return UINT64_MAX;
    }
}

/* The greatest that `counter` can be on the way from `from` to `to`, if it is not negative. */
static uint64_t limit_on_edge(const cw_bounds *bounds, const cw_value *counter,
                              const cw_block *from, const cw_block *to)
{
    if (from->last->op == CW_OP_JUMP && from->predecessors.count == 1) {
        to = from;
        from = from->predecessors.items[0];
    }
    if (from->last->op != CW_OP_BRANCH) {
        return UINT64_MAX;
    }
    const cw_value *test = cw_source(from->last, 0);
    uint32_t side = from->successors.items[0] != to;
    if (test->op < CW_OP_LT_S || test->op > CW_OP_LE_U || cw_source(test, side) != counter) {
        return UINT64_MAX;
    }
    const cw_value *limit = cw_source(test, 1 - side);
    return cw_is_non_negative(bounds, limit) ? cw_upper_bound(bounds, limit) : UINT64_MAX;
}

/* A loop's counter that rises by a constant, and is tested against a limit before it comes round.
 */
static uint64_t bound_of_counter(const cw_bounds *bounds, const cw_value *phi)
{
    for (uint32_t back = 0; back < 2 && phi->sources.count == 2 && phi->type != CW_I1; back++) {
        const cw_value *next = cw_source(phi, back);
        if (next->op != CW_OP_ADD || cw_source(next, 0) != phi ||
            !cw_is_constant(cw_source(next, 1))) {
            continue;
        }
        const cw_block *latch = phi->block->predecessors.items[back];
        uint64_t limit = CW_MIN(limit_on_edge(bounds, phi, latch, phi->block),
                                limit_on_edge(bounds, next, latch, phi->block));
        uint64_t start = cw_upper_bound(bounds, cw_source(phi, 1 - back));
        uint64_t step = cw_source(next, 1)->attributes.immediate;
        /* Then not even a step beyond the bound turns negative. */
        uint64_t room = type_maximum(phi) / 8;
        if (limit <= room && start <= room && step <= room) {
            return CW_MAX(start, limit + step);
        }
    }
    return UINT64_MAX;
}

static uint64_t bound_of(const cw_bounds *bounds, const cw_value *value)
{
    switch (value->op) {
    case CW_OP_SPECIAL: {
        uint32_t limit = bounds->limits ? bounds->limits->maximum[value->attributes.immediate] : 0;
        return limit ? limit : UINT64_MAX;
    }
    case CW_OP_PHI: return bound_of_counter(bounds, value);
    case CW_OP_EXTEND_U:
    case CW_OP_TRUNCATE: return cw_upper_bound(bounds, cw_source(value, 0));
    case CW_OP_POPCOUNT:
    case CW_OP_LEADING_ZEROS: return cw_type_bits(value->type);
    case CW_OP_SELECT:
        return CW_MAX(cw_upper_bound(bounds, cw_source(value, 1)),
                      cw_upper_bound(bounds, cw_source(value, 2)));
    default: return value->sources.count == 2 ? bound_of_binary(bounds, value) : UINT64_MAX;
    }
}

void cw_record_bound(cw_bounds *bounds, const cw_value *value)
{
    while (bounds->headroom.count <= value->id) {
        CW_PUSH(bounds->arena, bounds->headroom, 0);
    }
    uint64_t bound = bound_of(bounds, value);
    uint64_t maximum = type_maximum(value);
    bounds->headroom.items[value->id] = bound < maximum ? maximum - bound : 0;
}

const cw_special_limits cw_limits_of_any_block = {{
    [CW_SPECIAL_THREAD_X] = 1023,
    [CW_SPECIAL_THREAD_Y] = 1023,
    [CW_SPECIAL_THREAD_Z] = 63,
    [CW_SPECIAL_BLOCK_SIZE_X] = 1024,
    [CW_SPECIAL_BLOCK_SIZE_Y] = 1024,
    [CW_SPECIAL_BLOCK_SIZE_Z] = 64,
    [CW_SPECIAL_LANE] = CW_WARP_SIZE - 1,
    [CW_SPECIAL_WARP] = 31,
}};

cw_bounds cw_find_bounds(cw_arena *arena, const cw_function *function,
                         const cw_special_limits *limits)
{
    cw_bounds bounds = {.arena = arena, .limits = limits};
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            cw_record_bound(&bounds, instruction);
        }
    }
    return bounds;
}
