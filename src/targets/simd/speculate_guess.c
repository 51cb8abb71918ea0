/*
 * Some operations turn consecutive indexes into scattered ones only at an edge: a clamp, or a
 * division that splits a flat index into row and column. Each gets a guess that no lane is at the
 * edge, and keeps its old form for when one is. The guess pays once the region after it is copied.
 */
#include "targets/simd/speculate.h"

enum { MAX_GUESSES = 32 };

typedef struct {
    cw_value *value;
    uint32_t side; /* of the source that is the index */
    unsigned run;  /* the lanes through which the index counts up */
} guess;

static bool is_division(cw_op op)
{
    return op == CW_OP_DIV_S || op == CW_OP_DIV_U || op == CW_OP_REM_S || op == CW_OP_REM_U;
}

static bool is_clamp(cw_op op)
{
    return op == CW_OP_MIN_S || op == CW_OP_MIN_U || op == CW_OP_MAX_S || op == CW_OP_MAX_U;
}

/* By value id. */
static const bool *find_address_parts(cw_arena *arena, const cw_function *function)
{
    bool *found = CW_NEW_ARRAY(arena, bool, function->value_count);
    for (uint32_t id = function->blocks.count; id-- > 0;) {
        for (const cw_instruction *user = function->blocks.items[id]->last; user;
             user = user->previous) {
            uint32_t count = cw_is_access(user) ? 1 : found[user->id] ? user->sources.count : 0;
            for (uint32_t i = 0; i < count; i++) {
                found[cw_source(user, i)->id] = true;
            }
        }
    }
    return found;
}

static unsigned counting_run(const cw_shape *index)
{
    unsigned run = index->segment;
    for (unsigned lane = 1; lane < index->width; lane++) {
        if (cw_shape_distance(index, lane - 1, lane) != 1) {
            run = CW_MIN(run, 1U << cw_trailing_zeros(lane));
        }
    }
    return run;
}

/* Whether to guess, and if so the shape that the value then has. */
static bool can_guess(guess *at, cw_shape *shapes)
{
    const cw_value *value = at->value;
    const cw_shape *index = &shapes[cw_source(value, at->side)->id];
    const cw_value *other = cw_source(value, 1 - at->side);
    at->run = counting_run(index);
    if (at->run < CW_MIN_SEGMENT || cw_shape_is_constant(index) ||
        !cw_shape_is_uniform(&shapes[other->id])) {
        return false;
    }
    if (is_clamp(value->op)) {
        shapes[value->id] = *index;
        return true;
    }
    /* Most warps would straddle a row shorter than this. */
    bool is_short = cw_is_constant(other) && other->attributes.immediate < UINT64_C(2) * at->run;
    if (at->side != 0 || is_short) {
        return false;
    }
    cw_shape result =
        value->op == CW_OP_DIV_S || value->op == CW_OP_DIV_U ? shapes[other->id] : *index;
    result.zeros = 0;
    result.segment = (uint8_t)at->run;
    shapes[value->id] = result;
    return true;
}

static cw_value *all_hold(cw_builder *builder, cw_value *so_far, cw_op comparison, cw_value *a,
                          cw_value *b)
{
    cw_value *holds = cw_all_compare(builder, comparison, a, b);
    return so_far ? cw_binary(builder, CW_OP_AND, so_far, holds) : holds;
}

