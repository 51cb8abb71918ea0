/* The device's table, and the way from a launch to its code and strategy. */
#include "devices/cpu/cpu.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "devices/cpu/profiles.h"
#include "devices/cpu/variants.h"
#include "devices/host.h"

enum {
    DEFAULT_STACK = 1 << 10, /* CUDA's */
    QUICK_TIME = 20000000,   /* nanoseconds that a kernel may run before it is worth optimising */
};

struct cw_device_kernel {
    cw_cpu_variants variants;
    cw_cpu_profiles profiles;
    bool adapts;
    bool is_debugged;
    _Atomic uint64_t quick_time; /* spent in quick code */
};

static cw_status load(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic)
{
    const char *tuning = getenv("CROSSWARP_TUNING");
    bool adapts = !tuning || !*tuning || strcmp(tuning, "on") == 0;
    if (!adapts && strcmp(tuning, "off") != 0) {
        return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                       "CROSSWARP_TUNING is '%s', but must be 'on' or 'off'", tuning);
    }
    *kernel = calloc(1, sizeof **kernel);
    if (!*kernel) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    cw_cpu_variants_create(&(*kernel)->variants, program);
    cw_cpu_profiles_create(&(*kernel)->profiles);
    (*kernel)->adapts = adapts;
    (*kernel)->is_debugged = program->has_source_lines && cw_host_is_traced();
    return CW_OK;
}

static void unload(cw_device_kernel *kernel)
{
    cw_cpu_profiles_destroy(&kernel->profiles);
    cw_cpu_variants_destroy(&kernel->variants);
    free(kernel);
}

static cw_status get_variant(cw_device_kernel *kernel, const cw_simd_options *options,
                             cw_cpu_grid *grid, cw_diagnostic *diagnostic)
{
    uint64_t *total = grid->launch->compile_time;
    uint64_t start = total && !cw_cpu_find_variant(&kernel->variants, options) ? cw_host_now() : 0;
    cw_status status = cw_cpu_get_variant(&kernel->variants, options, &grid->code, diagnostic);
    if (start) {
        *total += cw_host_now() - start;
    }
    return status;
}

static cw_status get_code(cw_device_kernel *kernel, const cw_cpu_strategy *strategy,
                          cw_cpu_grid *grid, cw_diagnostic *diagnostic)
{
    cw_simd_options options = cw_cpu_options_for(grid->launch);
    cw_cpu_change_options(&options, strategy, grid->launch);
    CW_TRY(get_variant(kernel, &options, grid, diagnostic));
    if (cw_simd_checks_suffice(&grid->code->layout, grid->launch->parameters)) {
        return CW_OK;
    }
    options.doubts_pointers = true;
    return get_variant(kernel, &options, grid, diagnostic);
}

static cw_cpu_grid describe_grid(const cw_device_kernel *kernel, const cw_launch *launch,
                                 cw_diagnostic *diagnostic)
{
    return (cw_cpu_grid){
        .program = kernel->variants.program,
        .launch = launch,
        .thread_count = (uint32_t)cw_volume(launch->block),
        .block_count = cw_volume(launch->grid),
        .diagnostic = diagnostic,
    };
}

static bool wants_quick_code(cw_device_kernel *kernel, const cw_launch *launch)
{
    cw_simd_options usual = cw_cpu_options_for(launch);
    if (cw_cpu_find_variant(&kernel->variants, &usual) || kernel->quick_time >= QUICK_TIME ||
        !cw_cpu_is_small(kernel->variants.program, launch)) {
        return false;
    }
    cw_simd_options quick = usual;
    quick.is_quick = true;
    if (cw_cpu_find_variant(&kernel->variants, &quick)) {
        return true;
    }
    uint64_t start = cw_host_now();
    bool is_cached = cw_cpu_fetch_variant(&kernel->variants, &usual);
    if (launch->compile_time) {
        *launch->compile_time += cw_host_now() - start;
    }
    return !is_cached;
}

/* If the launch is not so small after all, this leaves some of its blocks. */
static cw_status run_quick_code(cw_device_kernel *kernel, cw_cpu_grid *grid)
{
    CW_TRY(get_code(kernel, &(cw_cpu_strategy){.changes = CW_QUICK_CODE}, grid, grid->diagnostic));
    cw_cpu_arrange_grid(grid, 0);
    uint64_t start = cw_host_now();
    grid->deadline = start + QUICK_TIME;
    cw_status status = cw_cpu_run_grid(grid);
    grid->deadline = 0;
    kernel->quick_time += cw_host_now() - start;
    return status;
}

