#include "targets/simd/shape.h"

#include <string.h>

/* The longest segments within which the offsets agree from that bit upwards. */
static unsigned segment_agreeing_from(const cw_shape *shape, unsigned bit)
{
    unsigned segment = shape->segment;
    for (unsigned lane = 1; lane < shape->width && bit < 64; lane++) {
        if ((shape->offsets[lane] ^ shape->offsets[lane - 1]) >> bit) {
            segment = CW_MIN(segment, 1U << cw_trailing_zeros(lane));
        }
    }
    return segment;
}

unsigned cw_shape_flat_segment(const cw_shape *shape)
{
    return segment_agreeing_from(shape, 0);
}

bool cw_shape_has_stride(const cw_shape *shape, int64_t stride)
{
    for (unsigned lane = 1; lane < shape->width; lane++) {
        if (lane % shape->segment && cw_shape_distance(shape, lane - 1, lane) != stride) {
            return false;
        }
    }
    return !cw_shape_is_varying(shape);
}

bool cw_shape_is_counter(const cw_shape *shape, unsigned run)
{
    bool counts = shape->segment >= run && shape->zeros >= cw_trailing_zeros(run);
    for (unsigned lane = 0; lane < shape->width; lane++) {
        counts &= shape->offsets[lane] ==
                  (shape->offsets[lane - lane % run] & ~(run - UINT64_C(1))) + lane % run;
    }
    return counts;
}

bool cw_shape_is_compact(const cw_shape *shape)
{
    int64_t limit = shape->bits > 3 ? INT64_C(1) << (shape->bits - 3) : 0;
    for (unsigned lane = 0; lane < shape->width; lane++) {
        int64_t distance = cw_shape_distance(shape, lane - lane % shape->segment, lane);
        if (distance > limit || distance < -limit) {
            return false;
        }
    }
    return true;
}

static unsigned offset_alignment(const cw_shape *shape)
{
    uint64_t all = 0;
    for (unsigned lane = 0; lane < shape->width; lane++) {
        all |= shape->offsets[lane];
    }
    return cw_trailing_zeros(all);
}

unsigned cw_shape_alignment(const cw_shape *shape)
{
    return CW_MIN(shape->zeros, offset_alignment(shape));
}

static void keep_low_offsets(cw_shape *shape, unsigned bits)
{
    for (unsigned lane = 0; lane < shape->width; lane++) {
        shape->offsets[lane] &= cw_low_bits(bits);
    }
}

static cw_shape normalise(cw_shape shape, cw_type type)
{
    shape.bits = (uint8_t)cw_type_bits(type);
    keep_low_offsets(&shape, shape.bits);
    if (cw_shape_is_constant(&shape)) {
        shape.zeros = shape.bits;
        shape.segment = shape.width;
        return shape;
    }
    /* A scalar plus an offset makes sense only for an integer. */
    if (cw_type_is_float(type) || type == CW_I1) {
        shape.segment = (uint8_t)cw_shape_flat_segment(&shape);
        shape.zeros = 0;
        keep_low_offsets(&shape, 0);
    }
    if (shape.segment < CW_MIN_SEGMENT) {
        shape.segment = 1;
    }
    return shape;
}

/* Equal within segments of that length, and otherwise unknown. */
static cw_shape flat(unsigned width, unsigned segment)
{
    return (cw_shape){.width = (uint8_t)width, .segment = (uint8_t)segment};
}

cw_shape cw_varying_shape(cw_type type, unsigned width)
{
    return normalise(flat(width, 1), type);
}

static cw_shape add(const cw_shape *a, const cw_shape *b, bool subtract)
{
    cw_shape sum = *a;
    sum.segment = CW_MIN(a->segment, b->segment);
    sum.zeros = CW_MIN(a->zeros, b->zeros);
    for (unsigned lane = 0; lane < a->width; lane++) {
        sum.offsets[lane] += subtract ? 0 - b->offsets[lane] : b->offsets[lane];
    }
    keep_low_offsets(&sum, a->bits);
    return sum;
}

