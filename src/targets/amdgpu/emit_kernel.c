/* A kernel's function: one LLVM thread for each of ours. LLVM turns the registers back into values.
 */
#include <inttypes.h>

#include "targets/amdgpu/emitter.h"

enum { MAX_THREADS = 1024, HEAP_SIZE = 8 << 20 /* CUDA's default */ };

static cw_llvm_value workspace(cw_amd_emitter *self)
{
    if (self->module->options.is_hosted) {
        return cw_amd_hosted_word(self, offsetof(cw_hosted_launch, workspace));
    }
    /* The grid's barrier is left ready for the next launch, so one for each kernel will do. */
    cw_llvm_writer *out = self->out;
    if (!self->workspace) {
        self->workspace = cw_amd_new_symbol(self->module, self->function->name, ".workspace");
        cw_text_format(&out->declarations, "%s = internal addrspace(1) global i64 0, align 8\n",
                       self->workspace);
    }
    return cw_amd_symbol_address(out, self->workspace);
}

static cw_llvm_value emit_special(cw_amd_emitter *self, cw_special special)
{
    cw_llvm_writer *out = self->out;
    if (special == CW_SPECIAL_WORKSPACE_HIGH || special == CW_SPECIAL_WORKSPACE_LOW) {
        unsigned shift = special == CW_SPECIAL_WORKSPACE_HIGH ? 32 : 0;
        return cw_llvm_resize(out, cw_llvm_binary_constant(out, "lshr", workspace(self), shift), 32,
                              false);
    }
    if (special == CW_SPECIAL_LAUNCH_NUMBER && self->module->options.is_hosted) {
        return cw_llvm_resize(out, cw_amd_hosted_word(self, offsetof(cw_hosted_launch, number)), 32,
                              false);
    }
    cw_llvm_value value = cw_llvm_call(out, CW_LLVM_I32, "cw_special_register",
                                       CW_LLVM_ARGUMENTS(cw_amd_word(self, special)));
    uint32_t fixed = self->reserved_size + self->function->program->shared_size;
    return special == CW_SPECIAL_DYNAMIC_SHARED_SIZE
               ? cw_llvm_binary_constant(out, "sub", value, fixed)
               : value;
}

/* Ends the LLVM block. `fault` has an assertion's arguments, or no sources. */
static void emit_fault(cw_amd_emitter *self, const cw_instruction *fault, uint64_t cause)
{
    cw_llvm_writer *out = self->out;
    if (self->module->options.is_hosted) {
        cw_llvm_value report = cw_amd_hosted_word(self, offsetof(cw_hosted_launch, report));
        cw_llvm_value arguments[2 + CW_MAX_SERVICE_ARGUMENTS] = {
            cw_llvm_cast(out, "inttoptr", report, CW_LLVM_PTR), cw_amd_word(self, cause)};
        for (uint32_t i = 0; i < CW_MAX_SERVICE_ARGUMENTS; i++) {
            arguments[2 + i] = i < fault->sources.count ? cw_amd_source(self, fault, i)
                                                        : cw_llvm_constant(out, CW_LLVM_I64, 0);
        }
        cw_llvm_call(out, CW_LLVM_NO_TYPE, "cw_report_fault", CW_COUNT_OF(arguments), arguments);
    } else {
        cw_llvm_call(out, CW_LLVM_NO_TYPE, "llvm.trap", 0, NULL);
    }
    cw_amd_emit_exit(self);
}

