/* A thread's access: is it to memory that it may use, and has that been written? */
#include <inttypes.h>

#include "checks/threads.h"
#include "checks/written.h"
#include "ir/names.h"

enum {
    /* A loop that seeks the end of an array would never find it in memory that reads as zeros. */
    MAX_REFUSALS = 10000000,
    /* A struct's padding has written bytes within this many. */
    PADDING_REACH = 16,
};

static void report(const cw_vm_thread *thread, cw_check_kind kind, cw_space space, uint64_t address)
{
    const cw_vm_step *step = thread->step;
    uint32_t size = cw_vm_access_size(step);
    cw_finding finding = {kind, cw_place_of(thread, step),
                          .object = cw_object_near(thread, space, address), .address = address,
                          .size = size};
    char what[128];
    (void)snprintf(what, sizeof what, "%s of %" PRIu32 " byte%s in %s memory",
                   cw_site_at(finding.place.site)->action, size, cw_plural(size),
                   cw_name_of(cw_space_names, space));
    const cw_object *object = &finding.object;
    if (kind == CW_FINDS_MISALIGNED) {
        cw_report_finding(&finding, "misaligned %s", what);
    } else if (kind == CW_FINDS_AFTER_FREE) {
        cw_report_finding(&finding, "%s that has been freed", what);
    } else if (space < CW_SPACE_SHARED && !object->kind) {
        cw_report_finding(&finding, "%s at 0x%" PRIx64 "%s", what, address,
                          cw_describe_stray(address));
    } else if (space < CW_SPACE_SHARED && address >= object->address &&
               address + size <= object->address + object->size) {
        cw_report_finding(&finding, "%s that this device has no access to", what);
    } else {
        cw_report_finding(&finding, "out-of-bounds %s", what);
    }
}

/* The kernel goes on, so that one run finds all that is wrong. */
static void *refuse(cw_vm_thread *thread, cw_check_kind kind, cw_space space, uint64_t address)
{
    const cw_vm_step *step = thread->step;
    if (step->space >= CW_SPACE_SHARED) {
        address = cw_vm_window(thread, space).begin +
                  (uint64_t)cw_sign_extend(cw_vm_source(thread, 0), 32);
    }
    if (cw_is_news(kind, cw_site_of(thread, step), 0)) {
        report(thread, kind, space, address);
    }
    cw_launch_notes *launch = cw_launch_notes_of(thread);
    if (++launch->refusals > MAX_REFUSALS) {
        cw_vm_fault(thread, CW_ILLEGAL_ADDRESS, "too many invalid accesses");
        return NULL;
    }
    if (step->op != CW_OP_STORE) {
        cw_load_poison(thread, address, 0, false);
    }
    return memset(launch->scratch, 0, sizeof launch->scratch);
}

static uint64_t bytes_stored(cw_vm_thread *thread, cw_space space, uint64_t address)
{
    uint64_t all = cw_low_bits(cw_vm_access_size(thread->step));
    return thread->is_traced ? all & ~cw_store_poison(thread, space, address) : all;
}

/* `written` is NULL or covers `limit` bytes, in which the access is at `offset`. */
static void track_written(cw_vm_thread *thread, cw_space space, uint64_t address, uint64_t *written,
                          uint64_t offset, uint64_t limit)
{
    const cw_vm_step *step = thread->step;
    uint32_t size = cw_vm_access_size(step);
    if (step->op != CW_OP_STORE) {
        uint64_t unwritten = written ? cw_low_bits(size) & ~cw_get_bits(written, offset, size) : 0;
        if (unwritten || thread->is_traced) {
            uint64_t first = offset / PADDING_REACH * PADDING_REACH;
            cw_load_poison(
                thread, address, unwritten,
                unwritten &&
                    cw_get_bits(written, first, (unsigned)CW_MIN(PADDING_REACH, limit - first)));
        }
    }
    if (step->op != CW_OP_LOAD) {
        uint64_t stored =
            step->op == CW_OP_STORE ? bytes_stored(thread, space, address) : cw_low_bits(size);
        if (written) {
            cw_put_bits(written, offset, size, stored);
        }
        cw_thread_notes *notes = cw_notes_of(thread);
        notes->store_itself = step;
        notes->last_store = thread->call_depth ? notes->call : step;
    }
}

static bool holds(const cw_object *object, uint64_t address, uint32_t size)
{
    return address - object->address < object->size &&
           size <= object->size - (address - object->address);
}

