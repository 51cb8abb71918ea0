/* On fuzzed kernels, each pass keeps its promise and leaves valid code with the same results. */
#include "fuzz/trial.h"
#include "passes/passes.h"
#include "unit/support/expect.h"

enum { TRIALS = 12, SEED_LIMIT = 2000, SECONDS = 120, STACK_SIZE = 4096 };

/* Returns whether the result has the promised form. It runs only in a trial's process. */
typedef bool transformation(cw_program *program);

static transformation *current;

static cw_status load_transformed(const cw_program *program, cw_device_kernel **kernel,
                                  cw_diagnostic *diagnostic)
{
    cw_program *copy = cw_program_clone(program->arena, program);
    if (!current(copy)) {
        return cw_fail(diagnostic, CW_INVALID_IR, CW_NOWHERE, "the pass left its job undone");
    }
    CW_TRY(cw_program_validate(copy, diagnostic));
    return cw_vm_device.load(copy, kernel, diagnostic);
}

/* Tries kernels whose PTX holds that text. Each test goes on from the last one's seed. */
static void expect_sound(transformation *pass, const char *feature)
{
    static uint32_t seed;
    current = pass;
    cw_device device = cw_vm_device;
    device.load = load_transformed;
    for (uint32_t tried = 0, limit = seed + SEED_LIMIT; tried < TRIALS; seed++) {
        assert_true(seed < limit);
        cw_arena *arena = cw_arena_create();
        cw_fuzz_kernel kernel = cw_fuzz_generate(arena, seed);
        const char *ptx = cw_fuzz_write(arena, &kernel);
        if (strstr(ptx, feature)) {
            tried++;
            if (cw_fuzz_try((cw_fuzz_subject){&device, SECONDS}, ptx, "fuzz.ptx") !=
                CW_FUZZ_AGREES) {
                fail_msg("on the kernel of seed %u", seed);
            }
        }
        cw_arena_destroy(arena);
    }
}

static uint32_t count_of(const cw_function *function, cw_op op)
{
    return cw_find_instructions(function->program->arena, function, op).count;
}

static bool simplify(cw_program *program)
{
    bool folded = true;
    CW_EACH (function, program->functions) {
        cw_simplify(*function, NULL);
        cw_value_list sums = cw_find_instructions(program->arena, *function, CW_OP_ADD);
        CW_EACH (sum, sums) {
            folded &= !cw_is_constant(cw_source(*sum, 0)) || !cw_is_constant(cw_source(*sum, 1));
        }
    }
    return folded;
}

CW_TEST(simplifying_folds_constants)
{
    expect_sound(simplify, "bra");
    expect_sound(simplify, "cvta.shared");
}

/* The fuzzer gives this array only constant indexes. */
static bool promote_locals(cw_program *program)
{
    bool promoted = true;
    CW_EACH (function, program->functions) {
        cw_simplify(*function, NULL);
        cw_promote_locals(*function);
        cw_remove_dead_code(*function);
        cw_value_list uses = cw_find_instructions(program->arena, *function, CW_OP_FRAME);
        CW_EACH (use, uses) {
            promoted &=
                !strstr((*function)->frame.items[(*use)->attributes.immediate].name, "local0");
        }
    }
    return promoted;
}

CW_TEST(arrays_with_fixed_indexes_become_values)
{
    expect_sound(promote_locals, "local0");
}

static bool resolve_indirect_calls(cw_program *program)
{
    cw_resolve_indirect_calls(program);
    uint32_t left = 0;
    CW_EACH (function, program->functions) {
        left += count_of(*function, CW_OP_CALL_INDIRECT);
    }
    return left == 0;
}

CW_TEST(indirect_calls_become_direct)
{
    expect_sound(resolve_indirect_calls, "callprototype");
}

static bool calls_itself(const cw_function *function)
{
    cw_value_list calls = cw_find_instructions(function->program->arena, function, CW_OP_CALL);
    CW_EACH (call, calls) {
        if ((*call)->attributes.immediate == function->id) {
            return true;
        }
    }
    return false;
}

