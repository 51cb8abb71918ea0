/*
 * Chooses how each access is made. PTX widens a 32-bit index and forgets that it cannot overflow,
 * so the 64-bit address is varying. Taking the address apart finds the index again, and the access
 * is then consecutive unless that index wraps, which the code checks with one scalar comparison.
 */
#include <stdlib.h>

#include "targets/simd/plan.h"

enum {
    SHORTEST_RUN = 4,
    SPARSEST_RUN = 4, /* elements read for each that is used */
    DEEPEST_SUM = 12,
    DEEPEST_FOLD = 10,
};

static bool is_varying(const cw_plan *plan, const cw_value *value)
{
    return cw_shape_is_varying(cw_shape_of(plan, value));
}

static bool add_term(cw_access_plan *access, cw_term term)
{
    if (access->term_count == CW_MAX_TERMS) {
        return false;
    }
    access->terms[access->term_count++] = term;
    return true;
}

/* Adds `value * scale` to the sum. False if it has too many terms. */
static bool take_apart(const cw_plan *plan, cw_access_plan *access, const cw_value *value,
                       uint64_t scale, unsigned depth)
{
    cw_term term = {.value = value, .scale = scale};
    if (cw_is_constant(value)) {
        access->constant =
            (int64_t)((uint64_t)access->constant + value->attributes.immediate * scale);
        return true;
    }
    if (!is_varying(plan, value) || depth == DEEPEST_SUM) {
        return add_term(access, term);
    }
    const cw_value *a = value->sources.count > 0 ? cw_source(value, 0) : value;
    const cw_value *b = value->sources.count > 1 ? cw_source(value, 1) : value;
    uint64_t factor = b->attributes.immediate;
    if (value->op == CW_OP_ADD || value->op == CW_OP_SUB) {
        return take_apart(plan, access, a, scale, depth + 1) &&
               take_apart(plan, access, b, value->op == CW_OP_ADD ? scale : 0 - scale, depth + 1);
    }
    if (value->op == CW_OP_MUL && cw_is_constant(b)) {
        return take_apart(plan, access, a, scale * factor, depth + 1);
    }
    if (value->op == CW_OP_SHL && cw_is_constant(b) && factor < 64) {
        return take_apart(plan, access, a, scale << factor, depth + 1);
    }
    if ((value->op == CW_OP_EXTEND_S || value->op == CW_OP_EXTEND_U) && a->type != CW_I1) {
        term.value = a;
        term.extension = value->op == CW_OP_EXTEND_S ? CW_TERM_SIGNED : CW_TERM_UNSIGNED;
    }
    return add_term(access, term);
}

/* Such a constant can be added after an offset is widened, since no valid offset is near a wrap. */
static bool is_small(int64_t constant)
{
    return constant > -(1 << 24) && constant < 1 << 24;
}

cw_access_plan cw_keep_address_whole(const cw_value *address)
{
    cw_access_plan access = {.term_count = 1};
    if (address->op == CW_OP_ADD && cw_is_constant(cw_source(address, 1))) {
        int64_t constant = cw_sign_extend(cw_source(address, 1)->attributes.immediate,
                                          cw_type_bits(address->type));
        if (is_small(constant)) {
            access.constant = constant;
            address = cw_source(address, 0);
        }
    }
    access.terms[0] = (cw_term){.value = address, .scale = 1};
    return access;
}

/* The length of the segments in which all lanes' distances are known, and small. */
static unsigned find_distances(const cw_plan *plan, const cw_access_plan *access,
                               int64_t *distances)
{
    unsigned segment = plan->layout.width;
    for (uint32_t i = 0; i < access->term_count; i++) {
        const cw_shape *shape = cw_shape_of(plan, access->terms[i].value);
        segment = cw_shape_is_compact(shape) ? CW_MIN(segment, shape->segment) : 1;
    }
    for (unsigned lane = 0; lane < plan->layout.width; lane++) {
        uint64_t sum = 0;
        for (uint32_t i = 0; i < access->term_count; i++) {
            const cw_term *term = &access->terms[i];
            const cw_shape *shape = cw_shape_of(plan, term->value);
            int64_t distance = cw_shape_distance(shape, lane - lane % shape->segment, lane);
            sum += (uint64_t)distance * term->scale;
        }
        distances[lane] = (int64_t)sum;
        if (distances[lane] > INT32_MAX || distances[lane] < INT32_MIN) {
            return 1;
        }
    }
    return segment;
}

cw_span cw_span_of_run(const cw_instruction *access, const cw_access_plan *plan,
                       unsigned first_lane)
{
    int64_t low = 0;
    int64_t high = 0;
    for (unsigned lane = first_lane; lane < first_lane + plan->run; lane++) {
        low = CW_MIN(low, plan->offsets[lane]);
        high = CW_MAX(high, plan->offsets[lane]);
    }
    return (cw_span){low, (uint64_t)(high - low) / cw_type_size(cw_access_type(access)) +
                              plan->components};
}

