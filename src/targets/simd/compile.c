/* The SIMD compiler's steps, in order. */
#include "passes/cancellation.h"
#include "targets/simd/plan.h"
#include "targets/simd/prepare.h"
#include "targets/simd/speculate.h"

/* A thread's local memory, at most. A block's then fits a 32-bit offset. */
enum { MAX_LOCAL_SIZE = 1 << 20 };

static void unroll(cw_function *kernel, const cw_special_limits *limits)
{
    enum { BUDGET = 1500 }; /* instructions */
    if (!cw_find_instructions(kernel->program->arena, kernel, CW_OP_BARRIER).count &&
        !cw_find_instructions(kernel->program->arena, kernel, CW_OP_SHUFFLE).count) {
        return;
    }
    uint32_t budget = BUDGET;
    cw_make_reducible(kernel);
    while (cw_unroll_cooperation(kernel, &budget)) {
        cw_simplify(kernel, limits);
    }
}

static void analyse_as_it_is(cw_plan *plan, cw_function *kernel,
                             const cw_divergence_request *request)
{
    cw_make_reducible(kernel);
    plan->forest = cw_normalise_loops(plan->arena, kernel);
    cw_close_loops(kernel, &plan->forest);
    cw_sink_into_rare_blocks(kernel);
    cw_renumber_values(kernel);
    plan->divergence = cw_find_divergence(request);
}

static void analyse(cw_plan *plan, cw_function *kernel, const cw_divergence_request *request)
{
    cw_simplify(kernel, request->limits);
    analyse_as_it_is(plan, kernel, request);
}

static void speculate(cw_plan *plan, cw_function *kernel, const cw_divergence_request *request)
{
    if (cw_flatten_branches(kernel, &plan->divergence)) {
        analyse(plan, kernel, request);
    }
    if (cw_add_guesses(request, &plan->divergence)) {
        cw_simplify(kernel, request->limits);
        cw_isolate_branches(kernel);
        analyse_as_it_is(plan, kernel, request);
    }
    cw_region_list regions = cw_choose_regions(request, &plan->divergence);
    if (regions.count) {
        cw_copy_regions(kernel, &plan->forest, &regions);
        analyse(plan, kernel, request);
    }
}

/* Takes a copy of the program as far as a plan for the width that `plan` starts with. */
static void make_plan(cw_plan *plan, const cw_program *program, const cw_special_limits *limits)
{
    const cw_simd_options *options = plan->options;
    cw_function *kernel = cw_kernel_of(cw_program_clone(plan->arena, program));
    plan->function = kernel;
    cw_divergence_request request = {.arena = plan->arena,
                                     .function = kernel,
                                     .forest = &plan->forest,
                                     .limits = limits,
                                     .width = plan->layout.width};
    cw_share_local_window(kernel, plan->layout.local_size, plan->layout.width);
    cw_expand_operations(kernel, CW_KEEP_DOT4);
    analyse(plan, kernel, &request);
    if (!options->is_quick) {
        speculate(plan, kernel, &request);
    }
    if (cw_split_address_phis(kernel, &plan->forest, &plan->divergence)) {
        plan->divergence = cw_find_divergence(&request);
    }
    cw_mark_wait_loops(kernel, &plan->forest);
    if (plan->layout.width > 1 && !options->keeps_loops && !options->is_quick) {
        cw_stride stride = cw_mark_stride_loops(kernel, &plan->forest, &plan->divergence,
                                                cw_thread_count(options));
        plan->layout.takes_turns = stride != CW_STRIDE_NONE;
        plan->layout.interleaves = stride == CW_STRIDE_GRID;
    }
    cw_plan_control(plan);
    if (!options->is_quick) {
        cw_plan_stages(plan, &request);
    }
    cw_plan_accesses(plan);
    cw_plan_merges(plan);
    if (!options->doubts_pointers) {
        cw_plan_alignment(plan);
    }
    if (!options->is_quick && !options->is_wasm) {
        cw_plan_traffic(plan);
    }
    cw_plan_homes(plan);
    cw_plan_record(plan);
    cw_plan_pairs(plan);
    cw_plan_hints(plan);
}

/* The cost model judges by a plan for whole warps, which may then have to be made again. */
static cw_plan plan_at_best_width(cw_plan start, const cw_program *program,
                                  const cw_special_limits *limits, bool has_call_stack)
{
    const cw_simd_options *options = start.options;
    start.layout.width = options->width ? options->width
                         : options->is_quick
                             ? cw_quickest_width(cw_kernel_of(program), !options->is_wasm)
                             : CW_WARP_SIZE;
    cw_plan plan = start;
    make_plan(&plan, program, limits);
    if (options->width || options->is_quick) {
        return plan;
    }
    cw_width_choice choice = cw_choose_width(&plan, has_call_stack);
    if (choice.best != plan.layout.width) {
        plan = start;
        plan.layout.width = choice.best;
        make_plan(&plan, program, limits);
    }
    plan.layout.rival_widths = choice.rivals;
    return plan;
}

cw_status cw_simd_compile(cw_arena *arena, const cw_program *source, const cw_simd_options *options,
                          cw_text *llvm, cw_diagnostic *diagnostic)
{
    cw_program *program = cw_program_clone(arena, source);
    cw_special_limits limits = cw_limits_for_block(options);
    CW_EACH (function, program->functions) {
        cw_specialise_for_block(*function, options);
    }
    cw_stack_layout stack = cw_make_one_function(program, &limits, options->stack_size);
    cw_function *kernel = cw_kernel_of(program);
    if (stack.size > MAX_LOCAL_SIZE) {
        return cw_fail(diagnostic, CW_STACK_OVERFLOW, CW_NOWHERE,
                       "kernel '%s' needs %u bytes of local memory a thread, and the limit is %u",
                       kernel->name, stack.size, MAX_LOCAL_SIZE);
    }
    cw_plan start = {.arena = arena, .options = options, .layout.local_size = stack.size};
    cw_fix_arguments(kernel, &options->arguments, &start.layout);
    if (options->arguments.mask) {
        cw_simplify(kernel, &limits);
    }
    if (!options->is_quick) {
        unroll(kernel, &limits);
    }
    if (options->unfuses) {
        cw_unfuse(kernel);
    }
    cw_keep_matrices_on_board(kernel);
    cw_plan plan = plan_at_best_width(start, program, &limits, stack.has_call_stack);
    CW_TRY(cw_program_validate(plan.function->program, diagnostic));
    cw_emit_module(&plan, llvm);
    return CW_OK;
}
