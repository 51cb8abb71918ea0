/* The checker as a device: the vm, with an observer. */
#include <execinfo.h>
#include <stdlib.h>

#include "checks/threads.h"
#include "devices/host.h"

/* The gaps make frames larger, which must not make a stack overflow. */
enum { STACK_FACTOR = 16 };

/* The observer */

static void start_block(cw_vm_block *block)
{
    const cw_vm_grid *grid = block->worker->grid;
    if (!block->notes) {
        block->notes = cw_check_allocate(1, sizeof(cw_block_notes) +
                                                (grid->block_threads * sizeof(cw_thread_notes)));
    }
    cw_drop_clocks(block);
    cw_start_shared(block);
    cw_block_notes *notes = block->notes;
    const cw_launch_notes *launch = grid->notes;
    notes->key = (launch->job.summary.first_block + block->number) << CW_KEY_BITS;
    notes->now = 1;
    notes->barrier_time = 0;
    memset(notes->warp_times, 0, sizeof notes->warp_times);
    memset(notes->exchange_times, 0, sizeof notes->exchange_times);
    for (uint32_t i = 0; i < grid->block_threads; i++) {
        notes->threads[i].last_store = NULL;
    }
}

static void destroy_block(cw_vm_block *block)
{
    cw_block_notes *notes = block->notes;
    cw_drop_clocks(block);
    cw_destroy_shared(notes);
    for (uint32_t i = 0; i < block->worker->grid->block_threads; i++) {
        free(notes->threads[i].local);
        free(notes->threads[i].poisons);
        free(notes->threads[i].local_poisons);
    }
    free(notes);
}

static void end_turn(void)
{
    cw_regions_trim();
    cw_check_yield();
}

static void meet(cw_vm_warp *warp, uint32_t peers)
{
    cw_check_meeting(warp, peers);
    cw_order_lanes(warp, peers);
    if (warp->threads[__builtin_ctz(peers)].step->op != CW_OP_WARP_SYNC) {
        cw_exchange_poison(warp, peers);
    }
}

static void open_barrier(cw_vm_block *block, uint32_t barrier)
{
    cw_check_barrier(block, barrier);
    cw_order_barrier(block, barrier);
}

static void fail(const cw_vm_thread *thread, cw_status status, const char *problem)
{
    cw_finding finding = {status == CW_DEADLOCK ? CW_FINDS_DEADLOCK : CW_FINDS_FAULT,
                          .place = cw_place_of(thread, thread->step)};
    if (cw_is_news(finding.kind, finding.place.site, 0)) {
        cw_report_finding(&finding, "%s", problem);
    }
}

static const cw_vm_observer observer = {
    .is_serial = true,
    .start_block = start_block,
    .destroy_block = destroy_block,
    .end_turn = end_turn,
    .grow_stack = cw_note_stack,
    .access = cw_check_access,
    .allows_read = cw_allow_read,
    .fence = cw_order_fence,
    .trace = cw_trace_poison,
    .retire = cw_clear_poison,
    .fail = fail,
    .meet = meet,
    .arrive = cw_order_arrival,
    .open = open_barrier,
};

/* The runtime calls the checker with its own locks held, so a launch calls back without ours. */

static cw_status serve(void *context, const cw_service_request *request, uint64_t *result)
{
    const cw_device_callbacks *runtime = context;
    const cw_vm_thread *thread = request->device_state;
    cw_place place = cw_place_of(thread, thread->step);
    cw_set_caller(&place);
    cw_check_unlock();
    cw_status status = runtime->serve(runtime->context, request, result);
    cw_check_lock();
    cw_set_caller(NULL);
    /* A bad free has been reported. */
    return request->service == CW_SERVICE_FREE ? CW_OK : status;
}

static bool find_memory(void *context, uint64_t address, cw_address_range *range)
{
    const cw_device_callbacks *runtime = context;
    if (!cw_region_at(address)) {
        return false;
    }
    cw_check_unlock();
    bool is_found = runtime->find_memory(runtime->context, address, range);
    cw_check_lock();
    return is_found;
}

static bool is_deadlocked(void *context, uint32_t episode)
{
    const cw_device_callbacks *runtime = context;
    cw_check_unlock();
    bool verdict = runtime->is_deadlocked(runtime->context, episode);
    cw_check_lock();
    return verdict;
}

/* The device */

static cw_status prepare(void *context, cw_diagnostic *diagnostic)
{
    cw_checked_kernel *kernel = context;
    cw_vm_code *code = &kernel->code;
    code->program = cw_prepare_for_checks(code->arena, code->program);
    CW_TRY(cw_vm_decode(code, diagnostic));
    kernel->sites = CW_NEW_ARRAY(code->arena, cw_site_id, code->steps.count);
    return CW_OK;
}

static cw_status load(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic)
{
    return cw_vm_load_with(prepare, sizeof(cw_checked_kernel), program, kernel, diagnostic);
}

static cw_status launch_kernel(cw_device_kernel *kernel, const cw_launch *launch,
                               cw_diagnostic *diagnostic)
{
    cw_device_callbacks runtime = *launch->callbacks;
    cw_launch changed = *launch;
    changed.callbacks = &(cw_device_callbacks){&runtime, serve, find_memory, is_deadlocked};
    changed.stack_size *= STACK_FACTOR;
    cw_check_lock();
    cw_launch_notes notes = {(cw_checked_kernel *)kernel,
                             .job = cw_job_begin(launch->grid, launch->block)};
    cw_status status =
        cw_vm_run_grid(&notes.kernel->code, &changed,
                       (cw_vm_settings){.observer = &observer, .notes = &notes}, diagnostic);
    cw_check_unlock();
    return status;
}

const cw_device *cw_check_start(cw_check_set checks)
{
    static cw_device device;
    device = cw_vm_device;
    device.allocate = cw_allocate_with_margins;
    device.release = cw_quarantine;
    device.load = load;
    device.launch = launch_kernel;
    /* The one needs the other's records. The command drops what was not asked for. */
    cw_chosen_checks = checks | (checks >> CW_FINDS_SAME_VALUE_RACE & 1) << CW_FINDS_RACE;
    /* The first call loads a library, which must not happen under a lock. */
    void *address = NULL;
    backtrace(&address, 1);
    return &device;
}

void cw_check_finish(bool finds_leaks)
{
    cw_check_lock();
    if (finds_leaks) {
        cw_report_leaks();
    }
    cw_flush_findings();
    cw_check_unlock();
}
