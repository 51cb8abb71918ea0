/* The CUDA 13 driver API, as far as Crosswarp implements it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CUDA_VERSION 13000
#define CUDAAPI
#define CUDA_CB

#ifdef __cplusplus
extern "C" {
#endif

/* Each may use those before it. */
/* clang-format off */
#include "crosswarp/driver/versions.h"
#include "crosswarp/driver/twins.h"
#include "crosswarp/driver/shared.h"
#include "crosswarp/driver/attributes.h"
#include "crosswarp/driver/devices.h"
#include "crosswarp/driver/kernels.h"
#include "crosswarp/driver/memory.h"
#include "crosswarp/driver/copies.h"
#include "crosswarp/driver/images.h"
#include "crosswarp/driver/streams.h"
#include "crosswarp/driver/graphs.h"
/* clang-format on */

#ifdef __cplusplus
}
#endif
