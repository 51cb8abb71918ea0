#include "unit/support/run.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

enum { STACK_SIZE = 1024, MAX_PARAMETER_SIZE = 256, MAX_VARIABLES = 16 };

typedef struct {
    const cw_test_launch *launch;
    cw_address_range memory;
} test_host;

static cw_status serve(void *context, const cw_service_request *request, uint64_t *result)
{
    const test_host *host = context;
    return host->launch->serve ? host->launch->serve(request, result) : CW_UNSUPPORTED;
}

static bool find_memory(void *context, uint64_t address, cw_address_range *range)
{
    *range = ((const test_host *)context)->memory;
    return range->begin <= address && address < range->end;
}

static cw_dim3 at_least_one(cw_dim3 shape)
{
    return (cw_dim3){CW_MAX(shape.x, 1), CW_MAX(shape.y, 1), CW_MAX(shape.z, 1)};
}

static void copy(void *to, const void *from, size_t size)
{
    if (size) {
        memcpy(to, from, size);
    }
}

static cw_status launch_at(cw_device_kernel *kernel, const cw_test_launch *launch, uint64_t address,
                           cw_diagnostic *diagnostic)
{
    assert(sizeof address + launch->argument_size <= MAX_PARAMETER_SIZE);
    alignas(16) char parameters[MAX_PARAMETER_SIZE] = {0};
    copy(parameters, &address, sizeof address);
    copy(parameters + sizeof address, launch->arguments, launch->argument_size);
    uint64_t variables[MAX_VARIABLES];
    for (size_t i = 0; i < MAX_VARIABLES; i++) {
        variables[i] = address;
    }
    test_host host = {launch, {address, address + launch->size}};
    cw_device_callbacks callbacks = {.context = &host, .serve = serve, .find_memory = find_memory};
    cw_launch request = {
        .grid = at_least_one(launch->grid),
        .block = at_least_one(launch->block),
        .dynamic_shared_size = launch->dynamic_shared_size,
        .stack_size = STACK_SIZE,
        .parameters = parameters,
        .variables = variables,
        .callbacks = &callbacks,
    };
    return launch->device->launch(kernel, &request, diagnostic);
}

static cw_status launch_over_buffer(cw_device_kernel *kernel, const cw_test_launch *launch,
                                    cw_diagnostic *diagnostic)
{
    size_t size = CW_MAX(launch->size, 1);
    uint64_t address;
    CW_TRY(launch->device->allocate(size, &address, diagnostic));
    void *memory = (void *)(uintptr_t)address;
    copy(memory, launch->buffer, launch->size);
    cw_status status = launch_at(kernel, launch, address, diagnostic);
    copy(launch->buffer, memory, launch->size);
    launch->device->release(address, size);
    return status;
}

cw_status cw_test_run(const cw_program *program, cw_test_launch launch, cw_diagnostic *diagnostic)
{
    if (!launch.device) {
        launch.device = &cw_vm_device;
    }
    cw_device_kernel *kernel;
    CW_TRY(launch.device->load(program, &kernel, diagnostic));
    cw_status status = launch_over_buffer(kernel, &launch, diagnostic);
    launch.device->unload(kernel);
    return status;
}

cw_status cw_test_run_text(const char *text, cw_test_launch launch, cw_diagnostic *diagnostic)
{
    cw_arena *arena = cw_arena_create();
    assert(arena);
    cw_program *program;
    cw_status status = cw_program_parse(arena, "test.ir", text, strlen(text), &program, diagnostic);
    if (status == CW_OK) {
        status = cw_test_run(program, launch, diagnostic);
    }
    cw_arena_destroy(arena);
    return status;
}
