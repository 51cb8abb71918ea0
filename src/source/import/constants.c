/* Constants, and the variables that lie outside functions. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "source/import/importer.h"

enum { LLVM_SHARED = 3, LLVM_CONSTANT = 4, MAX_CONTENTS = 64 << 10 };

cw_value *cw_typed_constant(cw_body *self, const cw_source_type *type, uint64_t bits)
{
    cw_value *constant = cw_add_typed(self, CW_OP_CONSTANT, type, NULL, NULL);
    constant->attributes.immediate = bits;
    return constant;
}

static uint64_t bits_of(const cw_libllvm *llvm, LLVMValueRef number)
{
    if (llvm->GetValueKind(number) == LLVMConstantIntValueKind) {
        return llvm->ConstIntGetZExtValue(number);
    }
    LLVMBool is_inexact = false;
    double wide = llvm->ConstRealGetDouble(number, &is_inexact);
    float narrow = (float)wide;
    uint64_t bits = 0;
    if (llvm->GetTypeKind(llvm->TypeOf(number)) == LLVMFloatTypeKind) {
        memcpy(&bits, &narrow, sizeof narrow);
    } else {
        memcpy(&bits, &wide, sizeof wide);
    }
    return bits;
}

static bool is_number(cw_importer *file, LLVMValueRef constant)
{
    LLVMValueKind kind = file->llvm.GetValueKind(constant);
    return (kind == LLVMConstantIntValueKind || kind == LLVMConstantFPValueKind) &&
           cw_guess_type(file, file->llvm.TypeOf(constant))->kind != CW_KIND_OTHER;
}

static bool is_blank(const cw_libllvm *llvm, LLVMValueRef constant)
{
    LLVMValueKind kind = llvm->GetValueKind(constant);
    return kind == LLVMUndefValueValueKind || kind == LLVMPoisonValueValueKind ||
           llvm->IsNull(constant);
}

cw_value *cw_import_constant(cw_body *self, LLVMValueRef constant)
{
    const cw_libllvm *llvm = &self->file->llvm;
    const cw_source_type *type = cw_guess_type(self->file, llvm->TypeOf(constant));
    if (is_number(self->file, constant)) {
        return cw_typed_constant(self, type, bits_of(llvm, constant));
    }
    return llvm->GetValueKind(constant) == LLVMFunctionValueKind
               ? cw_refuse_import(self, "a function pointer")
           : is_blank(llvm, constant) ? cw_typed_constant(self, type, 0)
                                      : cw_refuse_import(self, "a constant of this kind");
}

/* False if there is an address among them. */
static bool write_bytes(cw_importer *file, LLVMValueRef constant, char *bytes)
{
    const cw_libllvm *llvm = &file->llvm;
    LLVMTypeRef type = llvm->TypeOf(constant);
    LLVMTypeKind kind = llvm->GetTypeKind(type);
    if (is_blank(llvm, constant)) {
        return true;
    }
    if (is_number(file, constant)) {
        uint64_t bits = bits_of(llvm, constant);
        memcpy(bytes, &bits, llvm->ABISizeOfType(file->layout, type));
        return true;
    }
    bool is_plain = kind == LLVMArrayTypeKind || kind == LLVMStructTypeKind;
    LLVMValueRef part = NULL;
    for (unsigned i = 0; is_plain && (part = llvm->GetAggregateElement(constant, i)); i++) {
        uint64_t offset = kind == LLVMStructTypeKind
                              ? llvm->OffsetOfElement(file->layout, type, i)
                              : i * llvm->ABISizeOfType(file->layout, llvm->TypeOf(part));
        is_plain = write_bytes(file, part, bytes + offset);
    }
    return is_plain;
}

static const char *read_contents(cw_importer *file, LLVMValueRef global, uint64_t size)
{
    const cw_libllvm *llvm = &file->llvm;
    if (!llvm->IsGlobalConstant(global) || llvm->IsDeclaration(global) || size > MAX_CONTENTS) {
        return NULL;
    }
    char *bytes = cw_arena_allocate(file->arena, size + 1, 1);
    return write_bytes(file, llvm->GetInitializer(global), bytes) ? bytes : NULL;
}

static LLVMValueRef find_debug_node(const cw_importer *file, LLVMValueRef global)
{
    const cw_libllvm *llvm = &file->llvm;
    size_t count = 0;
    LLVMValueMetadataEntry *entries = llvm->GlobalCopyAllMetadata(global, &count);
    LLVMMetadataRef pair = count ? llvm->ValueMetadataEntriesGetMetadata(entries, 0) : NULL;
    llvm->DisposeValueMetadataEntries(entries);
    return pair ? llvm->GetOperand(llvm->MetadataAsValue(file->context, pair), 0) : NULL;
}

/* For a copy that clang has made of a constant: _ZZ1fvE5table.const, or __const.f.table. */
static const char *guess_name(cw_arena *arena, const char *symbol)
{
    size_t length = strcspn(symbol, ".");
    for (const char *at = symbol; *symbol == '_' && at < symbol + length; at++) {
        char *name = NULL;
        unsigned long count = isdigit((unsigned char)*at) ? strtoul(at, &name, 10) : 0;
        if (count && name + count == symbol + length) {
            return cw_arena_copy(arena, name, count);
        }
    }
    return symbol[length] ? strrchr(symbol, '.') + 1 : symbol;
}

static const cw_source_variable *read_variable(cw_importer *file, LLVMValueRef global)
{
    const cw_libllvm *llvm = &file->llvm;
    LLVMTypeRef own = llvm->GlobalGetValueType(global);
    LLVMValueRef node = find_debug_node(file, global);
    unsigned space = llvm->GetPointerAddressSpace(llvm->TypeOf(global));
    const char *symbol = cw_llvm_name(file, global);
    const char *name = cw_debug_text(file, node, CW_FIELD_VARIABLE_NAME);
    const cw_source_type *type =
        node ? cw_read_debug_type(file, llvm->GetOperand(node, CW_FIELD_VARIABLE_TYPE))
             : cw_guess_type(file, own);
    cw_pair_types(file, own, type);
    cw_source_variable *variable = CW_NEW(file->arena, cw_source_variable);
    *variable = (cw_source_variable){
        symbol, *name ? name : guess_name(file->arena, symbol), cw_stored_type(file->result, type),
        space == LLVM_SHARED     ? CW_SPACE_SHARED
        : space == LLVM_CONSTANT ? CW_SPACE_CONSTANT
                                 : CW_SPACE_GLOBAL,
        read_contents(file, global, llvm->ABISizeOfType(file->layout, own))};
    cw_remember(&file->known, global, variable);
    return variable;
}

cw_value *cw_import_variable(cw_body *self, LLVMValueRef global)
{
    const cw_source_variable *variable = cw_recall(&self->file->known, global);
    variable = variable ? variable : read_variable(self->file, global);
    const cw_source_type *type =
        cw_pointer_type(self->file->result, variable->type, variable->contents != NULL);
    cw_value *address = cw_add_typed(self, CW_OP_VARIABLE, type, NULL, NULL);
    cw_note_of(self->function, address)->variable = variable;
    return address;
}
