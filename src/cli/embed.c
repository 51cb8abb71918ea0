#include "cli/embed.h"

#include <ctype.h>
#include <string.h>

enum { LINE_BYTES = 32 };

/* Only letters and digits stand as they are, so no text can end the string or form a trigraph. */
static void write_string(cw_text *out, const char *bytes, size_t size, const char *escape,
                         const char *line_break)
{
    cw_text_format(out, "\"");
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        cw_text_format(out, "%s", i && i % LINE_BYTES == 0 ? line_break : "");
        cw_text_format(out, isalnum(byte) || byte == '_' ? "%c" : escape, byte);
    }
    cw_text_format(out, "\"");
}

static const char *c_name(cw_arena *arena, const char *stem)
{
    char *name = cw_arena_format(arena, "%s%s", isalpha((unsigned char)*stem) ? "" : "k", stem);
    for (char *at = name; *at; at++) {
        *at = isalnum((unsigned char)*at) ? *at : '_';
    }
    return name;
}

static void write_c(cw_text *out, const char *stem, const cw_embedded *objects, size_t count)
{
    cw_text_format(out, "/* Code objects for AMD's GPUs, written by crosswarp translate. */\n"
                        "#include <crosswarp.h>\n");
    for (size_t i = 0; i < count; i++) {
        cw_text_format(out, "\n__attribute__((aligned(8))) static const char object_%zu[] =\n    ",
                       i);
        write_string(out, objects[i].object.data, objects[i].object.size, "\\%03o", "\"\n    \"");
        cw_text_format(out, ";\n");
    }
    const char *name = c_name(out->arena, stem);
    cw_text_format(out,
                   "\nCROSSWARP_DECLARE_CODE_OBJECTS(%s);\n\n"
                   "const crosswarp_code_object %s_objects[] = {\n",
                   name, name);
    for (size_t i = 0; i < count; i++) {
        cw_text_format(out, "    {");
        write_string(out, objects[i].module, strlen(objects[i].module), "\\%03o", "");
        cw_text_format(out, ", \"%s\", object_%zu, %zu},\n", objects[i].architecture, i,
                       objects[i].object.size);
    }
    cw_text_format(out, "};\nconst size_t %s_object_count = %zu;\n", name, count);
}

static void write_rust(cw_text *out, const char *stem, const cw_embedded *objects, size_t count)
{
    (void)stem;
    cw_text_format(
        out, "// Code objects for AMD's GPUs, written by crosswarp translate.\n\n"
             "pub struct CodeObject {\n"
             "    pub module: &'static str,\n"
             "    pub architecture: &'static str,\n"
             "    pub data: &'static [u8],\n"
             "}\n\n"
             "/// The architecture may end in features, as HIP's `gcnArchName` does.\n"
             "pub fn find(module: &str, architecture: &str) -> Option<&'static CodeObject> {\n"
             "    let processor = architecture.split(':').next()?;\n"
             "    CODE_OBJECTS.iter().find(|own| own.module == module && own.architecture == "
             "processor)\n"
             "}\n\n"
             "#[repr(C, align(8))]\nstruct Aligned<T>(T);\n\n"
             "const fn text(bytes: &[u8]) -> &str {\n"
             "    match core::str::from_utf8(bytes) {\n"
             "        Ok(text) => text,\n"
             "        Err(_) => panic!(\"a module's name is not UTF-8\"),\n"
             "    }\n"
             "}\n\n"
             "pub static CODE_OBJECTS: &[CodeObject] = &[\n");
    for (size_t i = 0; i < count; i++) {
        cw_text_format(out, "    CodeObject {\n        module: text(b");
        write_string(out, objects[i].module, strlen(objects[i].module), "\\x%02x", "");
        cw_text_format(out, "),\n        architecture: \"%s\",\n        data: &Aligned(*b",
                       objects[i].architecture);
        write_string(out, objects[i].object.data, objects[i].object.size, "\\x%02x",
                     "\\\n            ");
        cw_text_format(out, ").0,\n    },\n");
    }
    cw_text_format(out, "];\n");
}

const cw_embedding *cw_find_embedding(const char *language)
{
    static const cw_embedding embeddings[] = {{"c", ".c", write_c}, {"rust", ".rs", write_rust}};
    for (size_t i = 0; i < CW_COUNT_OF(embeddings); i++) {
        if (strcmp(language, embeddings[i].name) == 0) {
            return &embeddings[i];
        }
    }
    return NULL;
}
