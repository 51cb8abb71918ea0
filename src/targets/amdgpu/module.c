/* What a code object holds besides its kernels. */
#include <inttypes.h>
#include <string.h>

#include "targets/amdgpu/emitter.h"

/* As on NVIDIA's GPUs, where programs cast a variable's address to that of a vector. */
enum { MIN_VARIABLE_ALIGNMENT = 16 };

cw_amdgpu_module *cw_amdgpu_begin(cw_arena *arena, const cw_amdgpu_options *options)
{
    cw_amdgpu_module *module = CW_NEW(arena, cw_amdgpu_module);
    *module = (cw_amdgpu_module){
        .options = *options, .out = cw_llvm_writer_create(arena), .names = {.arena = arena}};
    module->out.float_flags = options->fast_math ? " arcp contract afn" : "";
    cw_text_format(&module->out.code,
                   "target triple = \"amdgcn-amd-amdhsa\"\n"
                   "target datalayout = \"e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-"
                   "p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-"
                   "v1024:1024-v2048:2048-n32:64-S32-A5-G1\"\n");
    return module;
}

static void append_escaped(cw_text *text, const char *bytes, uint64_t size)
{
    for (uint64_t i = 0; i < size; i++) {
        bool is_plain = bytes[i] >= ' ' && bytes[i] <= '~' && !strchr("\"\\", bytes[i]);
        cw_text_format(text, is_plain ? "%c" : "\\%02X", (unsigned char)bytes[i]);
    }
}

const char *cw_amd_new_symbol(cw_amdgpu_module *module, const char *name, const char *suffix)
{
    cw_text text = {.arena = module->out.arena};
    cw_text_format(&text, "@\"");
    append_escaped(&text, name, strlen(name));
    cw_text_format(&text, "%s", suffix);
    void **slot = cw_map_slot(&module->names, text.data, text.length);
    uint32_t *uses = *slot = *slot ? *slot : CW_NEW(module->names.arena, uint32_t);
    ++*uses;
    cw_text_format(&text, *uses > 1 ? ".%u\"" : "\"", *uses);
    return text.data;
}

cw_llvm_value cw_amd_symbol_address(cw_llvm_writer *out, const char *symbol)
{
    return cw_llvm_named(
        out, CW_LLVM_I64,
        cw_arena_format(out->arena, "ptrtoint (ptr addrspace(1) %s to i64)", symbol));
}

/* A packed structure, of runs of bytes with an address between each two. */
static void write_contents(cw_amdgpu_module *module, const cw_stored_variable *own)
{
    cw_llvm_writer *out = &module->out;
    cw_text types = {.arena = out->arena};
    cw_text values = {.arena = out->arena};
    uint64_t done = 0;
    for (uint32_t i = 0; i <= own->references.count; i++) {
        bool is_last = i == own->references.count;
        uint64_t size = (is_last ? own->variable.size : own->references.items[i].offset) - done;
        cw_text_format(&types, "[%" PRIu64 " x i8]%s", size, is_last ? "" : ", ptr addrspace(1), ");
        cw_text_format(&values, "[%" PRIu64 " x i8] c\"", size);
        append_escaped(&values, own->contents + done, size);
        cw_text_format(&values, "\"");
        if (!is_last) {
            int64_t addend = 0;
            memcpy(&addend, own->contents + done + size, sizeof addend);
            cw_text_format(&values,
                           ", ptr addrspace(1) getelementptr (i8, ptr addrspace(1) %s, i64 %" PRId64
                           "), ",
                           module->variables[own->references.items[i].variable], addend);
            done += size + sizeof addend;
        }
    }
    cw_text_format(&out->code, "<{%s}> <{%s}>", types.data, values.data);
}

void cw_amdgpu_add_variables(cw_amdgpu_module *module, const cw_stored_variable *variables,
                             uint32_t count)
{
    cw_text *code = &module->out.code;
    module->variables = CW_NEW_ARRAY(module->out.arena, const char *, count);
    for (uint32_t i = 0; i < count; i++) {
        module->variables[i] = cw_amd_new_symbol(module, variables[i].variable.name, "");
    }
    for (uint32_t i = 0; i < count; i++) {
        const cw_variable *variable = &variables[i].variable;
        cw_text_format(code, "%s = protected addrspace(1) externally_initialized global ",
                       module->variables[i]);
        if (variables[i].contents) {
            write_contents(module, &variables[i]);
        } else {
            cw_text_format(code, "[%" PRIu64 " x i8] zeroinitializer", variable->size);
        }
        cw_text_format(code, ", align %u\n", CW_MAX(variable->alignment, MIN_VARIABLE_ALIGNMENT));
    }
}

cw_text cw_amdgpu_finish(cw_amdgpu_module *module)
{
    cw_text *text = &module->out.code;
    cw_text_format(text,
                   "%s!llvm.module.flags = !{!0}\n"
                   "!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}\n",
                   cw_text_string(&module->out.declarations));
    if (module->prints) {
        /* HIP supplies a buffer only if some format is listed, though our records carry their own.
         */
        cw_text_format(text, "!llvm.printf.fmts = !{!1}\n!1 = !{!\"0:0:ffffffff,unused\"}\n");
    }
    return *text;
}
