/* PTX text, through to valid IR. */
#include "parsers/target.h"

enum { LARGEST_VARIABLE = 1 << 20 };

static cw_status use_module(cw_arena *arena, const cw_ptx_module *module, cw_diagnostic *diagnostic)
{
    const uint64_t *addresses = CW_NEW_ARRAY(arena, uint64_t, cw_ptx_variable_count(module));
    for (size_t i = 0; i < cw_ptx_variable_count(module); i++) {
        uint64_t size = cw_ptx_variable_at(module, i)->size;
        if (size <= LARGEST_VARIABLE) {
            void *memory = cw_arena_allocate(arena, size, 1);
            CW_TRY(cw_ptx_initialise_variable(module, i, addresses, memory, diagnostic));
        }
    }
    for (size_t i = 0; i < cw_ptx_kernel_count(module); i++) {
        cw_program *program;
        CW_TRY(cw_ptx_lower_for(module, cw_ptx_kernel_at(module, i), i % 2, arena, &program,
                                diagnostic));
        insist_on_validity(program);
    }
    return CW_OK;
}

static cw_status parse(cw_arena *arena, cw_image input, cw_diagnostic *diagnostic)
{
    cw_ptx_module *module;
    CW_TRY(cw_ptx_module_open(&input, 1, 80, &module, diagnostic));
    cw_status status = use_module(arena, module, diagnostic);
    cw_ptx_module_close(module);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return try_parser(parse, data, size);
}