static cw_status run_as_advised(cw_device_kernel *kernel, cw_cpu_grid *grid)
{
    CW_TRY(get_code(kernel, &(cw_cpu_strategy){0}, grid, grid->diagnostic));
    const cw_native_kernel *usual = grid->code;
    cw_cpu_advice advice = cw_cpu_advise(&kernel->profiles, usual, grid->launch);
    cw_diagnostic ignored;
    bool is_followed = !(advice.strategy.changes & ~CW_FREE_CHANGES) ||
                       get_code(kernel, &advice.strategy, grid, &ignored) == CW_OK;
    grid->code = is_followed ? grid->code : usual;
    cw_cpu_arrange_grid(grid, advice.strategy.changes);
    uint64_t start = cw_host_now();
    CW_TRY(cw_cpu_run_grid(grid));
    cw_cpu_report_time(&kernel->profiles, &advice, grid->launch,
                       is_followed ? cw_host_now() - start : UINT64_MAX);
    return CW_OK;
}

cw_status cw_cpu_launch_with(cw_device_kernel *kernel, const cw_launch *launch,
                             const cw_cpu_strategy *strategy, cw_diagnostic *diagnostic)
{
    cw_cpu_grid grid = describe_grid(kernel, launch, diagnostic);
    CW_TRY(get_code(kernel, strategy, &grid, diagnostic));
    cw_cpu_arrange_grid(&grid, strategy->changes);
    return cw_cpu_run_grid(&grid);
}

static cw_status launch_kernel(cw_device_kernel *kernel, const cw_launch *launch,
                               cw_diagnostic *diagnostic)
{
    /* A debugger needs one copy of each line, which each thread passes by itself. */
    if (kernel->is_debugged) {
        return cw_cpu_launch_with(
            kernel, launch, &(cw_cpu_strategy){.changes = CW_QUICK_CODE | CW_WIDTH_1}, diagnostic);
    }
    if (!kernel->adapts) {
        return cw_cpu_launch_with(kernel, launch, &(cw_cpu_strategy){0}, diagnostic);
    }
    cw_cpu_grid grid = describe_grid(kernel, launch, diagnostic);
    if (wants_quick_code(kernel, launch)) {
        CW_TRY(run_quick_code(kernel, &grid));
    }
    return grid.next_block < grid.block_count ? run_as_advised(kernel, &grid) : CW_OK;
}

static cw_status launch_fused(cw_device_kernel *const *kernels, const cw_launch *launches,
                              uint32_t count, uint32_t *culprit, cw_diagnostic *diagnostic)
{
    assert(count >= 1 && count <= CW_MAX_FUSED);
    cw_cpu_grid grids[CW_MAX_FUSED];
    cw_diagnostic diagnostics[CW_MAX_FUSED];
    for (uint32_t i = 0; i < count; i++) {
        *culprit = i;
        grids[i] = describe_grid(kernels[i], &launches[i], &diagnostics[i]);
        CW_TRY(get_code(kernels[i], &(cw_cpu_strategy){0}, &grids[i], diagnostic));
        cw_cpu_arrange_grid(&grids[i], 0);
        grids[i].earlier = i > 0 ? &grids[i - 1] : NULL;
        /* What one stores, the next may load. */
        grids[i].streams &= i == count - 1;
    }
    grids[count - 1].status = cw_cpu_run_grid(&grids[count - 1]);
    for (*culprit = 0; *culprit < count; ++*culprit) {
        if (grids[*culprit].status != CW_OK) {
            *diagnostic = diagnostics[*culprit];
            return diagnostic->status;
        }
    }
    return CW_OK;
}

cw_status cw_cpu_compile(cw_device_kernel *kernel, cw_dim3 block, cw_diagnostic *diagnostic)
{
    cw_launch launch = {.grid = {1, 1, 1}, .block = block, .stack_size = DEFAULT_STACK};
    cw_simd_options options = cw_cpu_options_for(&launch);
    const cw_native_kernel *code;
    return cw_cpu_get_variant(&kernel->variants, &options, &code, diagnostic);
}

const cw_device cw_cpu_device = {
    .name = "cpu",
    .has_matrix_unit = true,
    .processor_count = cw_host_core_count,
    .allocate = cw_host_allocate,
    .release = cw_host_release,
    .load = load,
    .unload = unload,
    .launch = launch_kernel,
    .launch_fused = launch_fused,
};
