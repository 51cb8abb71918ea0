/* Loads, stores and atomic operations. Each is checked first, in one place: locate(). */
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

#include "devices/vm/arithmetic.h"
#include "devices/vm/observer.h"
#include "ir/names.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a GPU's memory is little-endian");

enum { WORD_SIZE = sizeof(uint64_t) };

/* C has no atomic access wider than a word that is sure to need no library. */
static pthread_mutex_t wide_access_lock = PTHREAD_MUTEX_INITIALIZER;

static cw_address_range range_of(const void *memory, size_t size)
{
    return (cw_address_range){(uintptr_t)memory, (uintptr_t)memory + size};
}

cw_address_range cw_vm_window(const cw_vm_thread *thread, cw_space space)
{
    const cw_vm_grid *grid = cw_vm_grid_of(thread);
    switch (space) {
    case CW_SPACE_SHARED: return range_of(thread->block->shared, grid->shared_size);
    case CW_SPACE_LOCAL: return range_of(thread->stack->local, grid->local_size);
    default: return range_of(grid->launch->parameters, grid->code->program->parameter_size);
    }
}

cw_space cw_vm_space_of(const cw_vm_thread *thread, uint64_t address)
{
    for (cw_space space = CW_SPACE_SHARED; space < CW_SPACE_COUNT; space++) {
        if (cw_vm_holds(cw_vm_window(thread, space), address, 1)) {
            return space;
        }
    }
    return CW_SPACE_GLOBAL;
}

static bool is_allocated(cw_vm_worker *worker, uint64_t address, uint32_t size)
{
    if (cw_vm_knows(worker, address, size)) {
        return true;
    }
    uint32_t frees = atomic_load_explicit(&worker->grid->frees, memory_order_relaxed);
    if (frees != worker->frees_seen) {
        worker->frees_seen = frees;
        memset(worker->known_ranges, 0, sizeof worker->known_ranges);
    }
    const cw_device_callbacks *callbacks = worker->grid->launch->callbacks;
    cw_address_range range;
    if (!callbacks->find_memory(callbacks->context, address, &range)) {
        return false;
    }
    worker->known_ranges[worker->ranges_found++ % CW_VM_KNOWN_RANGES] = range;
    return cw_vm_holds(range, address, size);
}

/* `address` is generic. */
static bool is_accessible(const cw_vm_thread *thread, uint64_t address, uint32_t size)
{
    cw_space space = thread->step->space;
    if (space >= CW_SPACE_SHARED) {
        return cw_vm_holds(cw_vm_window(thread, space), address, size);
    }
    if (space == CW_SPACE_GENERIC) {
        bool is_load = thread->step->op == CW_OP_LOAD;
        if (cw_vm_holds(cw_vm_window(thread, CW_SPACE_SHARED), address, size) ||
            cw_vm_holds(cw_vm_window(thread, CW_SPACE_LOCAL), address, size) ||
            (is_load && cw_vm_holds(cw_vm_window(thread, CW_SPACE_PARAMETER), address, size))) {
            return true;
        }
    }
    return is_allocated(thread->block->worker, address, size);
}

static void *reject(const cw_vm_thread *thread, cw_status status)
{
    const char *kind = status == CW_MISALIGNED_ADDRESS ? "misaligned" : "illegal";
    const cw_vm_step *step = thread->step;
    cw_vm_fault(thread, status, "%s address 0x%" PRIx64 " in a %s %s of %" PRIu32 " byte%s", kind,
                cw_vm_source(thread, 0), cw_name_of(cw_space_names, step->space),
                cw_op_table[step->op].name, cw_vm_access_size(step),
                cw_vm_access_size(step) == 1 ? "" : "s");
    return NULL;
}

/* The memory that the step accesses, or NULL after a fault. */
static void *locate(cw_vm_thread *thread)
{
    const cw_vm_step *step = thread->step;
    uint32_t size = cw_vm_access_size(step);
    uint64_t given = cw_vm_source(thread, 0);
    uint64_t address = given;
    if (step->space >= CW_SPACE_SHARED) {
        address += cw_vm_window(thread, step->space).begin;
    }
    cw_status verdict = CW_OK;
    if (given & (size - 1) && is_accessible(thread, address, 1)) {
        verdict = CW_MISALIGNED_ADDRESS;
    } else if (!is_accessible(thread, address, size)) {
        verdict = CW_ILLEGAL_ADDRESS;
    }
    const cw_vm_observer *observer = cw_vm_grid_of(thread)->observer;
    if (observer && observer->access) {
        return observer->access(thread, address, verdict);
    }
    return verdict == CW_OK ? (void *)(uintptr_t)address : reject(thread, verdict);
}

/* These three take 1, 2, 4 or 8 bytes. Reads and writes are atomic, but order nothing. */
static uint64_t read_word(const void *memory, uint32_t size)
{
    switch (size) {
    case 1: return __atomic_load_n((const uint8_t *)memory, __ATOMIC_RELAXED);
    case 2: return __atomic_load_n((const uint16_t *)memory, __ATOMIC_RELAXED);
    case 4: return __atomic_load_n((const uint32_t *)memory, __ATOMIC_RELAXED);
    default: return __atomic_load_n((const uint64_t *)memory, __ATOMIC_RELAXED);
    }
}

