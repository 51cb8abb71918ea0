/* Reads the source's types from debug information. */
#include <string.h>

#include "source/import/importer.h"

/* DWARF's tags. */
enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUMERATION = 0x04,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCTURE = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_BASIC = 0x24,
    TAG_CONST = 0x26,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
    TAG_RVALUE_REFERENCE = 0x42,
};

const char *cw_debug_text(const cw_importer *self, LLVMValueRef node, unsigned field)
{
    unsigned length = 0;
    LLVMValueRef string = node ? self->llvm.GetOperand(node, field) : NULL;
    const char *text = string ? self->llvm.GetMDString(string, &length) : NULL;
    return text ? cw_arena_copy(self->arena, text, length) : "";
}

bool cw_is_in_library(const cw_importer *self, LLVMValueRef node)
{
    const char *path = cw_debug_text(self, self->llvm.GetOperand(node, CW_FIELD_FILE), 0);
    const char *const roots[] = {self->toolkit, CW_CLANG_RESOURCES, "/usr"};
    for (size_t i = 0; i < CW_COUNT_OF(roots); i++) {
        size_t length = strlen(roots[i]);
        if (strncmp(path, roots[i], length) == 0 && strncmp(path + length, "/include/", 9) == 0) {
            return true;
        }
    }
    return strstr(path, "/include/c++/") != NULL;
}

static unsigned tag_of(const cw_importer *self, LLVMValueRef node)
{
    return node ? self->llvm.GetDINodeTag(self->llvm.ValueAsMetadata(node)) : 0;
}

static uint64_t size_of(const cw_importer *self, LLVMValueRef node)
{
    return self->llvm.DITypeGetSizeInBits(self->llvm.ValueAsMetadata(node)) / 8;
}

static bool has_flags(const cw_importer *self, LLVMValueRef node, unsigned flags)
{
    return (self->llvm.DITypeGetFlags(self->llvm.ValueAsMetadata(node)) & flags) != 0;
}

static bool is_alias(unsigned tag)
{
    return tag == TAG_TYPEDEF || tag == TAG_CONST || tag == TAG_VOLATILE || tag == TAG_RESTRICT;
}

static bool is_const(const cw_importer *self, LLVMValueRef node)
{
    while (tag_of(self, node) != TAG_CONST &&
           (is_alias(tag_of(self, node)) || tag_of(self, node) == TAG_ARRAY)) {
        node = self->llvm.GetOperand(node, CW_FIELD_BASE);
    }
    return tag_of(self, node) == TAG_CONST;
}

bool cw_declares_reference(const cw_importer *self, LLVMValueRef variable)
{
    unsigned tag = tag_of(self, self->llvm.GetOperand(variable, CW_FIELD_VARIABLE_TYPE));
    return tag == TAG_REFERENCE || tag == TAG_RVALUE_REFERENCE ||
           strcmp(cw_debug_text(self, variable, CW_FIELD_VARIABLE_NAME), "this") == 0;
}

static const cw_source_type *read_basic(cw_importer *self, LLVMValueRef node)
{
    const char *name = cw_debug_text(self, node, CW_FIELD_NAME);
    uint64_t size = size_of(self, node);
    cw_kind kind = strcmp(name, "bool") == 0                                   ? CW_KIND_BOOL
                   : strcmp(name, "float") == 0 || strcmp(name, "double") == 0 ? CW_KIND_FLOAT
                   : *name == '_' || strstr(name, "double") || size > 8        ? CW_KIND_OTHER
                   : strstr(name, "unsigned") || strstr(name, "_t")            ? CW_KIND_UNSIGNED
                                                                               : CW_KIND_SIGNED;
    return kind == CW_KIND_OTHER ? cw_other_type(self->arena, name)
                                 : cw_scalar_type(self->result, kind, size);
}

static const cw_source_type *read_stored(cw_importer *self, LLVMValueRef node)
{
    return cw_stored_type(self->result,
                          cw_read_debug_type(self, self->llvm.GetOperand(node, CW_FIELD_BASE)));
}

static const cw_source_type *read_array(cw_importer *self, LLVMValueRef node)
{
    const cw_libllvm *llvm = &self->llvm;
    const cw_source_type *type = read_stored(self, node);
    LLVMValueRef ranges = llvm->GetOperand(node, CW_FIELD_MEMBERS);
    for (int i = llvm->GetNumOperands(ranges); i-- > 0 && type->kind != CW_KIND_OTHER;) {
        LLVMValueRef count = llvm->GetOperand(llvm->GetOperand(ranges, (unsigned)i), 0);
        bool is_known = count && llvm->GetValueKind(count) == LLVMConstantIntValueKind &&
                        (int64_t)llvm->ConstIntGetZExtValue(count) > 0;
        type = is_known && type->size
                   ? cw_array_type(self->result, type, llvm->ConstIntGetZExtValue(count))
                   : cw_other_type(self->arena, "an array of unknown size");
    }
    return type;
}

