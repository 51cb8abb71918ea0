#include "devices/webgpu/connection.h"

#include <string.h>

#include "base/file.h"
#include "base/libraries.h"
#include "base/paths.h"

enum { STAGING_SIZE = 4 << 20 };

cw_wgpu_connection cw_wgpu = {.lock = PTHREAD_MUTEX_INITIALIZER};

static cw_diagnostic failure;
static bool is_lost;
static WGPUBuffer staging;

/* Errors */

static void note_failure(cw_status status, WGPUStringView message)
{
    if (failure.status == CW_OK) {
        cw_fail(&failure, status, CW_NOWHERE, "%.*s",
                (int)CW_MIN(message.length, sizeof failure.message),
                message.data ? message.data : "");
    }
}

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                     void *first, void *second)
{
    (void)device, (void)first, (void)second;
    note_failure(type == WGPUErrorType_OutOfMemory ? CW_OUT_OF_MEMORY : CW_SYSTEM_ERROR, message);
}

static void on_loss(const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView message,
                    void *first, void *second)
{
    (void)device, (void)reason, (void)first, (void)second;
    is_lost = true;
    note_failure(CW_SYSTEM_ERROR, message);
}

cw_status cw_wgpu_check(const char *action, cw_diagnostic *diagnostic)
{
    cw_status status = failure.status;
    failure.status = is_lost ? status : CW_OK;
    return status == CW_OK
               ? CW_OK
               : cw_fail(diagnostic, status, CW_NOWHERE, "WebGPU could not %s: %s%s", action,
                         is_lost ? "the device is lost: " : "", failure.message);
}

/* Opening. wgpu-native calls back before a request returns. */

static cw_status load_library(cw_diagnostic *diagnostic)
{
#define ENTRY(name) {"wgpu" #name, offsetof(cw_wgpu_connection, name)},
    static const cw_import imports[] = {CW_WGPU_FUNCTIONS(ENTRY){0}};
#undef ENTRY
    /* Its structures change between versions, so the one that we were built with comes first. */
    char installed[PATH_MAX];
    bool is_installed =
        cw_install_path(installed, sizeof installed, "lib/crosswarp/webgpu/libwgpu_native.so");
    void *library = dlopen(is_installed ? installed : CW_WGPU, RTLD_NOW | RTLD_LOCAL);
    library = library ? library : dlopen("libwgpu_native.so", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE, "cannot find wgpu-native 27: %s",
                       dlerror());
    }
    return cw_import_functions(library, "wgpu-native", imports, &cw_wgpu, diagnostic);
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *result, void *second)
{
    (void)message, (void)second;
    *(WGPUAdapter *)result = status == WGPURequestAdapterStatus_Success ? adapter : NULL;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *first, void *second)
{
    (void)first, (void)second;
    cw_wgpu.device = device;
    if (status != WGPURequestDeviceStatus_Success) {
        note_failure(CW_SYSTEM_ERROR, message);
    }
}

static WGPUAdapter find_adapter(void)
{
    WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                 .backends = WGPUInstanceBackend_Primary};
    WGPUInstance instance =
        cw_wgpu.CreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
    WGPURequestAdapterOptions options = {.featureLevel = WGPUFeatureLevel_Core,
                                         .powerPreference = WGPUPowerPreference_HighPerformance};
    WGPUAdapter adapter = NULL;
    cw_wgpu.InstanceRequestAdapter(
        instance, &options,
        (WGPURequestAdapterCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                         .callback = on_adapter,
                                         .userdata1 = (void *)&adapter});
    cw_wgpu.InstanceRelease(instance);
    return adapter;
}

cw_status cw_wgpu_open(cw_diagnostic *diagnostic)
{
    CW_TRY(load_library(diagnostic));
    WGPUAdapter adapter = find_adapter();
    if (!adapter) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                       "WebGPU cannot find a Vulkan driver; install your GPU's, or else lavapipe, "
                       "which runs on the CPU (in a checkout: eval \"$(./dev env)\")");
    }
    WGPUAdapterInfo description = {0};
    cw_wgpu.AdapterGetInfo(adapter, &description);
    cw_wgpu.is_software = description.adapterType == WGPUAdapterType_CPU;
    cw_wgpu.AdapterInfoFreeMembers(description);
    cw_wgpu.AdapterGetLimits(adapter, &cw_wgpu.limits);
    WGPUDeviceDescriptor wishes = {
        .requiredLimits = &cw_wgpu.limits,
        .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_loss},
        .uncapturedErrorCallbackInfo.callback = on_error,
    };
    cw_wgpu.AdapterRequestDevice(
        adapter, &wishes,
        (WGPURequestDeviceCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                        .callback = on_device});
    cw_wgpu.AdapterRelease(adapter);
    CW_TRY(cw_wgpu_check("open the GPU", diagnostic));
    cw_wgpu.queue = cw_wgpu.DeviceGetQueue(cw_wgpu.device);
    WGPUBufferDescriptor buffer = {.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                   .size = STAGING_SIZE};
    staging = cw_wgpu.DeviceCreateBuffer(cw_wgpu.device, &buffer);
    return cw_wgpu_check("allocate memory", diagnostic);
}

