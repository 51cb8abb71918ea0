/* Copies and fills, of one to three dimensions. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "devices/host.h"
#include "runtime/context.h"
#include "runtime/streams.h"

enum {
    /* Less than this is done before another core could help. */
    MIN_PIECE_SIZE = 128 << 10,
    PIECES_PER_CORE = 4,
    PIECE_ALIGNMENT = 4096,
    MAX_STAGED_SIZE = 64 << 20,
};

typedef enum { PAGEABLE, HOST_VISIBLE, DEVICE_ONLY } residence;

typedef struct {
    cw_region target;
    cw_region source; /* address 0 for a fill */
    cw_extent extent;
    uint8_t value;
} transfer;

/* From the first byte to just past the last. False if that does not fit 64 bits. */
static bool measure_span(cw_region region, cw_extent extent, uint64_t *span)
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

static char *byte_at(cw_region region, cw_extent extent, uint64_t row, uint64_t column)
{
    return cw_pointer_to(region.address + (row / extent.height * region.slice_pitch) +
                         (row % extent.height * region.row_pitch) + column);
}

/* The bytes are counted along rows, as if there were no padding. */
static void move_bytes(const transfer *job, uint64_t begin, uint64_t end)
{
    while (begin < end) {
        uint64_t row = begin / job->extent.width;
        uint64_t column = begin % job->extent.width;
        uint64_t size = CW_MIN(end - begin, job->extent.width - column);
        char *target = byte_at(job->target, job->extent, row, column);
        if (job->source.address) {
            memmove(target, byte_at(job->source, job->extent, row, column), size);
        } else {
            memset(target, job->value, size);
        }
        begin += size;
    }
}

typedef struct {
    const transfer *job;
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

static void perform(const transfer *job)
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

/* Queueing */

typedef struct {
    cw_work work;
    transfer job;
    char staged[];
} queued_transfer;

typedef enum { RETURN_AT_ONCE, STAGE_SOURCE, WAIT } manner;

static void run_transfer(cw_work *work)
{
    if (cw_pending_fault() == CW_SUCCESS) {
        perform(&((queued_transfer *)work)->job);
    }
}

static cw_error submit(transfer job, cw_stream stream, manner how)
{
    queued_transfer *queued =
        malloc(sizeof *queued + (how == STAGE_SOURCE ? size_of(job.extent) : 0));
    if (!queued) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    queued->work = (cw_work){.kind = CW_WORK_DEVICE, .run = run_transfer};
    queued->job = job;
    if (how == STAGE_SOURCE) {
        job.target = (cw_region){.address = (uintptr_t)queued->staged,
                                 .row_pitch = job.extent.width,
                                 .slice_pitch = job.extent.width * job.extent.height};
        perform(&job);
        queued->job.source = job.target;
    }
    return how == WAIT ? cw_stream_run(stream, &queued->work)
                       : cw_stream_submit(stream, &queued->work);
}

/* Checking */

static bool is_empty(cw_extent extent)
{
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

static cw_error check_region(cw_region region, cw_extent extent, residence *where)
{
    uint64_t span = 0;
    if (!region.address || !measure_span(region, extent, &span) || span > INT64_MAX) {
        return CW_ERROR_INVALID_VALUE;
    }
    if (extent.height > 1 && region.row_pitch < extent.width) {
        return CW_ERROR_INVALID_PITCH;
    }
    uint64_t slice_span = ((extent.height - 1) * region.row_pitch) + extent.width;
    if (extent.depth > 1 && region.slice_pitch < slice_span) {
        return CW_ERROR_INVALID_VALUE;
    }
    cw_allocation allocation;
    if (!cw_memory_find(region.address, &allocation)) {
        *where = PAGEABLE;
        bool freed = cw_host_is_reserved(region.address);
        return region.on_device || freed ? CW_ERROR_INVALID_VALUE : CW_SUCCESS;
    }
    bool device_only = allocation.kind == CW_MEMORY_DEVICE || allocation.kind == CW_MEMORY_HEAP;
    *where = device_only ? DEVICE_ONLY : HOST_VISIBLE;
    uint64_t room = allocation.size - (region.address - allocation.address);
    return span <= room ? CW_SUCCESS : CW_ERROR_INVALID_VALUE;
}

/* A program may reuse pageable memory as soon as the call returns, whatever the call's name. */
static manner manner_of_copy(residence target, residence source, cw_extent extent,
                             cw_ordering ordering)
{
    if (target == DEVICE_ONLY && source == DEVICE_ONLY) {
        return RETURN_AT_ONCE;
    }
    if (!ordering.asynchronous || target == PAGEABLE) {
        return WAIT;
    }
    if (source != PAGEABLE) {
        return RETURN_AT_ONCE;
    }
    bool worth_staging = size_of(extent) <= MAX_STAGED_SIZE && !cw_stream_is_clear(ordering.stream);
    return worth_staging ? STAGE_SOURCE : WAIT;
}

cw_error cw_memory_copy(cw_region target, cw_region source, cw_extent extent, cw_ordering ordering)
{
    CW_CHECK(cw_runtime_check());
    if (is_empty(extent)) {
        return CW_SUCCESS;
    }
    residence to = PAGEABLE;
    residence from = PAGEABLE;
    CW_CHECK(check_region(target, extent, &to));
    CW_CHECK(check_region(source, extent, &from));
    return submit((transfer){.target = target, .source = source, .extent = extent}, ordering.stream,
                  manner_of_copy(to, from, extent, ordering));
}

cw_error cw_memory_fill(cw_region target, uint8_t value, cw_extent extent, cw_ordering ordering)
{
    CW_CHECK(cw_runtime_check());
    if (is_empty(extent)) {
        return CW_SUCCESS;
    }
    residence to = PAGEABLE;
    target.on_device = true;
    if (check_region(target, extent, &to) != CW_SUCCESS) {
        return CW_ERROR_INVALID_VALUE;
    }
    return submit((transfer){.target = target, .extent = extent, .value = value}, ordering.stream,
                  ordering.asynchronous || to == DEVICE_ONLY ? RETURN_AT_ONCE : WAIT);
}
