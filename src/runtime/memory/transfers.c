/* Copies and fills, of one to three dimensions. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "devices/host.h"
#include "runtime/device_calls.h"
#include "runtime/graphs/capture.h"
#include "runtime/process.h"
#include "runtime/streams.h"
#include "runtime/tasks.h"
#include "runtime/tools.h"

enum {
    /* Less than this is done before another core could help. */
    MIN_PIECE_SIZE = 128 << 10,
    PIECES_PER_CORE = 4,
    PIECE_ALIGNMENT = 4096,
    MAX_STAGED_SIZE = 64 << 20,
};

typedef enum { PAGEABLE, HOST_VISIBLE, DEVICE_ONLY } residence;

/* From the first byte to just past the last. False if that does not fit 64 bits. */
static bool measure_span(cw_layout region, cw_extent extent, uint64_t *span)
{
    uint64_t rows = 0;
    uint64_t slices = 0;
    return !__builtin_mul_overflow(extent.height - 1, region.row_pitch, &rows) &&
           !__builtin_mul_overflow(extent.depth - 1, region.slice_pitch, &slices) &&
           !__builtin_add_overflow(rows, slices, span) &&
           !__builtin_add_overflow(*span, extent.width, span);
}

static uint64_t size_of(cw_extent extent)
{
    return extent.width * extent.height * extent.depth;
}

/* Moving the bytes */

static char *byte_at(cw_layout region, cw_extent extent, uint64_t row, uint64_t column)
{
    return cw_pointer_to(cw_row_address(region, extent, row) + column);
}

/* `target` is aligned to the pattern's period, which divides `size`. */
static void fill_bytes(char *target, uint32_t pattern, uint64_t size)
{
    if (pattern == (uint8_t)pattern * UINT32_C(0x01010101)) {
        memset(target, (uint8_t)pattern, size);
        return;
    }
    uint64_t done = 0;
    for (; done + sizeof pattern <= size; done += sizeof pattern) {
        memcpy(target + done, &pattern, sizeof pattern);
    }
    memcpy(target + done, &pattern, size - done);
}

/* The bytes are counted along rows, as if there were no padding. */
static void move_bytes(const cw_transfer *job, uint64_t begin, uint64_t end)
{
    while (begin < end) {
        uint64_t row = begin / job->extent.width;
        uint64_t column = begin % job->extent.width;
        uint64_t size = CW_MIN(end - begin, job->extent.width - column);
        char *target = byte_at(job->target, job->extent, row, column);
        if (job->source.address) {
            memmove(target, byte_at(job->source, job->extent, row, column), size);
        } else {
            fill_bytes(target, job->pattern, size);
        }
        begin += size;
    }
}

typedef struct {
    const cw_transfer *job;
    uint64_t piece_size;
    _Atomic uint64_t next;
} shared_transfer;

static void move_pieces(void *context, uint32_t worker)
{
    (void)worker;
    shared_transfer *shared = context;
    uint64_t size = size_of(shared->job->extent);
    for (;;) {
        uint64_t begin = atomic_fetch_add(&shared->next, shared->piece_size);
        if (begin >= size) {
            return;
        }
        move_bytes(shared->job, begin, CW_MIN(begin + shared->piece_size, size));
    }
}

static void run_on_host(const cw_transfer *job)
{
    uint64_t size = size_of(job->extent);
    uint64_t distance = CW_MAX(job->target.address, job->source.address) -
                        CW_MIN(job->target.address, job->source.address);
    bool overlaps = job->source.address && distance < job->extent.width;
    if (size / MIN_PIECE_SIZE < 2 || overlaps) {
        move_bytes(job, 0, size);
        return;
    }
    /* Pieces stay large because the C library bypasses the cache only for large ones. */
    uint64_t pieces =
        CW_MIN(size / MIN_PIECE_SIZE, (uint64_t)cw_host_core_count() * PIECES_PER_CORE);
    shared_transfer shared = {job, cw_align_up((size / pieces) + 1, PIECE_ALIGNMENT), 0};
    cw_host_run_parallel(move_pieces, &shared, (uint32_t)pieces - 1);
}

static void run_on_device(const cw_transfer *job)
{
    const cw_gpu *gpu = cw_current_device()->gpu;
    cw_diagnostic diagnostic;
    if (!gpu) {
        run_on_host(job);
    } else if (gpu->transfer(job, &diagnostic) != CW_OK) {
        cw_raise_fault(NULL, &diagnostic);
    }
}