bool cw_shape_merge(cw_shape *shape, const cw_shape *other, cw_type type, bool mixed)
{
    if (!other->segment) {
        return false;
    }
    cw_shape merged = shape->segment ? *shape : *other;
    cw_shape difference = add(&merged, other, true);
    merged.zeros = (uint8_t)cw_shape_alignment(&difference);
    merged.segment = mixed ? 1 : (uint8_t)cw_shape_flat_segment(&difference);
    merged = normalise(merged, type);
    bool changed = merged.segment != shape->segment || merged.zeros != shape->zeros;
    *shape = merged;
    return changed;
}

/* (A + a)(B + b) is AB + Ab + aB + ab. The last is the offset, and the rest must be a base. */
static cw_shape multiply(const cw_shape *a, const cw_shape *b)
{
    cw_shape product = *a;
    unsigned zeros = CW_MIN(a->zeros + cw_shape_alignment(b), b->zeros + cw_shape_alignment(a));
    product.zeros = (uint8_t)CW_MIN(zeros, 64);
    unsigned from_a = cw_shape_is_constant(b) ? a->segment : cw_shape_flat_segment(a);
    unsigned from_b = cw_shape_is_constant(a) ? b->segment : cw_shape_flat_segment(b);
    product.segment = (uint8_t)CW_MIN(from_a, from_b);
    for (unsigned lane = 0; lane < a->width; lane++) {
        product.offsets[lane] *= b->offsets[lane];
    }
    return product;
}

static cw_shape shift_left(const cw_shape *a, const cw_shape *count)
{
    cw_shape factor = flat(a->width, cw_shape_flat_segment(count));
    factor.bits = a->bits;
    if (cw_shape_is_constant(count)) {
        factor = *count;
        for (unsigned lane = 0; lane < a->width; lane++) {
            factor.offsets[lane] =
                count->offsets[lane] < a->bits ? UINT64_C(1) << count->offsets[lane] : 0;
        }
    }
    return multiply(a, &factor);
}

/*
 * The same value, described so that the offsets lie below that many bits, which the bases lack. No
 * carry links the two parts then, and bitwise operations can treat them apart.
 */
static cw_shape separate(const cw_shape *shape, unsigned bits)
{
    cw_shape parts = *shape;
    parts.zeros = (uint8_t)CW_MIN(bits, shape->zeros);
    parts.segment = (uint8_t)segment_agreeing_from(shape, parts.zeros);
    keep_low_offsets(&parts, parts.zeros);
    return parts;
}

static cw_shape bitwise(cw_op op, const cw_shape *a, const cw_shape *b)
{
    cw_shape result = separate(a, b->zeros);
    cw_shape other = separate(b, a->zeros);
    result.segment = CW_MIN(result.segment, other.segment);
    uint64_t high_bits = 0;
    for (unsigned lane = 0; lane < a->width; lane++) {
        uint64_t x = result.offsets[lane];
        uint64_t y = other.offsets[lane];
        result.offsets[lane] = op == CW_OP_AND ? x & y : op == CW_OP_OR ? x | y : x ^ y;
        high_bits |= b->offsets[lane] - y;
    }
    if (op == CW_OP_AND && cw_shape_is_constant(b)) {
        result.zeros = (uint8_t)cw_trailing_zeros(high_bits);
    }
    return result;
}

static cw_shape shift_right(const cw_shape *a, unsigned count)
{
    cw_shape result = separate(a, 64);
    if (count >= result.zeros) {
        return flat(a->width, result.segment);
    }
    result.zeros = (uint8_t)(result.zeros - count);
    for (unsigned lane = 0; lane < a->width; lane++) {
        result.offsets[lane] >>= count;
    }
    return result;
}

