/* The driver API's errors. It has no last error, and lacks some of the runtime API's codes. */
#include "api/driver/driver.h"

int cw_front_end_fail(int error)
{
    switch (error) {
    case cudaErrorInvalidConfiguration:
    case cudaErrorInvalidPitchValue:
    case cudaErrorInvalidChannelDescriptor:
    case cudaErrorInvalidMemcpyDirection:
    case cudaErrorInvalidFilterSetting:
    case cudaErrorInvalidNormSetting: return cudaErrorInvalidValue;
    case cudaErrorInvalidSymbol: return cudaErrorSymbolNotFound;
    case cudaErrorInvalidDeviceFunction: return cudaErrorInvalidResourceHandle;
    default: return error;
    }
}

static const char *name_of(int error)
{
    switch (error) {
#define CW_ERROR(name, code) \
    case code: return #name;
#include <standalone/crosswarp/driver/errors.def>
#undef CW_ERROR
    default: return NULL;
    }
}

static const char *text_of(int error)
{
    enum { CONTEXT_ALREADY_CURRENT = 202, KEY_ROTATION = 916 };
    switch (error) {
    case CONTEXT_ALREADY_CURRENT: return "the context is already current";
    case KEY_ROTATION: return "rotating the keys failed";
    default: return name_of(error) ? cudaGetErrorString(error) : NULL;
    }
}

CUresult cuGetErrorName(int error, const char **name)
{
    STORE(name, name_of(error));
    REQUIRE(name && *name);
    return cudaSuccess;
}

CUresult cuGetErrorString(int error, const char **text)
{
    STORE(text, text_of(error));
    REQUIRE(text && *text);
    return cudaSuccess;
}
