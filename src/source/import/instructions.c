#include "source/import/importer.h"

cw_value *cw_refuse_import(cw_body *self, const char *what)
{
    cw_imported *all = self->file->result;
    if (!self->function->refusal) {
        cw_diagnostic *refusal = CW_NEW(all->arena, cw_diagnostic);
        cw_fail(refusal, CW_UNSUPPORTED, self->builder.location, "it uses %s", what);
        self->function->refusal = refusal;
    }
    const cw_source_type *byte = cw_scalar_type(all, CW_KIND_UNSIGNED, 1);
    return cw_build_typed(self->function, &self->builder, CW_OP_UNDEFINED,
                          cw_pointer_type(all, byte, false), 0, NULL);
}

cw_value *cw_add_typed(cw_body *self, cw_op op, const cw_source_type *type, cw_value *first,
                       cw_value *second)
{
    return type->kind == CW_KIND_OTHER
               ? cw_refuse_import(self, type->name)
               : cw_build_typed(self->function, &self->builder, op, type,
                                (first != NULL) + (second != NULL), (cw_value *[]){first, second});
}

static const cw_source_type *guess_result(const cw_body *self, LLVMValueRef value)
{
    return cw_guess_type(self->file, self->file->llvm.TypeOf(value));
}

static cw_value *import_load(cw_body *self, LLVMValueRef load)
{
    return cw_load_whole(self, cw_point_at_own(self, cw_import_operand(self, load, 0),
                                               self->file->llvm.TypeOf(load)));
}

/* clang stores a structure that a call returns member by member. The first stands for them all. */
static cw_value *import_store(cw_body *self, LLVMValueRef store)
{
    const cw_libllvm *llvm = &self->file->llvm;
    LLVMValueRef value = llvm->GetOperand(store, 0);
    LLVMValueRef address = llvm->GetOperand(store, 1);
    if (llvm->GetInstructionOpcode(value) == LLVMExtractValue) {
        if (llvm->GetInstructionOpcode(address) != LLVMGetElementPtr) {
            return cw_refuse_import(self, "a part of a result");
        }
        if (*llvm->GetIndices(value) != 0) {
            return NULL;
        }
        value = llvm->GetOperand(value, 0);
        address = llvm->GetOperand(address, 0);
    }
    cw_value *stored = cw_import_value(self, value);
    cw_value *place = cw_import_value(self, address);
    const cw_source_type *type = cw_type_of(self, stored);
    place = cw_is_aggregate(type) ? cw_point_at(self, place, type)
                                  : cw_point_at_own(self, place, llvm->TypeOf(value));
    return cw_store_whole(self, place, stored);
}

static bool takes_part_of_result(const cw_libllvm *llvm, LLVMValueRef address)
{
    LLVMUseRef use = llvm->GetFirstUse(address);
    return use && llvm->GetValueKind(address) == LLVMInstructionValueKind &&
           llvm->GetInstructionOpcode(llvm->GetUser(use)) == LLVMStore &&
           llvm->GetInstructionOpcode(llvm->GetOperand(llvm->GetUser(use), 0)) == LLVMExtractValue;
}

static cw_value *import_access(cw_body *self, LLVMValueRef instruction, bool is_load)
{
    const cw_libllvm *llvm = &self->file->llvm;
    if (llvm->GetOrdering(instruction) != LLVMAtomicOrderingNotAtomic) {
        return cw_refuse_import(self, "an atomic load or store");
    }
    cw_value *access = (is_load ? import_load : import_store)(self, instruction);
    if (access && llvm->GetVolatile(instruction)) {
        access->attributes.order = CW_ORDER_VOLATILE;
    }
    return access;
}

typedef struct {
    cw_op op;
    bool is_swapped;
} comparison;

