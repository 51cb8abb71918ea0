/* LLVM's pointers have no types, so this finds which variable, member or element each one means. */
#include <string.h>

#include "source/import/importer.h"

static const cw_source_type *pointee_of(const cw_body *self, const cw_value *address)
{
    return cw_type_of(self, address)->element;
}

static cw_value *derive(cw_body *self, cw_role role, const cw_source_type *type, cw_value *base,
                        cw_value *index)
{
    type = cw_pointer_type(self->file->result, type, cw_type_of(self, base)->is_const);
    cw_value *address = cw_add_typed(self, index ? CW_OP_ADD : CW_OP_BITCAST, type, base, index);
    cw_note_of(self->function, address)->role = role;
    return address;
}

static cw_value *member_of(cw_body *self, cw_value *base, const cw_member *member)
{
    cw_value *address = derive(self, CW_ROLE_MEMBER, member->type, base, NULL);
    cw_note_of(self->function, address)->member = member;
    return address;
}

static cw_value *element_of(cw_body *self, cw_value *base, cw_value *index)
{
    return derive(self, CW_ROLE_ELEMENT, pointee_of(self, base)->element, base, index);
}

/* Frames */

static bool is_only_loaded_and_stored(const cw_libllvm *llvm, LLVMValueRef address)
{
    for (LLVMUseRef use = llvm->GetFirstUse(address); use; use = llvm->GetNextUse(use)) {
        LLVMValueRef user = llvm->GetUser(use);
        LLVMOpcode opcode = llvm->GetInstructionOpcode(user);
        if (opcode != LLVMLoad && (opcode != LLVMStore || llvm->GetOperand(user, 0) == address)) {
            return false;
        }
    }
    return true;
}

/* A temporary pointer gets its type when something is stored in it. */
static const cw_source_type *find_frame_type(cw_body *self, LLVMValueRef address, LLVMValueRef node)
{
    cw_importer *file = self->file;
    LLVMTypeRef own = file->llvm.GetAllocatedType(address);
    const cw_source_type *type =
        node ? cw_read_debug_type(file, file->llvm.GetOperand(node, CW_FIELD_VARIABLE_TYPE))
        : strcmp(cw_llvm_name(file, address), "retval") == 0 ? self->function->result
                                                             : cw_guess_type(file, own);
    cw_pair_types(file, own, type);
    return is_only_loaded_and_stored(&file->llvm, address) ? type
                                                           : cw_stored_type(file->result, type);
}

cw_value *cw_import_frame(cw_body *self, LLVMValueRef address)
{
    LLVMValueRef node = cw_recall(&self->declarations, address);
    const cw_source_type *type = find_frame_type(self, address, node);
    if (type->kind == CW_KIND_OTHER) {
        return cw_refuse_import(self, type->name);
    }
    cw_value *frame = cw_add_typed(self, CW_OP_FRAME,
                                   cw_pointer_type(self->file->result, type, false), NULL, NULL);
    cw_note_of(self->function, frame)->name =
        node ? cw_debug_text(self->file, node, CW_FIELD_VARIABLE_NAME) : NULL;
    cw_note_of(self->function, frame)->is_reference =
        node && cw_declares_reference(self->file, node);
    cw_remember(&self->known, address, frame);
    return frame;
}

/* Casts */

/* The part that has the same address as the whole, or NULL. */
static const cw_source_type *first_part(const cw_source_type *type)
{
    return type->kind == CW_KIND_ARRAY                             ? type->element
           : type->members.count && !type->members.items[0].offset ? type->members.items[0].type
                                                                   : NULL;
}

cw_value *cw_point_at(cw_body *self, cw_value *address, const cw_source_type *type)
{
    const cw_source_type *part = pointee_of(self, address);
    while (part && part != type) {
        part = first_part(part);
    }
    if (type->kind == CW_KIND_OTHER || pointee_of(self, address)->kind == CW_KIND_OTHER) {
        return cw_refuse_import(
            self, (type->kind == CW_KIND_OTHER ? type : pointee_of(self, address))->name);
    }
    if (cw_is_zero(address)) {
        return cw_typed_constant(self, cw_pointer_type(self->file->result, type, false), 0);
    }
    const cw_source_type *index =
        cw_scalar_type(self->file->result, CW_KIND_SIGNED, sizeof(int32_t));
    for (const cw_source_type *whole; part && (whole = pointee_of(self, address)) != type;) {
        address = whole->kind == CW_KIND_ARRAY
                      ? element_of(self, address, cw_typed_constant(self, index, 0))
                      : member_of(self, address, whole->members.items);
    }
    return part ? address : derive(self, CW_ROLE_CAST, type, address, NULL);
}

cw_value *cw_point_at_own(cw_body *self, cw_value *address, LLVMTypeRef own)
{
    const cw_source_type *part = pointee_of(self, address);
    while (part && !cw_types_agree(self->file, own, part)) {
        part = first_part(part);
    }
    if (!part && self->file->llvm.GetTypeKind(own) == LLVMPointerTypeKind &&
        pointee_of(self, address)->kind != CW_KIND_OTHER) {
        return cw_refuse_import(self, "a cast to a pointer to a pointer");
    }
    return cw_point_at(self, address, part ? part : cw_guess_type(self->file, own));
}

cw_value *cw_fit(cw_body *self, cw_value *value, const cw_source_type *type)
{
    return type->kind == CW_KIND_POINTER ? cw_point_at(self, value, type->element) : value;
}

/* Offsets */

