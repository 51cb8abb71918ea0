#include "devices/webgpu/pipelines.h"

#include <string.h>

static bool has_options(const cw_wgpu_shader *shader, const cw_wgsl_options *options,
                        size_t leaders_size)
{
    const cw_wgsl_options *own = &shader->options;
    return own->stack_size == options->stack_size && own->max_buffers == options->max_buffers &&
           own->exact_floats == options->exact_floats && !own->leaders == !options->leaders &&
           (!own->leaders || memcmp(own->leaders, options->leaders, leaders_size) == 0);
}

static void *keep(cw_arena *arena, const void *data, size_t size)
{
    return data ? cw_arena_copy(arena, data, size) : NULL;
}

cw_status cw_wgpu_find_shader(cw_device_kernel *kernel, const cw_wgsl_options *options,
                              cw_wgpu_shader **shader, cw_diagnostic *diagnostic)
{
    size_t leaders_size =
        kernel->program->parameter_size / sizeof(uint64_t) * sizeof *options->leaders;
    for (*shader = kernel->shaders; *shader; *shader = (*shader)->next) {
        if (has_options(*shader, options, leaders_size)) {
            return CW_OK;
        }
    }
    cw_arena *arena = kernel->arena;
    cw_wgpu_shader *fresh = CW_NEW(arena, cw_wgpu_shader);
    fresh->options = *options;
    fresh->options.leaders = keep(arena, options->leaders, leaders_size);
    CW_TRY(cw_wgsl_compile(arena, kernel->program, options, &fresh->wgsl, diagnostic));
    fresh->next = kernel->shaders;
    *shader = kernel->shaders = fresh;
    return CW_OK;
}

static cw_status check_limits(const cw_wgsl_shader *shader, const cw_wgpu_shape *shape,
                              cw_diagnostic *diagnostic)
{
    const WGPULimits *limits = &cw_wgpu.limits;
    cw_dim3 block = shape->block;
    if (cw_volume(block) > limits->maxComputeInvocationsPerWorkgroup ||
        block.x > limits->maxComputeWorkgroupSizeX || block.y > limits->maxComputeWorkgroupSizeY ||
        block.z > limits->maxComputeWorkgroupSizeZ) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                       "its block is (%u,%u,%u), and this GPU takes %u threads within (%u,%u,%u)",
                       block.x, block.y, block.z, limits->maxComputeInvocationsPerWorkgroup,
                       limits->maxComputeWorkgroupSizeX, limits->maxComputeWorkgroupSizeY,
                       limits->maxComputeWorkgroupSizeZ);
    }
    uint64_t size =
        shader->workgroup_size + shape->dynamic_shared_size +
        (cw_align_up(cw_volume(block), CW_WARP_SIZE) * shader->workgroup_size_per_thread);
    if (size > limits->maxComputeWorkgroupStorageSize) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                       "it needs %ju bytes of shared memory, and this GPU has %u", (uintmax_t)size,
                       limits->maxComputeWorkgroupStorageSize);
    }
    return CW_OK;
}

static void describe_bindings(cw_arena *arena, cw_wgpu_shader *shader)
{
    uint32_t count = CW_WGSL_BIND_BUFFERS + shader->wgsl.buffers.count;
    WGPUBindGroupLayoutEntry *entries = CW_NEW_ARRAY(arena, WGPUBindGroupLayoutEntry, count);
    for (uint32_t i = 0; i < count; i++) {
        entries[i] = (WGPUBindGroupLayoutEntry){.binding = i,
                                                .visibility = WGPUShaderStage_Compute,
                                                .buffer.type = i < CW_WGSL_BIND_REPORT
                                                                   ? WGPUBufferBindingType_Uniform
                                                                   : WGPUBufferBindingType_Storage};
    }
    shader->bindings = cw_wgpu.DeviceCreateBindGroupLayout(
        cw_wgpu.device, &(WGPUBindGroupLayoutDescriptor){.entryCount = count, .entries = entries});
}

static WGPUComputePipeline create_pipeline(cw_arena *arena, const cw_wgpu_shader *shader,
                                           const cw_wgpu_shape *shape)
{
    cw_arena *scratch = cw_arena_child(arena);
    uint32_t values[] = {shape->block.x, shape->block.y, shape->block.z,
                         shape->dynamic_shared_size};
    WGPUShaderSourceWGSL source = {
        {.sType = WGPUSType_ShaderSourceWGSL},
        cw_wgpu_string(cw_wgsl_specialise(scratch, &shader->wgsl, values))};
    WGPUComputePipelineDescriptor description = {
        .layout = cw_wgpu.DeviceCreatePipelineLayout(
            cw_wgpu.device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = 1,
                                                            .bindGroupLayouts = &shader->bindings}),
        .compute.module = cw_wgpu.DeviceCreateShaderModule(
            cw_wgpu.device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain}),
        .compute.entryPoint = cw_wgpu_string(shader->wgsl.entry),
    };
    WGPUComputePipeline pipeline =
        cw_wgpu.DeviceCreateComputePipeline(cw_wgpu.device, &description);
    cw_wgpu.ShaderModuleRelease(description.compute.module);
    cw_wgpu.PipelineLayoutRelease(description.layout);
    cw_arena_destroy(scratch);
    return pipeline;
}

cw_status cw_wgpu_find_pipeline(cw_arena *arena, cw_wgpu_shader *shader, cw_wgpu_shape *shape,
                                cw_diagnostic *diagnostic)
{
    CW_EACH (known, shader->shapes) {
        if (memcmp(&known->block, &shape->block, sizeof shape->block) == 0 &&
            known->dynamic_shared_size == shape->dynamic_shared_size) {
            *shape = *known;
            return CW_OK;
        }
    }
    CW_TRY(check_limits(&shader->wgsl, shape, diagnostic));
    if (!shader->bindings) {
        describe_bindings(arena, shader);
    }
    shape->pipeline = create_pipeline(arena, shader, shape);
    cw_status status = cw_wgpu_check("compile it", diagnostic);
    if (status == CW_OK) {
        CW_PUSH(arena, shader->shapes, *shape);
    } else {
        cw_wgpu.ComputePipelineRelease(shape->pipeline);
    }
    return status;
}

void cw_wgpu_release_shaders(cw_wgpu_shader *first)
{
    for (const cw_wgpu_shader *shader = first; shader; shader = shader->next) {
        CW_EACH (shape, shader->shapes) {
            cw_wgpu.ComputePipelineRelease(shape->pipeline);
        }
        if (shader->bindings) {
            cw_wgpu.BindGroupLayoutRelease(shader->bindings);
        }
    }
}
