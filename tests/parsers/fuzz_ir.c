/* The IR's text. What parses and is valid must print, and parse again. */
#include <stdlib.h>

#include "parsers/target.h"

static cw_status parse(cw_arena *arena, cw_image input, cw_diagnostic *diagnostic)
{
    cw_program *program;
    CW_TRY(cw_program_parse(arena, input.name, input.data, input.size, &program, diagnostic));
    CW_TRY(cw_program_validate(program, diagnostic));
    cw_text text = {.arena = arena};
    cw_program_print(&text, program, false);
    if (cw_program_parse(arena, input.name, text.data, text.length, &program, diagnostic) !=
        CW_OK) {
        cw_diagnostic_print(diagnostic, stderr);
        abort();
    }
    insist_on_validity(program);
    return CW_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return try_parser(parse, data, size);
}
