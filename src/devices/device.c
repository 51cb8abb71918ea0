/* The list of devices. */
#include "devices/device.h"

#include <string.h>

/* The first is the default. */
static const cw_device *const devices[] = {
    &cw_cpu_device, &cw_vm_device, &cw_webgpu_device, &cw_hip_device, &cw_cuda_device, NULL,
};

cw_status cw_find_device(const char *name, const cw_device **device, cw_diagnostic *diagnostic)
{
    char names[128] = "";
    for (const cw_device *const *entry = devices; *entry; entry++) {
        if (!name || !*name || strcmp(name, (*entry)->name) == 0) {
            *device = *entry;
            return CW_OK;
        }
        size_t length = strlen(names);
        (void)snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "",
                       (*entry)->name);
    }
    return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                   "there is no device named '%s'; the devices are: %s", name ? name : "", names);
}

const cw_device *cw_device_at(size_t index)
{
    return index < CW_COUNT_OF(devices) ? devices[index] : NULL;
}
