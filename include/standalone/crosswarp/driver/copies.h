/* The driver API's copies and memsets. Include cuda.h. */
#pragma once

CUresult cuMemcpy(CUdeviceptr target, CUdeviceptr source, size_t size);
CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream);
CUresult cuMemcpyHtoD(CUdeviceptr target, const void *source, size_t size);
CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void *source, size_t size, CUstream stream);
CUresult cuMemcpyDtoH(void *target, CUdeviceptr source, size_t size);
CUresult cuMemcpyDtoHAsync(void *target, CUdeviceptr source, size_t size, CUstream stream);
CUresult cuMemcpyDtoD(CUdeviceptr target, CUdeviceptr source, size_t size);
CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream);
CUresult cuMemcpyPeer(CUdeviceptr target, CUcontext target_context, CUdeviceptr source,
                      CUcontext source_context, size_t size);
CUresult cuMemcpyPeerAsync(CUdeviceptr target, CUcontext target_context, CUdeviceptr source,
                           CUcontext source_context, size_t size, CUstream stream);
CUresult cuMemcpy2D(const CUDA_MEMCPY2D *copy);
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy);
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream);
CUresult cuMemcpy3D(const CUDA_MEMCPY3D *copy);
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream);

CUresult cuMemcpyHtoA(CUarray target, size_t offset, const void *source, size_t size);
CUresult cuMemcpyHtoAAsync(CUarray target, size_t offset, const void *source, size_t size,
                           CUstream stream);
CUresult cuMemcpyAtoH(void *target, CUarray source, size_t offset, size_t size);
CUresult cuMemcpyAtoHAsync(void *target, CUarray source, size_t offset, size_t size,
                           CUstream stream);
CUresult cuMemcpyDtoA(CUarray target, size_t offset, CUdeviceptr source, size_t size);
CUresult cuMemcpyAtoD(CUdeviceptr target, CUarray source, size_t offset, size_t size);
CUresult cuMemcpyAtoA(CUarray target, size_t target_offset, CUarray source, size_t source_offset,
                      size_t size);

CUresult cuMemsetD8(CUdeviceptr target, unsigned char value, size_t count);
CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t count, CUstream stream);
CUresult cuMemsetD2D8(CUdeviceptr target, size_t pitch, unsigned char value, size_t width,
                      size_t height);
CUresult cuMemsetD2D8Async(CUdeviceptr target, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream);
CUresult cuMemsetD16(CUdeviceptr target, unsigned short value, size_t count);
CUresult cuMemsetD16Async(CUdeviceptr target, unsigned short value, size_t count, CUstream stream);
CUresult cuMemsetD2D16(CUdeviceptr target, size_t pitch, unsigned short value, size_t width,
                       size_t height);
CUresult cuMemsetD2D16Async(CUdeviceptr target, size_t pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream);
CUresult cuMemsetD32(CUdeviceptr target, unsigned value, size_t count);
CUresult cuMemsetD32Async(CUdeviceptr target, unsigned value, size_t count, CUstream stream);
CUresult cuMemsetD2D32(CUdeviceptr target, size_t pitch, unsigned value, size_t width,
                       size_t height);
CUresult cuMemsetD2D32Async(CUdeviceptr target, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream);