/* Gives what keeps it from being a plain structure, or NULL. */
static const char *add_member(cw_importer *self, cw_source_type *whole, LLVMValueRef node)
{
    unsigned tag = tag_of(self, node);
    if ((tag != TAG_MEMBER && tag != TAG_INHERITANCE) ||
        has_flags(self, node, LLVMDIFlagStaticMember)) {
        return NULL;
    }
    cw_member member = {tag == TAG_MEMBER ? cw_debug_text(self, node, CW_FIELD_NAME) : "base",
                        self->llvm.DITypeGetOffsetInBits(self->llvm.ValueAsMetadata(node)) / 8,
                        read_stored(self, node)};
    const cw_source_type *type = member.type;
    const cw_member *last = whole->members.count ? &CW_LAST(whole->members) : NULL;
    if (type->kind == CW_KIND_OTHER) {
        return type->name;
    }
    if (has_flags(self, node, LLVMDIFlagBitField)) {
        return "a bit-field";
    }
    if (member.offset % type->alignment ||
        (last && member.offset < last->offset + last->type->size)) {
        return "a packed structure";
    }
    uint32_t asked = self->llvm.DITypeGetAlignInBits(self->llvm.ValueAsMetadata(node)) / 8;
    whole->alignment = CW_MAX(whole->alignment, CW_MAX(type->alignment, asked));
    CW_PUSH(self->arena, whole->members, member);
    return NULL;
}

static const cw_source_type *read_structure(cw_importer *self, LLVMValueRef node, const char *alias)
{
    const cw_libllvm *llvm = &self->llvm;
    const char *name = cw_debug_text(self, node, CW_FIELD_NAME);
    cw_source_type *type = CW_NEW(self->arena, cw_source_type);
    *type =
        (cw_source_type){CW_KIND_STRUCTURE, size_of(self, node),
                         CW_MAX(llvm->DITypeGetAlignInBits(llvm->ValueAsMetadata(node)) / 8, 1),
                         .name = *name ? name : alias, .is_library = cw_is_in_library(self, node)};
    /* A member may point at the whole. */
    cw_remember(&self->known, node, type);
    const char *problem = has_flags(self, node, LLVMDIFlagFwdDecl | LLVMDIFlagTypePassByReference)
                              ? "a class that cannot be copied as bytes"
                              : NULL;
    /* What a block's group holds is of use only to the library's own code. */
    bool is_opaque = type->is_library && strcmp(name, "thread_block") == 0;
    LLVMValueRef members = is_opaque ? NULL : llvm->GetOperand(node, CW_FIELD_MEMBERS);
    for (int i = 0; !problem && members && i < llvm->GetNumOperands(members); i++) {
        problem = add_member(self, type, llvm->GetOperand(members, (unsigned)i));
    }
    problem = !problem && type->size % type->alignment ? "a packed structure" : problem;
    if (problem) {
        *type = *cw_other_type(self->arena, problem);
    }
    const char *symbol = cw_arena_format(self->arena, "struct.%s", type->name);
    LLVMTypeRef own = llvm->GetTypeByName2(self->context, symbol);
    if (own && !llvm->GetOperand(node, CW_FIELD_SCOPE)) {
        cw_pair_types(self, own, type);
    }
    return type;
}

const cw_source_type *cw_read_debug_type(cw_importer *self, LLVMValueRef node)
{
    const cw_libllvm *llvm = &self->llvm;
    const char *alias = "";
    for (; is_alias(tag_of(self, node)); node = llvm->GetOperand(node, CW_FIELD_BASE)) {
        alias = cw_debug_text(self, node, CW_FIELD_NAME);
    }
    if (!node) {
        return cw_scalar_type(self->result, CW_KIND_VOID, 0);
    }
    const cw_source_type *known = cw_recall(&self->known, node);
    switch (tag_of(self, node)) {
    case TAG_BASIC: return read_basic(self, node);
    case TAG_ENUMERATION:
        return llvm->GetOperand(node, CW_FIELD_BASE)
                   ? read_stored(self, node)
                   : cw_scalar_type(self->result, CW_KIND_SIGNED, size_of(self, node));
    case TAG_POINTER:
    case TAG_REFERENCE:
    case TAG_RVALUE_REFERENCE:
        return cw_pointer_type(self->result, read_stored(self, node),
                               is_const(self, llvm->GetOperand(node, CW_FIELD_BASE)));
    case TAG_ARRAY: return read_array(self, node);
    case TAG_CLASS:
    case TAG_STRUCTURE: return known ? known : read_structure(self, node, alias);
    case TAG_UNION: return cw_other_type(self->arena, "a union");
    default: return cw_other_type(self->arena, "a function pointer");
    }
}

const char *cw_read_owner(cw_importer *self, LLVMValueRef subprogram)
{
    LLVMValueRef scope = self->llvm.GetOperand(subprogram, CW_FIELD_SCOPE);
    unsigned tag = tag_of(self, scope);
    if (tag != TAG_CLASS && tag != TAG_STRUCTURE) {
        return NULL;
    }
    cw_read_debug_type(self, scope);
    return cw_debug_text(self, scope, CW_FIELD_NAME);
}