static bool is_usable_run(const cw_instruction *access, const cw_access_plan *plan,
                          unsigned first_lane)
{
    uint64_t used = (uint64_t)plan->run * plan->components;
    int64_t size = cw_type_size(cw_access_type(access));
    bool is_store = access->op == CW_OP_STORE;
    for (unsigned lane = first_lane; lane < first_lane + plan->run; lane++) {
        if (plan->offsets[lane] % size) {
            return false;
        }
        for (unsigned other = first_lane; is_store && other < lane; other++) {
            if (llabs(plan->offsets[other] - plan->offsets[lane]) < size * plan->components) {
                return false;
            }
        }
    }
    /* A store may rewrite its neighbours only where no other core can own them. */
    bool is_private = cw_address_type(access->attributes.space) == CW_I32;
    uint64_t count = cw_span_of_run(access, plan, first_lane).count;
    if (is_store) {
        return count <= (is_private ? 2 * used : used);
    }
    return count <= CW_MAX(used, (uint64_t)SPARSEST_RUN * plan->run);
}

static bool is_padded_between_halves(const cw_instruction *access, const cw_access_plan *plan)
{
    cw_access_plan half = *plan;
    half.run /= 2;
    return cw_span_of_run(access, plan, 0).count >
               cw_span_of_run(access, &half, 0).count +
                   cw_span_of_run(access, &half, half.run).count &&
           cw_span_of_run(access, &half, 0).count == (uint64_t)half.run * plan->components;
}

static bool find_runs(const cw_plan *plan, const cw_instruction *instruction,
                      cw_access_plan *access)
{
    int64_t distances[CW_WARP_SIZE];
    for (access->run = find_distances(plan, access, distances); access->run >= SHORTEST_RUN;
         access->run /= 2) {
        for (unsigned lane = 0; lane < plan->layout.width; lane++) {
            access->offsets[lane] = distances[lane] - distances[lane - lane % access->run];
        }
        bool usable = true;
        for (unsigned first = 0; first < plan->layout.width; first += access->run) {
            usable &= is_usable_run(instruction, access, first);
        }
        /* Rows of a padded tile are best taken one by one. */
        if (usable &&
            (access->run <= CW_SHORT_RUN || !is_padded_between_halves(instruction, access))) {
            return true;
        }
    }
    return false;
}

/* Ordered accesses to memory that other cores see are made one at a time, as atomic operations. */
static bool can_be_vector(const cw_instruction *access)
{
    bool is_private = cw_address_type(access->attributes.space) == CW_I32;
    return (access->op == CW_OP_LOAD || access->op == CW_OP_STORE) &&
           (is_private || access->attributes.order == CW_ORDER_WEAK);
}

static uint32_t count_non_uniform_terms(const cw_plan *plan, const cw_access_plan *access)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < access->term_count; i++) {
        count += !cw_shape_is_uniform(cw_shape_of(plan, access->terms[i].value));
    }
    return count;
}

/* Whether `value ^ flip` is a uniform flip of an index that counts through aligned runs. */
static bool is_flipped_counter(const cw_plan *plan, const cw_value *value, const cw_value *flip)
{
    const cw_shape *shape = cw_shape_of(plan, value);
    return cw_shape_is_counter(shape, CW_SHORT_RUN) && cw_shape_is_uniform(cw_shape_of(plan, flip));
}

/* `array[thread ^ distance]`, as sorting networks and butterflies write it. */
static bool find_flipped_runs(const cw_plan *plan, const cw_instruction *instruction,
                              cw_access_plan *access)
{
    *access = (cw_access_plan){.kind = CW_ACCESS_RUNS, .components = 1, .run = CW_SHORT_RUN};
    const cw_value *address = cw_source(instruction, 0);
    if (!plan->options->has_avx2 || cw_type_size(cw_access_type(instruction)) != 4 ||
        !take_apart(plan, access, address, 1, 0) || count_non_uniform_terms(plan, access) != 1) {
        return false;
    }
    access->constant = cw_sign_extend((uint64_t)access->constant, cw_type_bits(address->type));
    for (unsigned lane = 0; lane < CW_WARP_SIZE; lane++) {
        access->offsets[lane] = INT64_C(4) * (lane % CW_SHORT_RUN);
    }
    for (cw_term *term = access->terms; term < access->terms + access->term_count; term++) {
        for (uint32_t side = 0; side < 2 && term->value->op == CW_OP_XOR && term->scale == 4;
             side++) {
            if (is_flipped_counter(plan, cw_source(term->value, side),
                                   cw_source(term->value, 1 - side))) {
                term->flip = cw_source(term->value, 1 - side);
                term->value = cw_source(term->value, side);
                return is_small(access->constant);
            }
        }
    }
    return false;
}

typedef enum { INDEX_PLAIN, INDEX_FOLDED, INDEX_UNKNOWN } index_kind;