/* From the first element of a whole variable, a step leads to another. */
static cw_value *step_from(cw_body *self, cw_value *base, cw_value *index)
{
    if (cw_is_zero(index)) {
        return base;
    }
    cw_role role = cw_note_of(self->function, base)->role;
    cw_value *array =
        role == CW_ROLE_ELEMENT && cw_is_zero(cw_source(base, 1)) ? cw_source(base, 0) : NULL;
    bool stays_within =
        array &&
        (array->sources.count == 0 ||
         (cw_is_constant(index) && index->attributes.immediate < pointee_of(self, array)->count));
    return stays_within ? element_of(self, array, index)
                        : derive(self, CW_ROLE_STEP, pointee_of(self, base), base, index);
}

static cw_value *find_member(cw_body *self, cw_value *base, uint64_t offset, LLVMTypeRef own)
{
    CW_EACH (member, pointee_of(self, base)->members) {
        if (member->offset == offset) {
            return cw_point_at_own(self, member_of(self, base, member), own);
        }
    }
    return cw_refuse_import(self, "padding as a member");
}

cw_value *cw_import_offsets(cw_body *self, LLVMValueRef offsets)
{
    const cw_libllvm *llvm = &self->file->llvm;
    LLVMTypeRef own = llvm->GetGEPSourceElementType(offsets);
    cw_value *address = cw_point_at_own(self, cw_import_operand(self, offsets, 0), own);
    address = step_from(self, address, cw_import_operand(self, offsets, 1));
    for (int i = 2; i < llvm->GetNumOperands(offsets) && !self->function->refusal; i++) {
        cw_value *index = cw_import_operand(self, offsets, (unsigned)i);
        if (llvm->GetTypeKind(own) == LLVMArrayTypeKind) {
            own = llvm->GetElementType(own);
            address = element_of(self, address, index);
            continue;
        }
        unsigned number = (unsigned)index->attributes.immediate;
        uint64_t offset = llvm->OffsetOfElement(self->file->layout, own, number);
        own = llvm->StructGetTypeAtIndex(own, number);
        address = find_member(self, address, offset, own);
    }
    return address;
}

/* Accesses */

cw_value *cw_load_whole(cw_body *self, cw_value *address)
{
    return cw_add_typed(self, CW_OP_LOAD, pointee_of(self, address), address, NULL);
}

cw_value *cw_store_whole(cw_body *self, cw_value *address, cw_value *value)
{
    cw_imported *all = self->file->result;
    cw_source_note *note = cw_note_of(self->function, address);
    const cw_source_type *type = cw_type_of(self, value);
    if (address->op == CW_OP_FRAME && !note->name && type->kind == CW_KIND_POINTER &&
        note->type->element != self->function->result && note->type->element->element->size == 1) {
        note->type = cw_pointer_type(all, type, false);
    }
    value = cw_fit(self, value, pointee_of(self, address));
    return cw_add_typed(self, CW_OP_STORE, cw_scalar_type(all, CW_KIND_VOID, 0), address, value);
}

static uint64_t alignment_of(const cw_libllvm *llvm, LLVMValueRef call, unsigned index)
{
    unsigned kind = llvm->GetEnumAttributeKindForName("align", strlen("align"));
    LLVMAttributeRef attribute = llvm->GetCallSiteEnumAttribute(call, index + 1, kind);
    return attribute ? llvm->GetEnumAttributeValue(attribute) : 1;
}

/* The largest part at the address that has that size, or NULL. */
static const cw_source_type *part_of_size(const cw_body *self, const cw_value *address,
                                          uint64_t size)
{
    const cw_source_type *part = pointee_of(self, address);
    while (part && part->size != size) {
        part = first_part(part);
    }
    return part;
}

static const cw_source_type *find_copied_type(cw_body *self, LLVMValueRef call,
                                              cw_value *const ends[2], uint64_t size)
{
    cw_imported *all = self->file->result;
    for (unsigned side = 0; side < 2; side++) {
        const cw_source_type *part = part_of_size(self, ends[side], size);
        if (part && (part == part_of_size(self, ends[1 - side], size) ||
                     part->alignment <= alignment_of(&self->file->llvm, call, 1 - side))) {
            return part;
        }
    }
    return cw_array_type(all, cw_scalar_type(all, CW_KIND_UNSIGNED, 1), size);
}

cw_value *cw_import_copy(cw_body *self, LLVMValueRef call, bool is_fill)
{
    cw_value *target = cw_import_operand(self, call, 0);
    cw_value *source = cw_import_operand(self, call, 1);
    const cw_value *size = cw_import_operand(self, call, 2);
    if (!cw_is_constant(size) || (is_fill && !cw_is_zero(source))) {
        return cw_refuse_import(self, is_fill ? "memset" : "memcpy");
    }
    const cw_source_variable *variable = cw_note_of(self->function, source)->variable;
    const cw_source_type *whole = part_of_size(self, target, size->attributes.immediate);
    /* That is how clang gives a structure or an array its first value. */
    bool is_literal = variable && variable->contents && whole && cw_is_aggregate(whole) &&
                      strncmp(variable->symbol, "__const.", strlen("__const.")) == 0;
    const cw_source_type *type = find_copied_type(
        self, call, (cw_value *[]){target, is_fill || is_literal ? target : source},
        size->attributes.immediate);
    cw_value *value = is_fill || is_literal ? cw_typed_constant(self, type, 0)
                                            : cw_load_whole(self, cw_point_at(self, source, type));
    cw_note_of(self->function, value)->contents = is_literal ? variable->contents : NULL;
    cw_store_whole(self, cw_point_at(self, target, type), value);
    return target;
}
