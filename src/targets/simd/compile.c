/* The SIMD compiler's steps, in order. */
#include "targets/simd/plan.h"
#include "targets/simd/prepare.h"
#include "targets/simd/speculate.h"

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

static void analyse(cw_plan *plan, cw_function *kernel, const cw_divergence_request *request)
{
    cw_simplify(kernel, request->limits);
    cw_make_reducible(kernel);
    plan->forest = cw_normalise_loops(plan->arena, kernel);
    cw_close_loops(kernel, &plan->forest);
    cw_renumber_values(kernel);
    plan->divergence = cw_find_divergence(request);
}

/* Takes a copy of the program as far as a plan for the width that `plan` starts with. */
static void make_plan(cw_plan *plan, const cw_program *program, const cw_special_limits *limits)
{
    cw_function *kernel = cw_kernel_of(cw_program_clone(plan->arena, program));
    plan->function = kernel;
    cw_divergence_request request = {plan->arena,        kernel, &plan->forest, limits,
                                     plan->layout.width, NULL};
    cw_share_local_window(kernel, plan->layout.local_size, plan->layout.width);
    cw_expand_operations(kernel);
    analyse(plan, kernel, &request);

    if (cw_add_guesses(&request, &plan->divergence)) {
        analyse(plan, kernel, &request);
    }
    cw_region_list regions = cw_choose_regions(&request, &plan->divergence);
    if (regions.count) {
        cw_copy_regions(kernel, &plan->forest, &regions);
        analyse(plan, kernel, &request);
    }
    if (cw_split_address_phis(kernel, &plan->forest, &plan->divergence)) {
        plan->divergence = cw_find_divergence(&request);
    }
    const uint32_t *block = plan->options->block;
    cw_mark_wait_loops(kernel, &plan->forest);
    if (plan->layout.width > 1) {
        cw_stride stride = cw_mark_stride_loops(kernel, &plan->forest, &plan->divergence,
                                                block[0] * block[1] * block[2]);
        plan->layout.interleaves = stride == CW_STRIDE_GRID;
    }
    cw_plan_control(plan);
    cw_plan_accesses(plan);
    cw_plan_homes(plan);
}

cw_status cw_simd_compile(cw_arena *arena, const cw_program *source, const cw_simd_options *options,
                          cw_text *llvm, cw_diagnostic *diagnostic)
{
    cw_program *program = cw_program_clone(arena, source);
    cw_special_limits limits = cw_limits_for_block(options);
    cw_stack_layout stack = make_one_function(program, options, &limits);
    if (stack.size > MAX_LOCAL_SIZE) {
        return cw_fail(diagnostic, CW_STACK_OVERFLOW, CW_NOWHERE,
                       "kernel '%s' needs %u bytes of local memory a thread, and the limit is %u",
                       cw_kernel_of(program)->name, stack.size, MAX_LOCAL_SIZE);
    }
    const cw_plan start = {.arena = arena, .options = options, .layout.local_size = stack.size};
    cw_plan plan = start;
    plan.layout.width = options->width ? options->width : CW_WARP_SIZE;
    make_plan(&plan, program, &limits);
    unsigned width = options->width ? options->width : cw_choose_width(&plan, stack.has_call_stack);
    if (width != plan.layout.width) {
        plan = start;
        plan.layout.width = width;
        make_plan(&plan, program, &limits);
    }
    CW_TRY(cw_program_validate(plan.function->program, diagnostic));
    cw_emit_module(&plan, llvm);
    return CW_OK;
}
