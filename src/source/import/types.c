/* The source's types, and which of them each of LLVM's stands for. */
#include "source/import/importer.h"

static const cw_source_type *intern(cw_imported *imported, cw_source_type type)
{
    const uint64_t key[] = {type.kind, type.size, (uintptr_t)type.element, type.count,
                            type.is_const};
    if (!cw_map_get(&imported->types, key, sizeof key)) {
        void *copy = cw_arena_copy(imported->arena, &type, sizeof type);
        *cw_map_slot(&imported->types, key, sizeof key) = copy;
    }
    return cw_map_get(&imported->types, key, sizeof key);
}

const cw_source_type *cw_scalar_type(cw_imported *imported, cw_kind kind, uint64_t size)
{
    return intern(imported, (cw_source_type){kind, size, .alignment = (uint32_t)size});
}

const cw_source_type *cw_pointer_type(cw_imported *imported, const cw_source_type *element,
                                      bool is_const)
{
    return intern(imported, (cw_source_type){CW_KIND_POINTER, sizeof(uint64_t), sizeof(uint64_t),
                                             element, .is_const = is_const});
}

const cw_source_type *cw_array_type(cw_imported *imported, const cw_source_type *element,
                                    uint64_t count)
{
    return intern(imported, (cw_source_type){CW_KIND_ARRAY, count * element->size,
                                             element->alignment, element, .count = count});
}

const cw_source_type *cw_other_type(cw_arena *arena, const char *what)
{
    cw_source_type *type = CW_NEW(arena, cw_source_type);
    *type = (cw_source_type){CW_KIND_OTHER, .alignment = 1, .name = what};
    return type;
}

const cw_source_type *cw_stored_type(cw_imported *imported, const cw_source_type *type)
{
    return type->kind <= CW_KIND_BOOL ? cw_scalar_type(imported, CW_KIND_UNSIGNED, 1) : type;
}

bool cw_types_agree(const cw_importer *self, LLVMTypeRef own, const cw_source_type *type)
{
    const cw_libllvm *llvm = &self->llvm;
    if (llvm->ABISizeOfType(self->layout, own) != type->size) {
        return false;
    }
    const cw_source_type *paired = cw_recall(&self->known, own);
    switch (llvm->GetTypeKind(own)) {
    case LLVMIntegerTypeKind: return cw_is_integer_kind(type->kind) || type->kind == CW_KIND_BOOL;
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind: return type->kind == CW_KIND_FLOAT;
    case LLVMPointerTypeKind: return type->kind == CW_KIND_POINTER;
    case LLVMArrayTypeKind:
        return type->kind == CW_KIND_ARRAY &&
               cw_types_agree(self, llvm->GetElementType(own), type->element);
    case LLVMStructTypeKind: return paired ? paired == type : type->kind == CW_KIND_STRUCTURE;
    default: return false;
    }
}

void cw_pair_types(cw_importer *self, LLVMTypeRef own, const cw_source_type *type)
{
    const cw_libllvm *llvm = &self->llvm;
    if (!cw_is_aggregate(type) || cw_recall(&self->known, own) ||
        !cw_types_agree(self, own, type)) {
        return;
    }
    if (type->kind == CW_KIND_ARRAY) {
        cw_pair_types(self, llvm->GetElementType(own), type->element);
        return;
    }
    cw_remember(&self->known, own, type);
    for (unsigned i = 0; i < llvm->CountStructElementTypes(own); i++) {
        CW_EACH (member, type->members) {
            if (member->offset == llvm->OffsetOfElement(self->layout, own, i)) {
                cw_pair_types(self, llvm->StructGetTypeAtIndex(own, i), member->type);
            }
        }
    }
}

static const cw_source_type *guess_integer(cw_importer *self, unsigned bits)
{
    if (bits == 1) {
        return cw_scalar_type(self->result, CW_KIND_BOOL, 1);
    }
    return bits >= 8 && bits <= 64 && cw_is_power_of_two(bits)
               ? cw_scalar_type(self->result, bits == 8 ? CW_KIND_UNSIGNED : CW_KIND_SIGNED,
                                bits / 8)
               : cw_other_type(self->arena,
                               cw_arena_format(self->arena, "an integer of %u bits", bits));
}

const cw_source_type *cw_guess_type(cw_importer *self, LLVMTypeRef own)
{
    const cw_libllvm *llvm = &self->llvm;
    cw_imported *all = self->result;
    const cw_source_type *paired = cw_recall(&self->known, own);
    switch (llvm->GetTypeKind(own)) {
    case LLVMVoidTypeKind: return cw_scalar_type(all, CW_KIND_VOID, 0);
    case LLVMIntegerTypeKind: return guess_integer(self, llvm->GetIntTypeWidth(own));
    case LLVMFloatTypeKind: return cw_scalar_type(all, CW_KIND_FLOAT, sizeof(float));
    case LLVMDoubleTypeKind: return cw_scalar_type(all, CW_KIND_FLOAT, sizeof(double));
    case LLVMPointerTypeKind:
        return cw_pointer_type(all, cw_scalar_type(all, CW_KIND_UNSIGNED, 1), false);
    case LLVMArrayTypeKind:
        return cw_array_type(all, cw_guess_type(self, llvm->GetElementType(own)),
                             llvm->GetArrayLength2(own));
    default: return paired ? paired : cw_other_type(self->arena, "a type that has no name");
    }
}
