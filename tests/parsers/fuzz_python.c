/* Python kernels, through to CUDA with adjoints. */
#include "parsers/target.h"
#include "python/python.h"

static cw_status parse(cw_arena *arena, cw_image input, cw_diagnostic *diagnostic)
{
    cw_py_module *module;
    const char *source = cw_arena_copy(arena, input.data, input.size);
    CW_TRY(cw_py_parse(arena, input.name, source, input.size, &module, diagnostic));
    cw_text code = {.arena = arena};
    CW_EACH (kernel, module->kernels) {
        cw_py_emit(&code, module, *kernel, CW_PY_CPU);
        CW_TRY(cw_py_differentiate(module, *kernel, diagnostic));
        cw_py_emit(&code, module, (*kernel)->adjoint, CW_PY_CUDA);
    }
    return CW_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return try_parser(parse, data, size);
}
