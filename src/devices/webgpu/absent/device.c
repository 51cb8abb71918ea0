/* The webgpu device of a build that did not find wgpu-native. */
#include "devices/device.h"
#include "targets/wgsl/wgsl.h"

static cw_status refuse(cw_diagnostic *diagnostic)
{
    return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                   "this Crosswarp was built without wgpu-native 27; use the .deb, or run './dev "
                   "build' in its checkout");
}

const cw_device cw_webgpu_device = {
    .name = "webgpu",
    .gpu = &(const cw_gpu){.open = refuse},
    .check = cw_wgsl_check,
};
