/* One pair, and its record. */
#include "corpus/corpus.h"

static const char *category_of(const cw_corpus *corpus, uint64_t index)
{
    return corpus->given
               ? "user"
               : cw_category_names[corpus->categories.items[index % corpus->categories.count]];
}

/* From its first decorator to its last statement. */
static bool holds_line(const cw_py_routine *kernel, uint32_t line)
{
    return line >= kernel->first_line && line <= kernel->last_line;
}

/* The file without its other kernels, so that the functions and constants are all there. */
static void cut_out(const cw_py_module *module, const cw_py_routine *kernel, cw_text *out)
{
    const char *end = module->source + module->size;
    cw_py_routine *const *next = module->kernels.items;
    bool is_cut = false;
    uint32_t line = 1;
    for (const char *text = module->source; text < end; line++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((newline ? newline + 1 : end) - text);
        next += line > (*next)->last_line && *next != CW_LAST(module->kernels);
        bool is_empty = strspn(text, " \t\r\n") >= length;
        is_cut = holds_line(*next, line) ? *next != kernel : is_cut && is_empty;
        cw_text_append(out, text, is_cut ? 0 : length);
        text += length;
    }
}

static cw_status find_kernel(cw_arena *arena, const cw_corpus *corpus, cw_pair *pair,
                             cw_diagnostic *diagnostic)
{
    if (corpus->given) {
        pair->module = corpus->given;
        pair->kernel = pair->module->kernels.items[pair->index];
        cut_out(pair->module, pair->kernel, &pair->source);
        return CW_OK;
    }
    pair->source =
        cw_corpus_generate(arena, corpus->seed, pair->index,
                           corpus->categories.items[pair->index % corpus->categories.count]);
    CW_TRY(cw_py_parse(arena, "generated kernel", pair->source.data, pair->source.length,
                       &pair->module, diagnostic));
    pair->kernel = pair->module->kernels.items[0];
    return CW_OK;
}

cw_status cw_pair_make(cw_arena *arena, const cw_corpus *corpus, uint64_t index, cw_pair *pair,
                       cw_diagnostic *diagnostic)
{
    *pair = (cw_pair){index, category_of(corpus, index), .source.arena = arena,
                      .forward.arena = arena, .backward.arena = arena};
    CW_TRY(find_kernel(arena, corpus, pair, diagnostic));
    if (corpus->uses_warp) {
        return CW_OK;
    }
    cw_py_emit(&pair->forward, pair->module, pair->kernel, corpus->device);
    cw_status status = cw_py_differentiate(pair->module, pair->kernel, diagnostic);
    if (status == CW_OK) {
        cw_py_emit(&pair->backward, pair->module, pair->kernel->adjoint, corpus->device);
    } else if (corpus->given) {
        cw_diagnostic_print_as(diagnostic, "warning", stderr);
        return CW_OK;
    }
    return status;
}

/* This is most of a record's bytes, and cJSON takes longer over them than the compiler does. */
static void add_string(cw_text *out, const char *key, const char *text)
{
    cw_text_add(out, key);
    cw_text_add(out, "\"");
    for (;; text++) {
        size_t plain = 0;
        while ((uint8_t)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\') {
            plain++;
        }
        cw_text_append(out, text, plain);
        text += plain;
        if (!*text) {
            break;
        }
        if (*text == '\n' || *text >= ' ') {
            cw_text_append(out, (char[]){'\\', (char)(*text == '\n' ? 'n' : *text)}, 2);
        } else {
            cw_text_format(out, "\\u%04x", *text);
        }
    }
    cw_text_add(out, "\"");
}

static void add_number(cw_text *out, const char *key, uint64_t number)
{
    cw_text_add(out, key);
    cw_text_add_integer(out, (int64_t)number);
}

static void add_flag(cw_text *out, const char *key, bool flag)
{
    cw_text_add(out, key);
    cw_text_add(out, flag ? "true" : "false");
}

static void add_parameters(cw_text *out, const cw_pair *pair)
{
    add_number(out, ",\"launch_dimensions\":", pair->kernel->dimensions);
    cw_text_add(out, ",\"parameters\":[");
    CW_EACH (each, pair->kernel->parameters) {
        const cw_py_variable *parameter = *each;
        cw_py_type element = parameter->type;
        element.dimensions = 0;
        cw_text_add(out, each == pair->kernel->parameters.items ? "{" : ",{");
        add_string(out, "\"name\":", parameter->name);
        add_string(out, ",\"type\":", cw_py_type_name(pair->source.arena, element));
        add_number(out, ",\"dimensions\":", parameter->type.dimensions);
        add_flag(out, ",\"with_shape\":", parameter->has_shape);
        add_flag(out, ",\"written\":", parameter->writes != 0);
        add_flag(out, ",\"restored\":", parameter->is_restored);
        cw_text_add(out, "}");
    }
    cw_text_add(out, "]");
}

void cw_pair_write(cw_text *out, const cw_corpus *corpus, const cw_pair *pair)
{
    add_string(out, "{\"python_source\":", pair->source.data);
    add_string(out, ",\"cpp_forward\":", pair->forward.data);
    add_string(out, ",\"cpp_backward\":", cw_text_string(&pair->backward));
    add_number(out, ",\"metadata\":{\"format_version\":", CW_CORPUS_FORMAT_VERSION);
    add_string(out, ",\"kernel_name\":", pair->kernel->name);
    add_string(out, ",\"category\":", pair->category);
    add_string(out, ",\"description\":", pair->kernel->summary ? pair->kernel->summary : "");
    add_string(out, ",\"device\":", corpus->device == CW_PY_CUDA ? "cuda" : "cpu");
    add_string(out, ",\"codegen\":", corpus->uses_warp ? "warp" : "crosswarp");
    add_number(out, ",\"seed\":", corpus->seed);
    add_number(out, ",\"index\":", pair->index);
    add_flag(out, ",\"verified\":", corpus->verifies);
    if (!corpus->uses_warp) {
        add_parameters(out, pair);
    }
    cw_text_add(out, "}}\n");
}
