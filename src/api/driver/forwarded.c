/* The functions that are the runtime API's under another name. */
#include "api/driver/forward.h"

FORWARD_1(cuDriverGetVersion, CW_SUCCESS, cudaDriverGetVersion, int *)
FORWARD_1(cuDeviceGetCount, check_started(), cudaGetDeviceCount, int *)
FORWARD_3(cuDeviceGetAttribute, check_started(), cudaDeviceGetAttribute, int *, enum cudaDeviceAttr,
          int)
FORWARD_2(cuDeviceGetByPCIBusId, check_started(), cudaDeviceGetByPCIBusId, int *, const char *)
FORWARD_3(cuDeviceGetPCIBusId, check_started(), cudaDeviceGetPCIBusId, char *, int, int)
FORWARD_3(cuDeviceCanAccessPeer, check_started(), cudaDeviceCanAccessPeer, int *, int, int)
FORWARD_4(cuDeviceGetP2PAttribute, check_started(), cudaDeviceGetP2PAttribute, int *,
          enum cudaDeviceP2PAttr, int, int)
FORWARD_2(cuDeviceSetMemPool, check_started(), cudaDeviceSetMemPool, int, cudaMemPool_t)
FORWARD_2(cuDeviceGetMemPool, check_started(), cudaDeviceGetMemPool, cudaMemPool_t *, int)
FORWARD_2(cuDeviceGetDefaultMemPool, check_started(), cudaDeviceGetDefaultMemPool, cudaMemPool_t *,
          int)
FORWARD_1(cuDeviceGraphMemTrim, check_started(), cudaDeviceGraphMemTrim, int)
FORWARD_3(cuDeviceGetGraphMemAttribute, check_started(), cudaDeviceGetGraphMemAttribute, int,
          enum cudaGraphMemAttributeType, void *)
FORWARD_3(cuDeviceSetGraphMemAttribute, check_started(), cudaDeviceSetGraphMemAttribute, int,
          enum cudaGraphMemAttributeType, void *)
FORWARD_8(cuLibraryLoadData, check_started(), cudaLibraryLoadData, cudaLibrary_t *, const void *,
          enum cudaJitOption *, void **, unsigned, enum cudaLibraryOption *, void **, unsigned)
FORWARD_8(cuLibraryLoadFromFile, check_started(), cudaLibraryLoadFromFile, cudaLibrary_t *,
          const char *, enum cudaJitOption *, void **, unsigned, enum cudaLibraryOption *, void **,
          unsigned)
FORWARD_1(cuLibraryUnload, check_started(), cudaLibraryUnload, cudaLibrary_t)
FORWARD_3(cuLibraryGetKernel, check_started(), cudaLibraryGetKernel, cudaKernel_t *, cudaLibrary_t,
          const char *)
FORWARD_2(cuLibraryGetKernelCount, check_started(), cudaLibraryGetKernelCount, unsigned *,
          cudaLibrary_t)
FORWARD_3(cuLibraryEnumerateKernels, check_started(), cudaLibraryEnumerateKernels, cudaKernel_t *,
          unsigned, cudaLibrary_t)
FORWARD_1(cuModuleUnload, check_started(), cudaLibraryUnload, cudaLibrary_t)
FORWARD_3(cuModuleGetFunction, check_started(), cudaLibraryGetKernel, cudaKernel_t *, cudaLibrary_t,
          const char *)
FORWARD_2(cuModuleGetFunctionCount, check_started(), cudaLibraryGetKernelCount, unsigned *,
          cudaLibrary_t)
FORWARD_3(cuModuleEnumerateFunctions, check_started(), cudaLibraryEnumerateKernels, cudaKernel_t *,
          unsigned, cudaLibrary_t)
FORWARD_3(cuFuncSetAttribute, check_started(), cudaFuncSetAttribute, const void *,
          enum cudaFuncAttribute, int)
FORWARD_2(cuFuncSetCacheConfig, check_started(), cudaFuncSetCacheConfig, const void *,
          enum cudaFuncCache)
FORWARD_2(cuFuncSetSharedMemConfig, check_started(), cudaFuncSetSharedMemConfig, const void *,
          enum cudaSharedMemConfig)
FORWARD_2(cuFuncGetName, check_started(), cudaFuncGetName, const char **, const void *)
FORWARD_4(cuFuncGetParamInfo, check_started(), cudaFuncGetParamInfo, const void *, size_t, size_t *,
          size_t *)
FORWARD_2(cuKernelGetName, check_started(), cudaFuncGetName, const char **, const void *)
FORWARD_4(cuKernelGetParamInfo, check_started(), cudaFuncGetParamInfo, const void *, size_t,
          size_t *, size_t *)
