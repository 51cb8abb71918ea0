#include "devices/webgpu/launch.h"

#include <string.h>

#include "devices/webgpu/memory.h"

enum { WORD = 4, UNIFORM_SIZE = 64 << 10 };

static WGPUBuffer fixed[CW_WGSL_BIND_BUFFERS];

/* Choosing a shader */

static uint64_t argument_at(const cw_launch *launch, uint32_t offset)
{
    uint64_t value;
    memcpy(&value, (const char *)launch->parameters + offset, sizeof value);
    return value;
}

/* NULL stands for the heap, which also takes a pointer to nothing. */
static cw_wgpu_allocation *outside_heap(uint64_t address)
{
    cw_wgpu_allocation *found = cw_wgpu_find(address);
    return found && !cw_wgpu_is_in_heap(found) ? found : NULL;
}

static bool overflows_heap(void)
{
    const cw_wgpu_allocation *each = cw_wgpu_allocations();
    while (each && cw_wgpu_is_in_heap(each)) {
        each = each->next;
    }
    return each;
}

static const uint32_t *find_leaders(const cw_wgpu_job *job, const cw_wgsl_shader *shader)
{
    uint32_t *leaders =
        CW_NEW_ARRAY(job->arena, uint32_t, job->kernel->program->parameter_size / sizeof(uint64_t));
    CW_EACH (buffer, shader->buffers) {
        const cw_wgsl_buffer *first = shader->buffers.items;
        while (buffer->source < CW_WGSL_VARIABLES &&
               outside_heap(argument_at(job->launch, first->source)) !=
                   outside_heap(argument_at(job->launch, buffer->source))) {
            first++;
        }
        if (buffer->source < CW_WGSL_VARIABLES) {
            leaders[buffer->source / sizeof(uint64_t)] = first->source;
        }
    }
    return leaders;
}

/* The heap serves while all memory is in it. Otherwise each buffer that is used gets one binding.
 */
static cw_status choose_shader(const cw_wgpu_job *job, cw_wgpu_shader **shader,
                               cw_diagnostic *diagnostic)
{
    bool is_separate = job->strategy.separate_buffers;
    cw_wgsl_options options = {.stack_size = job->launch->stack_size,
                               .max_buffers = is_separate || overflows_heap() ? UINT32_MAX : 0,
                               .exact_floats = job->strategy.exact_floats};
    CW_TRY(cw_wgpu_find_shader(job->kernel, &options, shader, diagnostic));
    if (is_separate || !options.max_buffers) {
        return CW_OK;
    }
    if (!cw_wgsl_uses_heap(&(*shader)->wgsl)) {
        options.leaders = find_leaders(job, &(*shader)->wgsl);
        return cw_wgpu_find_shader(job->kernel, &options, shader, diagnostic);
    }
    return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                   "it uses pointers of unknown origin, so all memory must be in one buffer, "
                   "and this GPU's buffers hold %ju MiB",
                   (uintmax_t)cw_wgpu_heap_limit() >> 20);
}

/* Binding */

static cw_status lend_at(uint64_t address, cw_diagnostic *diagnostic)
{
    cw_wgpu_allocation *found = cw_wgpu_find(address);
    return found ? cw_wgpu_lend(found, diagnostic) : CW_OK;
}

/* Lends what the kernel can reach. A pointer may have been moved out of its allocation. */
static cw_status lend_memory(const cw_wgpu_job *job, const cw_wgsl_shader *shader,
                             cw_diagnostic *diagnostic)
{
    bool lends_all = shader->follows_pointers;
    for (uint32_t at = 0; at + sizeof(uint64_t) <= job->kernel->program->parameter_size;
         at += sizeof(uint64_t)) {
        uint64_t address = argument_at(job->launch, at);
        lends_all |= address >> 32 == cw_wgpu_space() >> 32 && !cw_wgpu_find(address);
        CW_TRY(lend_at(address, diagnostic));
    }
    CW_EACH (place, shader->variables) {
        CW_TRY(lend_at(job->launch->variables[*place], diagnostic));
    }
    for (cw_wgpu_allocation *each = cw_wgpu_allocations(); lends_all && each; each = each->next) {
        CW_TRY(cw_wgpu_is_in_heap(each) ? cw_wgpu_lend(each, diagnostic) : CW_OK);
    }
    return CW_OK;
}

