/* What a library such as cuBLAS needs in order to stand in for kernels. */
#include <inttypes.h>
#include <stdatomic.h>

#include "devices/host.h"
#include "runtime/process.h"
#include "runtime/tasks.h"
#include "runtime/tools.h"

bool cw_routine_uses(const char *routine, cw_layout layout, cw_extent extent, bool is_written)
{
    if (!extent.width || !extent.height) {
        return true;
    }
    if (cw_transfer_can_reach(layout, extent, is_written)) {
        cw_tell_routine_access(routine, layout, extent, is_written);
        return true;
    }
    cw_diagnostic diagnostic;
    cw_fail(&diagnostic, CW_ILLEGAL_ADDRESS, CW_NOWHERE,
            "%s would %s %" PRIu64 " bytes at 0x%" PRIx64
            ", which are not all in one device allocation",
            routine, is_written ? "write" : "read",
            ((extent.height - 1) * layout.row_pitch) + extent.width, layout.address);
    cw_raise_fault(NULL, &diagnostic);
    return false;
}

void cw_routine_run_out(const char *routine)
{
    cw_diagnostic diagnostic;
    cw_fail(&diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory in %s", routine);
    cw_raise_fault(NULL, &diagnostic);
}

typedef struct {
    uint64_t count;
    void (*work)(void *context, uint64_t number);
    void *context;
    _Atomic uint64_t next;
} shared_work;

static void take_numbers(void *context, uint32_t worker)
{
    (void)worker;
    shared_work *self = context;
    for (uint64_t number; (number = self->next++) < self->count;) {
        self->work(self->context, number);
    }
}

uint32_t cw_routine_core_count(void)
{
    return cw_host_core_count();
}

void cw_routine_for_each(uint64_t count, void (*work)(void *context, uint64_t number),
                         void *context)
{
    if (count) {
        cw_host_run_parallel(take_numbers, &(shared_work){count, work, context, 0},
                             (uint32_t)CW_MIN(count, cw_host_core_count()) - 1);
    }
}

void cw_routine_run(const cw_task *task)
{
    uint64_t start = cw_span_start();
    task->operation.host.function((void *)task->data);
    cw_span_end((cw_span){"kernel", task->operation.host.routine, .start = start});
}