FORWARD_2(cuMemPoolTrimTo, check_started(), cudaMemPoolTrimTo, cudaMemPool_t, size_t)
FORWARD_3(cuMemPoolSetAttribute, check_started(), cudaMemPoolSetAttribute, cudaMemPool_t,
          enum cudaMemPoolAttr, void *)
FORWARD_3(cuMemPoolGetAttribute, check_started(), cudaMemPoolGetAttribute, cudaMemPool_t,
          enum cudaMemPoolAttr, void *)
FORWARD_3(cuMemPoolSetAccess, check_started(), cudaMemPoolSetAccess, cudaMemPool_t,
          const struct cudaMemAccessDesc *, size_t)
FORWARD_3(cuMemPoolGetAccess, check_started(), cudaMemPoolGetAccess, enum cudaMemAccessFlags *,
          cudaMemPool_t, struct cudaMemLocation *)
FORWARD_2(cuMemPoolCreate, check_started(), cudaMemPoolCreate, cudaMemPool_t *,
          const struct cudaMemPoolProps *)
FORWARD_1(cuMemPoolDestroy, check_started(), cudaMemPoolDestroy, cudaMemPool_t)
FORWARD_3(cuMemGetDefaultMemPool, check_started(), cudaMemGetDefaultMemPool, cudaMemPool_t *,
          struct cudaMemLocation *, enum cudaMemAllocationType)
FORWARD_3(cuMemGetMemPool, check_started(), cudaMemGetMemPool, cudaMemPool_t *,
          struct cudaMemLocation *, enum cudaMemAllocationType)
FORWARD_3(cuMemSetMemPool, check_started(), cudaMemSetMemPool, struct cudaMemLocation *,
          enum cudaMemAllocationType, cudaMemPool_t)
FORWARD_1(cuStreamDestroy_v2, check_started(), cudaStreamDestroy, cudaStream_t)
FORWARD_1(cuEventDestroy_v2, check_started(), cudaEventDestroy, cudaEvent_t)
FORWARD_1(cuThreadExchangeStreamCaptureMode, check_started(), cudaThreadExchangeStreamCaptureMode,
          enum cudaStreamCaptureMode *)
FORWARD_1(cuGraphDestroy, check_started(), cudaGraphDestroy, cudaGraph_t)
FORWARD_2(cuGraphClone, check_started(), cudaGraphClone, cudaGraph_t *, cudaGraph_t)
FORWARD_3(cuGraphNodeFindInClone, check_started(), cudaGraphNodeFindInClone, cudaGraphNode_t *,
          cudaGraphNode_t, cudaGraph_t)
FORWARD_1(cuGraphDestroyNode, check_started(), cudaGraphDestroyNode, cudaGraphNode_t)
FORWARD_3(cuGraphDebugDotPrint, check_started(), cudaGraphDebugDotPrint, cudaGraph_t, const char *,
          unsigned)
FORWARD_3(cuGraphGetNodes, check_started(), cudaGraphGetNodes, cudaGraph_t, cudaGraphNode_t *,
          size_t *)
FORWARD_3(cuGraphGetRootNodes, check_started(), cudaGraphGetRootNodes, cudaGraph_t,
          cudaGraphNode_t *, size_t *)
FORWARD_5(cuGraphGetEdges_v2, check_started(), cudaGraphGetEdges, cudaGraph_t, cudaGraphNode_t *,
          cudaGraphNode_t *, cudaGraphEdgeData *, size_t *)
FORWARD_4(cuGraphNodeGetDependencies_v2, check_started(), cudaGraphNodeGetDependencies,
          cudaGraphNode_t, cudaGraphNode_t *, cudaGraphEdgeData *, size_t *)
FORWARD_4(cuGraphNodeGetDependentNodes_v2, check_started(), cudaGraphNodeGetDependentNodes,
          cudaGraphNode_t, cudaGraphNode_t *, cudaGraphEdgeData *, size_t *)
FORWARD_5(cuGraphAddDependencies_v2, check_started(), cudaGraphAddDependencies, cudaGraph_t,
          const cudaGraphNode_t *, const cudaGraphNode_t *, const cudaGraphEdgeData *, size_t)
FORWARD_5(cuGraphRemoveDependencies_v2, check_started(), cudaGraphRemoveDependencies, cudaGraph_t,
          const cudaGraphNode_t *, const cudaGraphNode_t *, const cudaGraphEdgeData *, size_t)
FORWARD_1(cuGraphExecDestroy, check_started(), cudaGraphExecDestroy, cudaGraphExec_t)
FORWARD_2(cuGraphExecGetFlags, check_started(), cudaGraphExecGetFlags, cudaGraphExec_t,
          unsigned long long *)
