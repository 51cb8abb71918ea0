/* What the front ends for NVIDIA's libraries share. */
#ifndef CW_API_LIBRARY_H
#define CW_API_LIBRARY_H

#include "runtime/runtime.h"

/* Declares a function of the library, and begins its definition. */
#define CW_EXPORT(...) \
    __VA_ARGS__;       \
    __VA_ARGS__

static inline cw_stream cw_stream_or_default(cw_stream stream)
{
    return stream ? stream : CW_LEGACY_STREAM;
}

/* The libraries compute on the host, so the device's memory must be there too. */
static inline cw_error cw_library_check(const char *feature)
{
    static _Atomic bool said;
    cw_device_description device;
    CW_CHECK(cw_runtime_check());
    CW_CHECK(cw_runtime_describe(&device));
    return device.is_gpu ? cw_unsupported(feature, &said) : CW_SUCCESS;
}

/* `part` is a libraryPropertyType. Gives false if there is no such part. */
static inline bool cw_version_part(int major, int minor, int patch, int part, int *value)
{
    const int parts[] = {major, minor, patch};
    bool is_valid = value && part >= 0 && part < (int)CW_COUNT_OF(parts);
    if (is_valid) {
        *value = parts[part];
    }
    return is_valid;
}

#endif
