/* Addresses, accesses and fences. A generic address is one of AMD's flat ones. */
#include "targets/amdgpu/emitter.h"

enum { WINDOW_ALIGNMENT = 16 };

static const char *const scopes[] = {
    [CW_SCOPE_DEVICE] = "syncscope(\"agent\")",
    [CW_SCOPE_BLOCK] = "syncscope(\"workgroup\")",
    [CW_SCOPE_SYSTEM] = "",
};

static const char *const orders[] = {
    [CW_ORDER_WEAK] = "monotonic",     [CW_ORDER_VOLATILE] = "monotonic",
    [CW_ORDER_RELAXED] = "monotonic",  [CW_ORDER_ACQUIRE] = "acquire",
    [CW_ORDER_RELEASE] = "release",    [CW_ORDER_ACQUIRE_RELEASE] = "acq_rel",
    [CW_ORDER_SEQUENTIAL] = "seq_cst",
};

static const char *const combinations[] = {
    [CW_COMBINE_ADD] = "add",
    [CW_COMBINE_MIN_S] = "min",
    [CW_COMBINE_MIN_U] = "umin",
    [CW_COMBINE_MAX_S] = "max",
    [CW_COMBINE_MAX_U] = "umax",
    [CW_COMBINE_AND] = "and",
    [CW_COMBINE_OR] = "or",
    [CW_COMBINE_XOR] = "xor",
    [CW_COMBINE_EXCHANGE] = "xchg",
    [CW_COMBINE_INCREMENT] = "uinc_wrap",
    [CW_COMBINE_DECREMENT] = "udec_wrap",
};

/* Addresses */

static cw_llvm_value advance(cw_amd_emitter *self, cw_llvm_value pointer, cw_llvm_value bytes)
{
    return cw_llvm_define(self->out, pointer.type, "getelementptr i8, %s, %s", pointer.text,
                          bytes.text);
}

cw_llvm_value cw_amd_to_flat(cw_amd_emitter *self, cw_llvm_value pointer)
{
    return cw_llvm_cast(self->out, "addrspacecast", pointer, CW_LLVM_PTR);
}

/*
 * A kernel has one array, so the dynamic part starts where that ends. Its linkage keeps LLVM from
 * splitting it up, or taking an access beyond it for a mistake.
 */
static cw_llvm_value declare_shared_memory(cw_amd_emitter *self)
{
    cw_llvm_writer *out = self->out;
    const char *symbol = cw_amd_new_symbol(self->module, self->function->name, ".shared");
    uint32_t size = self->reserved_size + self->function->program->shared_size;
    cw_text_format(&out->declarations, "%s = %s hidden addrspace(3) global [%u x i8]%s, align %u\n",
                   symbol, size ? "linkonce" : "external", size, size ? " undef" : "",
                   WINDOW_ALIGNMENT);
    return cw_llvm_named(out, cw_llvm_pointer(CW_AMD_SHARED), symbol);
}

void cw_amd_emit_windows(cw_amd_emitter *self)
{
    cw_llvm_writer *out = self->out;
    self->windows[CW_SPACE_LOCAL] = cw_llvm_define(out, cw_llvm_pointer(CW_AMD_PRIVATE),
                                                   "alloca [%u x i8], align %u, addrspace(5)",
                                                   self->local_size, WINDOW_ALIGNMENT);
    self->windows[CW_SPACE_PARAMETER] = cw_llvm_call(out, cw_llvm_pointer(CW_AMD_CONSTANT),
                                                     "llvm.amdgcn.kernarg.segment.ptr", 0, NULL);
    cw_llvm_value shared = declare_shared_memory(self);
    self->barriers = cw_amd_to_flat(self, shared);
    self->windows[CW_SPACE_SHARED] = advance(self, shared, cw_amd_word(self, self->reserved_size));
}

static cw_llvm_value pointer_to(cw_amd_emitter *self, cw_space space, cw_llvm_value address)
{
    static const uint8_t own_spaces[] = {[CW_SPACE_GENERIC] = CW_AMD_FLAT,
                                         [CW_SPACE_GLOBAL] = CW_AMD_GLOBAL,
                                         [CW_SPACE_CONSTANT] = CW_AMD_CONSTANT};
    return space >= CW_SPACE_SHARED
               ? advance(self, self->windows[space], address)
               : cw_llvm_cast(self->out, "inttoptr", address, cw_llvm_pointer(own_spaces[space]));
}

