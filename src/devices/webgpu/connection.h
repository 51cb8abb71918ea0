/* wgpu-native and its device. All but cw_wgpu_open() need the lock. */
#ifndef CW_DEVICES_WEBGPU_CONNECTION_H
#define CW_DEVICES_WEBGPU_CONNECTION_H

#include <pthread.h>
#include <wgpu.h>

#include "devices/device.h"

/* clang-format off */
#define CW_WGPU_FUNCTIONS(X) \
    X(CreateInstance) X(InstanceRequestAdapter) X(AdapterGetInfo) X(AdapterGetLimits) \
    X(AdapterInfoFreeMembers) X(AdapterRelease) X(InstanceRelease) \
    X(AdapterRequestDevice) X(DeviceGetQueue) X(DevicePoll) X(DeviceCreateBuffer) \
    X(DeviceCreateShaderModule) X(DeviceCreateBindGroupLayout) X(DeviceCreatePipelineLayout) \
    X(DeviceCreateComputePipeline) X(DeviceCreateBindGroup) X(DeviceCreateCommandEncoder) \
    X(BufferMapAsync) X(BufferGetConstMappedRange) X(BufferUnmap) X(QueueWriteBuffer) \
    X(QueueSubmit) X(CommandEncoderCopyBufferToBuffer) X(CommandEncoderClearBuffer) \
    X(CommandEncoderBeginComputePass) X(CommandEncoderFinish) X(ComputePassEncoderSetPipeline) \
    X(ComputePassEncoderSetBindGroup) X(ComputePassEncoderDispatchWorkgroups) \
    X(ComputePassEncoderEnd) X(BufferRelease) X(ShaderModuleRelease) X(BindGroupLayoutRelease) \
    X(PipelineLayoutRelease) X(ComputePipelineRelease) X(BindGroupRelease) \
    X(CommandEncoderRelease) X(CommandBufferRelease) X(ComputePassEncoderRelease)
/* clang-format on */

#define CW_WGPU_MEMBER(name) __typeof__(wgpu##name) *(name);
typedef struct {
    CW_WGPU_FUNCTIONS(CW_WGPU_MEMBER)
    pthread_mutex_t lock;
    WGPUDevice device;
    WGPUQueue queue;
    WGPULimits limits;
    bool is_software;
} cw_wgpu_connection;
#undef CW_WGPU_MEMBER

extern cw_wgpu_connection cw_wgpu;

typedef struct {
    WGPUBuffer buffer;
    uint64_t offset;
} cw_wgpu_place;

static inline WGPUStringView cw_wgpu_string(const char *text)
{
    return (WGPUStringView){text, WGPU_STRLEN};
}

cw_status cw_wgpu_open(cw_diagnostic *diagnostic);
/* Fails if any call has since the last check. The message says that WebGPU could not do `action`.
 */
cw_status cw_wgpu_check(const char *action, cw_diagnostic *diagnostic);

/* Offsets and sizes are multiples of four. A new buffer holds zeros. */
cw_status cw_wgpu_create_buffer(uint64_t size, WGPUBuffer *buffer, cw_diagnostic *diagnostic);
cw_status cw_wgpu_write(cw_wgpu_place target, const void *data, uint64_t size,
                        cw_diagnostic *diagnostic);
cw_status cw_wgpu_read(void *data, cw_wgpu_place source, uint64_t size, cw_diagnostic *diagnostic);
/* Without a source buffer, it writes zeros. The two buffers must differ. */
cw_status cw_wgpu_copy(cw_wgpu_place target, cw_wgpu_place source, uint64_t size,
                       cw_diagnostic *diagnostic);

/* Takes over the encoder, and waits for its work to end. */
cw_status cw_wgpu_submit(WGPUCommandEncoder encoder, const char *action, cw_diagnostic *diagnostic);

#endif
