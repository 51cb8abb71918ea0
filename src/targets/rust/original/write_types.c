/* Types, and the values of them that are known in advance. */
#include <string.h>

#include "targets/rust/original/writer.h"

#define TEXT(...) CW_WRITE(self, __VA_ARGS__)

enum { LARGEST_DECIMAL = 10000000 };

static const char *find_in_crate(const cw_source_type *type)
{
    static const char *const names[][2] = {
        {"dim3", "Dim3"},   {"float2", "Float2"}, {"float3", "Float3"}, {"float4", "Float4"},
        {"int2", "Int2"},   {"int3", "Int3"},     {"int4", "Int4"},     {"uint2", "Uint2"},
        {"uint3", "Uint3"}, {"uint4", "Uint4"},   {"uchar4", "Uchar4"}, {"double2", "Double2"}};
    for (size_t i = 0; i < CW_COUNT_OF(names) && type->is_library; i++) {
        if (strcmp(type->name, names[i][0]) == 0) {
            return names[i][1];
        }
    }
    return NULL;
}

static cw_rust_structure *find_structure(const cw_writer *self, const cw_source_type *type)
{
    cw_rust_originals *file = self->file;
    uintptr_t key = (uintptr_t)type;
    if (!cw_map_get(&file->structures, &key, sizeof key)) {
        const char *known = find_in_crate(type);
        cw_rust_structure *added = CW_NEW(file->arena, cw_rust_structure);
        *added = (cw_rust_structure){
            known ? known : cw_rust_claim_type(&file->type_names, type->name), known != NULL};
        *cw_map_slot(&file->structures, &key, sizeof key) = added;
    }
    return cw_map_get(&file->structures, &key, sizeof key);
}

const char *cw_write_stored_type(cw_writer *self, const cw_source_type *type)
{
    unsigned bits = 8 * (unsigned)type->size;
    switch (type->kind) {
    case CW_KIND_BOOL: return "bool";
    case CW_KIND_SIGNED: return TEXT("i%u", bits);
    case CW_KIND_UNSIGNED: return TEXT("u%u", bits);
    case CW_KIND_FLOAT: return TEXT("f%u", bits);
    case CW_KIND_POINTER: return TEXT("Address<%s>", cw_write_stored_type(self, type->element));
    case CW_KIND_ARRAY:
        return TEXT("Array<%s, %ju>", cw_write_stored_type(self, type->element),
                    (uintmax_t)type->count);
    case CW_KIND_STRUCTURE:
        CW_PUSH(self->routine->arena, self->routine->structures, type);
        return find_structure(self, type)->name;
    default: return "u8";
    }
}

const char *cw_write_type(cw_writer *self, const cw_source_type *type)
{
    return type->kind == CW_KIND_POINTER ? TEXT("%s<%s>", type->is_const ? "Ptr" : "PtrMut",
                                                cw_write_stored_type(self, type->element))
                                         : cw_write_stored_type(self, type);
}

const char *cw_field_name(const cw_writer *self, const cw_source_type *whole,
                          const cw_member *member)
{
    cw_map names = {.arena = self->arena};
    for (const cw_member *earlier = whole->members.items; earlier < member; earlier++) {
        cw_rust_claim_local(&names, earlier->name);
    }
    return cw_rust_claim_local(&names, member->name);
}

/* The bytes between the member of that number, or the end, and the member before. */
static uint64_t gap_before(const cw_source_type *type, uint32_t number)
{
    const cw_member *members = type->members.items;
    return (number < type->members.count ? members[number].offset : type->size) -
           (number ? members[number - 1].offset + members[number - 1].type->size : 0);
}

