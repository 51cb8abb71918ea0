#include "parsers/target.h"

#include <stdlib.h>

typedef struct {
    parser *parse;
    cw_arena *arena;
    cw_image input;
} attempt;

static cw_status run(void *context, cw_diagnostic *diagnostic)
{
    const attempt *self = context;
    return self->parse(self->arena, self->input, diagnostic);
}

int try_parser(parser *parse, const uint8_t *data, size_t size)
{
    attempt self = {parse, cw_arena_create(), {"input", data, size}};
    cw_diagnostic diagnostic = {0};
    cw_status status = cw_arena_guard(run, &self, &diagnostic);
    cw_arena_destroy(self.arena);
    bool needs_line = status == CW_INVALID_PTX || status == CW_INVALID_PYTHON;
    if (status != CW_OK && (!diagnostic.message[0] || (needs_line && !diagnostic.line))) {
        cw_diagnostic_print(&diagnostic, stderr);
        abort();
    }
    return 0;
}

void insist_on_validity(const cw_program *program)
{
    cw_diagnostic diagnostic;
    if (cw_program_validate(program, &diagnostic) != CW_OK) {
        cw_diagnostic_print(&diagnostic, stderr);
        abort();
    }
}

cw_status unpack_file(cw_arena *arena, cw_image input, cw_diagnostic *diagnostic)
{
    cw_image_list texts = {0};
    return cw_image_copy_ptx(arena, input, 80, &texts, diagnostic);
}
