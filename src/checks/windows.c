/* Which bytes of shared and local memory belong to what. */
#include <stdlib.h>

#include "checks/threads.h"

enum { WORD_SIZE = 4 };

static void list_shared_objects(cw_vm_block *block)
{
    const cw_vm_grid *grid = block->worker->grid;
    cw_block_notes *notes = block->notes;
    CW_EACH (variable, grid->code->program->variables) {
        if (variable->space == CW_SPACE_SHARED) {
            CW_CHECK_PUSH(
                notes->shared_objects,
                (cw_object){
                    .kind = variable->size ? "shared variable" : "dynamic shared array",
                    .name = cw_check_keep(variable->name),
                    .address = (uintptr_t)block->shared + variable->place,
                    .size = variable->size ? variable->size : grid->launch->dynamic_shared_size,
                });
        }
    }
}

void cw_start_shared(cw_vm_block *block)
{
    cw_block_notes *notes = block->notes;
    uint32_t size = block->worker->grid->shared_size;
    if (!notes->shared_written) {
        notes->shared_written = cw_check_allocate(cw_bitset_words(size), sizeof(uint64_t));
        notes->shared_history = cw_history_create((uintptr_t)block->shared, size, true);
        list_shared_objects(block);
    }
    memset(notes->shared_written, 0, cw_bitset_words(size) * sizeof(uint64_t));
    free(notes->shared_poisons);
    notes->shared_poisons = NULL;
}

void cw_destroy_shared(cw_block_notes *notes)
{
    cw_history_clear(&notes->shared_history);
    free(notes->shared_written);
    free(notes->shared_poisons);
    free(notes->shared_objects.items);
}

void cw_note_stack(cw_vm_thread *thread, uint32_t old_top, const cw_function *function)
{
    const cw_vm_grid *grid = cw_vm_grid_of(thread);
    cw_thread_notes *notes = cw_notes_of(thread);
    if (function && thread->call_depth == 1) {
        notes->call = &grid->code->steps.items[thread->slots[CW_VM_SLOT_CALL]];
    }
    if (thread->stack_top <= old_top) {
        return;
    }
    if (!notes->local) {
        notes->local = cw_check_resize(NULL, grid->local_size, 1);
    }
    memset(notes->local + old_top, function ? CW_LOCAL_UNUSED : CW_LOCAL_UNWRITTEN,
           thread->stack_top - old_top);
    for (uint32_t at = old_top; notes->local_poisons && at < thread->stack_top; at += WORD_SIZE) {
        notes->local_poisons[at / WORD_SIZE].source = NULL;
    }
    uint64_t offset = thread->slots[CW_VM_SLOT_FRAME];
    for (uint32_t i = 0; function && i < function->frame.count; i++) {
        const cw_variable *object = &function->frame.items[i];
        offset = cw_align_up(offset, object->alignment);
        memset(notes->local + offset, CW_LOCAL_UNWRITTEN, object->size - CW_FRAME_GAP);
        offset += object->size;
    }
}

cw_poison *cw_poison_at(const cw_vm_thread *thread, uint64_t address, bool creates)
{
    cw_space space = cw_vm_space_of(thread, address);
    if (space != CW_SPACE_SHARED && space != CW_SPACE_LOCAL) {
        return NULL;
    }
    cw_address_range window = cw_vm_window(thread, space);
    cw_poison **poisons = space == CW_SPACE_SHARED ? &cw_block_notes_of(thread)->shared_poisons
                                                   : &cw_notes_of(thread)->local_poisons;
    if (!*poisons && creates) {
        *poisons =
            cw_check_allocate(((window.end - window.begin) / WORD_SIZE) + 1, sizeof **poisons);
    }
    return *poisons ? &(*poisons)[(address - window.begin) / WORD_SIZE] : NULL;
}

static uint64_t distance_to(const cw_object *object, uint64_t address)
{
    return address < object->address
               ? object->address - address
               : CW_MAX(address, object->address + object->size) - (object->address + object->size);
}

static cw_object shared_object_near(const cw_vm_thread *thread, uint64_t address)
{
    cw_object nearest = {0};
    CW_EACH (object, cw_block_notes_of(thread)->shared_objects) {
        if (!nearest.kind || distance_to(object, address) < distance_to(&nearest, address)) {
            nearest = *object;
        }
    }
    return nearest;
}

/* The compiler puts all of a function's arrays in one object, and keeps no names. */
static cw_object local_object_near(const cw_vm_thread *thread, uint64_t address)
{
    const uint8_t *states = cw_notes_of(thread)->local;
    uint64_t base = cw_vm_window(thread, CW_SPACE_LOCAL).begin;
    cw_object nearest = {0};
    for (uint32_t begin = 0, end = 0; begin < thread->stack_top; begin = end + 1) {
        for (end = begin; end < thread->stack_top && states[end] != CW_LOCAL_UNUSED;) {
            end++;
        }
        cw_object run = {.kind = "local frame", .address = base + begin, .size = end - begin};
        if (run.size &&
            (!nearest.kind || distance_to(&run, address) < distance_to(&nearest, address))) {
            nearest = run;
        }
    }
    return nearest;
}

cw_object cw_object_near(const cw_vm_thread *thread, cw_space space, uint64_t address)
{
    switch (space) {
    case CW_SPACE_SHARED: return shared_object_near(thread, address);
    case CW_SPACE_LOCAL: return local_object_near(thread, address);
    case CW_SPACE_PARAMETER: {
        cw_address_range window = cw_vm_window(thread, space);
        return (cw_object){"parameter block", .address = window.begin,
                           .size = window.end - window.begin};
    }
    default: {
        const cw_region *region = cw_region_near(address);
        return region ? region->object : (cw_object){0};
    }
    }
}
