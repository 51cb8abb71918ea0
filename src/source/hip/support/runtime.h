// HIP's runtime, with what code that was written for CUDA expects besides. From Crosswarp.
#pragma once

#if !defined(__HIP_PLATFORM_AMD__)
#define __HIP_PLATFORM_AMD__
#endif

#include <hip/hip_runtime.h>

#include "architecture.h"

// Like __CUDA_ARCH__, this is defined only while device code is compiled.
#if defined(__HIP_DEVICE_COMPILE__)
#define CW_CUDA_ARCH CW_TARGET_ARCH
#endif

// The code is read as this version of CUDA would read it.
#define CW_CUDA_MAJOR 13
#define CW_CUDA_MINOR 0
#define CW_CUDA_BUILD 0
#define CW_CUDA_VERSION 13000

#define CW_CALLBACK
#define CW_HAS_RUNTIME_API

#if defined(__cplusplus)
#include "calls.h"
#endif

#if defined(__HIPCC__)
#define __grid_constant__

#include "floats.h"
#include "integers.h"
#include "memory.h"
#include "video.h"
#include "warps.h"
#endif