cw_llvm_value cw_amd_hosted_word(cw_amd_emitter *self, size_t offset)
{
    cw_llvm_value place =
        cw_amd_word(self, cw_hosted_launch_offset(self->function->program) + offset);
    return cw_llvm_define(self->out, CW_LLVM_I64, "load i64, %s",
                          pointer_to(self, CW_SPACE_PARAMETER, place).text);
}

cw_llvm_value cw_amd_emit_variable(cw_amd_emitter *self, const cw_instruction *instruction)
{
    const cw_variable *variables = self->function->program->variables.items;
    const cw_variable *variable = &variables[instruction->attributes.immediate];
    if (!cw_is_module_variable(variable)) {
        return cw_amd_word(self, variable->place);
    }
    if (!self->module->options.is_hosted) {
        return cw_amd_symbol_address(self->out, self->module->variables[variable->place]);
    }
    size_t offset = offsetof(cw_hosted_launch, variables);
    for (const cw_variable *earlier = variables; earlier < variable; earlier++) {
        offset += cw_is_module_variable(earlier) ? sizeof(uint64_t) : 0;
    }
    return cw_amd_hosted_word(self, offset);
}

static cw_llvm_value generic_address(cw_amd_emitter *self, cw_llvm_value pointer)
{
    return cw_llvm_cast(self->out, "ptrtoint", cw_amd_to_flat(self, pointer), CW_LLVM_I64);
}

static cw_llvm_value offset_in(cw_amd_emitter *self, cw_space space, cw_llvm_value address)
{
    return cw_llvm_binary(self->out, "sub", address, generic_address(self, self->windows[space]));
}

static cw_llvm_value is_in_space(cw_amd_emitter *self, cw_space space, cw_llvm_value address)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_type truth = cw_llvm_integer(1, 0);
    if (space == CW_SPACE_PARAMETER) {
        return cw_llvm_compare_constant(out, "ult", offset_in(self, space, address),
                                        self->function->program->parameter_size);
    }
    if (space == CW_SPACE_CONSTANT) {
        return cw_llvm_constant(out, truth, false); /* constants lie among the global variables */
    }
    cw_llvm_value pointer = pointer_to(self, CW_SPACE_GENERIC, address);
    cw_llvm_value is_shared = cw_llvm_call(out, truth, "llvm.amdgcn.is.shared", 1, &pointer);
    cw_llvm_value is_local = cw_llvm_call(out, truth, "llvm.amdgcn.is.private", 1, &pointer);
    if (space == CW_SPACE_GLOBAL) {
        return cw_llvm_compare_constant(out, "eq", cw_llvm_binary(out, "or", is_shared, is_local),
                                        0);
    }
    return space == CW_SPACE_SHARED ? is_shared : is_local;
}

cw_llvm_value cw_amd_emit_space(cw_amd_emitter *self, const cw_instruction *instruction)
{
    cw_space space = instruction->attributes.space;
    cw_llvm_value address = cw_amd_source(self, instruction, 0);
    switch (instruction->op) {
    case CW_OP_TO_GENERIC: return generic_address(self, pointer_to(self, space, address));
    case CW_OP_FROM_GENERIC:
        return cw_llvm_resize(self->out, offset_in(self, space, address), 32, false);
    default: return is_in_space(self, space, address);
    }
}

/* Accesses */

/* Emits the part of an order that `side` names, which is acquire or release. */
static void fence_side(cw_amd_emitter *self, cw_attributes attributes, cw_order side)
{
    if (attributes.order == side || attributes.order >= CW_ORDER_ACQUIRE_RELEASE) {
        cw_llvm_line(self->out, "fence %s %s", scopes[attributes.scope],
                     orders[attributes.order == CW_ORDER_SEQUENTIAL ? attributes.order : side]);
    }
}

