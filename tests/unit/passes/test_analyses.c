/* What the compiler works out about values must be what the vm computes. */
#include <inttypes.h>

#include "unit/support/expect.h"
#include "unit/support/trace.h"

enum { SEEDS = 250, THREADS = 40 };

static const cw_special_limits limits = {
    {[CW_SPECIAL_THREAD_X] = THREADS / 2 - 1, [CW_SPECIAL_WARP] = 1, [CW_SPECIAL_LANE] = 31}};

typedef struct {
    uint32_t seed;
    cw_loop_forest forest;
    cw_bounds bounds;
    cw_test_trace trace;
} subject;

/* Returns whether it had a claim to check. */
typedef bool check(const subject *self, const cw_value *value, uint32_t turn, uint32_t thread);

static void check_value(const subject *self, const cw_value *value, check *one, bool *checked)
{
    for (uint32_t turn = 0; turn < CW_TRACE_TURNS; turn++) {
        for (uint32_t thread = 0; thread < THREADS; thread++) {
            if (cw_test_samples(&self->trace, value, turn)[thread].was_reached) {
                checked[value->op] |= one(self, value, turn, thread);
            }
        }
    }
}

/* Fails too unless each of those operations came up with a claim. */
static void check_drawn_kernels(check *one, const cw_op *ops, size_t op_count)
{
    bool checked[CW_OP_COUNT] = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        cw_arena *arena = cw_arena_create();
        cw_program *program = cw_test_draw_kernel(arena, seed);
        cw_function *kernel = cw_kernel_of(program);
        subject self = {.seed = seed,
                        .forest = cw_normalise_loops(arena, kernel),
                        .bounds = {.arena = arena, .limits = &limits}};
        cw_close_loops(kernel, &self.forest);
        cw_renumber_values(kernel);
        cw_diagnostic diagnostic;
        cw_expect_ok(cw_test_trace_kernel(program, &self.forest, (cw_dim3){THREADS / 2, 2, 1}, seed,
                                          &self.trace, &diagnostic),
                     &diagnostic);
        CW_EACH (block, kernel->blocks) {
            for (const cw_value *value = (*block)->first; value->next; value = value->next) {
                if (value->op != CW_OP_PHI) {
                    cw_record_bound(&self.bounds, value);
                    check_value(&self, value, one, checked);
                }
            }
        }
        cw_arena_destroy(arena);
    }
    for (size_t i = 0; i < op_count; i++) {
        if (!checked[ops[i]]) {
            fail_msg("no claim about '%s' came up", cw_op_table[ops[i]].name);
        }
    }
}

static uint64_t bits_of(const subject *self, const cw_value *value, uint32_t turn, uint32_t thread)
{
    bool in_loop = self->forest.innermost[value->block->id] != NULL;
    return cw_test_samples(&self->trace, value, in_loop ? turn : 0)[thread].bits;
}

static bool check_evaluation(const subject *self, const cw_value *value, uint32_t turn,
                             uint32_t thread)
{
    uint64_t sources[3] = {0};
    for (uint32_t i = 0; i < value->sources.count; i++) {
        sources[i] = bits_of(self, cw_source(value, i), turn, thread);
    }
    uint64_t result;
    bool evaluated = cw_evaluate(value, sources, &result);
    if (evaluated && result != bits_of(self, value, turn, thread)) {
        fail_msg("seed %u: '%s' of %" PRIx64 " and %" PRIx64 " is not %" PRIx64, self->seed,
                 cw_op_table[value->op].name, sources[0], sources[1], result);
    }
    return evaluated;
}

CW_TEST(evaluation_agrees_with_the_vm)
{
    static const cw_op ops[] = {
        CW_OP_ADD,           CW_OP_SUB,      CW_OP_MUL,      CW_OP_MUL_HIGH_S, CW_OP_MUL_HIGH_U,
        CW_OP_DIV_S,         CW_OP_DIV_U,    CW_OP_REM_S,    CW_OP_REM_U,      CW_OP_MIN_S,
        CW_OP_MIN_U,         CW_OP_MAX_S,    CW_OP_MAX_U,    CW_OP_AND,        CW_OP_OR,
        CW_OP_XOR,           CW_OP_SHL,      CW_OP_SHR_S,    CW_OP_SHR_U,      CW_OP_POPCOUNT,
        CW_OP_LEADING_ZEROS, CW_OP_EQ,       CW_OP_NE,       CW_OP_LT_S,       CW_OP_LT_U,
        CW_OP_LE_S,          CW_OP_LE_U,     CW_OP_SELECT,   CW_OP_FNEG,       CW_OP_FABS,
        CW_OP_FLUSH,         CW_OP_EXTEND_S, CW_OP_EXTEND_U, CW_OP_TRUNCATE,   CW_OP_BITCAST};
    check_drawn_kernels(check_evaluation, ops, CW_COUNT_OF(ops));
}

static bool check_bound(const subject *self, const cw_value *value, uint32_t turn, uint32_t thread)
{
    uint64_t bound = cw_upper_bound(&self->bounds, value);
    uint64_t bits = bits_of(self, value, turn, thread);
    if (bits > bound) {
        fail_msg("seed %u: '%s' gives %" PRIx64 ", above its bound %" PRIx64, self->seed,
                 cw_op_table[value->op].name, bits, bound);
    }
    return bound < cw_low_bits(cw_type_bits(value->type));
}

CW_TEST(no_value_exceeds_its_bound)
{
    static const cw_op ops[] = {CW_OP_SPECIAL, CW_OP_ADD,      CW_OP_MUL,     CW_OP_SHL,
                                CW_OP_SHR_U,   CW_OP_DIV_U,    CW_OP_REM_U,   CW_OP_AND,
                                CW_OP_OR,      CW_OP_XOR,      CW_OP_MIN_U,   CW_OP_MAX_S,
                                CW_OP_SELECT,  CW_OP_EXTEND_U, CW_OP_TRUNCATE};
    check_drawn_kernels(check_bound, ops, CW_COUNT_OF(ops));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evaluation_agrees_with_the_vm),
        cmocka_unit_test(no_value_exceeds_its_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
