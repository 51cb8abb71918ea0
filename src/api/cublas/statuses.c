/* Statuses and versions. */
#include "api/cublas/cublas.h"

#define STATUS(name, meaning) [CUBLAS_STATUS_##name] = {"CUBLAS_STATUS_" #name, meaning}

static const struct {
    const char *name;
    const char *meaning;
} statuses[] = {
    STATUS(SUCCESS, "success"),
    STATUS(NOT_INITIALIZED, "there is no handle, or the library could not start"),
    STATUS(ALLOC_FAILED, "out of memory"),
    STATUS(INVALID_VALUE, "an argument is not valid"),
    STATUS(ARCH_MISMATCH, "the device lacks a feature"),
    STATUS(MAPPING_ERROR, "device memory could not be reached"),
    STATUS(EXECUTION_FAILED, "work on the device failed"),
    STATUS(INTERNAL_ERROR, "an internal error"),
    STATUS(NOT_SUPPORTED, "not supported"),
    STATUS(LICENSE_ERROR, "a licence is missing"),
};

static bool is_known(cublasStatus_t status)
{
    return (size_t)status < CW_COUNT_OF(statuses) && statuses[status].name;
}

const char *cublasGetStatusName(cublasStatus_t status)
{
    return is_known(status) ? statuses[status].name : "<unknown>";
}

const char *cublasGetStatusString(cublasStatus_t status)
{
    return is_known(status) ? statuses[status].meaning : "<unknown>";
}

cublasStatus_t cublasGetProperty(int property, int *value)
{
    int version = cw_cublas_version;
    return cw_version_part(version / 10000, version / 100 % 100, version % 100, property, value)
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_INVALID_VALUE;
}

size_t cublasGetCudartVersion(void)
{
    return cw_cublas_version < 130000 ? 12090 : 13000;
}

CW_EXPORT(size_t cublasLtGetVersion(void))
{
    return (size_t)cw_cublas_version;
}

/* For a function that is not implemented. */
CW_EXPORT(int cw_front_end_fail(int error))
{
    (void)error;
    return CUBLAS_STATUS_NOT_SUPPORTED;
}