static comparison find_comparison(const cw_libllvm *llvm, LLVMValueRef instruction)
{
    static const comparison of_floats[LLVMRealPredicateTrue + 1] = {
        [LLVMRealOEQ] = {CW_OP_FEQ, false}, [LLVMRealUNE] = {CW_OP_FNE, false},
        [LLVMRealOLT] = {CW_OP_FLT, false}, [LLVMRealOGT] = {CW_OP_FLT, true},
        [LLVMRealOLE] = {CW_OP_FLE, false}, [LLVMRealOGE] = {CW_OP_FLE, true}};
    static const comparison of_integers[] = {
        [LLVMIntEQ] = {CW_OP_EQ, false},    [LLVMIntNE] = {CW_OP_NE, false},
        [LLVMIntULT] = {CW_OP_LT_U, false}, [LLVMIntUGT] = {CW_OP_LT_U, true},
        [LLVMIntULE] = {CW_OP_LE_U, false}, [LLVMIntUGE] = {CW_OP_LE_U, true},
        [LLVMIntSLT] = {CW_OP_LT_S, false}, [LLVMIntSGT] = {CW_OP_LT_S, true},
        [LLVMIntSLE] = {CW_OP_LE_S, false}, [LLVMIntSGE] = {CW_OP_LE_S, true}};
    return llvm->GetInstructionOpcode(instruction) == LLVMFCmp
               ? of_floats[llvm->GetFCmpPredicate(instruction)]
               : of_integers[llvm->GetICmpPredicate(instruction)];
}

static cw_value *import_comparison(cw_body *self, LLVMValueRef instruction)
{
    comparison found = find_comparison(&self->file->llvm, instruction);
    if (found.op == CW_OP_CONSTANT) {
        return cw_refuse_import(self, "an unordered comparison");
    }
    cw_value *first = cw_import_operand(self, instruction, found.is_swapped);
    cw_value *second = cw_import_operand(self, instruction, !found.is_swapped);
    cw_value *result = cw_add_typed(self, found.op, guess_result(self, instruction), first, second);
    cw_note_of(self->function, result)->is_swapped = found.is_swapped;
    return result;
}

static cw_value *import_select(cw_body *self, LLVMValueRef select)
{
    cw_value *sources[3];
    for (unsigned i = 0; i < CW_COUNT_OF(sources); i++) {
        sources[i] = cw_import_operand(self, select, i);
    }
    const cw_source_type *type = cw_type_of(self, sources[1 + cw_is_constant(sources[1])]);
    sources[1] = cw_fit(self, sources[1], type);
    sources[2] = cw_fit(self, sources[2], type);
    return cw_build_typed(self->function, &self->builder, CW_OP_SELECT, type, 3, sources);
}

/* blocks.c adds the sources. The type is that of one that has more than a guess. */
static cw_value *import_phi(cw_body *self, LLVMValueRef phi)
{
    const cw_libllvm *llvm = &self->file->llvm;
    const cw_source_type *type = guess_result(self, phi);
    bool is_const = false;
    for (unsigned i = llvm->CountIncoming(phi); i-- > 0;) {
        const cw_value *source = cw_recall(&self->known, llvm->GetIncomingValue(phi, i));
        if (source && (source->op == CW_OP_LOAD || type->kind == CW_KIND_POINTER)) {
            type = cw_type_of(self, source);
            is_const |= type->is_const;
        }
    }
    type = is_const ? cw_pointer_type(self->file->result, type->element, true) : type;
    return cw_add_typed(self, CW_OP_PHI, type, NULL, NULL);
}