static cw_llvm_value emit_heap_service(cw_amd_emitter *self, const cw_instruction *request)
{
    cw_llvm_writer *out = self->out;
    cw_amdgpu_module *module = self->module;
    bool is_hosted = module->options.is_hosted;
    if (!is_hosted && !module->heap) {
        const char *symbol = cw_amd_new_symbol(module, "crosswarp", ".heap");
        module->heap = cw_arena_format(module->names.arena, "%s", symbol);
        cw_text_format(&out->declarations,
                       "%s = internal addrspace(1) global [%d x i8] zeroinitializer, align 16\n",
                       symbol, HEAP_SIZE);
    }
    cw_llvm_value heap = is_hosted ? cw_amd_hosted_word(self, offsetof(cw_hosted_launch, heap))
                                   : cw_amd_symbol_address(out, module->heap);
    cw_llvm_value size = is_hosted ? cw_amd_hosted_word(self, offsetof(cw_hosted_launch, heap_size))
                                   : cw_llvm_constant(out, CW_LLVM_I64, HEAP_SIZE);
    return cw_llvm_call(out, CW_LLVM_I64, "cw_use_heap",
                        CW_LLVM_ARGUMENTS(heap, size,
                                          cw_amd_word(self, request->attributes.immediate),
                                          cw_amd_source(self, request, 0)));
}

static cw_llvm_value emit_service(cw_amd_emitter *self, const cw_instruction *request)
{
    if (request->attributes.immediate == CW_SERVICE_PRINTF) {
        return cw_llvm_call(
            self->out, CW_LLVM_I64, "cw_printf",
            CW_LLVM_ARGUMENTS(cw_amd_source(self, request, 0), cw_amd_source(self, request, 1)));
    }
    if (request->attributes.immediate != CW_SERVICE_ASSERT) {
        return emit_heap_service(self, request);
    }
    emit_fault(self, request, CW_FAULT_ASSERTION);
    cw_llvm_begin(self->out, cw_llvm_new_label(self->out));
    return cw_llvm_constant(self->out, CW_LLVM_I64, 0);
}

static cw_llvm_value emit_arithmetic(cw_amd_emitter *self, const cw_instruction *instruction)
{
    cw_llvm_value sources[4];
    for (uint32_t i = 0; i < instruction->sources.count; i++) {
        sources[i] = cw_amd_source(self, instruction, i);
    }
    uint64_t signs = instruction->attributes.immediate;
    if (instruction->op == CW_OP_DOT4 &&
        (signs == 0 || signs == (CW_DOT_FIRST_SIGNED | CW_DOT_SECOND_SIGNED))) {
        sources[3] = cw_llvm_constant(self->out, cw_llvm_integer(1, 0), false); /* it wraps */
        return cw_llvm_call(self->out, CW_LLVM_I32,
                            signs ? "llvm.amdgcn.sdot4" : "llvm.amdgcn.udot4", 4, sources);
    }
    return cw_llvm_arithmetic(self->out, instruction, sources);
}

static cw_llvm_value emit_value(cw_amd_emitter *self, const cw_instruction *instruction)
{
    enum { TICK_NANOSECONDS = 10 };
    cw_llvm_writer *out = self->out;
    cw_llvm_type type = cw_llvm_type_of(instruction->type, 0);
    uint64_t immediate = instruction->attributes.immediate;
    switch (instruction->op) {
    case CW_OP_CONSTANT: return cw_llvm_constant(out, type, immediate);
    case CW_OP_UNDEFINED: return cw_llvm_constant(out, type, 0);
    case CW_OP_GET:
        return cw_llvm_define(out, type, "load %s, ptr addrspace(5) %%r%" PRIu64,
                              cw_llvm_type_name(out, type), immediate);
    case CW_OP_SPECIAL: return emit_special(self, (cw_special)immediate);
    case CW_OP_CLOCK:
        return cw_llvm_binary_constant(out, "mul",
                                       cw_llvm_call(out, type, "llvm.readsteadycounter", 0, NULL),
                                       TICK_NANOSECONDS);
    case CW_OP_VARIABLE: return cw_amd_emit_variable(self, instruction);
    case CW_OP_TO_GENERIC:
    case CW_OP_FROM_GENERIC:
    case CW_OP_IN_SPACE: return cw_amd_emit_space(self, instruction);
    case CW_OP_COMPONENT:
        return cw_llvm_extract(out, cw_amd_source(self, instruction, 0), (unsigned)immediate);
    case CW_OP_ACTIVE_LANES: return cw_llvm_call(out, type, "cw_active_lanes", 0, NULL);
    case CW_OP_SERVICE: return emit_service(self, instruction);
    default: break;
    }
    if (cw_is_access(instruction)) {
        return cw_amd_emit_access(self, instruction);
    }
    return cw_is_wait(instruction->op) ? cw_amd_emit_wait(self, instruction)
                                       : emit_arithmetic(self, instruction);
}

