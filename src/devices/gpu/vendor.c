#include "devices/gpu/vendor.h"

static cw_status status_of(int result)
{
    static const struct {
        int result;
        cw_status status;
    } known[] = {
        {2, CW_OUT_OF_MEMORY},    {100, CW_NOT_FOUND},           {218, CW_INVALID_PTX},
        {500, CW_NOT_FOUND},      {700, CW_ILLEGAL_ADDRESS},     {710, CW_ASSERTION_FAILED},
        {714, CW_STACK_OVERFLOW}, {715, CW_ILLEGAL_INSTRUCTION}, {716, CW_MISALIGNED_ADDRESS},
        {719, CW_TRAPPED},
    };
    for (size_t i = 0; i < CW_COUNT_OF(known); i++) {
        if (known[i].result == result) {
            return known[i].status;
        }
    }
    return CW_SYSTEM_ERROR;
}

cw_status cw_vendor_check(const cw_vendor *vendor, int result, const char *action,
                          cw_diagnostic *diagnostic)
{
    if (result == 0) {
        return CW_OK;
    }
    const char *name = NULL;
    bool is_known = vendor->error_name(result, &name) == 0 && name;
    return cw_fail(diagnostic, status_of(result), CW_NOWHERE, "%s could not %s: %s (%d)",
                   vendor->title, action, is_known ? name : "an unknown error", result);
}

cw_status cw_vendor_start(const cw_vendor *vendor, cw_diagnostic *diagnostic)
{
    enum { NO_DEVICE = 100 };
    int count = 0;
    int result = vendor->start(0);
    result = result ? result : vendor->device_count(&count);
    return cw_vendor_check(vendor, result || count ? result : NO_DEVICE, "find a GPU", diagnostic);
}
