/* cuda_runtime.h has all that programs expect of this header. */
#include "cuda_runtime.h"
