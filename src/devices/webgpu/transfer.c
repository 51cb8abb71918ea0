/* Copies and fills. WebGPU moves only whole words in one piece, so the host does the others. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "devices/webgpu/memory.h"

enum { WORD = 4 };

/* One side of a transfer, from the word with its first byte to that with its last. */
typedef struct {
    cw_wgpu_place place; /* with no buffer if it is the host's memory */
    uint64_t size;
    uint64_t lead;
    bool is_whole; /* every byte of it is moved */
    char *bytes;   /* the host's own, or a copy */
} side;

static side side_of(cw_layout layout, cw_extent extent)
{
    const cw_wgpu_allocation *owner = cw_wgpu_find(layout.address);
    uint64_t rows = extent.height * extent.depth;
    uint64_t span = cw_row_address(layout, extent, rows - 1) + extent.width - layout.address;
    if (!owner || owner->host) {
        char *bytes = owner ? owner->host + (layout.address - owner->address)
                            : (char *)(uintptr_t)layout.address;
        return (side){.size = span, .is_whole = span == rows * extent.width, .bytes = bytes};
    }
    uint64_t lead = layout.address % WORD;
    uint64_t size = cw_align_up(lead + span, WORD);
    return (side){cw_wgpu_place_of(owner, layout.address - lead), size, lead,
                  size == rows * extent.width, NULL};
}

static cw_status copy_on_gpu(side target, side source, cw_diagnostic *diagnostic)
{
    if (target.place.buffer != source.place.buffer) {
        return cw_wgpu_copy(target.place, source.place, target.size, diagnostic);
    }
    cw_wgpu_place between = {0};
    CW_TRY(cw_wgpu_create_buffer(target.size, &between.buffer, diagnostic));
    cw_status status = cw_wgpu_copy(between, source.place, target.size, diagnostic);
    status =
        status == CW_OK ? cw_wgpu_copy(target.place, between, target.size, diagnostic) : status;
    cw_wgpu.BufferRelease(between.buffer);
    return status;
}

static cw_status bring_to_host(side *own, bool needs_contents, cw_diagnostic *diagnostic)
{
    if (!own->place.buffer) {
        return CW_OK;
    }
    own->bytes = malloc(own->size);
    if (!own->bytes) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    return needs_contents ? cw_wgpu_read(own->bytes, own->place, own->size, diagnostic) : CW_OK;
}

static cw_status move_on_host(cw_transfer job, side *target, side *source,
                              cw_diagnostic *diagnostic)
{
    CW_TRY(bring_to_host(source, true, diagnostic));
    CW_TRY(bring_to_host(target, !target->is_whole, diagnostic));
    assert(target->bytes);
    job.target.address = target->lead;
    job.source.address = source->lead;
    for (uint64_t row = 0; row < job.extent.height * job.extent.depth; row++) {
        char *bytes = target->bytes + cw_row_address(job.target, job.extent, row);
        if (source->bytes) {
            memmove(bytes, source->bytes + cw_row_address(job.source, job.extent, row),
                    job.extent.width);
        }
        for (uint64_t at = 0; !source->bytes && at < job.extent.width; at++) {
            bytes[at] = (char)(job.pattern >> (at % WORD * 8));
        }
    }
    return target->place.buffer
               ? cw_wgpu_write(target->place, target->bytes, target->size, diagnostic)
               : CW_OK;
}

static cw_status move(const cw_transfer *job, cw_diagnostic *diagnostic)
{
    side target = side_of(job->target, job->extent);
    side source =
        job->source.address ? side_of(job->source, job->extent) : (side){.is_whole = !job->pattern};
    if (target.is_whole && source.is_whole && target.place.buffer) {
        return source.bytes ? cw_wgpu_write(target.place, source.bytes, target.size, diagnostic)
                            : copy_on_gpu(target, source, diagnostic);
    }
    if (target.is_whole && source.is_whole && source.place.buffer) {
        return cw_wgpu_read(target.bytes, source.place, source.size, diagnostic);
    }
    cw_status status = move_on_host(*job, &target, &source, diagnostic);
    free(target.place.buffer ? target.bytes : NULL);
    free(source.place.buffer ? source.bytes : NULL);
    return status;
}

cw_status cw_wgpu_transfer(const cw_transfer *transfer, cw_diagnostic *diagnostic)
{
    cw_extent extent = transfer->extent;
    pthread_mutex_lock(&cw_wgpu.lock);
    cw_status status =
        extent.width && extent.height && extent.depth ? move(transfer, diagnostic) : CW_OK;
    pthread_mutex_unlock(&cw_wgpu.lock);
    return status;
}
