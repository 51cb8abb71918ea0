/* The device's table, and the compiled variants of each kernel. */
#include "devices/cpu/cpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "devices/cpu/block.h"
#include "devices/host.h"

enum {
    /* Our frames are larger than a GPU's, since they hold what its registers would. */
    STACK_FACTOR = 4,
    LEAST_STACK = 64 << 10,
    DEFAULT_STACK = 1 << 10, /* CUDA's */
    /* In a grid of up to this many threads along x, index arithmetic has room to spare. */
    SMALL_GRID_THREADS = 1 << 29,
};

typedef struct variant {
    struct variant *next;
    cw_simd_options options;
    cw_native_kernel code;
} variant;

struct cw_device_kernel {
    const cw_program *program;
    uint32_t width;
    pthread_mutex_t compiling;
    _Atomic(variant *) variants; /* only grows, so a launch reads it without the lock */
};

static cw_status load(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic)
{
    *kernel = calloc(1, sizeof **kernel);
    if (!*kernel) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    (*kernel)->program = program;
    pthread_mutex_init(&(*kernel)->compiling, NULL);
    return CW_OK;
}

static void unload(cw_device_kernel *kernel)
{
    for (variant *current = kernel->variants, *next; current; current = next) {
        next = current->next;
        cw_native_unload(&current->code);
        free(current);
    }
    pthread_mutex_destroy(&kernel->compiling);
    free(kernel);
}

static cw_simd_options options_for(const cw_device_kernel *kernel, const cw_launch *launch)
{
    uint32_t small_grid = SMALL_GRID_THREADS / launch->block.x;
    cw_simd_options options = {
        .block = {launch->block.x, launch->block.y, launch->block.z},
        .max_grid_x = launch->grid.x <= small_grid ? small_grid : INT32_MAX,
        .stack_size = CW_MIN(LEAST_STACK + launch->stack_size * STACK_FACTOR, CW_MAX_LOCAL_SIZE),
        .width = kernel->width,
    };
    cw_native_features(&options);
    return options;
}

static const variant *find_variant(cw_device_kernel *kernel, const cw_simd_options *options)
{
    const variant *found = kernel->variants;
    while (found && memcmp(&found->options, options, sizeof *options) != 0) {
        found = found->next;
    }
    return found;
}

static cw_status add_variant(cw_device_kernel *kernel, const cw_simd_options *options,
                             cw_diagnostic *diagnostic)
{
    variant *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    *fresh = (variant){.next = kernel->variants, .options = *options};
    cw_status status = cw_native_load(kernel->program, options, &fresh->code, diagnostic);
    if (status == CW_OK) {
        kernel->variants = fresh;
    } else {
        free(fresh);
    }
    return status;
}

static cw_status get_code(cw_device_kernel *kernel, const cw_launch *launch,
                          const cw_native_kernel **code, cw_diagnostic *diagnostic)
{
    cw_simd_options options = options_for(kernel, launch);
    if (!find_variant(kernel, &options)) {
        pthread_mutex_lock(&kernel->compiling);
        cw_status status =
            find_variant(kernel, &options) ? CW_OK : add_variant(kernel, &options, diagnostic);
        pthread_mutex_unlock(&kernel->compiling);
        CW_TRY(status);
    }
    *code = &find_variant(kernel, &options)->code;
    return CW_OK;
}

static cw_status launch_kernel(cw_device_kernel *kernel, const cw_launch *launch,
                               cw_diagnostic *diagnostic)
{
    cw_cpu_grid grid = {
        .program = kernel->program,
        .launch = launch,
        .thread_count = launch->block.x * launch->block.y * launch->block.z,
        .block_count = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z,
        .diagnostic = diagnostic,
    };
    CW_TRY(get_code(kernel, launch, &grid.code, diagnostic));
    return cw_cpu_run_grid(&grid);
}

cw_status cw_cpu_compile(cw_device_kernel *kernel, cw_dim3 block, cw_diagnostic *diagnostic)
{
    const cw_native_kernel *code;
    return get_code(kernel,
                    &(cw_launch){.grid = {1, 1, 1}, .block = block, .stack_size = DEFAULT_STACK},
                    &code, diagnostic);
}

void cw_cpu_force_width(cw_device_kernel *kernel, uint32_t width)
{
    kernel->width = width;
}

const cw_device cw_cpu_device = {
    .name = "cpu",
    .processor_count = cw_host_core_count,
    .allocate = cw_host_allocate,
    .release = cw_host_release,
    .load = load,
    .unload = unload,
    .launch = launch_kernel,
};
