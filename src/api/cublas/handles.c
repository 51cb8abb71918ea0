/* Handles, their settings, and copies of vectors and matrices. */
#include <stdlib.h>

#include "api/cublas/openblas.h"

cublasStatus_t cw_cublas_status(cw_error error)
{
    switch (error) {
    case CW_SUCCESS: return CUBLAS_STATUS_SUCCESS;
    case CW_ERROR_OUT_OF_MEMORY: return CUBLAS_STATUS_ALLOC_FAILED;
    case CW_ERROR_NOT_SUPPORTED: return CUBLAS_STATUS_NOT_SUPPORTED;
    default: return CUBLAS_STATUS_EXECUTION_FAILED;
    }
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
    if (!handle) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    *handle = NULL;
    if (cw_library_check("cuBLAS on a device other than cpu or vm") != CW_SUCCESS ||
        !cw_openblas_open()) {
        return CUBLAS_STATUS_NOT_INITIALIZED;
    }
    *handle = calloc(1, sizeof **handle);
    return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle)
{
    cublasStatus_t status = handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
    free(handle);
    return status;
}

static cublasStatus_t judge(cublasHandle_t handle, bool is_valid)
{
    if (!handle) {
        return CUBLAS_STATUS_NOT_INITIALIZED;
    }
    return is_valid ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

#define SETTING(name, type, member, is_valid)                                                 \
    CW_EXPORT(cublasStatus_t cublasSet##name(cublasHandle_t handle, type value))              \
    {                                                                                         \
        if (handle && (is_valid)) {                                                           \
            handle->member = value;                                                           \
        }                                                                                     \
        return judge(handle, is_valid);                                                       \
    }                                                                                         \
    CW_EXPORT(cublasStatus_t cublasGet##name(cublasHandle_t handle, __typeof__(type) *value)) \
    {                                                                                         \
        if (handle && value) {                                                                \
            *value = handle->member;                                                          \
        }                                                                                     \
        return judge(handle, value);                                                          \
    }

SETTING(Stream_v2, cw_stream, stream, true)
SETTING(PointerMode_v2, int, pointer_mode, value == 0 || value == 1)
SETTING(AtomicsMode, int, atomics_mode, value == 0 || value == 1)
SETTING(MathMode, int, math_mode, value >= 0 && value < 32)
SETTING(SmCountTarget, int, processor_target, value >= 0)

/* Nothing here needs it. */
CW_EXPORT(cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t size))
{
    enum { ALIGNMENT = 256 };
    return judge(handle, !size || (uintptr_t)workspace % ALIGNMENT == 0);
}

CW_EXPORT(cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int *version))
{
    (void)handle;
    if (version) {
        *version = cw_cublas_version;
    }
    return version ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

/* cublasGetMatrix and the rest of its kind are other names for these. */

static cublasStatus_t copy(int rows, int columns, int size, const void *from, int from_pitch,
                           void *to, int to_pitch, cw_ordering ordering)
{
    if (rows < 0 || columns < 0 || size <= 0 || from_pitch < CW_MAX(rows, 1) ||
        to_pitch < CW_MAX(rows, 1)) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    cw_operation operation = {
        CW_OPERATION_COPY,
        .copy = {.target = {.address = (uintptr_t)to, .row_pitch = (uint64_t)to_pitch * size},
                 .source = {.address = (uintptr_t)from, .row_pitch = (uint64_t)from_pitch * size},
                 .extent = {(uint64_t)rows * size, (uint64_t)columns, 1}},
    };
    return cw_transfer_submit(&operation, ordering) == CW_SUCCESS ? CUBLAS_STATUS_SUCCESS
                                                                  : CUBLAS_STATUS_MAPPING_ERROR;
}

CW_EXPORT(cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void *from,
                                         int from_pitch, void *to, int to_pitch))
{
    return copy(rows, columns, size, from, from_pitch, to, to_pitch,
                (cw_ordering){CW_LEGACY_STREAM, false});
}

CW_EXPORT(cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int size, const void *from,
                                              int from_pitch, void *to, int to_pitch,
                                              cw_stream stream))
{
    return copy(rows, columns, size, from, from_pitch, to, to_pitch,
                (cw_ordering){cw_stream_or_default(stream), true});
}

CW_EXPORT(cublasStatus_t cublasSetVector(int count, int size, const void *from, int from_step,
                                         void *to, int to_step))
{
    return cublasSetMatrix(1, count, size, from, from_step, to, to_step);
}

CW_EXPORT(cublasStatus_t cublasSetVectorAsync(int count, int size, const void *from, int from_step,
                                              void *to, int to_step, cw_stream stream))
{
    return cublasSetMatrixAsync(1, count, size, from, from_step, to, to_step, stream);
}
