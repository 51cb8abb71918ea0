/* The functions for streams that are the runtime API's under another name. */
#include "api/driver/forward.h"

FORWARD_2(cuStreamGetPriority, check_stream_context(a), cudaStreamGetPriority, cudaStream_t, int *)
FORWARD_2(cuStreamGetDevice, check_stream_context(a), cudaStreamGetDevice, cudaStream_t, int *)
FORWARD_2(cuStreamGetFlags, check_stream_context(a), cudaStreamGetFlags, cudaStream_t, unsigned *)
FORWARD_2(cuStreamGetId, check_stream_context(a), cudaStreamGetId, cudaStream_t,
          unsigned long long *)
FORWARD_3(cuStreamWaitEvent, check_stream_context(a), cudaStreamWaitEvent, cudaStream_t,
          cudaEvent_t, unsigned)
FORWARD_4(cuStreamAddCallback, check_stream_context(a), cudaStreamAddCallback, cudaStream_t,
          cudaStreamCallback_t, void *, unsigned)
FORWARD_2(cuStreamBeginCapture_v2, check_stream_context(a), cudaStreamBeginCapture, cudaStream_t,
          enum cudaStreamCaptureMode)
FORWARD_6(cuStreamBeginCaptureToGraph, check_stream_context(a), cudaStreamBeginCaptureToGraph,
          cudaStream_t, cudaGraph_t, const cudaGraphNode_t *, const cudaGraphEdgeData *, size_t,
          enum cudaStreamCaptureMode)
FORWARD_2(cuStreamEndCapture, check_stream_context(a), cudaStreamEndCapture, cudaStream_t,
          cudaGraph_t *)
FORWARD_2(cuStreamIsCapturing, check_stream_context(a), cudaStreamIsCapturing, cudaStream_t,
          enum cudaStreamCaptureStatus *)
FORWARD_7(cuStreamGetCaptureInfo_v3, check_stream_context(a), cudaStreamGetCaptureInfo,
          cudaStream_t, enum cudaStreamCaptureStatus *, unsigned long long *, cudaGraph_t *,
          const cudaGraphNode_t **, const cudaGraphEdgeData **, size_t *)
FORWARD_5(cuStreamUpdateCaptureDependencies_v2, check_stream_context(a),
          cudaStreamUpdateCaptureDependencies, cudaStream_t, cudaGraphNode_t *,
          const cudaGraphEdgeData *, size_t, unsigned)
FORWARD_4(cuStreamAttachMemAsync, check_stream_context(a), cudaStreamAttachMemAsync, cudaStream_t,
          void *, size_t, unsigned)
FORWARD_1(cuStreamQuery, check_stream_context(a), cudaStreamQuery, cudaStream_t)
FORWARD_1(cuStreamSynchronize, check_stream_context(a), cudaStreamSynchronize, cudaStream_t)
FORWARD_2(cuStreamCopyAttributes, check_stream_context(a), cudaStreamCopyAttributes, cudaStream_t,
          cudaStream_t)
FORWARD_3(cuStreamGetAttribute, check_stream_context(a), cudaStreamGetAttribute, cudaStream_t,
          cudaLaunchAttributeID, cudaLaunchAttributeValue *)
FORWARD_3(cuStreamSetAttribute, check_stream_context(a), cudaStreamSetAttribute, cudaStream_t,
          cudaLaunchAttributeID, const cudaLaunchAttributeValue *)
FORWARD_2(cuEventRecord, check_stream_context(b), cudaEventRecord, cudaEvent_t, cudaStream_t)
FORWARD_3(cuEventRecordWithFlags, check_stream_context(b), cudaEventRecordWithFlags, cudaEvent_t,
          cudaStream_t, unsigned)
FORWARD_3(cuLaunchHostFunc, check_stream_context(a), cudaLaunchHostFunc, cudaStream_t, cudaHostFn_t,
          void *)
FORWARD_2(cuGraphLaunch, check_stream_context(b), cudaGraphLaunch, cudaGraphExec_t, cudaStream_t)
FORWARD_2(cuGraphUpload, check_stream_context(b), cudaGraphUpload, cudaGraphExec_t, cudaStream_t)
FORWARD_3(cuGraphInstantiateWithParams, check_context(), cudaGraphInstantiateWithParams,
          cudaGraphExec_t *, cudaGraph_t, cudaGraphInstantiateParams *)
FORWARD_3(cuMemAllocAsync, check_stream_context(c), cudaMallocAsync, void **, size_t, cudaStream_t)
FORWARD_4(cuMemAllocFromPoolAsync, check_stream_context(d), cudaMallocFromPoolAsync, void **,
          size_t, cudaMemPool_t, cudaStream_t)
FORWARD_2(cuMemFreeAsync, check_stream_context(b), cudaFreeAsync, void *, cudaStream_t)
FORWARD_5(cuMemPrefetchAsync_v2, check_stream_context(e), cudaMemPrefetchAsync, const void *,
          size_t, struct cudaMemLocation, unsigned, cudaStream_t)
FORWARD_8(cuMemPrefetchBatchAsync, check_stream_context(h), cudaMemPrefetchBatchAsync, void **,
          size_t *, size_t, struct cudaMemLocation *, size_t *, size_t, unsigned long long,
          cudaStream_t)
FORWARD_5(cuMemDiscardBatchAsync, check_stream_context(e), cudaMemDiscardBatchAsync, void **,
          size_t *, size_t, unsigned long long, cudaStream_t)
FORWARD_8(cuMemDiscardAndPrefetchBatchAsync, check_stream_context(h),
          cudaMemDiscardAndPrefetchBatchAsync, void **, size_t *, size_t, struct cudaMemLocation *,
          size_t *, size_t, unsigned long long, cudaStream_t)
FORWARD_8(cuMemcpyBatchAsync_v2, check_stream_context(h), cudaMemcpyBatchAsync, void *const *,
          const void *const *, const size_t *, size_t, struct cudaMemcpyAttributes *, size_t *,
          size_t, cudaStream_t)
FORWARD_4(cuMemcpy3DBatchAsync_v2, check_stream_context(d), cudaMemcpy3DBatchAsync, size_t,
          struct cudaMemcpy3DBatchOp *, unsigned long long, cudaStream_t)