FORWARD_3(cuGraphExecUpdate_v2, check_started(), cudaGraphExecUpdate, cudaGraphExec_t, cudaGraph_t,
          cudaGraphExecUpdateResultInfo *)
FORWARD_3(cuGraphNodeSetEnabled, check_started(), cudaGraphNodeSetEnabled, cudaGraphExec_t,
          cudaGraphNode_t, unsigned)
FORWARD_3(cuGraphNodeGetEnabled, check_started(), cudaGraphNodeGetEnabled, cudaGraphExec_t,
          cudaGraphNode_t, unsigned *)
FORWARD_2(cuGraphNodeGetType, check_started(), cudaGraphNodeGetType, cudaGraphNode_t,
          enum cudaGraphNodeType *)
FORWARD_2(cuGraphKernelNodeGetParams, check_started(), cudaGraphKernelNodeGetParams,
          cudaGraphNode_t, struct cudaKernelNodeParams *)
FORWARD_2(cuGraphMemsetNodeGetParams, check_started(), cudaGraphMemsetNodeGetParams,
          cudaGraphNode_t, struct cudaMemsetParams *)
FORWARD_2(cuGraphHostNodeGetParams, check_started(), cudaGraphHostNodeGetParams, cudaGraphNode_t,
          struct cudaHostNodeParams *)
FORWARD_2(cuGraphChildGraphNodeGetGraph, check_started(), cudaGraphChildGraphNodeGetGraph,
          cudaGraphNode_t, cudaGraph_t *)
FORWARD_2(cuGraphEventRecordNodeGetEvent, check_started(), cudaGraphEventRecordNodeGetEvent,
          cudaGraphNode_t, cudaEvent_t *)
FORWARD_2(cuGraphEventWaitNodeGetEvent, check_started(), cudaGraphEventWaitNodeGetEvent,
          cudaGraphNode_t, cudaEvent_t *)
FORWARD_2(cuGraphMemAllocNodeGetParams, check_started(), cudaGraphMemAllocNodeGetParams,
          cudaGraphNode_t, struct cudaMemAllocNodeParams *)
FORWARD_2(cuGraphMemFreeNodeGetParams, check_started(), cudaGraphMemFreeNodeGetParams,
          cudaGraphNode_t, void *)
FORWARD_2(cuGraphKernelNodeCopyAttributes, check_started(), cudaGraphKernelNodeCopyAttributes,
          cudaGraphNode_t, cudaGraphNode_t)
FORWARD_3(cuGraphKernelNodeGetAttribute, check_started(), cudaGraphKernelNodeGetAttribute,
          cudaGraphNode_t, cudaLaunchAttributeID, cudaLaunchAttributeValue *)
FORWARD_3(cuGraphKernelNodeSetAttribute, check_started(), cudaGraphKernelNodeSetAttribute,
          cudaGraphNode_t, cudaLaunchAttributeID, const cudaLaunchAttributeValue *)
FORWARD_2(cuUserObjectRetain, check_started(), cudaUserObjectRetain, cudaUserObject_t, unsigned)
FORWARD_2(cuUserObjectRelease, check_started(), cudaUserObjectRelease, cudaUserObject_t, unsigned)
FORWARD_4(cuGraphRetainUserObject, check_started(), cudaGraphRetainUserObject, cudaGraph_t,
          cudaUserObject_t, unsigned, unsigned)
FORWARD_3(cuGraphReleaseUserObject, check_started(), cudaGraphReleaseUserObject, cudaGraph_t,
          cudaUserObject_t, unsigned)
FORWARD_0(cuCtxSynchronize, check_context(), cudaDeviceSynchronize)
FORWARD_1(cuCtxSetFlags, check_context(), cudaSetDeviceFlags, unsigned)
FORWARD_2(cuCtxSetLimit, check_context(), cudaDeviceSetLimit, enum cudaLimit, size_t)
FORWARD_2(cuCtxGetLimit, check_context(), cudaDeviceGetLimit, size_t *, enum cudaLimit)
FORWARD_1(cuCtxGetCacheConfig, check_context(), cudaDeviceGetCacheConfig, enum cudaFuncCache *)
FORWARD_1(cuCtxSetCacheConfig, check_context(), cudaDeviceSetCacheConfig, enum cudaFuncCache)
FORWARD_1(cuCtxGetSharedMemConfig, check_context(), cudaDeviceGetSharedMemConfig,
          enum cudaSharedMemConfig *)
