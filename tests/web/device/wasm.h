/*
 * A device for tests. It translates each kernel to WebAssembly and has the JavaScript package run
 * it in Node, so that whole CUDA programs and the fuzzer can check both. Memory is copied for each
 * launch.
 */
#ifndef CW_TESTS_WEB_DEVICE_WASM_H
#define CW_TESTS_WEB_DEVICE_WASM_H

#include "devices/device.h"
#include "targets/wasm/wasm.h"

/* It obeys CROSSWARP_EXACT_FLOATS, and with WASM_FIXES_BLOCK set it does as --block does. */
extern const cw_device cw_wasm_device;

/* A block that is not regular gets the code for any block, unless it is to be fixed. */
cw_status cw_wasm_launch_with(cw_device_kernel *kernel, const cw_launch *launch,
                              cw_wasm_options options, cw_diagnostic *diagnostic);

#endif
