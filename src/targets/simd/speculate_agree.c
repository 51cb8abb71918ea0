/* Builds the test that all lanes go one way, from tests that need only the ends of each index. */
#include "targets/simd/speculate.h"

enum { DEEPEST_TEST = 6, MOST_TERMS = 1 << DEEPEST_TEST };

typedef struct {
    cw_builder *builder;
    const cw_loop_forest *forest;
    cw_value *terms[MOST_TERMS]; /* all must hold */
    uint32_t count;
} conjunction;

static bool is_constant(const cw_value *value, int64_t number)
{
    return cw_is_constant(value) &&
           cw_sign_extend(value->attributes.immediate, cw_type_bits(value->type)) == number;
}

/* The header's id, which is greater for an inner loop than for one around it. */
static uint32_t loop_of(const cw_loop_forest *forest, const cw_value *term)
{
    uint32_t deepest = 0;
    if (term->op == CW_OP_OR || term->op == CW_OP_AND) {
        return CW_MAX(loop_of(forest, cw_source(term, 0)), loop_of(forest, cw_source(term, 1)));
    }
    CW_EACH (source, term->sources) {
        const cw_loop *loop =
            cw_is_constant(*source) ? NULL : forest->innermost[(*source)->block->id];
        deepest = CW_MAX(deepest, loop ? loop->header->id : 0);
    }
    return deepest;
}

static cw_value *both(cw_builder *builder, cw_value *so_far, cw_value *next)
{
    return so_far ? cw_binary(builder, CW_OP_AND, so_far, next) : next;
}

/* The terms that one loop can change are joined first, so that the others can move out of it. */
static cw_value *join(conjunction *self)
{
    cw_value *result = NULL;
    while (self->count) {
        uint32_t loop = loop_of(self->forest, self->terms[0]);
        uint32_t left = 0;
        cw_value *group = NULL;
        for (uint32_t i = 0; i < self->count; i++) {
            if (loop_of(self->forest, self->terms[i]) == loop) {
                group = both(self->builder, group, self->terms[i]);
            } else {
                self->terms[left++] = self->terms[i];
            }
        }
        self->count = left;
        result = both(self->builder, result, group);
    }
    return result;
}

static void add_either(conjunction *self, conjunction *sides)
{
    cw_value *first = join(&sides[0]);
    self->terms[self->count++] = cw_binary(self->builder, CW_OP_OR, first, join(&sides[1]));
}

static void add_comparison(conjunction *self, cw_op comparison, cw_value *a, cw_value *b,
                           unsigned depth)
{
    /* Compilers test the signs of two values with one `or`, which hides that each is an index. */
    bool is_signed = depth < DEEPEST_TEST && (comparison == CW_OP_LT_S || comparison == CW_OP_LE_S);
    int64_t edge = comparison == CW_OP_LT_S ? 0 : -1;
    if (is_signed && a->op == CW_OP_OR && is_constant(b, edge)) {
        conjunction sides[2];
        for (uint32_t i = 0; i < 2; i++) {
            sides[i] = (conjunction){.builder = self->builder, .forest = self->forest};
            add_comparison(&sides[i], comparison, cw_source(a, i), b, depth + 1);
        }
        add_either(self, sides);
    } else if (is_signed && b->op == CW_OP_OR && is_constant(a, -1 - edge)) {
        add_comparison(self, comparison, a, cw_source(b, 0), depth + 1);
        add_comparison(self, comparison, a, cw_source(b, 1), depth + 1);
    } else {
        self->terms[self->count++] = cw_all_compare(self->builder, comparison, a, b);
    }
}

static void add_condition(conjunction *self, cw_value *condition, bool wanted, unsigned depth)
{
    static const cw_op opposites[CW_OP_COUNT] = {
        [CW_OP_EQ] = CW_OP_NE,     [CW_OP_NE] = CW_OP_EQ,     [CW_OP_LT_S] = CW_OP_LE_S,
        [CW_OP_LE_S] = CW_OP_LT_S, [CW_OP_LT_U] = CW_OP_LE_U, [CW_OP_LE_U] = CW_OP_LT_U,
    };
    cw_op op = condition->op;
    bool goes_deeper = depth < DEEPEST_TEST;
    if (opposites[op]) {
        add_comparison(self, wanted ? op : opposites[op], cw_source(condition, !wanted),
                       cw_source(condition, wanted), depth);
    } else if (goes_deeper && op == CW_OP_XOR && is_constant(cw_source(condition, 1), -1)) {
        add_condition(self, cw_source(condition, 0), !wanted, depth + 1);
    } else if (goes_deeper && op == (wanted ? CW_OP_AND : CW_OP_OR)) {
        add_condition(self, cw_source(condition, 0), wanted, depth + 1);
        add_condition(self, cw_source(condition, 1), wanted, depth + 1);
    } else if (goes_deeper && (op == CW_OP_AND || op == CW_OP_OR)) {
        conjunction sides[2];
        for (uint32_t i = 0; i < 2; i++) {
            sides[i] = (conjunction){.builder = self->builder, .forest = self->forest};
            add_condition(&sides[i], cw_source(condition, i), wanted, depth + 1);
        }
        add_either(self, sides);
    } else {
        add_comparison(self, CW_OP_EQ, condition, cw_constant(self->builder, CW_I1, wanted), depth);
    }
}

cw_value *cw_build_agreement(cw_builder *builder, const cw_loop_forest *forest, cw_value *condition,
                             bool wanted)
{
    conjunction all = {.builder = builder, .forest = forest};
    add_condition(&all, condition, wanted, 0);
    return join(&all);
}
