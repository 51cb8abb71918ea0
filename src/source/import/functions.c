/* Signatures and calls. */
#include <string.h>

#include "source/import/importer.h"

enum { MAX_DEPTH = 200 }; /* of calls */

const char *cw_llvm_name(const cw_importer *self, LLVMValueRef value)
{
    size_t length = 0;
    const char *name = self->llvm.GetValueName2(value, &length);
    return length ? cw_arena_copy(self->arena, name, length) : "";
}

cw_location cw_llvm_location(const cw_importer *self, LLVMValueRef value)
{
    const cw_libllvm *llvm = &self->llvm;
    unsigned length = 0;
    const char *file = llvm->GetDebugLocFilename(value, &length);
    return (cw_location){length ? cw_arena_copy(self->arena, file, length) : NULL,
                         llvm->GetDebugLocLine(value), llvm->GetDebugLocColumn(value)};
}

static bool is_declaration(const cw_importer *self, LLVMValueRef instruction)
{
    return self->llvm.GetInstructionOpcode(instruction) == LLVMCall &&
           strcmp(cw_llvm_name(self, self->llvm.GetCalledValue(instruction)), "llvm.dbg.declare") ==
               0;
}

static LLVMValueRef declared_by(const cw_libllvm *llvm, LLVMValueRef declaration)
{
    return llvm->GetOperand(llvm->GetOperand(declaration, 0), 0);
}

/* Signatures */

static void read_signature(cw_importer *self, LLVMValueRef own, cw_source_function *function)
{
    const cw_libllvm *llvm = &self->llvm;
    LLVMValueRef node = llvm->MetadataAsValue(self->context, llvm->GetSubprogram(own));
    LLVMValueRef types =
        llvm->GetOperand(llvm->GetOperand(node, CW_FIELD_SIGNATURE), CW_FIELD_BASE);
    function->name = cw_debug_text(self, node, CW_FIELD_NAME);
    function->owner = cw_read_owner(self, node);
    function->location = cw_llvm_location(self, own);
    size_t length = strcspn(function->name, "<");
    function->is_constructor = function->owner && strcspn(function->owner, "<") == length &&
                               strncmp(function->owner, function->name, length) == 0;
    function->is_library = cw_is_in_library(self, node);
    /* The C interface gives the list of `void f()` as empty. */
    function->result =
        cw_read_debug_type(self, llvm->GetNumOperands(types) ? llvm->GetOperand(types, 0) : NULL);
    cw_pair_types(self, llvm->GetReturnType(llvm->GlobalGetValueType(own)), function->result);
    for (int i = 1; i < llvm->GetNumOperands(types); i++) {
        CW_PUSH(self->arena, function->parameters,
                cw_read_debug_type(self, llvm->GetOperand(types, (unsigned)i)));
    }
}

static void guess_signature(cw_importer *self, LLVMValueRef own, cw_source_function *function)
{
    const cw_libllvm *llvm = &self->llvm;
    function->name = cw_llvm_name(self, own);
    function->is_library = true;
    function->result = cw_guess_type(self, llvm->GetReturnType(llvm->GlobalGetValueType(own)));
    for (unsigned i = 0; i < llvm->CountParams(own); i++) {
        CW_PUSH(self->arena, function->parameters,
                cw_guess_type(self, llvm->TypeOf(llvm->GetParam(own, i))));
    }
}

/* Bodies */

static void find_declarations(cw_body *self, LLVMValueRef own)
{
    const cw_libllvm *llvm = &self->file->llvm;
    for (LLVMBasicBlockRef block = llvm->GetFirstBasicBlock(own); block;
         block = llvm->GetNextBasicBlock(block)) {
        for (LLVMValueRef each = llvm->GetFirstInstruction(block); each;
             each = llvm->GetNextInstruction(each)) {
            if (is_declaration(self->file, each)) {
                cw_remember(&self->declarations, declared_by(llvm, each),
                            llvm->GetOperand(each, 1));
            }
        }
    }
}

/* clang stores a scalar argument itself, but passes a structure as the address of a copy. */
static void import_argument(cw_body *self, LLVMValueRef own, uint32_t number)
{
    const cw_source_type *type = self->function->parameters.items[number];
    cw_value *value = cw_add_typed(self, CW_OP_ARGUMENT, type, NULL, NULL);
    value->attributes.immediate = number;
    if (cw_is_aggregate(type)) {
        cw_value *frame = cw_add_typed(
            self, CW_OP_FRAME, cw_pointer_type(self->file->result, type, false), NULL, NULL);
        cw_note_of(self->function, frame)->name =
            cw_debug_text(self->file, cw_recall(&self->declarations, own), CW_FIELD_VARIABLE_NAME);
        cw_store_whole(self, frame, value);
        value = frame;
    }
    cw_remember(&self->known, own, value);
}