static bool inline_calls(cw_program *program)
{
    cw_inline_calls(program);
    bool only_recursion = true;
    cw_value_list calls = cw_find_instructions(program->arena, cw_kernel_of(program), CW_OP_CALL);
    CW_EACH (call, calls) {
        only_recursion &= calls_itself(program->functions.items[(*call)->attributes.immediate]);
    }
    return only_recursion;
}

CW_TEST(inlining_leaves_only_recursion)
{
    expect_sound(inline_calls, "function");
}

/* The vm allows only the local memory that it has handed out, so one object covers it all. */
static bool lay_out_stack(cw_program *program)
{
    cw_resolve_indirect_calls(program);
    cw_stack_layout layout = cw_lay_out_stack(program, STACK_SIZE);
    cw_function *kernel = cw_kernel_of(program);
    CW_PUSH(program->arena, kernel->frame,
            (cw_variable){
                .name = "stack", .space = CW_SPACE_LOCAL, .size = layout.size, .alignment = 16});
    return program->functions.count == 1 && !count_of(kernel, CW_OP_CALL) &&
           !count_of(kernel, CW_OP_FRAME);
}

CW_TEST(calls_become_jumps)
{
    expect_sound(lay_out_stack, "sub.s32 t2, depth, 1");
}

static bool is_reducible(cw_function *function)
{
    cw_sort_blocks(function);
    cw_dominators tree = cw_find_dominators(function->program->arena, function);
    bool reducible = true;
    CW_EACH (block, function->blocks) {
        CW_EACH (successor, (*block)->successors) {
            reducible &= (*successor)->id > (*block)->id || cw_dominates(&tree, *successor, *block);
        }
    }
    return reducible;
}

static bool make_reducible(cw_program *program)
{
    lay_out_stack(program);
    cw_make_reducible(cw_kernel_of(program));
    return is_reducible(cw_kernel_of(program));
}

/* A function with two callers returns into the middle of a cycle. */
CW_TEST(every_cycle_gets_one_entry)
{
    expect_sound(make_reducible, "sub.s32 t2, depth, 1");
}

static bool is_regular(const cw_loop *loop)
{
    const cw_block *before = loop->header->function->blocks.items[loop->header->id - 1];
    bool regular = loop->header->predecessors.count == 2 && loop->latch->successors.count == 1 &&
                   before->successors.count == 1 && before->successors.items[0] == loop->header;
    CW_EACH (exit, loop->exits) {
        regular &= !cw_loop_contains(loop, *exit) && (*exit)->predecessors.count == 1;
    }
    return regular;
}

static bool is_closed(const cw_loop_forest *forest, const cw_instruction *user)
{
    bool closed = true;
    for (uint32_t i = 0; i < user->sources.count; i++) {
        const cw_loop *loop = forest->innermost[cw_source(user, i)->block->id];
        const cw_block *use =
            user->op == CW_OP_PHI ? user->block->predecessors.items[i] : user->block;
        closed &= !loop || cw_loop_contains(loop, use);
    }
    return closed;
}

static bool normalise_loops(cw_program *program)
{
    cw_function *kernel = cw_kernel_of(program);
    cw_make_reducible(kernel);
    cw_loop_forest forest = cw_normalise_loops(program->arena, kernel);
    cw_close_loops(kernel, &forest);
    bool regular = count_of(kernel, CW_OP_RETURN) <= 1;
    CW_EACH (loop, forest.loops) {
        regular &= is_regular(*loop);
    }
    CW_EACH (block, kernel->blocks) {
        const cw_loop *loop = forest.innermost[(*block)->id];
        CW_EACH (successor, (*block)->successors) {
            regular &= (*successor)->id > (*block)->id || (loop && loop->latch == *block);
        }
        CW_EACH_INSTRUCTION (instruction, *block) {
            regular &= is_closed(&forest, instruction);
        }
    }
    return regular;
}

CW_TEST(loops_become_regular_and_closed)
{
    expect_sound(normalise_loops, "add.s32 i2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simplifying_folds_constants),
        cmocka_unit_test(arrays_with_fixed_indexes_become_values),
        cmocka_unit_test(indirect_calls_become_direct),
        cmocka_unit_test(inlining_leaves_only_recursion),
        cmocka_unit_test(calls_become_jumps),
        cmocka_unit_test(every_cycle_gets_one_entry),
        cmocka_unit_test(loops_become_regular_and_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
