/* A kernel's shaders, and their pipelines for each shape of block. All of these need the lock. */
#ifndef CW_DEVICES_WEBGPU_PIPELINES_H
#define CW_DEVICES_WEBGPU_PIPELINES_H

#include "devices/webgpu/connection.h"
#include "targets/wgsl/wgsl.h"

typedef struct {
    cw_dim3 block;
    uint32_t dynamic_shared_size;
    WGPUComputePipeline pipeline;
} cw_wgpu_shape;

typedef struct cw_wgpu_shader {
    struct cw_wgpu_shader *next;
    cw_wgsl_options options;
    cw_wgsl_shader wgsl;
    WGPUBindGroupLayout bindings; /* NULL until it has a pipeline */
    CW_ARRAY(cw_wgpu_shape) shapes;
} cw_wgpu_shader;

struct cw_device_kernel {
    cw_arena *arena;
    const cw_program *program;
    cw_wgpu_shader *shaders;
};

/* Call these two under cw_arena_guard(). */
cw_status cw_wgpu_find_shader(cw_device_kernel *kernel, const cw_wgsl_options *options,
                              cw_wgpu_shader **shader, cw_diagnostic *diagnostic);
cw_status cw_wgpu_find_pipeline(cw_arena *arena, cw_wgpu_shader *shader, cw_wgpu_shape *shape,
                                cw_diagnostic *diagnostic);

void cw_wgpu_release_shaders(cw_wgpu_shader *first);

#endif
