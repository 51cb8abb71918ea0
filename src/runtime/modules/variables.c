/* The storage of a module's global, constant and managed variables. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "checks/checks.h"
#include "runtime/context.h"
#include "runtime/memory/allocations.h"
#include "runtime/memory/storage.h"
#include "runtime/modules/modules.h"
#include "runtime/process.h"
#include "runtime/tools.h"

enum {
    /* A GPU gives a global variable an allocation's alignment, and programs cast to vectors. */
    MIN_GLOBAL_ALIGNMENT = 256,
    MIN_CONSTANT_ALIGNMENT = 16,
};

/* More than any machine has, and small enough that sums of sizes cannot overflow. */
#define IMPOSSIBLE_SIZE (UINT64_C(1) << 56)

/* Each variable needs an address of its own. */
static uint64_t footprint_of(const cw_ptx_variable *variable)
{
    return CW_MIN(CW_MAX(variable->size, 1), IMPOSSIBLE_SIZE);
}

/* Places the constants, or the other variables, from an address on. Returns their end. */
static uint64_t place(const cw_module *module, uint64_t *addresses, bool constants, uint64_t next)
{
    for (size_t i = 0; i < cw_ptx_variable_count(module->ptx); i++) {
        const cw_ptx_variable *variable = cw_ptx_variable_at(module->ptx, i);
        if ((variable->space == CW_SPACE_CONSTANT) == constants && next < IMPOSSIBLE_SIZE) {
            uint32_t least = constants ? MIN_CONSTANT_ALIGNMENT : MIN_GLOBAL_ALIGNMENT;
            addresses[i] = cw_align_up(next, CW_MAX(variable->alignment, least));
            next = addresses[i] + footprint_of(variable) + (cw_is_checking() ? CW_CHECK_GAP : 0);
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

/* The host must be able to touch a managed variable, and so the whole block. */
static cw_memory_kind kind_of_block(const cw_ptx_module *ptx)
{
    for (size_t i = 0; i < cw_ptx_variable_count(ptx); i++) {
        if (cw_ptx_variable_at(ptx, i)->managed) {
            return CW_MEMORY_MANAGED;
        }
    }
    return CW_MEMORY_DEVICE;
}

static bool is_own(const cw_module *module, const cw_variables *variables, size_t index)
{
    return variables == &module->variables || !cw_ptx_variable_at(module->ptx, index)->managed;
}

/*
 * nvcc has the host reach a managed variable through a pointer. clang gives the host a variable of
 * its own instead, which must then be the storage. Gives its address, or 0.
 */
static uint64_t storage_on_host(const cw_module *module, const cw_ptx_variable *variable)
{
    for (const cw_symbol *symbol = variable->managed ? module->symbols : NULL; symbol;
         symbol = symbol->next) {
        if (symbol->kind == CW_SYMBOL_VARIABLE && strcmp(symbol->name, variable->name) == 0) {
            return (uintptr_t)symbol->address;
        }
    }
    return 0;
}

/* Moves such variables there, and clears them. */
static cw_status adopt_host_storage(const cw_module *module, const cw_variables *variables,
                                    cw_diagnostic *diagnostic)
{
    for (size_t i = 0; i < cw_ptx_variable_count(module->ptx); i++) {
        const cw_ptx_variable *variable = cw_ptx_variable_at(module->ptx, i);
        uint64_t address = is_own(module, variables, i) ? storage_on_host(module, variable) : 0;
        if (address && cw_current_device()->gpu) {
            return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                           "clang compiled the __managed__ variable '%s', which then needs the cpu "
                           "or the vm device; compile with nvcc, or use cudaMallocManaged",
                           variable->name);
        }
        if (address) {
            variables->addresses[i] = address;
            memset(cw_pointer_to(address), 0, variable->size);
        }
    }
    return CW_OK;
}

static cw_status fail_for_memory(cw_diagnostic *diagnostic)
{
    return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "no memory for a module's variables");
}

static cw_status initialise_one(const cw_ptx_module *ptx, size_t index, const uint64_t *addresses,
                                cw_diagnostic *diagnostic)
{
    if (!cw_current_device()->gpu) {
        return cw_ptx_initialise_variable(ptx, index, addresses, cw_pointer_to(addresses[index]),
                                          diagnostic);
    }
    uint64_t size = footprint_of(cw_ptx_variable_at(ptx, index));
    void *copy = calloc(size, 1);
    cw_status status = copy ? cw_ptx_initialise_variable(ptx, index, addresses, copy, diagnostic)
                            : fail_for_memory(diagnostic);
    status = status == CW_OK ? cw_storage_write(addresses[index], copy, size, diagnostic) : status;
    free(copy);
    return status;
}

static cw_status initialise(const cw_module *module, const cw_variables *variables,
                            cw_diagnostic *diagnostic)
{
    CW_TRY(cw_storage_clear(variables->block, diagnostic));
    for (size_t i = 0; i < cw_ptx_variable_count(module->ptx); i++) {
        if (is_own(module, variables, i) && cw_ptx_variable_at(module->ptx, i)->is_initialised) {
            CW_TRY(initialise_one(module->ptx, i, variables->addresses, diagnostic));
        }
    }
    return CW_OK;
}

static bool publish(const cw_module *module, cw_variables *variables, size_t index)
{
    if (!is_own(module, variables, index)) {
        variables->addresses[index] = module->variables.addresses[index];
        return true;
    }
    const cw_ptx_variable *variable = cw_ptx_variable_at(module->ptx, index);
    return !variables->addresses[index] ||
           cw_allocations_add((cw_allocation){
               .address = variables->addresses[index],
               .size = footprint_of(variable),
               .kind = variable->managed ? CW_MEMORY_MANAGED : CW_MEMORY_DEVICE,
               .is_variable = true,
               .name = variable->name,
               .device = variables->context->device,
               .context = variables->context,
           }) == CW_SUCCESS;
}

static cw_status create_block(const cw_module *module, cw_variables *variables,
                              cw_diagnostic *diagnostic)
{
    /* Placing them at 0 measures them. */
    uint64_t *addresses = variables->addresses;
    uint64_t alignment = strictest_alignment(module->ptx);
    uint64_t size = place(module, addresses, false, place(module, addresses, true, 0)) + alignment;
    uint64_t begin = 0;
    CW_TRY(cw_storage_allocate(kind_of_block(module->ptx), size, &begin, diagnostic));
    variables->block = (cw_address_range){begin, begin + size};
    variables->constants.begin = cw_align_up(begin, alignment);
    variables->constants.end = place(module, addresses, true, variables->constants.begin);
    place(module, addresses, false, variables->constants.end);
    return CW_OK;
}

/* One that shares its name with another, in a linked module, has no address for the host. */
static void find_on_device(const cw_ptx_module *ptx, cw_variables *variables)
{
    for (size_t i = 0, named = 0; i < cw_ptx_variable_count(ptx); i++) {
        const char *name = cw_ptx_variable_at(ptx, i)->name;
        if (cw_ptx_find_variable(ptx, name, &named) && named == i) {
            variables->addresses[i] =
                cw_current_device()->gpu->find_variable(variables->device_module, name);
        }
    }
}

static cw_status create(const cw_module *module, cw_variables *variables, cw_diagnostic *diagnostic)
{
    bool is_ours = !cw_device_runs_ptx();
    CW_TRY(is_ours ? CW_OK
                   : cw_current_device()->gpu->open_module(module->ptx, &variables->device_module,
                                                           diagnostic));
    size_t count = cw_ptx_variable_count(module->ptx);
    if (count == 0) {
        return CW_OK;
    }
    variables->addresses = calloc(count, sizeof *variables->addresses);
    if (!variables->addresses) {
        return fail_for_memory(diagnostic);
    }
    if (is_ours) {
        CW_TRY(create_block(module, variables, diagnostic));
    } else {
        find_on_device(module->ptx, variables);
    }
    CW_TRY(adopt_host_storage(module, variables, diagnostic));
    for (; variables->published < count; variables->published++) {
        if (!publish(module, variables, variables->published)) {
            return fail_for_memory(diagnostic);
        }
    }
    return is_ours ? initialise(module, variables, diagnostic) : CW_OK;
}

static void destroy(const cw_module *module, cw_variables *variables)
{
    for (size_t i = 0; i < variables->published; i++) {
        if (is_own(module, variables, i)) {
            cw_allocations_remove(variables->addresses[i]);
        }
    }
    if (variables->block.begin) {
        cw_storage_release(kind_of_block(module->ptx), variables->block.begin,
                           variables->block.end - variables->block.begin);
    }
    if (variables->device_module) {
        cw_current_device()->gpu->close_module(variables->device_module);
    }
    free(variables->addresses);
}

/* Gives the variables their first values again. */
static cw_status restart(const cw_module *module, cw_variables *variables,
                         cw_diagnostic *diagnostic)
{
    if (!variables->device_module) {
        CW_TRY(adopt_host_storage(module, variables, diagnostic));
        return initialise(module, variables, diagnostic);
    }
    destroy(module, variables);
    *variables = (cw_variables){.context = variables->context, .next = variables->next};
    return create(module, variables, diagnostic);
}

static void drop_copy(cw_module *module, cw_variables **link)
{
    cw_variables *copy = *link;
    *link = copy->next;
    destroy(module, copy);
    free(copy);
}

cw_status cw_variables_create(cw_module *module, cw_diagnostic *diagnostic)
{
    module->variables.context = module->owner ? module->owner : cw_primary_context(0);
    return create(module, &module->variables, diagnostic);
}

void cw_variables_destroy(cw_module *module)
{
    while (module->variables.next) {
        drop_copy(module, &module->variables.next);
    }
    destroy(module, &module->variables);
    module->variables = (cw_variables){0};
}

/* Where the list of further copies points at the context's, or at nothing. */
static cw_variables **link_to_copy(cw_module *module, const cw_context *context)
{
    cw_variables **link = &module->variables.next;
    while (*link && (*link)->context != context) {
        link = &(*link)->next;
    }
    return link;
}

static cw_error add_copy(cw_module *module, cw_variables **link)
{
    *link = calloc(1, sizeof **link);
    if (!*link) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    (*link)->context = cw_context_current();
    cw_diagnostic diagnostic;
    if (create(module, *link, &diagnostic) != CW_OK) {
        drop_copy(module, link);
        return cw_report(&diagnostic);
    }
    return CW_SUCCESS;
}

cw_error cw_variables_here(cw_module *module, const cw_variables **variables)
{
    *variables = &module->variables;
    if (module->variables.context == cw_context_current() || !module->variables.addresses ||
        module->owner) {
        return CW_SUCCESS;
    }
    pthread_mutex_lock(&module->lock);
    cw_variables **link = link_to_copy(module, cw_context_current());
    cw_error error = *link ? CW_SUCCESS : add_copy(module, link);
    *variables = *link;
    pthread_mutex_unlock(&module->lock);
    return error;
}

cw_error cw_variables_reset(cw_module *module, const cw_context *context, bool is_reused)
{
    pthread_mutex_lock(&module->lock);
    cw_variables **link = link_to_copy(module, context);
    if (*link && !is_reused) {
        drop_copy(module, link);
    }
    cw_variables *variables = module->variables.context == context ? &module->variables : *link;
    cw_diagnostic diagnostic;
    bool is_done = !variables || variables->context != context ||
                   restart(module, variables, &diagnostic) == CW_OK;
    pthread_mutex_unlock(&module->lock);
    return is_done ? CW_SUCCESS : cw_report(&diagnostic);
}

cw_error cw_variables_find(cw_module *module, const char *name, uint64_t *address, uint64_t *size)
{
    size_t index = 0;
    const cw_variables *variables = NULL;
    if (!cw_ptx_find_variable(module->ptx, name, &index)) {
        return CW_ERROR_NOT_FOUND;
    }
    CW_CHECK(cw_variables_here(module, &variables));
    assert(variables && variables->addresses);
    *address = variables->addresses[index];
    *size = cw_ptx_variable_at(module->ptx, index)->size;
    return CW_SUCCESS;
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
    cw_error error = cw_variables_find(found->module, found->name, address, size);
    return error == CW_ERROR_NOT_FOUND ? CW_ERROR_INVALID_SYMBOL : error;
}
