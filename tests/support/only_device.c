/* In the place of the list of devices, for a runtime that has only a device of the tests'. */
#include "devices/device.h"

extern const cw_device CW_ONLY_DEVICE;

cw_status cw_find_device(const char *name, const cw_device **device, cw_diagnostic *diagnostic)
{
    (void)name, (void)diagnostic;
    *device = &CW_ONLY_DEVICE;
    return CW_OK;
}
