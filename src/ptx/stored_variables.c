/* Variables for code that is compiled ahead of time, when their addresses are not known. */
#include <string.h>

#include "ptx/ptx.h"

/* A stand-in for a variable's address. It is odd, so it changes the first byte of what holds it. */
static uint64_t mark_of(size_t index)
{
    return (index << 1) + 1;
}

/* Initialises the variable twice. Where the two results differ, it holds an address. */
static cw_status read_contents(cw_arena *arena, const cw_ptx_module *ptx, size_t index,
                               const uint64_t *const addresses[2], cw_stored_variable *result,
                               cw_diagnostic *diagnostic)
{
    uint64_t size = result->variable.size;
    char *plain = cw_arena_allocate(arena, size + sizeof(uint64_t), 1);
    char *marked = cw_arena_allocate(arena, size + sizeof(uint64_t), 1);
    CW_TRY(cw_ptx_initialise_variable(ptx, index, addresses[0], plain, diagnostic));
    CW_TRY(cw_ptx_initialise_variable(ptx, index, addresses[1], marked, diagnostic));
    for (uint64_t at = 0; at < size; at++) {
        if (plain[at] == marked[at]) {
            continue;
        }
        uint64_t words[2];
        memcpy(&words[0], plain + at, sizeof *words);
        memcpy(&words[1], marked + at, sizeof *words);
        uint64_t target = (words[1] - words[0]) >> 1;
        if (size - at < sizeof *words || target >= cw_ptx_variable_count(ptx)) {
            return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                           "'%s' holds only a part of an address", result->variable.name);
        }
        CW_PUSH(arena, result->references, (cw_variable_reference){at, (uint32_t)target});
        at += sizeof *words - 1;
    }
    result->contents = plain;
    return CW_OK;
}

cw_status cw_ptx_store_variables(cw_arena *arena, const cw_ptx_module *ptx,
                                 cw_stored_variable **result, cw_diagnostic *diagnostic)
{
    size_t count = cw_ptx_variable_count(ptx);
    uint64_t *marks = CW_NEW_ARRAY(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        marks[i] = mark_of(i);
    }
    const uint64_t *const addresses[] = {CW_NEW_ARRAY(arena, uint64_t, count), marks};
    cw_stored_variable *variables = CW_NEW_ARRAY(arena, cw_stored_variable, count);
    for (size_t i = 0; i < count; i++) {
        const cw_ptx_variable *own = cw_ptx_variable_at(ptx, i);
        variables[i].variable =
            (cw_variable){own->name, own->space, own->size, own->alignment, (uint32_t)i};
        CW_TRY(own->is_initialised
                   ? read_contents(arena, ptx, i, addresses, &variables[i], diagnostic)
                   : CW_OK);
    }
    *result = variables;
    return CW_OK;
}
