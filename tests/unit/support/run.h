/* Runs IR on a device, without the runtime. It does not need cmocka. */
#ifndef CW_TESTS_UNIT_SUPPORT_RUN_H
#define CW_TESTS_UNIT_SUPPORT_RUN_H

#include "devices/device.h"

/* A launch over one buffer. Whatever is left zero has a default. */
typedef struct {
    const cw_device *device; /* the vm */
    cw_dim3 grid;            /* 1 in each dimension */
    cw_dim3 block;
    uint32_t dynamic_shared_size;
    /* Copied to the device and back. Its address is the first parameter, and every variable's. */
    void *buffer;
    size_t size;
    /* Parameters that follow the address. */
    const void *arguments;
    size_t argument_size;
    /* Without it, a service fails with CW_UNSUPPORTED. */
    cw_status (*serve)(const cw_service_request *request, uint64_t *result);
} cw_test_launch;

/* Loads the program, runs it and unloads it. */
cw_status cw_test_run(const cw_program *program, cw_test_launch launch, cw_diagnostic *diagnostic);

/* The same for the text form, which src/ir/parse.c describes. */
cw_status cw_test_run_text(const char *text, cw_test_launch launch, cw_diagnostic *diagnostic);

/*
 * The start of a kernel's text, up to the middle of block `entry`. It defines %buffer, %thread (the
 * x index), and %cell, the address of the buffer's 32-bit word of that index.
 */
#define CW_TEST_KERNEL CW_TEST_KERNEL_WITH("", "")

/* The same with more declarations for the program, and for the function. */
#define CW_TEST_KERNEL_WITH(program_lines, function_lines)                               \
    "parameter_size 8\n" program_lines "function \"test\"()\n" function_lines "entry:\n" \
    "%buffer = i64 load.parameter i32 0\n"                                               \
    "%thread = i32 special thread_x\n"                                                   \
    "%thread_wide = i64 extend_u %thread\n"                                              \
    "%cell_offset = i64 mul %thread_wide, i64 4\n"                                       \
    "%cell = i64 add %buffer, %cell_offset\n"

#endif
