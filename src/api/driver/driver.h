/*
 * What the files of the driver API share. This library holds a private copy of the runtime API's
 * front end, and leaves to it whatever the two APIs have in common. Their errors, handles and most
 * of their enumerations have the same numbers, so the runtime's types stand in for those.
 */
#ifndef CW_API_DRIVER_H
#define CW_API_DRIVER_H

#include "api/cudart/requests.h"
#include "api/driver/types.h"

/* Programs have NVIDIA's header, and we call none of these functions from another file. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* Unlike the runtime API, this one starts nothing by itself. */
static inline cw_error check_started(void)
{
    return cw_runtime_has_started() ? cw_runtime_start() : CW_ERROR_INITIALISATION;
}

static inline cw_error check_context(void)
{
    cw_context_description context;
    CW_CHECK(check_started());
    CW_CHECK(cw_context_describe(cw_context_current(), &context));
    return context.is_active ? cw_runtime_check() : CW_ERROR_CONTEXT_DESTROYED;
}

/* Only a default stream needs a current context to say which it is. */
static inline cw_error check_stream_context(cudaStream_t stream)
{
    return (uintptr_t)stream <= CW_THREAD_STREAM ? check_context() : check_started();
}

/* NULL stands for the current one. */
static inline cw_error describe_context(cw_context **context, cw_context_description *description)
{
    CW_CHECK(check_started());
    *context = *context ? *context : cw_context_current();
    CW_CHECK(cw_context_describe(*context, description));
    return description->is_active ? CW_SUCCESS : CW_ERROR_CONTEXT_DESTROYED;
}

/* copies.c */

cw_request cw_driver_request_volume(const CUDA_MEMCPY3D *job);
cw_request cw_driver_request_rows(const CUDA_MEMCPY2D *job);
void cw_driver_write_volume(const cw_copy *copy, CUDA_MEMCPY3D *job);

#endif