static cw_llvm_label label_of(const cw_amd_emitter *self, const cw_block *block)
{
    return cw_arena_format(self->out->arena, "b%u", block->id);
}

static void emit_instruction(cw_amd_emitter *self, const cw_instruction *instruction)
{
    cw_llvm_writer *out = self->out;
    cw_block *const *successors = instruction->block->successors.items;
    uint64_t immediate = instruction->attributes.immediate;
    switch (instruction->op) {
    case CW_OP_SET:
        cw_llvm_line(out, "store %s, ptr addrspace(5) %%r%" PRIu64,
                     cw_amd_source(self, instruction, 0).text, immediate);
        break;
    case CW_OP_FENCE: cw_amd_emit_fence(self, instruction); break;
    case CW_OP_JUMP: cw_llvm_jump(out, label_of(self, successors[0])); break;
    case CW_OP_BRANCH:
        cw_llvm_branch(out, cw_amd_source(self, instruction, 0), label_of(self, successors[0]),
                       label_of(self, successors[1]));
        break;
    case CW_OP_RETURN:
    case CW_OP_EXIT: cw_amd_emit_exit(self); break;
    case CW_OP_TRAP: emit_fault(self, instruction, CW_FAULT_TRAP + immediate); break;
    default: self->values[instruction->id] = emit_value(self, instruction);
    }
}

/* The kernel reads these through the segment's address. They give a loader the layout. */
static const char *parameter_list(const cw_amd_emitter *self)
{
    static const char format[] = "%sptr addrspace(4) byref([%" PRIu64 " x i8]) align %u";
    const cw_program *program = self->function->program;
    cw_text list = {.arena = self->out->arena};
    uint64_t hosted_size = sizeof(cw_hosted_launch);
    CW_EACH (variable, program->variables) {
        if (variable->space == CW_SPACE_PARAMETER) {
            cw_text_format(&list, format, list.length ? ", " : "", variable->size,
                           variable->alignment);
        }
        hosted_size += cw_is_module_variable(variable) ? sizeof(uint64_t) : 0;
    }
    if (self->module->options.is_hosted) {
        cw_text_format(&list, format, list.length ? ", " : "", hosted_size, 8U);
    }
    return cw_text_string(&list);
}

void cw_amd_emit_kernel(cw_amd_emitter *self)
{
    cw_llvm_writer *out = self->out;
    const cw_function *function = self->function;
    cw_text_format(
        &out->code,
        "define protected amdgpu_kernel void %s(%s) convergent nounwind "
        "\"amdgpu-flat-work-group-size\"=\"1,%u\" \"uniform-work-group-size\"=\"true\"%s {\n",
        cw_amd_new_symbol(self->module, function->name, ""), parameter_list(self),
        self->max_threads ? CW_MIN(self->max_threads, MAX_THREADS) : MAX_THREADS,
        self->module->options.fast_math ? " \"amdgpu-unsafe-fp-atomics\"=\"true\"" : "");
    cw_llvm_begin(out, "entry");
    for (uint32_t i = 0; i < function->registers.count; i++) {
        cw_llvm_line(out, "%%r%u = alloca %s, addrspace(5)", i,
                     cw_llvm_type_name(out, cw_llvm_type_of(function->registers.items[i], 0)));
    }
    cw_amd_emit_windows(self);
    cw_amd_emit_start(self);
    CW_EACH (block, function->blocks) {
        cw_llvm_begin(out, label_of(self, *block));
        CW_EACH_INSTRUCTION (instruction, *block) {
            emit_instruction(self, instruction);
        }
    }
    cw_amd_emit_meeting_place(self);
    cw_text_format(&out->code, "}\n");
}