static cw_status find_owner(const cw_wgpu_job *job, const cw_wgsl_shader *shader, uint32_t source,
                            const cw_wgpu_allocation **owner, cw_diagnostic *diagnostic)
{
    *owner = source < CW_WGSL_VARIABLES ? outside_heap(argument_at(job->launch, source)) : NULL;
    for (uint32_t i = 0; source == CW_WGSL_VARIABLES && i < shader->variables.count; i++) {
        const cw_wgpu_allocation *next =
            outside_heap(job->launch->variables[shader->variables.items[i]]);
        if (i && next != *owner) {
            return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                           "its variables found no room in one buffer");
        }
        *owner = next;
    }
    return CW_OK;
}

/* Fills in the addresses of the buffers, from the start of `words`. */
static cw_status bind(const cw_wgpu_job *job, const cw_wgpu_shader *shader, uint32_t *words,
                      WGPUBindGroup *group, cw_diagnostic *diagnostic)
{
    uint32_t count = CW_WGSL_BIND_BUFFERS + shader->wgsl.buffers.count;
    WGPUBindGroupEntry *entries = CW_NEW_ARRAY(job->arena, WGPUBindGroupEntry, count);
    for (uint32_t i = 0; i < count; i++) {
        entries[i] = (WGPUBindGroupEntry){.binding = i, .size = WGPU_WHOLE_SIZE};
        if (i < CW_WGSL_BIND_BUFFERS) {
            entries[i].buffer = fixed[i];
            continue;
        }
        const cw_wgpu_allocation *owner = NULL;
        CW_TRY(find_owner(job, &shader->wgsl,
                          shader->wgsl.buffers.items[i - CW_WGSL_BIND_BUFFERS].source, &owner,
                          diagnostic));
        entries[i].buffer = owner ? owner->buffer : cw_wgpu_heap();
        *words++ =
            owner ? (uint32_t)(owner->address - cw_wgpu_place_of(owner, owner->address).offset) : 0;
    }
    *group = cw_wgpu.DeviceCreateBindGroup(
        cw_wgpu.device, &(WGPUBindGroupDescriptor){
                            .layout = shader->bindings, .entryCount = count, .entries = entries});
    return CW_OK;
}

/* Running */

typedef struct {
    WGPUComputePipeline pipeline;
    WGPUBindGroup group;
    uint32_t *words;
    uint32_t word_count;
} dispatcher;

static void describe_launch(const cw_wgpu_job *job, const cw_wgsl_shader *shader, dispatcher *self)
{
    const cw_launch *launch = job->launch;
    self->word_count = CW_WGSL_ADDRESSES + shader->buffers.count + shader->variables.count;
    uint32_t *words = self->words = CW_NEW_ARRAY(job->arena, uint32_t, self->word_count);
    memcpy(&words[CW_WGSL_GRID], &launch->grid, sizeof launch->grid);
    words[CW_WGSL_NUMBER] = launch->number;
    words[CW_WGSL_SPACE] = cw_wgpu_space() >> 32;
    words[CW_WGSL_WORKSPACE] = (uint32_t)launch->workspace;
    words[CW_WGSL_CONSTANTS] = (uint32_t)launch->constants.begin;
    words[CW_WGSL_CONSTANTS_SIZE] = (uint32_t)(launch->constants.end - launch->constants.begin);
    words[CW_WGSL_POOL] = (uint32_t)job->pool.begin;
    words[CW_WGSL_POOL_SIZE] = (uint32_t)(job->pool.end - job->pool.begin);
    for (uint32_t i = 0; i < shader->variables.count; i++) {
        words[CW_WGSL_ADDRESSES + shader->buffers.count + i] =
            (uint32_t)launch->variables[shader->variables.items[i]];
    }
}

static cw_status dispatch(const dispatcher *self, cw_dim3 first, cw_dim3 grid,
                          cw_diagnostic *diagnostic)
{
    uint32_t limit = cw_wgpu.limits.maxComputeWorkgroupsPerDimension;
    memcpy(&self->words[CW_WGSL_FIRST_BLOCK], &first, sizeof first);
    CW_TRY(cw_wgpu_write((cw_wgpu_place){fixed[CW_WGSL_BIND_LAUNCH], 0}, self->words,
                         (uint64_t)self->word_count * WORD, diagnostic));
    WGPUCommandEncoder encoder = cw_wgpu.DeviceCreateCommandEncoder(cw_wgpu.device, NULL);
    WGPUComputePassEncoder pass = cw_wgpu.CommandEncoderBeginComputePass(encoder, NULL);
    cw_wgpu.ComputePassEncoderSetPipeline(pass, self->pipeline);
    cw_wgpu.ComputePassEncoderSetBindGroup(pass, 0, self->group, 0, NULL);
    cw_wgpu.ComputePassEncoderDispatchWorkgroups(pass, CW_MIN(grid.x - first.x, limit), grid.y,
                                                 grid.z);
    cw_wgpu.ComputePassEncoderEnd(pass);
    cw_wgpu.ComputePassEncoderRelease(pass);
    return cw_wgpu_submit(encoder, "run it", diagnostic);
}

