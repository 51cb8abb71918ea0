/* IEEE 754's 16-bit floats. */
#pragma once

#include "crosswarp/halves.h"

__CW_HALVES(__half, __half2, half, binary16, "f16")

typedef __half half;
typedef __half2 half2;

inline cudaChannelFormatDesc cudaCreateChannelDescHalf()
{
    return {16, 0, 0, 0, cudaChannelFormatKindFloat};
}