/* An extension keeps the distances between lanes unless a segment can straddle the wrap. */
static cw_shape extend(const cw_shape *a, bool cannot_wrap)
{
    cw_shape result = separate(a, 64);
    if (cannot_wrap) {
        result.segment = a->segment;
        for (unsigned lane = 0; lane < a->width; lane++) {
            unsigned first = lane - lane % a->segment;
            result.offsets[lane] =
                result.offsets[first] + (uint64_t)cw_shape_distance(a, first, lane);
        }
    }
    return result;
}

/* `x < limit` is the same for lanes that differ only in bits that `limit` lacks. */
static unsigned below_segment(const cw_shape *x, const cw_shape *limit, uint64_t adjustment)
{
    cw_shape edge = *limit;
    for (unsigned lane = 0; lane < x->width; lane++) {
        edge.offsets[lane] += adjustment;
    }
    cw_shape parts = separate(x, CW_MIN(cw_shape_alignment(&edge), x->bits - 1U));
    return CW_MIN(parts.segment, cw_shape_flat_segment(limit));
}

static cw_shape compare(cw_op op, const cw_shape *a, const cw_shape *b)
{
    if (op == CW_OP_EQ || op == CW_OP_NE) {
        cw_shape difference = add(a, b, true);
        return flat(a->width, cw_shape_flat_segment(&difference));
    }
    /* a <= b is a < b + 1, and is also the opposite of b < a. */
    bool strict = op == CW_OP_LT_S || op == CW_OP_LT_U;
    return flat(a->width, CW_MAX(below_segment(a, b, !strict), below_segment(b, a, strict)));
}

static cw_shape select_between(const cw_value *value, const cw_shape *const *sources)
{
    cw_shape result = *sources[1];
    cw_shape_merge(&result, sources[2], value->type, false);
    result.segment = (uint8_t)CW_MIN(result.segment, cw_shape_flat_segment(sources[0]));
    return result;
}

static cw_shape shape_of_leaf(const cw_value *value, unsigned width)
{
    cw_shape shape = flat(width, value->op == CW_OP_MATRIX_GET ? 1 : width);
    uint64_t immediate = value->attributes.immediate;
    if (value->op == CW_OP_CONSTANT || value->op == CW_OP_UNDEFINED) {
        shape.zeros = 64;
        for (unsigned lane = 0; lane < width; lane++) {
            shape.offsets[lane] = immediate;
        }
    } else if (value->op == CW_OP_SPECIAL && immediate == CW_SPECIAL_LANE) {
        shape.zeros = (uint8_t)(width == CW_WARP_SIZE ? 64 : cw_trailing_zeros(width));
        for (unsigned lane = 0; lane < width; lane++) {
            shape.offsets[lane] = lane;
        }
    } else if (value->op == CW_OP_VARIABLE) {
        const cw_program *program = value->block->function->program;
        shape.zeros =
            (uint8_t)CW_MIN(cw_trailing_zeros(program->variables.items[immediate].alignment), 4);
    }
    return shape;
}

static bool evaluate_lanes(const cw_value *value, const cw_shape *const *sources, cw_shape *result)
{
    *result = flat(sources[0]->width, sources[0]->width);
    result->zeros = 64;
    for (unsigned lane = 0; lane < result->width; lane++) {
        uint64_t bits[3] = {0};
        for (uint32_t i = 0; i < value->sources.count; i++) {
            if (!cw_shape_is_constant(sources[i])) {
                return false;
            }
            bits[i] = sources[i]->offsets[lane];
        }
        if (!cw_evaluate(value, bits, &result->offsets[lane])) {
            return false;
        }
    }
    return true;
}

/* What holds for any operation: lanes with equal sources have equal results. */
static cw_shape shape_of_function(const cw_value *value, const cw_shape *const *sources)
{
    unsigned segment = sources[0]->width;
    for (uint32_t i = 0; i < value->sources.count; i++) {
        segment = CW_MIN(segment, cw_shape_flat_segment(sources[i]));
    }
    return flat(sources[0]->width, segment);
}