/* The guess is that every lane is in the row of its run's first lane. */
static cw_value *guess_division(cw_builder *builder, const cw_value *value, unsigned run,
                                cw_value **holds)
{
    cw_value *index = cw_source(value, 0);
    cw_value *length = cw_source(value, 1);
    cw_value *lane = cw_binary_constant(
        builder, CW_OP_AND, cw_leaf(builder, CW_OP_SPECIAL, CW_I32, CW_SPECIAL_LANE), run - 1);
    cw_value *first =
        cw_binary(builder, CW_OP_SUB, index, cw_resize(builder, value->type, lane, false));
    cw_value *row = cw_binary(builder, CW_OP_DIV_U, first, length);
    cw_value *start = cw_binary(builder, CW_OP_MUL, row, length);
    cw_value *column = cw_binary(builder, CW_OP_SUB, index, start);
    *holds = all_hold(builder, all_hold(builder, NULL, CW_OP_LE_U, start, index), CW_OP_LT_U,
                      column, length);
    if (value->op == CW_OP_DIV_S || value->op == CW_OP_REM_S) {
        cw_value *zero = cw_constant(builder, value->type, 0);
        *holds = all_hold(builder, all_hold(builder, *holds, CW_OP_LE_S, zero, index), CW_OP_LE_S,
                          zero, length);
    }
    return value->op == CW_OP_DIV_S || value->op == CW_OP_DIV_U ? row : column;
}

static cw_value *guess_clamp(cw_builder *builder, guess at, cw_value **holds)
{
    cw_op op = at.value->op;
    uint32_t lower = op == CW_OP_MIN_S || op == CW_OP_MIN_U ? at.side : 1 - at.side;
    *holds =
        all_hold(builder, NULL, op == CW_OP_MIN_S || op == CW_OP_MAX_S ? CW_OP_LE_S : CW_OP_LE_U,
                 cw_source(at.value, lower), cw_source(at.value, 1 - lower));
    return cw_source(at.value, at.side);
}

static void add_guess(guess at)
{
    cw_value *value = at.value;
    cw_builder builder = {.block = value->block, .location = value->location};
    cw_block *rest = cw_split_block(value);
    cw_value *holds;
    cw_value *cheap = is_clamp(value->op) ? guess_clamp(&builder, at, &holds)
                                          : guess_division(&builder, value, at.run, &holds);
    cw_block *fallback = cw_add_block(rest->function);
    cw_branch(&builder, holds, rest, fallback);
    builder.block = fallback;
    cw_value *exact = cw_binary(&builder, value->op, cw_source(value, 0), cw_source(value, 1));
    cw_jump(&builder, rest);
    value->op = CW_OP_PHI;
    value->sources.items[0] = cheap;
    value->sources.items[1] = exact;
}

bool cw_add_guesses(const cw_divergence_request *request, const cw_divergence *known)
{
    cw_arena *scratch = cw_arena_child(request->arena);
    const cw_function *function = request->function;
    const bool *in_address = find_address_parts(scratch, function);
    cw_shape *shapes =
        cw_arena_copy(scratch, known->shapes, function->value_count * sizeof *shapes);
    cw_bounds bounds = {.arena = scratch};
    CW_ARRAY(guess) guesses = {0};
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (value, *block) {
            if (!in_address[value->id] || !cw_op_is(value->op, CW_PURE) ||
                !cw_shape_is_varying(&shapes[value->id])) {
                continue;
            }
            /* An earlier guess may have made it structured, or made a guess possible. */
            shapes[value->id] = cw_shape_of_value(value, shapes, &bounds, request->width);
            for (uint32_t side = 0; side < 2 && (is_division(value->op) || is_clamp(value->op));
                 side++) {
                guess at = {.value = value, .side = side};
                if (guesses.count < MAX_GUESSES && cw_shape_is_varying(&shapes[value->id]) &&
                    can_guess(&at, shapes)) {
                    CW_PUSH(scratch, guesses, at);
                }
            }
        }
    }
    bool found = guesses.count != 0;
    while (guesses.count) {
        add_guess(CW_POP(guesses));
    }
    cw_arena_destroy(scratch);
    return found;
}

void cw_isolate_branches(cw_function *function)
{
    for (uint32_t id = 0, count = function->blocks.count; id < count; id++) {
        cw_block *block = function->blocks.items[id];
        if (block->last->op == CW_OP_BRANCH && block->first->op == CW_OP_PHI &&
            !cw_asks_for_agreement(block)) {
            cw_builder builder = {.block = block, .location = block->last->location};
            cw_jump(&builder, cw_split_block(block->last));
        }
    }
}