/* Work */

static void finish_work(size_t count, const WGPUCommandBuffer *commands)
{
    cw_wgpu.QueueSubmit(cw_wgpu.queue, count, commands);
    cw_wgpu.DevicePoll(cw_wgpu.device, true, NULL);
}

cw_status cw_wgpu_submit(WGPUCommandEncoder encoder, const char *action, cw_diagnostic *diagnostic)
{
    WGPUCommandBuffer commands = cw_wgpu.CommandEncoderFinish(encoder, NULL);
    /* wgpu-native ends the process if it is given commands that it has found fault with. */
    if (failure.status == CW_OK) {
        finish_work(1, &commands);
    }
    cw_wgpu.CommandBufferRelease(commands);
    cw_wgpu.CommandEncoderRelease(encoder);
    return cw_wgpu_check(action, diagnostic);
}

cw_status cw_wgpu_create_buffer(uint64_t size, WGPUBuffer *buffer, cw_diagnostic *diagnostic)
{
    WGPUBufferDescriptor description = {.usage = WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform |
                                                 WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst,
                                        .size = size};
    WGPUBuffer fresh = cw_wgpu.DeviceCreateBuffer(cw_wgpu.device, &description);
    cw_status status = cw_wgpu_check("allocate memory", diagnostic);
    if (status == CW_OK) {
        *buffer = fresh;
    } else {
        cw_wgpu.BufferRelease(fresh);
    }
    return status;
}

cw_status cw_wgpu_copy(cw_wgpu_place target, cw_wgpu_place source, uint64_t size,
                       cw_diagnostic *diagnostic)
{
    WGPUCommandEncoder encoder = cw_wgpu.DeviceCreateCommandEncoder(cw_wgpu.device, NULL);
    if (source.buffer) {
        cw_wgpu.CommandEncoderCopyBufferToBuffer(encoder, source.buffer, source.offset,
                                                 target.buffer, target.offset, size);
    } else {
        cw_wgpu.CommandEncoderClearBuffer(encoder, target.buffer, target.offset, size);
    }
    return cw_wgpu_submit(encoder, "copy or fill memory", diagnostic);
}

cw_status cw_wgpu_write(cw_wgpu_place target, const void *data, uint64_t size,
                        cw_diagnostic *diagnostic)
{
    static uint64_t pending; /* wgpu keeps a copy of each write until the next submission */
    for (uint64_t done = 0; done < size; done += STAGING_SIZE) {
        uint64_t part = CW_MIN(size - done, STAGING_SIZE);
        cw_wgpu.QueueWriteBuffer(cw_wgpu.queue, target.buffer, target.offset + done,
                                 (const char *)data + done, part);
        CW_TRY(cw_wgpu_check("write memory", diagnostic));
        pending += CW_MAX(part, STAGING_SIZE / 1024);
        if (pending >= STAGING_SIZE) {
            pending = 0;
            finish_work(0, NULL);
        }
    }
    return CW_OK;
}

static void on_mapping(WGPUMapAsyncStatus status, WGPUStringView message, void *first, void *second)
{
    (void)first, (void)second;
    if (status != WGPUMapAsyncStatus_Success) {
        note_failure(CW_SYSTEM_ERROR, message);
    }
}

cw_status cw_wgpu_read(void *data, cw_wgpu_place source, uint64_t size, cw_diagnostic *diagnostic)
{
    for (uint64_t done = 0; done < size; done += STAGING_SIZE) {
        uint64_t part = CW_MIN(size - done, STAGING_SIZE);
        CW_TRY(cw_wgpu_copy((cw_wgpu_place){staging, 0},
                            (cw_wgpu_place){source.buffer, source.offset + done}, part,
                            diagnostic));
        cw_wgpu.BufferMapAsync(
            staging, WGPUMapMode_Read, 0, part,
            (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                        .callback = on_mapping});
        cw_wgpu.DevicePoll(cw_wgpu.device, true, NULL);
        CW_TRY(cw_wgpu_check("read memory", diagnostic));
        memcpy((char *)data + done, cw_wgpu.BufferGetConstMappedRange(staging, 0, part), part);
        cw_wgpu.BufferUnmap(staging);
    }
    return CW_OK;
}
