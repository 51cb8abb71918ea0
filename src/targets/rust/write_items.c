/* A kernel's signature and memory, and a module's variables. */
#include "targets/rust/translator.h"

#define TEXT(...) CW_RUST_TEXT(self, __VA_ARGS__)

enum { BYTES_PER_LINE = 16 };

void cw_rust_write_heading(cw_text *out)
{
    cw_text_format(out, "// Translated from CUDA by Crosswarp.\n\nuse crosswarp::prelude::*;\n");
}

static void write_contents(cw_text *out, const cw_stored_variable *stored)
{
    uint64_t size = stored->contents ? stored->variable.size : 0;
    while (size && !stored->contents[size - 1]) {
        size--;
    }
    cw_text_format(out, "        contents: &[");
    for (uint64_t at = 0; at < size; at++) {
        cw_text_format(out, "%s%u,", at % BYTES_PER_LINE ? " " : "\n            ",
                       (uint8_t)stored->contents[at]);
    }
    cw_text_format(out, "%s],\n        references: &[", size ? "\n        " : "");
    CW_EACH (reference, stored->references) {
        cw_text_format(out, "%s(%ju, %u)", reference == stored->references.items ? "" : ", ",
                       (uintmax_t)reference->offset, reference->variable);
    }
    cw_text_format(out, "],\n");
}

void cw_rust_write_variables(cw_text *out, const char *name, const cw_stored_variable *variables,
                             uint32_t count)
{
    cw_text_format(out, "\npub static %s: Variables = Variables::new(&[\n", name);
    for (uint32_t i = 0; i < count; i++) {
        const cw_stored_variable *stored = &variables[i];
        const cw_variable *own = &stored->variable;
        cw_text_format(out,
                       "    Variable {\n        name: %s,\n        size: %ju,\n        alignment: "
                       "%u,\n        is_constant: %s,\n",
                       cw_rust_quote(out->arena, own->name), (uintmax_t)own->size, own->alignment,
                       own->space == CW_SPACE_CONSTANT ? "true" : "false");
        write_contents(out, stored);
        cw_text_format(out, "    },\n");
    }
    cw_text_format(out, "]);\n");
}

/* A structure is an array of integers that have its alignment. */
static const char *type_of(const cw_rust *self, const cw_rust_parameter *parameter)
{
    const cw_variable *variable = parameter->variable;
    if (parameter->is_pointer) {
        return TEXT("%s<%s>", parameter->is_written ? "PtrMut" : "Ptr",
                    cw_rust_type_name(parameter->element));
    }
    uint64_t unit =
        UINT64_C(1) << cw_trailing_zeros(variable->size | variable->alignment | sizeof(uint64_t));
    return parameter->type
               ? cw_rust_type_name(parameter->type)
               : TEXT("[u%ju; %ju]", (uintmax_t)unit * 8, (uintmax_t)(variable->size / unit));
}

static bool waits(const cw_function *function)
{
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (cw_is_convergent(instruction->op)) {
                return true;
            }
        }
    }
    return false;
}

static void write_signature(const cw_rust *self, cw_text *out)
{
    cw_rust_words parameters = {0};
    CW_EACH (parameter, self->parameters) {
        bool is_used = parameter->is_used || self->uses_window[CW_SPACE_PARAMETER];
        const char *prefix = parameter->is_assigned ? "mut " : is_used ? "" : "_";
        CW_PUSH(self->arena, parameters,
                TEXT("%s%s: %s", prefix, parameter->name, type_of(self, parameter)));
    }
    const char *head = cw_rust_kernel_head(self->arena, self->options->name, waits(self->function),
                                           self->is_unsafe);
    cw_rust_write_signature(out, head, parameters, "");
}

static void write_own_memory(cw_text *out, cw_space space, uint32_t size)
{
    const char *name = cw_rust_window_name(space);
    cw_text_format(out, "    let %s = LocalMemory::<%u>::default();\n    let %s = %s.pointer();\n",
                   name, size, name, name);
}

static void write_windows(const cw_rust *self, cw_text *out)
{
    if (self->uses_window[CW_SPACE_SHARED]) {
        cw_text_format(out, "    let shared = SharedMemory::<u8>::window(%u);\n",
                       self->program->shared_size);
    }
    if (self->uses_window[CW_SPACE_LOCAL]) {
        write_own_memory(out, CW_SPACE_LOCAL, self->local_size);
    }
    if (!self->uses_window[CW_SPACE_PARAMETER]) {
        return;
    }
    write_own_memory(out, CW_SPACE_PARAMETER, self->program->parameter_size);
    CW_EACH (parameter, self->parameters) {
        cw_text_format(out, "    parameters.byte::<%s>(%u).write(%s%s);\n",
                       parameter->is_pointer ? "u64" : type_of(self, parameter),
                       parameter->variable->place, parameter->name,
                       parameter->is_pointer ? ".address()" : "");
    }
}

void cw_rust_write_function(cw_rust *self, cw_text *out)
{
    write_signature(self, out);
    write_windows(self, out);
    cw_rust_write_body(self, out);
    cw_text_format(out, "}\n");
}