static void import_body(cw_importer *file, LLVMValueRef own, cw_source_function *function)
{
    function->code = cw_add_function(file->program, function->name);
    cw_body self = {file,
                    function,
                    {cw_entry_of(function->code), .location = function->location},
                    .known.arena = file->arena,
                    .declarations.arena = file->arena};
    if (function->result->kind == CW_KIND_OTHER) {
        cw_refuse_import(&self, function->result->name);
    } else if (function->parameters.count != file->llvm.CountParams(own)) {
        cw_refuse_import(&self, "hidden or variable arguments");
    }
    find_declarations(&self, own);
    for (uint32_t i = 0; i < function->parameters.count && !function->refusal; i++) {
        import_argument(&self, file->llvm.GetParam(own, i), i);
    }
    cw_import_blocks(&self, own);
    if (!function->refusal) {
        CW_PUSH(file->arena, file->result->functions, function);
    }
}

static cw_source_function *declare(cw_importer *self, LLVMValueRef own)
{
    cw_source_function *function = cw_recall(&self->known, own);
    if (!function) {
        function = CW_NEW(self->arena, cw_source_function);
        (self->llvm.GetSubprogram(own) ? read_signature : guess_signature)(self, own, function);
        cw_remember(&self->known, own, function);
    }
    return function;
}

cw_source_function *cw_import_function(cw_importer *self, LLVMValueRef own)
{
    cw_source_function *function = declare(self, own);
    if (!function->code) {
        CW_PUSH(self->arena, self->open, function);
        import_body(self, own, function);
        self->open.count--;
    }
    return function;
}

/* Calls */

/* threadIdx.x and its like are calls of methods. */
static bool find_special(const cw_source_function *callee, cw_special *special)
{
    static const char *const owners[] = {"__cuda_builtin_threadIdx_t", "__cuda_builtin_blockIdx_t",
                                         "__cuda_builtin_blockDim_t", "__cuda_builtin_gridDim_t"};
    static const char stem[] = "__fetch_builtin_";
    for (unsigned i = 0; i < CW_COUNT_OF(owners) && callee->owner; i++) {
        if (strcmp(callee->owner, owners[i]) == 0 &&
            strncmp(callee->name, stem, strlen(stem)) == 0) {
            *special = CW_SPECIAL_THREAD_X + (3 * i) + (callee->name[strlen(stem)] - 'x');
            return true;
        }
    }
    return false;
}

static bool is_named(const cw_source_function *callee, const char *name, const char *intrinsic)
{
    return callee->is_library && (strcmp(callee->name, name) == 0 ||
                                  strncmp(callee->name, intrinsic, strlen(intrinsic)) == 0);
}

/* A library's function is the cause of its own refusal, as far as the user can tell. */
static void import_callee(cw_body *self, LLVMValueRef own, const cw_source_function *callee)
{
    cw_importer *file = self->file;
    CW_EACH (caller, file->open) {
        if (*caller == callee || file->open.count == MAX_DEPTH) {
            cw_refuse_import(self, "recursion");
            return;
        }
    }
    if (!file->llvm.GetSubprogram(own) ||
        (cw_import_function(file, own)->refusal && callee->is_library)) {
        cw_refuse_import(self, callee->name);
    } else if (callee->refusal) {
        self->function->refusal = callee->refusal;
    }
}

static cw_value *add_call(cw_body *self, LLVMValueRef call, cw_source_function *callee)
{
    cw_value_list arguments = {0};
    CW_EACH (type, callee->parameters) {
        cw_value *argument = cw_import_operand(self, call, arguments.count);
        CW_PUSH(self->file->arena, arguments,
                cw_is_aggregate(*type) ? cw_load_whole(self, cw_point_at(self, argument, *type))
                                       : cw_fit(self, argument, *type));
    }
    cw_value *result = cw_build_typed(self->function, &self->builder, CW_OP_CALL, callee->result,
                                      arguments.count, arguments.items);
    cw_note_of(self->function, result)->callee = callee;
    return result;
}

cw_value *cw_import_call(cw_body *self, LLVMValueRef call)
{
    cw_importer *file = self->file;
    const cw_libllvm *llvm = &file->llvm;
    LLVMValueRef own = llvm->GetCalledValue(call);
    if (is_declaration(file, call)) {
        return cw_import_value(self, declared_by(llvm, call));
    }
    if (llvm->GetValueKind(own) != LLVMFunctionValueKind) {
        bool is_assembly = llvm->GetValueKind(own) == LLVMInlineAsmValueKind;
        return cw_refuse_import(self, is_assembly ? "inline PTX" : "a function pointer");
    }
    if (strcmp(cw_llvm_name(file, own), "llvm.dbg.label") == 0) {
        return NULL;
    }
    cw_source_function *callee = declare(file, own);
    cw_special special = 0;
    if (find_special(callee, &special)) {
        const cw_source_type *word =
            cw_scalar_type(file->result, CW_KIND_UNSIGNED, sizeof(uint32_t));
        cw_value *value = cw_add_typed(self, CW_OP_SPECIAL, word, NULL, NULL);
        value->attributes.immediate = special;
        return value;
    }
    bool is_fill = is_named(callee, "memset", "llvm.memset.");
    if (is_fill || is_named(callee, "memcpy", "llvm.memcpy.")) {
        return cw_import_copy(self, call, is_fill);
    }
    if (callee->parameters.count != llvm->GetNumArgOperands(call)) {
        return cw_refuse_import(self, "hidden or variable arguments");
    }
    if (!callee->is_library || !file->request->has_routine(callee)) {
        import_callee(self, own, callee);
    }
    return self->function->refusal ? NULL : add_call(self, call, callee);
}
