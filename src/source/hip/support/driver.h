// Stands for cuda.h. HIP has one API for both of CUDA's. From Crosswarp.
#pragma once

#include "runtime.h"

#define CW_HAS_DRIVER_API
