/*
 * What a CUDA source sees when clang compiles it with no file of NVIDIA's. The compiler includes
 * this before each .cu file. This folder is apart from its parent so that it hides nothing of
 * nvcc's.
 */
#ifndef CROSSWARP_STANDALONE_CUDA_RUNTIME_H
#define CROSSWARP_STANDALONE_CUDA_RUNTIME_H

/* Each may use those before it. */
/* clang-format off */
#ifdef __CUDA__
/* These must precede <cmath>, whose constexpr functions would otherwise claim the device too. */
#include <__clang_cuda_math_forward_declares.h>
#include <assert.h>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#endif

#include "../cuda_runtime.h"
#include "crosswarp/keywords.h"
#include "crosswarp/vectors.h"

#define cudaStreamAttrID cudaLaunchAttributeID
#define cudaStreamAttrValue cudaLaunchAttributeValue
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaStreamAttributePriority cudaLaunchAttributePriority

#ifdef __cplusplus
#include "crosswarp/overloads.h"
#endif

#ifdef __CUDA__
#include "crosswarp/services.h"
#include "crosswarp/integers.h"
#include "crosswarp/packed.h"
#include "crosswarp/floats.h"
#include "crosswarp/atomics.h"
#include "crosswarp/warps.h"
#include "crosswarp/memory.h"
#include "crosswarp/textures.h"
#include "crosswarp/surfaces.h"
#include "crosswarp/maths.h"
#include "crosswarp/complex.h"
#endif

#ifdef __CUDACC_RDC__
#include "crosswarp/children.h"
#endif
/* clang-format on */

#endif
