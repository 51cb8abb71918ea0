/* The storage of a module's global, constant and managed variables. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/allocations.h"
#include "runtime/context.h"
#include "runtime/modules.h"

enum {
    /* A GPU gives a global variable an allocation's alignment, and programs cast to vectors. */
    MIN_GLOBAL_ALIGNMENT = 256,
    MIN_CONSTANT_ALIGNMENT = 16,
    MIN_DISCARDED_SIZE = 1 << 20,
};

/* More than any machine has, and small enough that sums of sizes cannot overflow. */
#define IMPOSSIBLE_SIZE (UINT64_C(1) << 56)

/* Each variable needs an address of its own. */
static uint64_t footprint_of(const cw_ptx_variable *variable)
{
    return CW_MIN(CW_MAX(variable->size, 1), IMPOSSIBLE_SIZE);
}

/* Places the constants, or the other variables, from an address on. Returns their end. */
static uint64_t place(cw_module *module, bool constants, uint64_t next)
{
    for (size_t i = 0; i < cw_ptx_variable_count(module->ptx); i++) {
        const cw_ptx_variable *variable = cw_ptx_variable_at(module->ptx, i);
        if ((variable->space == CW_SPACE_CONSTANT) == constants && next < IMPOSSIBLE_SIZE) {
            uint32_t least = constants ? MIN_CONSTANT_ALIGNMENT : MIN_GLOBAL_ALIGNMENT;
            module->variables.addresses[i] = cw_align_up(next, CW_MAX(variable->alignment, least));
            next = module->variables.addresses[i] + footprint_of(variable);
        }
    }
    return next;
}

static uint64_t strictest_alignment(const cw_ptx_module *ptx)
{
    uint64_t alignment = MIN_GLOBAL_ALIGNMENT;
    for (size_t i = 0; i < cw_ptx_variable_count(ptx); i++) {
        alignment = CW_MAX(alignment, cw_ptx_variable_at(ptx, i)->alignment);
    }
    return alignment;
}

/* A large array that the program hardly touches should cost neither time nor memory. */
static void clear(cw_address_range range)
{
    uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t first = cw_align_up(range.begin, page_size);
    uint64_t last = range.end - (range.end % page_size);
    if (range.end - range.begin >= MIN_DISCARDED_SIZE &&
        madvise(cw_pointer_to(first), last - first, MADV_DONTNEED) == 0) {
        memset(cw_pointer_to(range.begin), 0, first - range.begin);
        range.begin = last;
    }
    if (range.begin < range.end) {
        memset(cw_pointer_to(range.begin), 0, range.end - range.begin);
    }
}

cw_status cw_variables_initialise(cw_module *module, cw_diagnostic *diagnostic)
{
    const uint64_t *addresses = module->variables.addresses;
    clear(module->variables.block);
    for (size_t i = 0; i < cw_ptx_variable_count(module->ptx); i++) {
        CW_TRY(cw_ptx_initialise_variable(module->ptx, i, addresses, cw_pointer_to(addresses[i]),
                                          diagnostic));
    }
    return CW_OK;
}

static cw_status fail_for_memory(cw_diagnostic *diagnostic)
{
    return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "no memory for a module's variables");
}

cw_status cw_variables_create(cw_module *module, cw_diagnostic *diagnostic)
{
    cw_variables *variables = &module->variables;
    size_t count = cw_ptx_variable_count(module->ptx);
    if (count == 0) {
        return CW_OK;
    }
    variables->addresses = calloc(count, sizeof *variables->addresses);
    if (!variables->addresses) {
        return fail_for_memory(diagnostic);
    }

    /* Placing them at 0 measures them. */
    uint64_t alignment = strictest_alignment(module->ptx);
    uint64_t size = place(module, false, place(module, true, 0)) + alignment;
    uint64_t begin = 0;
    CW_TRY(cw_current_device()->allocate(size, &begin, diagnostic));
    variables->block = (cw_address_range){begin, begin + size};
    variables->constants.begin = cw_align_up(begin, alignment);
    variables->constants.end = place(module, true, variables->constants.begin);
    place(module, false, variables->constants.end);

    for (; variables->published < count; variables->published++) {
        const cw_ptx_variable *variable = cw_ptx_variable_at(module->ptx, variables->published);
        if (cw_allocations_add_variable(variables->addresses[variables->published],
                                        footprint_of(variable), variable->managed) != CW_SUCCESS) {
            return fail_for_memory(diagnostic);
        }
    }
    return cw_variables_initialise(module, diagnostic);
}

void cw_variables_destroy(cw_module *module)
{
    cw_variables *variables = &module->variables;
    for (size_t i = 0; i < variables->published; i++) {
        cw_allocations_remove_variable(variables->addresses[i]);
    }
    if (variables->block.begin) {
        cw_current_device()->release(variables->block.begin,
                                     variables->block.end - variables->block.begin);
    }
    free(variables->addresses);
    *variables = (cw_variables){0};
}

/* On the host, a managed variable's name stands for its storage. */
static cw_error find_managed(const void *symbol, uint64_t *address, uint64_t *size)
{
    cw_allocation allocation;
    if (!cw_memory_find((uintptr_t)symbol, &allocation) || !allocation.is_variable ||
        allocation.kind != CW_MEMORY_MANAGED || allocation.address != (uintptr_t)symbol) {
        return CW_ERROR_INVALID_SYMBOL;
    }
    *address = allocation.address;
    *size = allocation.size;
    return CW_SUCCESS;
}

cw_error cw_variable_find(const void *symbol, uint64_t *address, uint64_t *size)
{
    CW_CHECK(cw_runtime_check());
    const cw_symbol *found = cw_symbol_find(symbol, CW_SYMBOL_VARIABLE);
    if (!found) {
        return find_managed(symbol, address, size);
    }
    CW_CHECK(cw_module_open(found->module));
    size_t index = 0;
    if (!cw_ptx_find_variable(found->module->ptx, found->name, &index)) {
        return CW_ERROR_INVALID_SYMBOL;
    }
    *address = found->module->variables.addresses[index];
    *size = cw_ptx_variable_at(found->module->ptx, index)->size;
    return CW_SUCCESS;
}