void cw_amd_emit_fence(cw_amd_emitter *self, const cw_instruction *fence)
{
    if (fence->attributes.order >= CW_ORDER_ACQUIRE) {
        cw_llvm_line(self->out, "fence %s %s", scopes[fence->attributes.scope],
                     orders[fence->attributes.order]);
    }
}

static cw_llvm_value gather_stored(cw_amd_emitter *self, const cw_instruction *store,
                                   cw_llvm_type type)
{
    if (!type.lanes) {
        return cw_amd_source(self, store, 1);
    }
    cw_llvm_value vector = cw_llvm_named(self->out, type, "poison");
    for (unsigned lane = 0; lane < type.lanes; lane++) {
        vector = cw_llvm_define(self->out, type, "insertelement %s, %s, i32 %u", vector.text,
                                cw_amd_source(self, store, 1 + lane).text, lane);
    }
    return vector;
}

/* LLVM has no atomic vectors. A volatile access is one instruction too, and passes the caches. */
static cw_llvm_value move(cw_amd_emitter *self, const cw_instruction *access, cw_llvm_value pointer)
{
    cw_llvm_writer *out = self->out;
    uint32_t count = cw_access_components(access);
    cw_llvm_type type = cw_llvm_type_of(cw_access_type(access), count > 1 ? count : 0);
    const char *kind = access->attributes.order == CW_ORDER_WEAK ? "" : " volatile";
    const char *order = "";
    if (*kind && count == 1 && access->attributes.space <= CW_SPACE_SHARED) {
        kind = " atomic volatile";
        cw_scope scope = access->attributes.order == CW_ORDER_VOLATILE ? CW_SCOPE_SYSTEM
                                                                       : access->attributes.scope;
        order = cw_arena_format(out->arena, " %s monotonic", scopes[scope]);
    }
    if (access->op == CW_OP_LOAD) {
        return cw_llvm_define(out, type, "load%s %s, %s%s, align %u", kind,
                              cw_llvm_type_name(out, type), pointer.text, order,
                              cw_access_size(access));
    }
    return cw_llvm_define(out, CW_LLVM_NO_TYPE, "store%s %s, %s%s, align %u", kind,
                          gather_stored(self, access, type).text, pointer.text, order,
                          cw_access_size(access));
}

static cw_llvm_value modify(cw_amd_emitter *self, const cw_instruction *access,
                            cw_llvm_value pointer)
{
    cw_llvm_writer *out = self->out;
    cw_attributes attributes = access->attributes;
    cw_llvm_value value = cw_amd_source(self, access, 1);
    if (access->op == CW_OP_COMPARE_SWAP) {
        cw_llvm_value pair = cw_llvm_define(
            out, value.type, "cmpxchg %s, %s, %s %s monotonic monotonic", pointer.text, value.text,
            cw_amd_source(self, access, 2).text, scopes[attributes.scope]);
        return cw_llvm_define(out, value.type, "extractvalue {%s, i1} %s, 0",
                              cw_llvm_type_name(out, value.type), pair.name);
    }
    bool adds_floats = cw_type_is_float(access->type) && attributes.combine == CW_COMBINE_ADD;
    if (adds_floats && access->type == CW_F32 && attributes.space != CW_SPACE_SHARED &&
        !self->module->options.fast_math) {
        return cw_llvm_call(out, value.type, "cw_atomic_add",
                            CW_LLVM_ARGUMENTS(cw_amd_to_flat(self, pointer), value));
    }
    return cw_llvm_define(out, value.type, "atomicrmw %s %s, %s %s monotonic",
                          adds_floats ? "fadd" : combinations[attributes.combine], pointer.text,
                          value.text, scopes[attributes.scope]);
}

cw_llvm_value cw_amd_emit_access(cw_amd_emitter *self, const cw_instruction *access)
{
    cw_llvm_value pointer =
        pointer_to(self, access->attributes.space, cw_amd_source(self, access, 0));
    fence_side(self, access->attributes, CW_ORDER_RELEASE);
    cw_llvm_value result = access->op == CW_OP_LOAD || access->op == CW_OP_STORE
                               ? move(self, access, pointer)
                               : modify(self, access, pointer);
    fence_side(self, access->attributes, CW_ORDER_ACQUIRE);
    return result;
}