static cw_shape shape_with_constant(const cw_value *value, const cw_shape *const *sources)
{
    const cw_shape *a = sources[0];
    if (!cw_is_constant(cw_source(value, 1)) || cw_source(value, 1)->attributes.immediate == 0) {
        return shape_of_function(value, sources);
    }
    uint64_t constant = cw_source(value, 1)->attributes.immediate;
    switch (value->op) {
    case CW_OP_DIV_U: return flat(a->width, separate(a, cw_trailing_zeros(constant)).segment);
    case CW_OP_REM_U: return separate(a, cw_trailing_zeros(constant));
    default: return shift_right(a, (unsigned)CW_MIN(constant, 64));
    }
}

static cw_shape shape_of_pure(const cw_value *value, const cw_shape *const *sources,
                              const cw_bounds *bounds)
{
    /* Windows are aligned to at least this many bits, and no valid offset is near a wrap. */
    enum { WINDOW_ZEROS = 4 };
    const cw_shape *a = sources[0];
    const cw_shape *b = sources[1];
    cw_shape result;
    if (evaluate_lanes(value, sources, &result)) {
        return result;
    }
    switch (value->op) {
    case CW_OP_ADD: return add(a, b, false);
    case CW_OP_SUB: return add(a, b, true);
    case CW_OP_MUL: return multiply(a, b);
    case CW_OP_SHL: return shift_left(a, b);
    case CW_OP_AND:
    case CW_OP_OR:
    case CW_OP_XOR:
        return cw_shape_is_constant(a) ? bitwise(value->op, b, a) : bitwise(value->op, a, b);
    case CW_OP_DIV_U:
    case CW_OP_REM_U:
    case CW_OP_SHR_S:
    case CW_OP_SHR_U: return shape_with_constant(value, sources);
    case CW_OP_EQ:
    case CW_OP_NE:
    case CW_OP_LT_S:
    case CW_OP_LT_U:
    case CW_OP_LE_S:
    case CW_OP_LE_U: return compare(value->op, a, b);
    case CW_OP_SELECT: return select_between(value, sources);
    case CW_OP_TRUNCATE: return *a;
    case CW_OP_EXTEND_S:
    case CW_OP_EXTEND_U: return extend(a, cw_is_non_negative(bounds, cw_source(value, 0)));
    case CW_OP_TO_GENERIC:
    case CW_OP_FROM_GENERIC:
        result = extend(a, true);
        result.zeros = CW_MIN(result.zeros, WINDOW_ZEROS);
        return result;
    default: return shape_of_function(value, sources);
    }
}

static cw_shape shape_of_impure(const cw_value *value, const cw_shape *const *sources)
{
    unsigned width = sources[0]->width;
    bool uniform = cw_shape_is_uniform(sources[0]);
    switch (value->op) {
    case CW_OP_LOAD:
    case CW_OP_COMPONENT: return shape_of_function(value, sources);
    case CW_OP_ALL_COMPARE: return flat(width, width);
    case CW_OP_SHUFFLE: return flat(width, uniform && cw_shape_is_uniform(sources[2]) ? width : 1);
    case CW_OP_BALLOT:
    case CW_OP_WARP_REDUCE:
    case CW_OP_BARRIER_COUNT: return flat(width, uniform ? width : 1);
    default: return flat(width, 1);
    }
}

cw_shape cw_shape_of_value(const cw_value *value, const cw_shape *shapes, const cw_bounds *bounds,
                           unsigned width)
{
    if (value->sources.count == 0) {
        return normalise(shape_of_leaf(value, width), value->type);
    }
    const cw_shape *sources[3];
    for (uint32_t i = 0; i < CW_COUNT_OF(sources); i++) {
        sources[i] = &shapes[cw_source(value, CW_MIN(i, value->sources.count - 1))->id];
    }
    bool is_pure = cw_op_is(value->op, CW_PURE);
    return normalise(is_pure ? shape_of_pure(value, sources, bounds)
                             : shape_of_impure(value, sources),
                     value->type);
}