FORWARD_1(cuCtxSetSharedMemConfig, check_context(), cudaDeviceSetSharedMemConfig,
          enum cudaSharedMemConfig)
FORWARD_2(cuCtxGetStreamPriorityRange, check_context(), cudaDeviceGetStreamPriorityRange, int *,
          int *)
FORWARD_0(cuCtxResetPersistingL2Cache, check_context(), cudaCtxResetPersistingL2Cache)
FORWARD_0(cuProfilerStart, check_context(), cudaProfilerStart)
FORWARD_0(cuProfilerStop, check_context(), cudaProfilerStop)
FORWARD_4(cuModuleGetGlobal_v2, check_context(), cudaLibraryGetGlobal, void **, size_t *,
          cudaLibrary_t, const char *)
FORWARD_4(cuLibraryGetGlobal, check_context(), cudaLibraryGetGlobal, void **, size_t *,
          cudaLibrary_t, const char *)
FORWARD_4(cuLibraryGetManaged, check_context(), cudaLibraryGetManaged, void **, size_t *,
          cudaLibrary_t, const char *)
FORWARD_2(cuKernelGetFunction, check_context(), cudaGetFuncBySymbol, cudaFunction_t *, const void *)
FORWARD_4(cuOccupancyMaxActiveBlocksPerMultiprocessor, check_context(),
          cudaOccupancyMaxActiveBlocksPerMultiprocessor, int *, const void *, int, size_t)
FORWARD_5(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, check_context(),
          cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int *, const void *, int, size_t,
          unsigned)
FORWARD_4(cuOccupancyAvailableDynamicSMemPerBlock, check_context(),
          cudaOccupancyAvailableDynamicSMemPerBlock, size_t *, const void *, int, int)
FORWARD_2(cuMemGetInfo_v2, check_context(), cudaMemGetInfo, size_t *, size_t *)
FORWARD_1(cuMemFree_v2, check_started(), cudaFree, void *)
FORWARD_2(cuMemAllocHost_v2, check_context(), cudaMallocHost, void **, size_t)
FORWARD_1(cuMemFreeHost, check_context(), cudaFreeHost, void *)
FORWARD_3(cuMemHostAlloc, check_context(), cudaHostAlloc, void **, size_t, unsigned)
FORWARD_3(cuMemHostGetDevicePointer_v2, check_context(), cudaHostGetDevicePointer, void **, void *,
          unsigned)
FORWARD_2(cuMemHostGetFlags, check_context(), cudaHostGetFlags, unsigned *, void *)
FORWARD_3(cuMemHostRegister_v2, check_context(), cudaHostRegister, void *, size_t, unsigned)
FORWARD_1(cuMemHostUnregister, check_context(), cudaHostUnregister, void *)
FORWARD_4(cuMemAdvise_v2, check_context(), cudaMemAdvise, const void *, size_t,
          enum cudaMemoryAdvise, struct cudaMemLocation)
FORWARD_5(cuMemRangeGetAttribute, check_context(), cudaMemRangeGetAttribute, void *, size_t,
          enum cudaMemRangeAttribute, const void *, size_t)
FORWARD_6(cuMemRangeGetAttributes, check_context(), cudaMemRangeGetAttributes, void **, size_t *,
          enum cudaMemRangeAttribute *, size_t, const void *, size_t)
FORWARD_1(cuArrayDestroy, check_context(), cudaFreeArray, cudaArray_t)
FORWARD_1(cuMipmappedArrayDestroy, check_context(), cudaFreeMipmappedArray, cudaMipmappedArray_t)
FORWARD_3(cuMipmappedArrayGetLevel, check_context(), cudaGetMipmappedArrayLevel, cudaArray_t *,
          cudaMipmappedArray_const_t, unsigned)
FORWARD_1(cuTexObjectDestroy, check_context(), cudaDestroyTextureObject, cudaTextureObject_t)
FORWARD_2(cuTexObjectGetResourceViewDesc, check_context(), cudaGetTextureObjectResourceViewDesc,
          struct cudaResourceViewDesc *, cudaTextureObject_t)
FORWARD_1(cuSurfObjectDestroy, check_context(), cudaDestroySurfaceObject, cudaSurfaceObject_t)
FORWARD_2(cuStreamCreate, check_context(), cudaStreamCreateWithFlags, cudaStream_t *, unsigned)
FORWARD_3(cuStreamCreateWithPriority, check_context(), cudaStreamCreateWithPriority, cudaStream_t *,
          unsigned, int)