void cw_transfer_run(const cw_transfer *job)
{
    cw_tell_transfer(job);
    uint64_t start = cw_span_start();
    run_on_device(job);
    cw_span_end((cw_span){job->source.address ? "copy" : "memset", .start = start,
                          .bytes = size_of(job->extent)});
}

/* Checking */

static bool is_empty(cw_extent extent)
{
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

static bool is_within(uint64_t position, uint64_t size, uint64_t limit)
{
    return position <= limit && size <= limit - position;
}

/* Gives the region an address and pitches, as if the array were plain memory. */
static cw_error open_array(cw_region *region, cw_extent extent)
{
    cw_array_description array;
    CW_CHECK(cw_array_describe(region->array, false, &array));
    region->address = array.address;
    region->row_pitch = array.extent.width * cw_texel_size(array.format);
    region->slice_rows = CW_MAX(array.extent.height, 1);
    bool fits = is_within(region->x, extent.width, region->row_pitch) &&
                is_within(region->y, extent.height, region->slice_rows) &&
                is_within(region->z, extent.depth, CW_MAX(array.extent.depth, 1));
    return fits ? CW_SUCCESS : CW_ERROR_INVALID_VALUE;
}

static cw_error lay_out(cw_region region, cw_extent extent, cw_layout *layout, uint64_t *span)
{
    CW_CHECK(region.array ? open_array(&region, extent) : CW_SUCCESS);
    *layout = (cw_layout){region.address, region.row_pitch, region.row_pitch * region.slice_rows};
    uint64_t offset = 0;
    if (!region.address ||
        !measure_span(*layout, (cw_extent){region.x, region.y + 1, region.z + 1}, &offset) ||
        !measure_span(*layout, extent, span) || (*span | offset) > INT64_MAX) {
        return CW_ERROR_INVALID_VALUE;
    }
    layout->address += offset;
    if (extent.height > 1 && region.row_pitch < extent.width) {
        return CW_ERROR_INVALID_PITCH;
    }
    uint64_t slice_span = ((extent.height - 1) * region.row_pitch) + extent.width;
    return extent.depth > 1 && layout->slice_pitch < slice_span ? CW_ERROR_INVALID_VALUE
                                                                : CW_SUCCESS;
}

/* Virtual memory may go on from one mapping to the next. */
static bool is_mapped(uint64_t address, uint64_t span, bool is_written)
{
    cw_allocation next;
    for (uint64_t at = address; at < address + span; at = next.address + next.size) {
        if (!cw_memory_find(at, &next) || next.kind != CW_MEMORY_MAPPED ||
            !(is_written ? next.access.writers : next.access.readers)) {
            return false;
        }
    }
    return true;
}

static residence residence_of(uint64_t address, cw_allocation *allocation)
{
    if (!cw_memory_find(address, allocation)) {
        return PAGEABLE;
    }
    cw_memory_kind kind = allocation->kind;
    return kind == CW_MEMORY_MANAGED || kind == CW_MEMORY_PINNED || kind == CW_MEMORY_REGISTERED
               ? HOST_VISIBLE
               : DEVICE_ONLY;
}

static cw_error check_region(cw_region region, cw_extent extent, bool is_written, cw_layout *layout,
                             residence *where)
{
    uint64_t span = 0;
    cw_error error = lay_out(region, extent, layout, &span);
    if (error != CW_SUCCESS) {
        return cw_refuse_transfer(error, region.address, size_of(extent), is_written);
    }
    cw_allocation allocation;
    *where = residence_of(layout->address, &allocation);
    bool fits = false;
    if (*where == PAGEABLE) {
        fits = !region.on_device && !cw_host_is_reserved(layout->address);
    } else if (allocation.kind == CW_MEMORY_MAPPED) {
        fits = is_mapped(layout->address, span, is_written);
    } else {
        fits = is_within(layout->address - allocation.address, span, allocation.size);
    }
    return fits ? CW_SUCCESS
                : cw_refuse_transfer(CW_ERROR_INVALID_VALUE, layout->address, span, is_written);
}

bool cw_transfer_can_reach(cw_layout layout, cw_extent extent, bool is_written)
{
    cw_region region = {
        .address = layout.address, .row_pitch = layout.row_pitch, .on_device = true};
    residence where;
    return check_region(region, extent, is_written, &layout, &where) == CW_SUCCESS;
}

typedef struct {
    cw_transfer transfer;
    residence target;
    residence source;
} checked_transfer;

static cw_error check_fill(cw_fill fill, checked_transfer *result)
{
    cw_transfer *job = &result->transfer;
    fill.target.on_device = true;
    if (!cw_is_power_of_two(fill.value_size) || fill.value_size > sizeof job->pattern ||
        check_region(fill.target, fill.extent, true, &job->target, &result->target) != CW_SUCCESS ||
        (job->target.address | (fill.extent.height > 1 ? job->target.row_pitch : 0)) %
            fill.value_size) {
        return CW_ERROR_INVALID_VALUE;
    }
    uint32_t mask = (uint32_t)cw_low_bits(8 * fill.value_size);
    job->pattern = (fill.value & mask) * (UINT32_MAX / mask);
    return CW_SUCCESS;
}

static cw_error check(const cw_operation *operation, checked_transfer *result)
{
    bool is_fill = operation->kind == CW_OPERATION_FILL;
    cw_transfer *job = &result->transfer;
    *result = (checked_transfer){.transfer.extent =
                                     is_fill ? operation->fill.extent : operation->copy.extent,
                                 .source = DEVICE_ONLY};
    if (is_empty(job->extent)) {
        return CW_SUCCESS;
    }
    if (is_fill) {
        return check_fill(operation->fill, result);
    }
    CW_CHECK(
        check_region(operation->copy.target, job->extent, true, &job->target, &result->target));
    return check_region(operation->copy.source, job->extent, false, &job->source, &result->source);
}

cw_error cw_transfer_resolve(const cw_operation *operation, cw_transfer *transfer)
{
    checked_transfer checked;
    CW_CHECK(check(operation, &checked));
    *transfer = checked.transfer;
    return CW_SUCCESS;
}

/* Queueing */

typedef enum { RETURN_AT_ONCE, STAGE_SOURCE, WAIT } manner;

/* A program may reuse pageable memory as soon as the call returns, whatever the call's name. */
static manner manner_of(const checked_transfer *job, cw_ordering ordering)
{
    if (job->target == DEVICE_ONLY && job->source == DEVICE_ONLY) {
        return RETURN_AT_ONCE;
    }
    if (!ordering.asynchronous) {
        return WAIT;
    }
    if ((job->target != PAGEABLE && job->source != PAGEABLE) ||
        cw_stream_is_capturing(ordering.stream)) {
        return RETURN_AT_ONCE;
    }
    /* A wait that a GPU would not make could hide a race from the checker. */
    bool worth_staging = job->target != PAGEABLE &&
                         size_of(job->transfer.extent) <= MAX_STAGED_SIZE &&
                         (cw_is_checking() || !cw_stream_is_clear(ordering.stream));
    return worth_staging ? STAGE_SOURCE : WAIT;
}

/* This task does point into itself, but goes straight to a queue. */
static void stage_source(cw_task *task)
{
    cw_transfer staging = task->transfer;
    staging.target = (cw_layout){(uintptr_t)task->data, staging.extent.width,
                                 staging.extent.width * staging.extent.height};
    run_on_device(&staging);
    task->transfer.source = staging.target;
}

cw_error cw_transfer_submit(const cw_operation *operation, cw_ordering ordering)
{
    CW_CHECK(cw_runtime_check());
    checked_transfer job;
    CW_CHECK(check(operation, &job));
    if (is_empty(job.transfer.extent)) {
        return CW_SUCCESS;
    }
    if (cw_device_calls_are_served() && (job.target == PAGEABLE || job.source == PAGEABLE)) {
        return CW_ERROR_INVALID_VALUE;
    }
    manner how = manner_of(&job, ordering);
    cw_task *task =
        cw_task_allocate(operation, how == STAGE_SOURCE ? size_of(job.transfer.extent) : 0);
    if (!task) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    task->transfer = job.transfer;
    if (how == STAGE_SOURCE) {
        stage_source(task);
        return cw_stream_submit(ordering.stream, &task->work);
    }
    return how == WAIT ? cw_stream_run(ordering.stream, &task->work)
                       : cw_task_submit(task, ordering.stream);
}
