#include "runtime/tools.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/journal.h"
#include "checks/checks.h"
#include "devices/host.h"
#include "runtime/process.h"

static bool is_checking;
static bool is_profiling;
static pid_t own_process;

cw_status cw_tools_start(const cw_device **device, cw_diagnostic *diagnostic)
{
    const char *tool = secure_getenv(CW_TOOL_VARIABLE);
    const char *journal = secure_getenv(CW_JOURNAL_VARIABLE);
    if (!tool || !journal) {
        return CW_OK;
    }
    CW_TRY(cw_journal_open(journal, diagnostic));
    own_process = getpid();
    is_checking = cw_starts_with(tool, "check:");
    is_profiling = !is_checking;
    if (is_checking) {
        *device = cw_check_start((cw_check_set)strtoul(tool + strlen("check:"), NULL, 10));
    } else if (strcmp(tool, "memory") == 0) {
        *device = cw_traffic_device();
    }
    return CW_OK;
}

/* This comes after the program's static destructors, which may free memory. */
__attribute__((destructor)) static void finish(void)
{
    if (is_checking && own_process == getpid()) {
        /* After a fault the program cannot free anything. */
        cw_check_finish(cw_pending_fault() == CW_SUCCESS);
    }
}

bool cw_is_checking(void)
{
    return is_checking;
}

bool cw_is_profiling(void)
{
    return is_profiling;
}

/* Work */

static cw_check_stream *stream_of(cw_queue *queue)
{
    if (!queue->checked) {
        queue->checked = cw_check_add_stream(
            queue == queue->legacy ? NULL : stream_of(queue->legacy), !queue->options.non_blocking);
    }
    return queue->checked;
}

void cw_tell_submitted(cw_queue *queue, cw_work *work)
{
    if (is_checking) {
        cw_queue *awaited = work->after.queue;
        work->checked = cw_check_submit(stream_of(queue), work->ticket,
                                        awaited ? stream_of(awaited) : NULL, work->after.ticket);
    }
}

void cw_tell_awaited(cw_mark mark)
{
    if (is_checking && mark.reach == CW_REACH_ALL) {
        cw_check_await_all();
    } else if (is_checking && mark.queue) {
        cw_check_await_stream(stream_of(mark.queue), mark.ticket);
        if (mark.reach != CW_REACH_QUEUE) {
            cw_check_await_context(stream_of(mark.queue), mark.reach == CW_REACH_ORDERED);
        }
    }
}

void cw_tell_begun(const cw_work *work)
{
    if (is_checking) {
        cw_check_begin_work(work->checked, work->kind == CW_WORK_HOST);
    }
}

void cw_tell_ended(void)
{
    if (is_checking) {
        cw_check_end_work();
    }
}

/* Memory */

static const cw_check_memory kinds[] = {
    [CW_MEMORY_DEVICE] = {"device allocation", .starts_unwritten = true, .needs_free = true},
    [CW_MEMORY_MANAGED] = {"managed allocation", .needs_free = true},
    [CW_MEMORY_PINNED] = {"pinned host allocation", .needs_free = true},
    [CW_MEMORY_REGISTERED] = {.kind = "registered host range"},
    [CW_MEMORY_HEAP] = {"device heap allocation", .starts_unwritten = true, .needs_free = true},
    [CW_MEMORY_MAPPED] = {.kind = "mapped range"},
    [CW_MEMORY_GRAPH] = {.kind = "graph allocation"},
    [CW_MEMORY_ARRAY] = {"CUDA array", .needs_free = true},
    [CW_MEMORY_TEXTURE] = {.kind = "texture or surface object"},
    [CW_MEMORY_CONDITION] = {.kind = "graph condition"},
    [CW_MEMORY_SCRATCH] = {.kind = "launch workspace"},
};

void cw_tell_allocated(const cw_allocation *allocation)
{
    if (is_checking) {
        cw_check_memory memory =
            allocation->is_variable ? (cw_check_memory){"device variable", .name = allocation->name}
                                    : kinds[allocation->kind];
        memory.address = allocation->address;
        memory.size = allocation->size;
        cw_check_add_memory(&memory);
    }
}

void cw_tell_released(const cw_allocation *allocation, bool is_abandoned)
{
    if (is_checking) {
        cw_check_remove_memory(allocation->address,
                               is_abandoned && cw_pending_fault() == CW_SUCCESS);
    }
}

void cw_tell_bad_free(cw_memory_kind kind, uint64_t address)
{
    if (is_checking) {
        cw_check_refused_free(address, kinds[kind].kind);
    }
}

void cw_tell_transfer(const cw_transfer *transfer)
{
    if (is_checking) {
        cw_check_transfer(transfer);
    }
}

void cw_tell_routine_access(const char *routine, cw_layout layout, cw_extent extent,
                            bool is_written)
{
    if (is_checking) {
        cw_check_routine_access(routine, layout, extent, is_written);
    }
}

cw_error cw_refuse_transfer(cw_error error, uint64_t address, uint64_t size, bool is_written)
{
    if (is_checking) {
        cw_check_refused_transfer(address, size, is_written);
    }
    return error;
}

/* Time */

uint64_t cw_span_start(void)
{
    return is_profiling ? cw_host_now() : 0;
}

void cw_span_end(cw_span span)
{
    if (is_profiling) {
        const cw_queue *queue = cw_queue_being_run();
        span.stream = queue ? queue->id : 0;
        span.duration = span.duration ? span.duration : cw_host_now() - span.start;
        cw_record_span(&span);
    }
}
