#include "cli/web_kernel.h"

#include <string.h>

#include "pipeline/web.h"
#include "targets/wgsl/wgsl.h"

enum { STACK_SIZE = 1024 }; /* CUDA's default */

typedef struct {
    cw_arena *arena;
    const cw_web_request *request;
    const cw_web_kernel *kernel;
    cw_program *program;
} translation;

static cw_status add_file(const translation *self, cJSON *variant, const char *suffix,
                          cw_file contents, cw_diagnostic *diagnostic)
{
    const char *name = cw_arena_format(self->arena, "%s%s", self->kernel->stem, suffix);
    cJSON_AddStringToObject(variant, "file", name);
    return cw_file_write(cw_arena_format(self->arena, "%s/%s", self->request->folder, name),
                         contents.data, contents.size, 0666, diagnostic);
}

static cJSON *add_binding(cJSON *bindings, uint32_t number, const char *holds)
{
    cJSON *binding = cw_append_object(bindings);
    cJSON_AddNumberToObject(binding, "binding", number);
    cJSON_AddStringToObject(binding, "holds", holds);
    return binding;
}

static void describe_bindings(cJSON *bindings, const cw_wgsl_shader *shader)
{
    add_binding(bindings, CW_WGSL_BIND_LAUNCH, "launch");
    add_binding(bindings, CW_WGSL_BIND_ARGUMENTS, "arguments");
    if (shader->has_report) {
        add_binding(bindings, CW_WGSL_BIND_REPORT, "report");
    }
    for (uint32_t i = 0; i < shader->buffers.count; i++) {
        uint32_t source = shader->buffers.items[i].source;
        cJSON *binding = add_binding(bindings, CW_WGSL_BIND_BUFFERS + i,
                                     source == CW_WGSL_HEAP        ? "heap"
                                     : source == CW_WGSL_VARIABLES ? "variables"
                                                                   : "pointer");
        cJSON_AddStringToObject(binding, "name", shader->buffers.items[i].name);
        if (source < CW_WGSL_VARIABLES) {
            cJSON_AddNumberToObject(binding, "offset", source);
        }
    }
    uint32_t number = CW_WGSL_BIND_BUFFERS + shader->buffers.count;
    CW_EACH (texture, shader->textures) {
        cJSON *binding =
            add_binding(bindings, number++, texture->axes == 2 ? "texture_2d" : "texture_3d");
        cJSON_AddNumberToObject(binding, "offset", texture->offset);
        cJSON_AddNumberToObject(add_binding(bindings, number++, "sampler"), "offset",
                                texture->offset);
    }
}

static cw_status add_shader(const translation *self, cJSON *variants, const char *suffix,
                            const cw_wgsl_shader *shader, cw_diagnostic *diagnostic)
{
    cJSON *variant = cw_append_object(variants);
    CW_TRY(add_file(self, variant, suffix,
                    (cw_file){.data = shader->text.data, .size = shader->text.length}, diagnostic));
    cJSON_AddStringToObject(variant, "entry", shader->entry);
    describe_bindings(cJSON_AddArrayToObject(variant, "bindings"), shader);
    cJSON *variables = cJSON_AddArrayToObject(variant, "variables");
    CW_EACH (place, shader->variables) {
        cJSON_AddItemToArray(variables, cJSON_CreateNumber(self->kernel->first_variable + *place));
    }
    cJSON_AddNumberToObject(variant, "workgroup_bytes", shader->workgroup_size);
    cJSON_AddNumberToObject(variant, "workgroup_bytes_per_thread",
                            shader->workgroup_size_per_thread);
    return CW_OK;
}

/* A second shader, with only the heap, serves the launches that the first is unfit for. */
static cw_status add_wgsl(const translation *self, cJSON *variants, cw_diagnostic *diagnostic)
{
    cw_wgsl_options options = {.name = self->kernel->identifier,
                               .parameters = self->kernel->parameters,
                               .stack_size = STACK_SIZE,
                               .max_buffers = CW_WGSL_PORTABLE_BUFFERS,
                               .exact_floats = self->request->exact_floats,
                               .binds_textures = !self->request->exact_floats};
    cw_wgsl_shader shader;
    CW_TRY(cw_wgsl_compile(self->arena, self->program, &options, &shader, diagnostic));
    CW_TRY(add_shader(self, variants, ".wgsl", &shader, diagnostic));
    if (!shader.textures.count && (!shader.buffers.count || cw_wgsl_uses_heap(&shader))) {
        return CW_OK;
    }
    options.max_buffers = 0;
    options.binds_textures = false;
    CW_TRY(cw_wgsl_compile(self->arena, self->program, &options, &shader, diagnostic));
    return add_shader(self, variants, ".heap.wgsl", &shader, diagnostic);
}

