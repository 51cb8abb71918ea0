/* The SIMD compiler's steps, in order. */
#include "targets/simd/plan.h"
#include "targets/simd/prepare.h"

/* A thread's local memory, at most. A block's then fits a 32-bit offset. */
enum { MAX_LOCAL_SIZE = 1 << 20 };

static void clean_up(cw_function *function, const cw_special_limits *limits)
{
    /* Each round frees the objects whose addresses the last round's objects held. */
    enum { MAX_ROUNDS = 6 };
    cw_simplify(function, limits);
    for (int round = 0; round < MAX_ROUNDS && cw_promote_locals(function); round++) {
        cw_simplify(function, limits);
    }
}

static cw_stack_layout make_one_function(cw_program *program, const cw_simd_options *options,
                                         const cw_special_limits *limits)
{
    cw_resolve_indirect_calls(program);
    CW_EACH (function, program->functions) {
        cw_specialise_for_block(*function, options);
        clean_up(*function, limits);
    }
    if (program->functions.count > 1) {
        cw_inline_calls(program);
        CW_EACH (function, program->functions) {
            clean_up(*function, limits);
        }
    }
    return cw_lay_out_stack(program, options->stack_size);
}

static void analyse(cw_plan *plan, cw_function *kernel, const cw_special_limits *limits)
{
    cw_make_reducible(kernel);
    plan->forest = cw_normalise_loops(plan->arena, kernel);
    cw_close_loops(kernel, &plan->forest);
    cw_mark_wait_loops(kernel, &plan->forest);
    cw_renumber_values(kernel);
    plan->divergence =
        cw_find_divergence(plan->arena, kernel, &plan->forest, limits, plan->layout.width);
    if (cw_split_address_phis(kernel, &plan->forest, &plan->divergence)) {
        plan->divergence =
            cw_find_divergence(plan->arena, kernel, &plan->forest, limits, plan->layout.width);
    }
}

cw_status cw_simd_compile(cw_arena *arena, const cw_program *source, const cw_simd_options *options,
                          cw_text *llvm, cw_diagnostic *diagnostic)
{
    cw_program *program = cw_program_clone(arena, source);
    cw_function *kernel = cw_kernel_of(program);
    cw_special_limits limits = cw_limits_for_block(options);
    cw_stack_layout stack = make_one_function(program, options, &limits);
    if (stack.size > MAX_LOCAL_SIZE) {
        return cw_fail(diagnostic, CW_STACK_OVERFLOW, CW_NOWHERE,
                       "kernel '%s' needs %u bytes of local memory a thread, and the limit is %u",
                       kernel->name, stack.size, MAX_LOCAL_SIZE);
    }
    cw_plan plan = {
        .arena = arena,
        .function = kernel,
        .options = options,
        .layout.width = options->width ? options->width : cw_choose_width(kernel, stack),
        .layout.local_size = stack.size,
    };
    cw_share_local_window(kernel, stack.size, plan.layout.width);
    cw_expand_operations(kernel);
    cw_simplify(kernel, &limits);

    analyse(&plan, kernel, &limits);
    CW_TRY(cw_program_validate(program, diagnostic));
    cw_plan_control(&plan);
    cw_plan_accesses(&plan);
    cw_plan_homes(&plan);
    cw_emit_module(&plan, llvm);
    return CW_OK;
}