/* An index is folded if it is thread indexes cut or clamped by sizes that only the run will show.
 */
static index_kind classify_index(const cw_plan *plan, const cw_value *value, unsigned depth)
{
    if (!is_varying(plan, value)) {
        return INDEX_PLAIN;
    }
    if (depth == DEEPEST_FOLD || !cw_op_is(value->op, CW_PURE)) {
        return INDEX_UNKNOWN;
    }
    cw_op op = value->op;
    bool folds = op == CW_OP_AND || op == CW_OP_SELECT || (op >= CW_OP_DIV_S && op <= CW_OP_MAX_U);
    index_kind kind = folds ? INDEX_FOLDED : INDEX_PLAIN;
    CW_EACH (source, value->sources) {
        index_kind below = classify_index(plan, *source, depth + 1);
        kind = CW_MAX(kind, below);
    }
    return kind;
}

/* `2 * i - (i & (n - 1))` and its kin are consecutive for most n, and a test costs less than a
 * gather. */
static bool hope_for_runs(const cw_plan *plan, const cw_instruction *instruction,
                          cw_access_plan *access)
{
    uint64_t size = (uint64_t)cw_type_size(cw_access_type(instruction)) * access->components;
    cw_term *term = access->terms;
    while (term < access->terms + access->term_count - 1 && !is_varying(plan, term->value)) {
        term++;
    }
    if (plan->is_rare[instruction->block->id] || !term->scale || size % term->scale ||
        classify_index(plan, term->value, 0) != INDEX_FOLDED) {
        return false;
    }
    term->hoped_step = (int64_t)(size / term->scale);
    access->run = CW_SHORT_RUN;
    for (unsigned lane = 0; lane < CW_WARP_SIZE; lane++) {
        access->offsets[lane] = (int64_t)size * (lane % CW_SHORT_RUN);
    }
    return true;
}

static bool is_close(const cw_plan *plan, const cw_access_plan *access)
{
    int64_t distances[CW_WARP_SIZE];
    bool close = find_distances(plan, access, distances) == plan->layout.width;
    for (unsigned lane = 0; close && lane < plan->layout.width; lane++) {
        close = llabs(distances[lane]) < CW_SIMD_WINDOW_MARGIN / 4;
    }
    /* A flip keeps lanes together only if they fill an aligned run. */
    for (const cw_term *term = access->terms; term < access->terms + access->term_count; term++) {
        close &=
            !term->flip || cw_shape_is_counter(cw_shape_of(plan, term->value), plan->layout.width);
    }
    return close;
}

static cw_access_plan choose_access(const cw_plan *plan, const cw_instruction *instruction,
                                    uint32_t components)
{
    const cw_value *address = cw_source(instruction, 0);
    cw_access_plan whole = cw_keep_address_whole(address);
    whole.components = components;
    bool is_scalar =
        instruction->op == CW_OP_LOAD ? !is_varying(plan, instruction) : plan->layout.width == 1;
    if (is_scalar) {
        whole.kind = CW_ACCESS_SCALARS;
        return whole;
    }
    cw_access_plan access;
    if (can_be_vector(instruction) && components == 1 &&
        find_flipped_runs(plan, instruction, &access)) {
        return access;
    }
    access = (cw_access_plan){.components = components};
    if (address->type != CW_I64 || !is_varying(plan, address) ||
        !take_apart(plan, &access, address, 1, 0)) {
        access = whole;
    }
    /* The shuffles between components take long to compile. */
    bool is_compact = components == 1 || !plan->is_rare[instruction->block->id];
    if (can_be_vector(instruction) && is_compact && find_runs(plan, instruction, &access)) {
        access.kind = CW_ACCESS_RUNS;
        return access;
    }
    /* A base and one index vector are cheaper than a vector of pointers. */
    access = count_non_uniform_terms(plan, &access) == 1 ? access : whole;
    access.is_hope = can_be_vector(instruction) && hope_for_runs(plan, instruction, &access);
    access.kind = access.is_hope ? CW_ACCESS_RUNS : CW_ACCESS_LANES;
    return access;
}

cw_access_plan cw_plan_access(const cw_plan *plan, const cw_instruction *instruction,
                              uint32_t components, int64_t shift)
{
    cw_access_plan access = choose_access(plan, instruction, components);
    access.constant = (int64_t)((uint64_t)access.constant + (uint64_t)shift);
    access.is_close = is_close(plan, &access);
    return access;
}

void cw_plan_accesses(cw_plan *plan)
{
    plan->values = CW_NEW_ARRAY(plan->arena, cw_value_plan, plan->function->value_count);
    CW_EACH (block, plan->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (cw_is_access(instruction)) {
                cw_access_plan *access = CW_NEW(plan->arena, cw_access_plan);
                *access = cw_plan_access(plan, instruction, cw_access_components(instruction), 0);
                plan->values[instruction->id].access = access;
            }
        }
    }
}