static void *access_global(cw_vm_thread *thread, cw_space space, uint64_t address,
                           cw_status verdict)
{
    cw_region *region = cw_region_at(address);
    if (region && !region->is_live) {
        return refuse(thread, CW_FINDS_AFTER_FREE, space, address);
    }
    if (!region || verdict != CW_OK) {
        return refuse(thread, CW_FINDS_OUT_OF_BOUNDS, space, address);
    }
    const cw_object *object = &region->object;
    track_written(thread, space, address, region->written, address - object->address, object->size);
    cw_order_access(thread, &region->history, object, address);
    return (void *)(uintptr_t)address;
}

static void *access_shared(cw_vm_thread *thread, uint64_t address)
{
    cw_block_notes *notes = cw_block_notes_of(thread);
    CW_EACH (object, notes->shared_objects) {
        if (holds(object, address, cw_vm_access_size(thread->step))) {
            track_written(thread, CW_SPACE_SHARED, address, notes->shared_written,
                          address - (uintptr_t)thread->block->shared,
                          cw_vm_grid_of(thread)->shared_size);
            cw_order_access(thread, &notes->shared_history, object, address);
            return (void *)(uintptr_t)address;
        }
    }
    return refuse(thread, CW_FINDS_OUT_OF_BOUNDS, CW_SPACE_SHARED, address);
}

static void *access_local(cw_vm_thread *thread, uint64_t address)
{
    uint32_t size = cw_vm_access_size(thread->step);
    uint64_t offset = address - (uintptr_t)thread->stack->local;
    uint8_t *states =
        offset + size <= thread->stack_top ? cw_notes_of(thread)->local + offset : NULL;
    if (!states || states[0] == CW_LOCAL_UNUSED || states[size - 1] == CW_LOCAL_UNUSED) {
        return refuse(thread, CW_FINDS_OUT_OF_BOUNDS, CW_SPACE_LOCAL, address);
    }
    if (thread->step->op == CW_OP_STORE) {
        uint64_t stored = bytes_stored(thread, CW_SPACE_LOCAL, address);
        for (uint32_t i = 0; i < size; i++) {
            states[i] = stored >> i & 1 ? CW_LOCAL_WRITTEN : CW_LOCAL_UNWRITTEN;
        }
        return (void *)(uintptr_t)address;
    }
    uint64_t unwritten = 0;
    for (uint32_t i = 0; i < size; i++) {
        unwritten |= (uint64_t)(states[i] == CW_LOCAL_UNWRITTEN) << i;
    }
    if (unwritten || thread->is_traced) {
        uint64_t skipped = offset % PADDING_REACH;
        size_t reach = CW_MIN(PADDING_REACH, thread->stack_top - (offset - skipped));
        cw_load_poison(thread, address, unwritten,
                       memchr(states - skipped, CW_LOCAL_WRITTEN, reach));
    }
    return (void *)(uintptr_t)address;
}

void *cw_check_access(cw_vm_thread *thread, uint64_t address, cw_status verdict)
{
    cw_space space = thread->step->space;
    space = space == CW_SPACE_GENERIC ? cw_vm_space_of(thread, address) : space;
    if (verdict == CW_MISALIGNED_ADDRESS) {
        return refuse(thread, CW_FINDS_MISALIGNED, space, address);
    }
    if (space < CW_SPACE_SHARED) {
        return access_global(thread, space, address, verdict);
    }
    if (verdict != CW_OK) {
        return refuse(thread, CW_FINDS_OUT_OF_BOUNDS, space, address);
    }
    if (space == CW_SPACE_PARAMETER) {
        if (thread->is_traced) {
            cw_load_poison(thread, address, 0, false);
        }
        return (void *)(uintptr_t)address;
    }
    return space == CW_SPACE_SHARED ? access_shared(thread, address)
                                    : access_local(thread, address);
}

static bool allow_written(cw_vm_thread *thread, const cw_vm_step *step, cw_history *history,
                          const uint64_t *written, uint64_t offset, uint64_t address)
{
    if (written &&
        cw_get_bits(written, offset, sizeof(uint32_t)) != cw_low_bits(sizeof(uint32_t))) {
        return false;
    }
    cw_plain_read read = cw_plain_read_by(thread, step);
    return !cw_is_checked(CW_FINDS_RACE) ||
           cw_history_add_read(history, &read, address, sizeof(uint32_t));
}

bool cw_allow_read(cw_vm_thread *thread, const cw_vm_step *step, uint64_t address)
{
    if (thread->is_traced) {
        return false;
    }
    if (step->space == CW_SPACE_GLOBAL) {
        cw_region *region = cw_region_at(address);
        return region && region->is_live &&
               allow_written(thread, step, &region->history, region->written,
                             address - region->object.address, address);
    }
    /* The gaps between the variables are never written. */
    cw_block_notes *notes = cw_block_notes_of(thread);
    return allow_written(thread, step, &notes->shared_history, notes->shared_written,
                         address - (uintptr_t)thread->block->shared, address);
}
