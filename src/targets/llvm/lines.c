/* A line table. Metadata 0 is the unit, and each function has the next number. */
#include <ctype.h>

#include "targets/llvm/llvm.h"

static const char *quote(cw_arena *arena, const char *text)
{
    cw_text quoted = {.arena = arena};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        cw_text_format(&quoted, *at < 0x80 && isalnum(*at) ? "%c" : "\\%02X", *at);
    }
    return cw_text_string(&quoted);
}

static const char *file_of(cw_llvm_writer *out, cw_location location)
{
    const char *path = location.file ? location.file : "unknown";
    const char **file = (const char **)cw_map_slot(&out->files, path, strlen(path));
    if (!*file) {
        *file = cw_arena_format(out->arena, "!DIFile(filename: \"%s\", directory: \"\")",
                                quote(out->arena, path));
    }
    return *file;
}

const char *cw_llvm_describe_function(cw_llvm_writer *out, const char *symbol, cw_location location)
{
    const char *file = file_of(out, location);
    if (!out->function_count) {
        cw_text_format(&out->functions,
                       "!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: %s, "
                       "isOptimized: true, emissionKind: FullDebug)\n",
                       file);
    }
    const char *name = quote(out->arena, symbol);
    cw_text_format(
        &out->functions,
        "!%u = distinct !DISubprogram(name: \"%s\", linkageName: \"%s\", file: %s, line: %u, "
        "type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)\n",
        ++out->function_count, name, name, file, location.line);
    out->place =
        cw_arena_format(out->arena, ", !dbg !DILocation(line: 0, scope: !%u)", out->function_count);
    return cw_arena_format(out->arena, " !dbg !%u", out->function_count);
}

void cw_llvm_set_location(cw_llvm_writer *out, cw_location location)
{
    if (out->function_count && location.file) {
        out->place = cw_arena_format(out->arena,
                                     ", !dbg !DILocation(line: %u, scope: "
                                     "!DILexicalBlockFile(scope: !%u, file: %s, discriminator: 0))",
                                     location.line, out->function_count, file_of(out, location));
    }
}

void cw_llvm_finish_line_table(cw_llvm_writer *out, cw_text *module)
{
    if (out->function_count) {
        uint32_t next = out->function_count + 1;
        cw_text_format(module, "%s!%u = !{i32 2, !\"Debug Info Version\", i32 3}\n",
                       out->functions.data, next);
        cw_text_format(module, "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!%u}\n", next);
    }
}