/* Every adapter takes as many blocks in y and z as CUDA does. */
static cw_status dispatch_grid(const dispatcher *self, cw_dim3 grid, cw_diagnostic *diagnostic)
{
    for (uint64_t x = 0; x < grid.x; x += cw_wgpu.limits.maxComputeWorkgroupsPerDimension) {
        CW_TRY(dispatch(self, (cw_dim3){.x = (uint32_t)x}, grid, diagnostic));
    }
    return CW_OK;
}

static cw_status read_report(cw_wgpu_job *job, cw_diagnostic *diagnostic)
{
    cw_wgpu_place place = {fixed[CW_WGSL_BIND_REPORT], 0};
    uint32_t head[CW_WGSL_RECORDS];
    CW_TRY(cw_wgpu_read(head, place, sizeof head, diagnostic));
    uint64_t count =
        CW_MIN((uint64_t)CW_WGSL_RECORDS + head[CW_WGSL_PRINTED], CW_WGPU_REPORT_WORDS);
    uint32_t *words = CW_NEW_ARRAY(job->arena, uint32_t, count);
    memcpy(words, head, sizeof head);
    job->report = words;
    place.offset = sizeof head;
    return cw_wgpu_read(words + CW_WGSL_RECORDS, place, (count * WORD) - sizeof head, diagnostic);
}

static cw_status run_shader(cw_wgpu_job *job, cw_wgpu_shader *shader, cw_diagnostic *diagnostic)
{
    static const uint32_t zeros[CW_WGSL_RECORDS];
    const cw_launch *launch = job->launch;
    cw_wgpu_shape shape = {launch->block, .dynamic_shared_size = launch->dynamic_shared_size};
    CW_TRY(cw_wgpu_find_pipeline(job->kernel->arena, shader, &shape, diagnostic));
    uint64_t size = job->kernel->program->parameter_size;
    char *arguments = cw_arena_allocate(job->arena, size + WORD, 1);
    if (size) {
        memcpy(arguments, launch->parameters, size);
    }
    CW_TRY(cw_wgpu_write((cw_wgpu_place){fixed[CW_WGSL_BIND_ARGUMENTS], 0}, arguments,
                         cw_align_up(size, WORD), diagnostic));
    CW_TRY(cw_wgpu_write((cw_wgpu_place){fixed[CW_WGSL_BIND_REPORT], 0}, zeros,
                         shader->wgsl.has_report ? sizeof zeros : 0, diagnostic));
    dispatcher self = {.pipeline = shape.pipeline};
    describe_launch(job, &shader->wgsl, &self);
    CW_TRY(bind(job, shader, self.words + CW_WGSL_ADDRESSES, &self.group, diagnostic));
    cw_status status = dispatch_grid(&self, launch->grid, diagnostic);
    cw_wgpu.BindGroupRelease(self.group);
    return status == CW_OK && shader->wgsl.has_report ? read_report(job, diagnostic) : status;
}

cw_status cw_wgpu_run(void *job, cw_diagnostic *diagnostic)
{
    cw_wgpu_shader *shader = NULL;
    CW_TRY(choose_shader(job, &shader, diagnostic));
    cw_status status = lend_memory(job, &shader->wgsl, diagnostic);
    status = status == CW_OK ? run_shader(job, shader, diagnostic) : status;
    cw_diagnostic lesser;
    cw_status ending = cw_wgpu_take_back(status == CW_OK ? diagnostic : &lesser);
    return status == CW_OK ? ending : status;
}

cw_status cw_wgpu_prepare_launches(cw_diagnostic *diagnostic)
{
    for (uint32_t i = 0; i < CW_WGSL_BIND_BUFFERS; i++) {
        CW_TRY(cw_wgpu_create_buffer(i == CW_WGSL_BIND_REPORT ? CW_WGPU_REPORT_WORDS * WORD
                                                              : UNIFORM_SIZE,
                                     &fixed[i], diagnostic));
    }
    return CW_OK;
}
