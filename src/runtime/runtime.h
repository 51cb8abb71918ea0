/*
 * The runtime: what CUDA's APIs do, without their types. Any thread may call any function.
 *
 * Whatever needs the device starts the runtime itself, works in the calling thread's context, and
 * fails once a kernel's fault has been reported. Pointers to results are never NULL. Handles are
 * checked, so a stale or invented one is only an error.
 */
#ifndef CW_RUNTIME_H
#define CW_RUNTIME_H

#include "devices/device.h"
#include "ptx/architectures.h"
#include "runtime/errors.h"

#pragma GCC visibility push(default)
/* Each may use those before it. */
/* clang-format off */
#include "runtime/interface/contexts.h"
#include "runtime/interface/streams.h"
#include "runtime/interface/memory.h"
#include "runtime/interface/images.h"
#include "runtime/interface/modules.h"
#include "runtime/interface/operations.h"
#include "runtime/interface/graphs.h"
/* clang-format on */
#pragma GCC visibility pop

#endif