static cw_value *import_arithmetic(cw_body *self, LLVMValueRef instruction, LLVMOpcode opcode)
{
    static const cw_op ops[] = {
        [LLVMAdd] = CW_OP_ADD,           [LLVMSub] = CW_OP_SUB,
        [LLVMMul] = CW_OP_MUL,           [LLVMSDiv] = CW_OP_DIV_S,
        [LLVMUDiv] = CW_OP_DIV_U,        [LLVMSRem] = CW_OP_REM_S,
        [LLVMURem] = CW_OP_REM_U,        [LLVMShl] = CW_OP_SHL,
        [LLVMAShr] = CW_OP_SHR_S,        [LLVMLShr] = CW_OP_SHR_U,
        [LLVMAnd] = CW_OP_AND,           [LLVMOr] = CW_OP_OR,
        [LLVMXor] = CW_OP_XOR,           [LLVMFAdd] = CW_OP_FADD,
        [LLVMFSub] = CW_OP_FSUB,         [LLVMFMul] = CW_OP_FMUL,
        [LLVMFDiv] = CW_OP_FDIV,         [LLVMFNeg] = CW_OP_FNEG,
        [LLVMTrunc] = CW_OP_TRUNCATE,    [LLVMSExt] = CW_OP_EXTEND_S,
        [LLVMZExt] = CW_OP_EXTEND_U,     [LLVMFPExt] = CW_OP_FCONVERT,
        [LLVMFPTrunc] = CW_OP_FCONVERT,  [LLVMSIToFP] = CW_OP_S_TO_FLOAT,
        [LLVMUIToFP] = CW_OP_U_TO_FLOAT, [LLVMFPToSI] = CW_OP_FLOAT_TO_S,
        [LLVMFPToUI] = CW_OP_FLOAT_TO_U, [LLVMBitCast] = CW_OP_BITCAST,
        [LLVMPtrToInt] = CW_OP_BITCAST,
    };
    const cw_libllvm *llvm = &self->file->llvm;
    cw_op op = opcode < CW_COUNT_OF(ops) ? ops[opcode] : CW_OP_CONSTANT;
    if (op == CW_OP_CONSTANT) {
        return cw_refuse_import(self, opcode == LLVMIntToPtr ? "an integer as a pointer"
                                                             : "an operation that has no rule");
    }
    const cw_source_type *type = guess_result(self, instruction);
    cw_value *first = cw_import_operand(self, instruction, 0);
    /* A bool becomes a byte only to be stored. */
    if (first->type == CW_I1 && type->size == 1 && (op == CW_OP_EXTEND_U || op == CW_OP_TRUNCATE)) {
        return first;
    }
    cw_value *second =
        llvm->GetNumOperands(instruction) > 1 ? cw_import_operand(self, instruction, 1) : NULL;
    cw_value *result = cw_add_typed(self, op, type, first, second);
    cw_note_of(self->function, result)->cannot_wrap =
        (op == CW_OP_ADD || op == CW_OP_SUB || op == CW_OP_MUL) && llvm->GetNSW(instruction);
    return result;
}

/* For an instruction or a constant expression. It gives NULL for one that is left out. */
static cw_value *import_operation(cw_body *self, LLVMValueRef value, LLVMOpcode opcode)
{
    switch (opcode) {
    case LLVMAlloca:
    case LLVMExtractValue: return NULL;
    case LLVMLoad:
    case LLVMStore: return import_access(self, value, opcode == LLVMLoad);
    case LLVMGetElementPtr:
        return takes_part_of_result(&self->file->llvm, value) ? NULL
                                                              : cw_import_offsets(self, value);
    case LLVMAddrSpaceCast: return cw_import_operand(self, value, 0);
    case LLVMICmp:
    case LLVMFCmp: return import_comparison(self, value);
    case LLVMSelect: return import_select(self, value);
    case LLVMPHI: return import_phi(self, value);
    case LLVMCall: return cw_import_call(self, value);
    default: return import_arithmetic(self, value, opcode);
    }
}

cw_value *cw_import_value(cw_body *self, LLVMValueRef value)
{
    const cw_libllvm *llvm = &self->file->llvm;
    cw_value *known = cw_recall(&self->known, value);
    if (known) {
        return known;
    }
    switch (llvm->GetValueKind(value)) {
    case LLVMGlobalVariableValueKind: return cw_import_variable(self, value);
    case LLVMConstantExprValueKind:
        return import_operation(self, value, llvm->GetConstOpcode(value));
    case LLVMInstructionValueKind:
        return llvm->GetInstructionOpcode(value) == LLVMAlloca
                   ? cw_import_frame(self, value)
                   : cw_refuse_import(self, "a value that is defined later");
    default: return cw_import_constant(self, value);
    }
}

cw_value *cw_import_operand(cw_body *self, LLVMValueRef user, unsigned index)
{
    return cw_import_value(self, self->file->llvm.GetOperand(user, index));
}

void cw_import_instruction(cw_body *self, LLVMValueRef instruction)
{
    cw_location location = cw_llvm_location(self->file, instruction);
    self->builder.location = location.line ? location : self->builder.location;
    cw_remember(
        &self->known, instruction,
        import_operation(self, instruction, self->file->llvm.GetInstructionOpcode(instruction)));
}
