/* Expands the templates that statements are written in. */
#include "fuzz/writer.h"

#include <assert.h>
#include <string.h>

static void put(cw_fuzz_writer *writer, const char *string)
{
    cw_text_append(&writer->text, string, strlen(string));
}

static void put_counter(cw_fuzz_writer *writer)
{
    if (writer->scope.loop_count) {
        cw_text_format(&writer->text, "i%u", writer->scope.loop_depth);
    } else {
        put(writer, "block");
    }
}

static void put_mask(cw_fuzz_writer *writer)
{
    assert(writer->scope.level != CW_FUZZ_FREE);
    if (writer->scope.level == CW_FUZZ_MASKED) {
        cw_text_format(&writer->text, "m%u", writer->scope.mask_depth);
    } else {
        put(writer, "0xffffffff");
    }
}

static void put_constant(cw_fuzz_writer *writer)
{
    static const uint32_t edges[] = {0,       1,          2,          3,          7,         31,
                                     32,      33,         255,        256,        0x8000,    0xffff,
                                     0x10000, 0x7fffffff, 0x80000000, 0xfffffff0, 0xffffffff};
    cw_random *random = &writer->random;
    uint32_t value = cw_random_chance(random, 60) ? CW_RANDOM_PICK(random, edges)
                                                  : (uint32_t)cw_random_bits(random);
    cw_text_format(&writer->text, value < 0x8000 ? "%u" : "0x%x", value);
}

static void expand(cw_fuzz_writer *writer, const char *text, const char *end);

static void expand_string(cw_fuzz_writer *writer, const char *text)
{
    expand(writer, text, text + strlen(text));
}

static void expand_code(cw_fuzz_writer *writer, char code)
{
    switch (code) {
    case 'w': expand_string(writer, "<$W|$W|$W|$W|$W|$W|$W|$W|$u|$y|$i|id|gid>"); break;
    case 'v': expand_string(writer, "<$w|$w|$w|$k|$K>"); break;
    case 'k': expand_string(writer, "<1|1|2|3|4|5|7|8|13|16|17|31|32|33>"); break;
    case 'r': expand_string(writer, ".<rn|rn|rn|rz|rm|rp>"); break;
    case 'z': expand_string(writer, "<|||.ftz>"); break;
    case 'K': put_constant(writer); break;
    case 'i': put_counter(writer); break;
    case 'm': put_mask(writer); break;
    default: cw_fuzz_name_variable(writer, code); break;
    }
}

/* `text` follows the `<`. Returns what follows the `>`. Choices do not nest. */
static const char *expand_choice(cw_fuzz_writer *writer, const char *text)
{
    size_t length = strcspn(text, ">");
    uint32_t count = 1;
    for (size_t i = 0; i < length; i++) {
        count += text[i] == '|';
    }
    const char *choice = text;
    for (uint32_t skip = cw_random_below(&writer->random, count); skip; skip--) {
        choice += strcspn(choice, "|") + 1;
    }
    expand(writer, choice, choice + strcspn(choice, "|>"));
    return text + length + 1;
}

static void expand(cw_fuzz_writer *writer, const char *text, const char *end)
{
    cw_text *out = &writer->text;
    while (text < end) {
        char c = *text++;
        bool starts_line = !out->length || out->data[out->length - 1] == '\n';
        if (c == '<') {
            text = expand_choice(writer, text);
        } else if (c == '$') {
            expand_code(writer, *text++);
        } else if (!starts_line || c != ' ') {
            put(writer, starts_line ? "    " : "");
            cw_text_append(out, &c, 1);
            put(writer, c == ';' ? "\n" : "");
        }
    }
}

void cw_fuzz_emit(cw_fuzz_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = cw_arena_vformat(writer->text.arena, format, arguments);
    va_end(arguments);
    expand_string(writer, text);
}

uint32_t cw_fuzz_new_label(cw_fuzz_writer *writer)
{
    return ++writer->module->label_count;
}

void cw_fuzz_place_label(cw_fuzz_writer *writer, uint32_t label)
{
    cw_text_format(&writer->text, "L%u:\n", label);
}

cw_fuzz_scope cw_fuzz_inner_scope(const cw_fuzz_writer *writer, cw_fuzz_level level)
{
    cw_fuzz_scope scope = writer->scope;
    scope.level = CW_MAX(scope.level, level);
    scope.depth++;
    scope.exits[0] = scope.exits[1] = 0;
    return scope;
}

void cw_fuzz_write_body(cw_fuzz_writer *writer, const cw_fuzz_statement *first, cw_fuzz_scope scope)
{
    cw_fuzz_scope outer = writer->scope;
    cw_random random = writer->random;
    scope.outer = &outer;
    writer->scope = scope;
    for (const cw_fuzz_statement *statement = first; statement; statement = statement->next) {
        if (scope.level <= statement->kind->loosest) {
            writer->random = (cw_random){statement->seed};
            statement->kind->write(writer, statement);
        }
    }
    writer->scope = outer;
    writer->random = random;
}

uint32_t cw_fuzz_take_output(cw_fuzz_writer *writer, uint32_t size)
{
    uint32_t offset = writer->module->output_size;
    writer->module->output_size += (uint32_t)cw_align_up(size, CW_FUZZ_WIDEST_ACCESS);
    return offset;
}

uint32_t cw_fuzz_take_shared(cw_fuzz_writer *writer, uint32_t size)
{
    cw_fuzz_module *module = writer->module;
    uint32_t offset = module->array_size + module->cell_size;
    module->cell_size += (uint32_t)cw_align_up(size, CW_FUZZ_WIDEST_ACCESS);
    module->uses_shared = true;
    return offset;
}
