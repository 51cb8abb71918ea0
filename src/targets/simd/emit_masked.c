/* Masked loads, stores and gathers. */
#include <string.h>

#include "targets/simd/emit_runs.h"

/*
 * WebAssembly has no masked access, so LLVM writes a branch for each lane, and its back end takes
 * time by the square of the branches in a function. So each kind of access gets a function, which
 * moves a whole vector at once if it can.
 */
static void define_masked(cw_llvm_writer *out, const char *routine, const char *intrinsic,
                          cw_llvm_value data, cw_llvm_value pointer, unsigned alignment)
{
    const char *type = cw_llvm_type_name(out, data.type);
    const char *pointers = cw_llvm_type_name(out, pointer.type);
    const char *mask = cw_llvm_type_name(out, cw_llvm_integer(1, data.type.lanes));
    const char *result = data.name ? "void" : type;
    cw_text *text = &out->declarations;
    cw_text_format(text, "define internal %s @%s(%s %%at, i%u %%bits%s%s%s) noinline #0 {\n",
                   result, routine, pointers, data.type.lanes, data.name ? ", " : "",
                   data.name ? type : "", data.name ? " %data" : "");
    cw_text_format(text,
                   "  %%mask = bitcast i%u %%bits to %s\n  %%is_full = icmp eq i%u %%bits, -1\n"
                   "  br i1 %%is_full, label %%all, label %%some\n",
                   data.type.lanes, mask, data.type.lanes);
    for (int is_full = 0; is_full < 2; is_full++) {
        const char *lanes =
            is_full ? cw_llvm_constant(out, cw_llvm_integer(1, data.type.lanes), 1).name : "%mask";
        cw_text_format(text, is_full ? "all:\n" : "some:\n");
        if (data.name) {
            cw_text_format(text, "  call void @%s(%s %%data, %s %%at, i32 %u, %s %s)\n  ret void\n",
                           intrinsic, type, pointers, alignment, mask, lanes);
        } else {
            cw_text_format(text,
                           "  %%got%d = call %s @%s(%s %%at, i32 %u, %s %s, %s zeroinitializer)\n"
                           "  ret %s %%got%d\n",
                           is_full, type, intrinsic, pointers, alignment, mask, lanes, type, type,
                           is_full);
        }
    }
    cw_text_format(text, "}\n");
}

static cw_llvm_value call_outlined(const cw_access *self, const char *intrinsic, cw_llvm_value data,
                                   cw_llvm_value pointer, cw_llvm_value mask)
{
    cw_llvm_writer *out = self->out;
    const char *routine = cw_arena_format(out->arena, "cw%s", intrinsic + strlen("llvm"));
    void **defined = cw_map_slot(&out->declared, routine, strlen(routine));
    if (!*defined) {
        *defined = out;
        define_masked(out, routine, intrinsic, data, pointer, self->element_size);
    }
    /* The writer's own integers have a power of two of bits. */
    const char *name = cw_llvm_new_label(out);
    cw_llvm_line(out, "%%%s = bitcast %s to i%u", name, mask.text, mask.type.lanes);
    cw_llvm_value bits = {.text = cw_arena_format(out->arena, "i%u %%%s", mask.type.lanes, name)};
    return data.name
               ? cw_llvm_call(out, CW_LLVM_NO_TYPE, routine, CW_LLVM_ARGUMENTS(pointer, bits, data))
               : cw_llvm_call(out, data.type, routine, CW_LLVM_ARGUMENTS(pointer, bits));
}

cw_llvm_value cw_call_masked(const cw_access *self, const char *name, cw_llvm_type data,
                             cw_llvm_value pointer, cw_llvm_value mask, cw_llvm_value stored)
{
    cw_llvm_writer *out = self->out;
    name = cw_arena_format(out->arena, "llvm.masked.%s.%s.%s", name, cw_llvm_suffix(out, data),
                           cw_llvm_suffix(out, pointer.type));
    if (self->emitter->plan->options->is_wasm && *mask.name == '%') {
        return call_outlined(self, name, stored.name ? stored : (cw_llvm_value){.type = data},
                             pointer, mask);
    }
    cw_llvm_value alignment = cw_word(self->emitter, self->element_size);
    if (stored.name) {
        return cw_llvm_call(out, CW_LLVM_NO_TYPE, name,
                            CW_LLVM_ARGUMENTS(stored, pointer, alignment, mask));
    }
    return cw_llvm_call(
        out, data, name,
        CW_LLVM_ARGUMENTS(pointer, alignment, mask, cw_llvm_constant(out, data, 0)));
}
