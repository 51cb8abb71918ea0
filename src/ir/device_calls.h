/* The functions of CUDA's runtime API that a kernel can call, through CW_SERVICE_RUNTIME. */
#ifndef CW_IR_DEVICE_CALLS_H
#define CW_IR_DEVICE_CALLS_H

#include <stdint.h>

/* X(id, name without its prefix, number of arguments) */
/* clang-format off */
#define CW_DEVICE_CALLS(X) \
    X(GET_BUFFER,        "GetParameterBuffer",        2) \
    X(GET_BUFFER_FOR,    "GetParameterBufferV2",      4) \
    X(LAUNCH,            "LaunchDevice",              6) \
    X(LAUNCH_BUFFER,     "LaunchDeviceV2",            2) \
    X(CREATE_STREAM,     "StreamCreateWithFlags",     2) \
    X(DESTROY_STREAM,    "StreamDestroy",             1) \
    X(WAIT_FOR_EVENT,    "StreamWaitEvent",           3) \
    X(CREATE_EVENT,      "EventCreateWithFlags",      2) \
    X(RECORD_EVENT,      "EventRecord",               2) \
    X(RECORD_WITH_FLAGS, "EventRecordWithFlags",      3) \
    X(DESTROY_EVENT,     "EventDestroy",              1) \
    X(ALLOCATE,          "Malloc",                    2) \
    X(FREE,              "Free",                      1) \
    X(COPY,              "MemcpyAsync",               5) \
    X(COPY_2D,           "Memcpy2DAsync",             8) \
    X(COPY_3D,           "Memcpy3DAsync",             2) \
    X(FILL,              "MemsetAsync",               4) \
    X(FILL_2D,           "Memset2DAsync",             6) \
    X(FILL_3D,           "Memset3DAsync",             4) \
    X(TAKE_ERROR,        "GetLastError",              0) \
    X(PEEK_AT_ERROR,     "PeekAtLastError",           0) \
    X(ERROR_NAME,        "GetErrorName",              1) \
    X(ERROR_TEXT,        "GetErrorString",            1) \
    X(DEVICE,            "GetDevice",                 1) \
    X(DEVICE_COUNT,      "GetDeviceCount",            1) \
    X(DEVICE_ATTRIBUTE,  "DeviceGetAttribute",        3) \
    X(LIMIT,             "DeviceGetLimit",            2) \
    X(CACHE_PREFERENCE,  "DeviceGetCacheConfig",      1) \
    X(BANK_SIZE,         "DeviceGetSharedMemConfig",  1) \
    X(VERSION,           "RuntimeGetVersion",         1) \
    X(KERNEL_ATTRIBUTES, "FuncGetAttributes",         2) \
    X(OCCUPANCY,         "OccupancyMaxActiveBlocksPerMultiprocessor", 4) \
    X(OCCUPANCY_WITH_FLAGS, "OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", 5)
/* clang-format on */

#define CW_DEVICE_CALL_ENUM(id, name, argument_count) CW_DEVICE_CALL_##id,
typedef enum { CW_DEVICE_CALLS(CW_DEVICE_CALL_ENUM) CW_DEVICE_CALL_COUNT } cw_device_call;
#undef CW_DEVICE_CALL_ENUM

enum { CW_MAX_DEVICE_ARGUMENTS = 8 };

/* The largest is a cudaPitchedPtr. */
typedef union {
    uint64_t wide;
    uint32_t narrow;
    void *pointer;
    uint32_t triple[3];
    uint64_t words[4];
} cw_device_argument;

#endif
