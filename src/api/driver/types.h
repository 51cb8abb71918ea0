/* The driver API's types. Where the runtime API has a twin, the two are one type here. */
#ifndef CW_API_DRIVER_TYPES_H
#define CW_API_DRIVER_TYPES_H

#include <cuda_runtime.h>

#include "runtime/runtime.h"

typedef cudaError_t CUresult;
typedef uint64_t CUdeviceptr;
typedef cw_context *CUcontext;
typedef void *CUfunction;
typedef cudaKernel_t CUkernel;
typedef cudaStream_t CUstream;
typedef cudaArray_t CUarray;
typedef cudaMipmappedArray_t CUmipmappedArray;
typedef enum cudaResourceType CUresourcetype;
typedef enum cudaTextureAddressMode CUaddress_mode;
typedef enum cudaTextureFilterMode CUfilter_mode;
typedef enum cudaMemAllocationType CUmemAllocationType;
typedef enum cudaMemAllocationHandleType CUmemAllocationHandleType;
typedef struct cudaMemLocation CUmemLocation;
typedef cudaLaunchAttribute CUlaunchAttribute;

#include <standalone/crosswarp/driver/shared.h>

#endif
