/* The interpreter as a device. Its kernels are cw_vm_code. */
#include <stdlib.h>

#include "devices/host.h"
#include "devices/vm/observer.h"

static cw_status decode(void *code, cw_diagnostic *diagnostic)
{
    return cw_vm_decode(code, diagnostic);
}

static void unload(cw_device_kernel *kernel)
{
    cw_arena_destroy(((cw_vm_code *)kernel)->arena);
    free(kernel);
}

cw_status cw_vm_load_with(cw_status (*prepare)(void *kernel, cw_diagnostic *diagnostic),
                          size_t size, const cw_program *program, cw_device_kernel **kernel,
                          cw_diagnostic *diagnostic)
{
    cw_arena *arena = cw_arena_create();
    cw_vm_code *code = arena ? calloc(1, size) : NULL;
    if (!code) {
        cw_arena_destroy(arena);
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    *code = (cw_vm_code){.arena = arena, .program = program};
    cw_status status = cw_arena_guard(prepare, code, diagnostic);
    if (status != CW_OK) {
        unload((cw_device_kernel *)code);
        return status;
    }
    *kernel = (cw_device_kernel *)code;
    return CW_OK;
}

static cw_status load(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic)
{
    return cw_vm_load_with(decode, sizeof(cw_vm_code), program, kernel, diagnostic);
}

cw_status cw_vm_launch(cw_device_kernel *kernel, const cw_launch *launch, cw_vm_order order,
                       cw_diagnostic *diagnostic)
{
    return cw_vm_run_grid((const cw_vm_code *)kernel, launch, (cw_vm_settings){.order = order},
                          diagnostic);
}

static cw_status launch_ascending(cw_device_kernel *kernel, const cw_launch *launch,
                                  cw_diagnostic *diagnostic)
{
    return cw_vm_launch(kernel, launch, CW_VM_ASCENDING, diagnostic);
}

const cw_device cw_vm_device = {
    .name = "vm",
    .processor_count = cw_host_core_count,
    .allocate = cw_host_allocate,
    .release = cw_host_release,
    .load = load,
    .unload = unload,
    .launch = launch_ascending,
};
