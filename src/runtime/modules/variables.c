/* The storage of a module's global, constant and managed variables. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/context.h"
#include "runtime/memory/allocations.h"
#include "runtime/modules/modules.h"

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
static uint64_t place(const cw_module *module, uint64_t *addresses, bool constants, uint64_t next)
{
    for (size_t i = 0; i < cw_ptx_variable_count(module->ptx); i++) {
        const cw_ptx_variable *variable = cw_ptx_variable_at(module->ptx, i);
        if ((variable->space == CW_SPACE_CONSTANT) == constants && next < IMPOSSIBLE_SIZE) {
            uint32_t least = constants ? MIN_CONSTANT_ALIGNMENT : MIN_GLOBAL_ALIGNMENT;
            addresses[i] = cw_align_up(next, CW_MAX(variable->alignment, least));
            next = addresses[i] + footprint_of(variable);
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

static bool is_own(const cw_module *module, const cw_variables *variables, size_t index)
{
    return variables == &module->variables || !cw_ptx_variable_at(module->ptx, index)->managed;
}

static cw_status initialise(const cw_module *module, const cw_variables *variables,
                            cw_diagnostic *diagnostic)
{
    const uint64_t *addresses = variables->addresses;
    clear(variables->block);
    for (size_t i = 0; i < cw_ptx_variable_count(module->ptx); i++) {
        if (is_own(module, variables, i)) {
            CW_TRY(cw_ptx_initialise_variable(module->ptx, i, addresses,
                                              cw_pointer_to(addresses[i]), diagnostic));
        }
    }
    return CW_OK;
}

static cw_status fail_for_memory(cw_diagnostic *diagnostic)
{
    return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "no memory for a module's variables");
}

static bool publish(const cw_module *module, cw_variables *variables, size_t index)
{
    if (!is_own(module, variables, index)) {
        variables->addresses[index] = module->variables.addresses[index];
        return true;
    }
    const cw_ptx_variable *variable = cw_ptx_variable_at(module->ptx, index);
    return cw_allocations_add((cw_allocation){
               .address = variables->addresses[index],
               .size = footprint_of(variable),
               .kind = variable->managed ? CW_MEMORY_MANAGED : CW_MEMORY_DEVICE,
               .is_variable = true,
               .device = variables->context->device,
               .context = variables->context,
           }) == CW_SUCCESS;
}

static cw_status create(const cw_module *module, cw_variables *variables, cw_diagnostic *diagnostic)
{
    size_t count = cw_ptx_variable_count(module->ptx);
    if (count == 0) {
        return CW_OK;
    }
    uint64_t *addresses = variables->addresses = calloc(count, sizeof *addresses);
    if (!addresses) {
        return fail_for_memory(diagnostic);
    }

    /* Placing them at 0 measures them. */
    uint64_t alignment = strictest_alignment(module->ptx);
    uint64_t size = place(module, addresses, false, place(module, addresses, true, 0)) + alignment;
    uint64_t begin = 0;
    CW_TRY(cw_current_device()->allocate(size, &begin, diagnostic));
    variables->block = (cw_address_range){begin, begin + size};
    variables->constants.begin = cw_align_up(begin, alignment);
    variables->constants.end = place(module, addresses, true, variables->constants.begin);
    place(module, addresses, false, variables->constants.end);

    for (; variables->published < count; variables->published++) {
        if (!publish(module, variables, variables->published)) {
            return fail_for_memory(diagnostic);
        }
    }
    return initialise(module, variables, diagnostic);
}

static void destroy(const cw_module *module, cw_variables *variables)
{
    for (size_t i = 0; i < variables->published; i++) {
        if (is_own(module, variables, i)) {
            cw_allocations_remove(variables->addresses[i]);
        }
    }
    if (variables->block.begin) {
        cw_current_device()->release(variables->block.begin,
                                     variables->block.end - variables->block.begin);
    }
    free(variables->addresses);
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
    const cw_variables *variables =
        module->variables.context == context ? &module->variables : *link;
    cw_diagnostic diagnostic;
    bool is_done = !variables || variables->context != context ||
                   initialise(module, variables, &diagnostic) == CW_OK;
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
