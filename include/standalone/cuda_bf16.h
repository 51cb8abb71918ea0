/* The 16-bit floats that have a float's range. */
#pragma once

#include "crosswarp/halves.h"

__CW_HALVES(__nv_bfloat16, __nv_bfloat162, bfloat16, brain16, "bf16")

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
