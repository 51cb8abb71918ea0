/* Programs, libraries, objects and cubins. */
#include "base/elf_file.h"
#include "parsers/target.h"

static cw_status parse(cw_arena *arena, cw_image input, cw_diagnostic *diagnostic)
{
    cw_file section = cw_elf_section((cw_file){.data = input.data, .size = input.size}, ".dynstr");
    cw_arena_copy(arena, section.data, section.size);
    return unpack_file(arena, input, diagnostic);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return try_parser(parse, data, size);
}