static cw_status add_wasm_variant(const translation *self, cJSON *variant,
                                  const cw_wasm_options *options, cw_diagnostic *diagnostic)
{
    const uint32_t *block = options->block;
    const char *suffix = options->openness == CW_BLOCK_ANY ? ".any.wasm" : ".wasm";
    if (options->openness == CW_BLOCK_FIXED) {
        suffix = cw_arena_format(self->arena, ".%ux%ux%u.wasm", block[0], block[1], block[2]);
        cJSON_AddItemToObject(variant, "block", cJSON_CreateIntArray((const int *)block, 3));
    } else if (options->openness == CW_BLOCK_REGULAR) {
        cJSON_AddNumberToObject(variant, "row_multiple", CW_REGULAR_ROW);
        cJSON_AddNumberToObject(variant, "thread_multiple", CW_WARP_SIZE);
    }
    cw_file module;
    CW_TRY(cw_wasm_build(self->arena, self->program, options, &module, diagnostic));
    cw_status status = add_file(self, variant, suffix, module, diagnostic);
    cw_file_release(&module);
    return status;
}

static cw_status add_wasm(const translation *self, cJSON *variants, cw_diagnostic *diagnostic)
{
    CW_EACH (options, self->request->wasm) {
        CW_TRY(add_wasm_variant(self, cw_append_object(variants), options, diagnostic));
    }
    return CW_OK;
}

static void describe_parameters(cJSON *entry, const cw_web_kernel *own)
{
    static const char *const types[CW_TYPE_COUNT] = {
        [CW_VOID] = "bytes", [CW_I8] = "i8",   [CW_I16] = "i16", [CW_I32] = "i32",
        [CW_I64] = "i64",    [CW_F32] = "f32", [CW_F64] = "f64"};
    const cw_ptx_kernel *kernel = own->kernel;
    cJSON *parameters = cJSON_AddArrayToObject(entry, "parameters");
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        cJSON *parameter = cw_append_object(parameters);
        cJSON_AddStringToObject(parameter, "name", own->parameters ? own->parameters[i] : "");
        cJSON_AddStringToObject(parameter, "type", types[kernel->parameter_types.items[i]]);
        cJSON_AddNumberToObject(parameter, "offset", kernel->parameters.items[i].place);
        cJSON_AddNumberToObject(parameter, "size", (double)kernel->parameters.items[i].size);
    }
    cJSON_AddNumberToObject(entry, "parameter_size", kernel->parameter_size);
}

static cJSON *describe_kernel(const translation *self)
{
    const cw_web_kernel *own = self->kernel;
    uint32_t limit = cw_ptx_thread_limit(own->kernel);
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "name", own->name);
    cJSON_AddStringToObject(entry, "symbol", own->kernel->name);
    describe_parameters(entry, own);
    cJSON_AddNumberToObject(entry, "max_threads", limit ? limit : CW_MAX_BLOCK_THREADS);
    cJSON_AddNumberToObject(entry, "first_variable", own->first_variable);
    if (self->program) {
        cJSON_AddNumberToObject(entry, "shared_size", self->program->shared_size);
        cJSON_AddBoolToObject(entry, "allocates", cw_uses_heap(self->program));
    }
    return entry;
}

static void note_refusal(cw_arena *arena, cJSON *entry, const char *target, cw_diagnostic *refusal)
{
    cJSON *all = cJSON_GetObjectItem(entry, "refused");
    cJSON_AddStringToObject(all ? all : cJSON_AddObjectToObject(entry, "refused"), target,
                            cw_describe_refusal(arena, refusal));
    cw_print_refusal(arena, refusal);
}

cw_status cw_write_web_kernel(cw_arena *arena, const cw_web_request *request,
                              const cw_web_kernel *kernel, cJSON **entry, cw_diagnostic *diagnostic)
{
    const struct {
        const char *name;
        bool is_wanted;
        cw_status (*add)(const translation *self, cJSON *variants, cw_diagnostic *diagnostic);
    } targets[] = {{"wgsl", request->has_wgsl, add_wgsl},
                   {"wasm", request->wasm.count != 0, add_wasm}};
    translation self = {arena, request, kernel, NULL};
    cw_status lowering =
        cw_ptx_lower(kernel->module, kernel->kernel, arena, &self.program, diagnostic);
    self.program = lowering == CW_OK ? self.program : NULL;
    *entry = describe_kernel(&self);
    for (size_t i = 0; i < CW_COUNT_OF(targets); i++) {
        if (!targets[i].is_wanted) {
            continue;
        }
        cJSON *variants = cJSON_CreateArray();
        cw_status status = self.program ? targets[i].add(&self, variants, diagnostic) : lowering;
        if (status == CW_UNSUPPORTED || status == CW_STACK_OVERFLOW) {
            note_refusal(arena, *entry, targets[i].name, diagnostic);
        } else {
            CW_TRY(status);
            cJSON_AddItemToObject(*entry, targets[i].name, variants);
        }
    }
    return CW_OK;
}
