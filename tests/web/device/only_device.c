#include "web/device/wasm.h"

cw_status cw_find_device(const char *name, const cw_device **device, cw_diagnostic *diagnostic)
{
    (void)name, (void)diagnostic;
    *device = &cw_wasm_device;
    return CW_OK;
}
