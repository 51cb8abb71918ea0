/* Contexts, and each thread's stack of them. */
#include "api/driver/driver.h"

/* Primary contexts */

static cw_error check_device(int device)
{
    CW_CHECK(check_started());
    return cw_runtime_check_device(device);
}

CUresult cuDevicePrimaryCtxRetain(cw_context **context, int device)
{
    TRY(check_device(device));
    REQUIRE(context);
    *context = cw_primary_context(device);
    return finish(cw_context_retain_primary(device));
}

CUresult cuDevicePrimaryCtxRelease_v2(int device)
{
    TRY(check_started());
    return finish(cw_context_release_primary(device));
}

CUresult cuDevicePrimaryCtxReset_v2(int device)
{
    TRY(check_device(device));
    return finish(cw_context_reset(cw_primary_context(device)));
}

CUresult cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags)
{
    TRY(check_device(device));
    return finish(cw_cudart_set_flags(cw_primary_context(device), flags));
}

CUresult cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active)
{
    TRY(check_device(device));
    REQUIRE(flags && is_active);
    cw_context_description description;
    TRY(cw_context_describe(cw_primary_context(device), &description));
    *flags = (unsigned)cw_context_setting(cw_primary_context(device), CW_SETTING_DEVICE_FLAGS);
    *is_active = description.is_active;
    return cudaSuccess;
}

/* The program's own */

CUresult cuCtxCreate_v2(cw_context **context, unsigned flags, int device)
{
    TRY(check_started());
    REQUIRE(context);
    TRY(cw_context_create(device, context));
    cw_error error = cw_cudart_set_flags(*context, flags);
    error = error == CW_SUCCESS ? cw_context_push(*context) : error;
    if (error != CW_SUCCESS) {
        (void)cw_context_destroy(*context);
    }
    return finish(error);
}

CUresult cuCtxCreate_v3(cw_context **context, const void *affinities, int count, unsigned flags,
                        int device)
{
    TRY(affinities && count > 0 ? cudaErrorUnsupportedExecAffinity : cudaSuccess);
    return cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxCreate_v4(cw_context **context, const CUctxCreateParams *options, unsigned flags,
                        int device)
{
    static _Atomic bool said;
    if (!options) {
        return cuCtxCreate_v2(context, flags, device);
    }
    TRY(options->cigParams ? cw_unsupported("a context that is shared with graphics", &said)
                           : CW_SUCCESS);
    return cuCtxCreate_v3(context, options->execAffinityParams, options->numExecAffinityParams,
                          flags, device);
}

CUresult cuCtxDestroy_v2(cw_context *context)
{
    TRY(check_started());
    REQUIRE(context);
    return finish(cw_context_destroy(context));
}

/* The stack */

CUresult cuCtxPushCurrent_v2(cw_context *context)
{
    TRY(check_started());
    REQUIRE(context);
    return finish(cw_context_push(context));
}

CUresult cuCtxPopCurrent_v2(cw_context **context)
{
    TRY(check_started());
    cw_context *popped = NULL;
    TRY(cw_context_pop(&popped));
    STORE(context, popped);
    return cudaSuccess;
}

CUresult cuCtxSetCurrent(cw_context *context)
{
    TRY(check_started());
    if (context) {
        return finish(cw_context_make_current(context));
    }
    return cw_context_current() ? cuCtxPopCurrent_v2(NULL) : cudaSuccess;
}

CUresult cuCtxGetCurrent(cw_context **context)
{
    TRY(check_started());
    REQUIRE(context);
    *context = cw_context_current();
    return cudaSuccess;
}

/* Any context */

CUresult cuCtxGetDevice_v2(int *device, cw_context *context)
{
    cw_context_description description;
    TRY(describe_context(&context, &description));
    REQUIRE(device);
    *device = description.device;
    return cudaSuccess;
}

CUresult cuCtxGetDevice(int *device)
{
    return cuCtxGetDevice_v2(device, NULL);
}

CUresult cuCtxGetId(cw_context *context, unsigned long long *id)
{
    cw_context_description description;
    TRY(describe_context(&context, &description));
    REQUIRE(id);
    *id = description.id;
    return cudaSuccess;
}

/* This is the version that gave the API its 64-bit addresses. */
CUresult cuCtxGetApiVersion(cw_context *context, unsigned *version)
{
    cw_context_description description;
    TRY(describe_context(&context, &description));
    REQUIRE(version);
    *version = 3020;
    return cudaSuccess;
}

CUresult cuCtxGetFlags(unsigned *flags)
{
    TRY(check_context());
    REQUIRE(flags);
    *flags = (unsigned)cw_context_setting(cw_context_current(), CW_SETTING_DEVICE_FLAGS);
    return cudaSuccess;
}

CUresult cuCtxSynchronize_v2(cw_context *context)
{
    cw_context_description description;
    TRY(describe_context(&context, &description));
    return finish(cw_context_synchronise(context));
}

static CUresult set_peer(cw_context *context, bool enabled)
{
    TRY(context ? check_context() : CW_ERROR_INVALID_CONTEXT);
    cw_context_description description;
    TRY(describe_context(&context, &description));
    return finish(cw_context_set_peer(description.device, enabled));
}

CUresult cuCtxEnablePeerAccess(cw_context *peer, unsigned flags)
{
    REQUIRE(flags == 0);
    return set_peer(peer, true);
}

CUresult cuCtxDisablePeerAccess(cw_context *peer)
{
    return set_peer(peer, false);
}