static void write_word(void *memory, uint32_t size, uint64_t value)
{
    switch (size) {
    case 1: __atomic_store_n((uint8_t *)memory, (uint8_t)value, __ATOMIC_RELAXED); break;
    case 2: __atomic_store_n((uint16_t *)memory, (uint16_t)value, __ATOMIC_RELAXED); break;
    case 4: __atomic_store_n((uint32_t *)memory, (uint32_t)value, __ATOMIC_RELAXED); break;
    default: __atomic_store_n((uint64_t *)memory, value, __ATOMIC_RELAXED); break;
    }
}

/* Returns the value that it found. */
static uint64_t swap_word(void *memory, uint32_t size, uint64_t expected, uint64_t value)
{
    switch (size) {
    case 1:
        return __sync_val_compare_and_swap((uint8_t *)memory, (uint8_t)expected, (uint8_t)value);
    case 2:
        return __sync_val_compare_and_swap((uint16_t *)memory, (uint16_t)expected, (uint16_t)value);
    case 4:
        return __sync_val_compare_and_swap((uint32_t *)memory, (uint32_t)expected, (uint32_t)value);
    default: return __sync_val_compare_and_swap((uint64_t *)memory, expected, value);
    }
}

/* Every access that is not weak gets the strongest order. */
static void begin_access(const cw_vm_step *step)
{
    if (step->is_weak) {
        return;
    }
    if (cw_vm_access_size(step) > WORD_SIZE) {
        pthread_mutex_lock(&wide_access_lock);
    }
    atomic_thread_fence(memory_order_acq_rel);
}

static void end_access(cw_vm_thread *thread, uint64_t first_value)
{
    const cw_vm_step *step = thread->step;
    if (!step->is_weak) {
        atomic_thread_fence(memory_order_seq_cst);
        if (cw_vm_access_size(step) > WORD_SIZE) {
            pthread_mutex_unlock(&wide_access_lock);
        }
        cw_vm_see(thread, cw_vm_source(thread, 0));
        cw_vm_see(thread, first_value);
    }
    thread->step++;
}

cw_vm_outcome cw_vm_load(cw_vm_thread *thread)
{
    const cw_vm_step *step = thread->step;
    const char *memory = locate(thread);
    if (!memory) {
        return CW_VM_FAULTED;
    }
    uint32_t size = cw_vm_access_size(step);
    uint64_t *result = &thread->slots[step->result];
    uint64_t word = 0;
    begin_access(step);
    for (uint32_t i = 0, bit = 0; i < step->components; i++, bit += step->bits) {
        if (bit % 64 == 0) {
            word = read_word(memory + bit / 8, CW_MIN(size, WORD_SIZE));
        }
        result[i] = word >> bit % 64 & cw_low_bits(step->bits);
    }
    end_access(thread, result[0]);
    return CW_VM_CONTINUE;
}

cw_vm_outcome cw_vm_store(cw_vm_thread *thread)
{
    const cw_vm_step *step = thread->step;
    char *memory = locate(thread);
    if (!memory) {
        return CW_VM_FAULTED;
    }
    uint32_t size = cw_vm_access_size(step);
    uint64_t words[CW_MAX_COMPONENTS] = {0};
    for (uint32_t i = 0, bit = 0; i < step->components; i++, bit += step->bits) {
        words[bit / 64] |= cw_vm_source(thread, 1 + i) << bit % 64;
    }
    begin_access(step);
    for (uint32_t offset = 0; offset < size; offset += WORD_SIZE) {
        write_word(memory + offset, CW_MIN(size, WORD_SIZE), words[offset / WORD_SIZE]);
    }
    end_access(thread, words[0]);
    return CW_VM_CONTINUE;
}

static uint64_t updated_value(const cw_vm_thread *thread, const void *memory, uint64_t old)
{
    const cw_vm_step *step = thread->step;
    cw_combine combine = step->origin->attributes.combine;
    uint64_t value = cw_vm_source(thread, 1);
    if (step->op == CW_OP_COMPARE_SWAP) {
        return old == value ? cw_vm_source(thread, 2) : old;
    }
    if (combine != CW_COMBINE_ADD || !cw_type_is_float(step->origin->type)) {
        return cw_vm_combine_integers(combine, step->bits, old, value);
    }
    if (step->bits == 64 ||
        cw_vm_holds(cw_vm_window(thread, CW_SPACE_SHARED), (uintptr_t)memory, 1)) {
        return cw_vm_add_floats(step->bits, old, value);
    }
    return cw_vm_flush(32, cw_vm_add_floats(32, cw_vm_flush(32, old), cw_vm_flush(32, value)));
}

cw_vm_outcome cw_vm_update(cw_vm_thread *thread)
{
    void *memory = locate(thread);
    if (!memory) {
        return CW_VM_FAULTED;
    }
    uint32_t size = cw_vm_access_size(thread->step);
    uint64_t old;
    do {
        old = read_word(memory, size);
    } while (swap_word(memory, size, old, updated_value(thread, memory, old)) != old);
    cw_vm_see(thread, cw_vm_source(thread, 0));
    cw_vm_see(thread, cw_vm_source(thread, 1));
    cw_vm_see(thread, old);
    cw_vm_give(thread, old);
    thread->step++;
    return CW_VM_CONTINUE;
}
