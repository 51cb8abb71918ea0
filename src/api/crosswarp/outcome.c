#include "api/crosswarp/outcome.h"

_Thread_local cw_diagnostic cw_public_failure;

const char *crosswarp_error_message(void)
{
    return cw_public_failure.message;
}

crosswarp_status cw_outcome(cw_status status)
{
    switch (status) {
    case CW_OK: return CROSSWARP_OK;
    case CW_INVALID_ARGUMENT: return CROSSWARP_ERROR_INVALID_ARGUMENT;
    case CW_OUT_OF_MEMORY: return CROSSWARP_ERROR_OUT_OF_MEMORY;
    case CW_NOT_FOUND: return CROSSWARP_ERROR_NOT_FOUND;
    case CW_INVALID_IMAGE:
    case CW_NO_PTX:
    case CW_INVALID_PYTHON:
    case CW_INVALID_PTX: return CROSSWARP_ERROR_PARSE;
    case CW_COMPILER_FAILED: return CROSSWARP_ERROR_TRANSLATION;
    default: return status >= CW_ILLEGAL_ADDRESS ? CROSSWARP_ERROR_FAULT : CROSSWARP_ERROR_BACKEND;
    }
}

crosswarp_status cw_refuse_null(void)
{
    return cw_outcome(
        cw_fail(&cw_public_failure, CW_INVALID_ARGUMENT, CW_NOWHERE, "an argument is NULL"));
}
