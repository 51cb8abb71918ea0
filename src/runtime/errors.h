/* What a call to the runtime can return. */
#ifndef CW_RUNTIME_ERRORS_H
#define CW_RUNTIME_ERRORS_H

/* They have CUDA's numbers, so a front end passes them on unchanged. */
typedef enum {
    CW_SUCCESS = 0,
    CW_ERROR_INVALID_VALUE = 1,
    CW_ERROR_OUT_OF_MEMORY = 2,
    CW_ERROR_INITIALISATION = 3,
    CW_ERROR_INVALID_CONFIGURATION = 9,
    CW_ERROR_INVALID_PITCH = 12,
    CW_ERROR_INVALID_SYMBOL = 13,
    CW_ERROR_INVALID_DIRECTION = 21,
    CW_ERROR_MISSING_CONFIGURATION = 52,
    CW_ERROR_INVALID_FUNCTION = 98,
    CW_ERROR_NO_DEVICE = 100,
    CW_ERROR_INVALID_DEVICE = 101,
    CW_ERROR_INVALID_IMAGE = 200,
    CW_ERROR_NO_IMAGE = 209,
    CW_ERROR_UNSUPPORTED_LIMIT = 215,
    CW_ERROR_INVALID_PTX = 218,
    CW_ERROR_OPERATING_SYSTEM = 304,
    CW_ERROR_INVALID_HANDLE = 400,
    CW_ERROR_NOT_READY = 600,
    CW_ERROR_ILLEGAL_ADDRESS = 700,
    CW_ERROR_ASSERTION = 710,
    CW_ERROR_ALREADY_REGISTERED = 712,
    CW_ERROR_NOT_REGISTERED = 713,
    CW_ERROR_STACK = 714,
    CW_ERROR_ILLEGAL_INSTRUCTION = 715,
    CW_ERROR_MISALIGNED_ADDRESS = 716,
    CW_ERROR_LAUNCH_FAILED = 719,
    CW_ERROR_NOT_PERMITTED = 800,
    CW_ERROR_NOT_SUPPORTED = 801,
    CW_ERROR_UNKNOWN = 999,
} cw_error;

/* Returns from the calling function unless `call` gives CW_SUCCESS. */
#define CW_CHECK(call)                      \
    do {                                    \
        cw_error cw_check_error = (call);   \
        if (cw_check_error != CW_SUCCESS) { \
            return cw_check_error;          \
        }                                   \
    } while (0)

#endif