void cw_write_structure(cw_writer *self, const cw_source_type *type, cw_text *out)
{
    while (type->element) {
        type = type->element;
    }
    cw_rust_structure *own = type->kind == CW_KIND_STRUCTURE ? find_structure(self, type) : NULL;
    if (!own || own->is_in_file) {
        return;
    }
    own->is_in_file = true;
    uint32_t alignment = 1;
    CW_EACH (member, type->members) {
        cw_write_structure(self, member->type, out);
        alignment = CW_MAX(alignment, member->type->alignment);
    }
    cw_text_format(out, "\n#[derive(Clone, Copy, Debug, Plain)]\n#[repr(C%s)]\npub struct %s {\n",
                   type->alignment > alignment ? TEXT(", align(%u)", type->alignment) : "",
                   own->name);
    for (uint32_t i = 0; i <= type->members.count; i++) {
        if (gap_before(type, i)) {
            cw_text_format(out, "    pub _padding%u: [u8; %ju],\n", i,
                           (uintmax_t)gap_before(type, i));
        }
        if (i < type->members.count) {
            const cw_member *member = &type->members.items[i];
            cw_text_format(out, "    pub %s: %s,\n", cw_field_name(self, type, member),
                           cw_write_stored_type(self, member->type));
        }
    }
    cw_text_format(out, "}\n");
}

/* Values */

cw_phrase cw_write_number(cw_writer *self, const cw_source_type *type, uint64_t bits,
                          bool shows_type)
{
    const char *name = cw_write_stored_type(self, type);
    const char *suffix = shows_type ? name : "";
    unsigned width = 8 * (unsigned)type->size;
    uint64_t all = cw_low_bits(width);
    const char *text = NULL;
    if (type->kind == CW_KIND_BOOL) {
        text = bits ? "true" : "false";
    } else if (type->kind == CW_KIND_FLOAT) {
        text = cw_rust_float(self->arena, width == 32 ? CW_F32 : CW_F64, bits, shows_type);
    } else if (type->kind == CW_KIND_UNSIGNED) {
        text = bits == all && width > 16 ? TEXT("%s::MAX", name)
               : bits > LARGEST_DECIMAL  ? TEXT("0x%jx%s", (uintmax_t)bits, suffix)
                                         : TEXT("%ju%s", (uintmax_t)bits, suffix);
    } else {
        text = bits - (all / 2) <= 1 && width > 16
                   ? TEXT("%s::%s", name, bits == all / 2 ? "MAX" : "MIN")
                   : TEXT("%jd%s", (intmax_t)cw_sign_extend(bits, width), suffix);
    }
    return (cw_phrase){text, .binding = *text == '-' ? CW_BINDS_UNARY : CW_BINDS_PRIMARY};
}

const char *cw_write_literal(cw_writer *self, const cw_source_type *type, const char *const *fields)
{
    const char *name = cw_write_stored_type(self, type);
    cw_text text = {.arena = self->arena};
    bool has_gap = gap_before(type, type->members.count) != 0;
    for (uint32_t i = 0; i < type->members.count; i++) {
        const char *field = cw_field_name(self, type, &type->members.items[i]);
        cw_text_format(&text, "%s%s", i ? ", " : "", field);
        if (strcmp(field, fields[i]) != 0) {
            cw_text_format(&text, ": %s", fields[i]);
        }
        has_gap |= gap_before(type, i) != 0;
    }
    return TEXT("%s { %s%s }", name, cw_text_string(&text), has_gap ? ", ..Plain::ZERO" : "");
}

static bool is_blank(const char *contents, uint64_t size)
{
    while (contents && size && !contents[size - 1]) {
        size--;
    }
    return !contents || !size;
}

const char *cw_write_contents(cw_writer *self, const cw_source_type *type, const char *contents)
{
    if (type->kind <= CW_KIND_FLOAT) {
        uint64_t bits = 0;
        memcpy(&bits, contents ? contents : (const char[sizeof bits]){0}, type->size);
        return cw_write_number(self, type, bits, false).text;
    }
    if (type->kind == CW_KIND_POINTER || is_blank(contents, type->size)) {
        const char *name = cw_write_stored_type(self, type);
        return TEXT("%.*s::ZERO", (int)strcspn(name, "<"), name);
    }
    if (type->kind == CW_KIND_STRUCTURE) {
        cw_rust_words fields = {0};
        CW_EACH (member, type->members) {
            CW_PUSH(self->arena, fields,
                    cw_write_contents(self, member->type, contents + member->offset));
        }
        return cw_write_literal(self, type, fields.items);
    }
    cw_text text = {.arena = self->arena};
    for (uint64_t at = 0; at < type->size; at += type->element->size) {
        cw_text_format(&text, "%s%s", at ? ", " : "",
                       cw_write_contents(self, type->element, contents + at));
    }
    return TEXT("Array([%s])", text.data);
}