FORWARD_2(cuEventCreate, check_context(), cudaEventCreateWithFlags, cudaEvent_t *, unsigned)
FORWARD_1(cuEventQuery, check_started(), cudaEventQuery, cudaEvent_t)
FORWARD_1(cuEventSynchronize, check_started(), cudaEventSynchronize, cudaEvent_t)
FORWARD_3(cuEventElapsedTime_v2, check_started(), cudaEventElapsedTime, float *, cudaEvent_t,
          cudaEvent_t)
FORWARD_2(cuGraphCreate, check_context(), cudaGraphCreate, cudaGraph_t *, unsigned)
FORWARD_3(cuGraphInstantiateWithFlags, check_context(), cudaGraphInstantiateWithFlags,
          cudaGraphExec_t *, cudaGraph_t, unsigned long long)
FORWARD_5(cuUserObjectCreate, check_context(), cudaUserObjectCreate, cudaUserObject_t *, void *,
          cudaHostFn_t, unsigned, unsigned)
FORWARD_5(cuGraphAddKernelNode, check_context(), cudaGraphAddKernelNode, cudaGraphNode_t *,
          cudaGraph_t, const cudaGraphNode_t *, size_t, const struct cudaKernelNodeParams *)
FORWARD_2(cuGraphKernelNodeSetParams, check_context(), cudaGraphKernelNodeSetParams,
          cudaGraphNode_t, const struct cudaKernelNodeParams *)
FORWARD_3(cuGraphExecKernelNodeSetParams, check_context(), cudaGraphExecKernelNodeSetParams,
          cudaGraphExec_t, cudaGraphNode_t, const struct cudaKernelNodeParams *)
FORWARD_2(cuGraphMemsetNodeSetParams, check_context(), cudaGraphMemsetNodeSetParams,
          cudaGraphNode_t, const struct cudaMemsetParams *)
FORWARD_5(cuGraphAddHostNode, check_context(), cudaGraphAddHostNode, cudaGraphNode_t *, cudaGraph_t,
          const cudaGraphNode_t *, size_t, const struct cudaHostNodeParams *)
FORWARD_2(cuGraphHostNodeSetParams, check_context(), cudaGraphHostNodeSetParams, cudaGraphNode_t,
          const struct cudaHostNodeParams *)
FORWARD_3(cuGraphExecHostNodeSetParams, check_context(), cudaGraphExecHostNodeSetParams,
          cudaGraphExec_t, cudaGraphNode_t, const struct cudaHostNodeParams *)
FORWARD_5(cuGraphAddChildGraphNode, check_context(), cudaGraphAddChildGraphNode, cudaGraphNode_t *,
          cudaGraph_t, const cudaGraphNode_t *, size_t, cudaGraph_t)
FORWARD_3(cuGraphExecChildGraphNodeSetParams, check_context(), cudaGraphExecChildGraphNodeSetParams,
          cudaGraphExec_t, cudaGraphNode_t, cudaGraph_t)
FORWARD_4(cuGraphAddEmptyNode, check_context(), cudaGraphAddEmptyNode, cudaGraphNode_t *,
          cudaGraph_t, const cudaGraphNode_t *, size_t)
FORWARD_5(cuGraphAddEventRecordNode, check_context(), cudaGraphAddEventRecordNode,
          cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, cudaEvent_t)
FORWARD_2(cuGraphEventRecordNodeSetEvent, check_context(), cudaGraphEventRecordNodeSetEvent,
          cudaGraphNode_t, cudaEvent_t)
FORWARD_3(cuGraphExecEventRecordNodeSetEvent, check_context(), cudaGraphExecEventRecordNodeSetEvent,
          cudaGraphExec_t, cudaGraphNode_t, cudaEvent_t)
FORWARD_5(cuGraphAddEventWaitNode, check_context(), cudaGraphAddEventWaitNode, cudaGraphNode_t *,
          cudaGraph_t, const cudaGraphNode_t *, size_t, cudaEvent_t)
FORWARD_2(cuGraphEventWaitNodeSetEvent, check_context(), cudaGraphEventWaitNodeSetEvent,
          cudaGraphNode_t, cudaEvent_t)
FORWARD_3(cuGraphExecEventWaitNodeSetEvent, check_context(), cudaGraphExecEventWaitNodeSetEvent,
          cudaGraphExec_t, cudaGraphNode_t, cudaEvent_t)
FORWARD_5(cuGraphAddMemAllocNode, check_context(), cudaGraphAddMemAllocNode, cudaGraphNode_t *,
          cudaGraph_t, const cudaGraphNode_t *, size_t, struct cudaMemAllocNodeParams *)
FORWARD_5(cuGraphAddMemFreeNode, check_context(), cudaGraphAddMemFreeNode, cudaGraphNode_t *,
          cudaGraph_t, const cudaGraphNode_t *, size_t, void *)
