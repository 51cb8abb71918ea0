/*
 * An address is written as the place that it names, or as a pointer. The name of a cell is its
 * place. That of any other frame or variable is a pointer: to its first element, if it is an array.
 */
#include <string.h>

#include "targets/rust/original/writer.h"

#define TEXT(...) CW_WRITE(self, __VA_ARGS__)

static const cw_source_type *pointee_of(const cw_writer *self, const cw_value *address)
{
    return cw_source_type_of(self->routine, address)->element;
}

static bool is_cell(const cw_writer *self, const cw_value *value)
{
    return self->body.variables[value->id].is_cell;
}

static bool is_holder(const cw_writer *self, const cw_value *value)
{
    return value->op == CW_OP_VARIABLE || (value->op == CW_OP_FRAME && !is_cell(self, value));
}

static bool holds_array(const cw_writer *self, const cw_value *value)
{
    return is_holder(self, value) && pointee_of(self, value)->kind == CW_KIND_ARRAY;
}

static bool is_shared(const cw_writer *self, const cw_value *value)
{
    const cw_source_variable *variable = cw_noted(self->routine, value)->variable;
    return variable && variable->space == CW_SPACE_SHARED;
}

/* CW_ROLE_NONE for an address that has a name of its own. */
static cw_role role_of(const cw_writer *self, const cw_value *address)
{
    cw_role role = cw_noted(self->routine, address)->role;
    return !cw_fact_of(self->routine, address)->is_inline                        ? CW_ROLE_NONE
           : role == CW_ROLE_ELEMENT && holds_array(self, cw_source(address, 0)) ? CW_ROLE_STEP
                                                                                 : role;
}

/* Any integer will do, so it need not be widened. */
static const char *write_index(cw_writer *self, const cw_value *address)
{
    cw_routine *routine = self->routine;
    const cw_value *index = cw_source(address, 1);
    const cw_source_type *type = cw_source_type_of(routine, index);
    bool is_extended = (index->op == CW_OP_EXTEND_S || index->op == CW_OP_EXTEND_U) &&
                       cw_fact_of(routine, index)->is_inline && cw_source(index, 0)->type != CW_I1;
    if (is_extended) {
        type = cw_operand_type(routine, index);
        index = cw_source(index, 0);
        type = cw_noted(routine, index)->cannot_wrap ? cw_source_type_of(routine, index) : type;
    } else if (type->size < sizeof(uint64_t) || cw_is_constant(index)) {
        type = cw_scalar_type(routine->imported, CW_KIND_SIGNED, type->size);
    }
    int64_t number = cw_sign_extend(index->attributes.immediate, cw_type_bits(index->type));
    return cw_use_value(self, index, type, !cw_is_constant(index) || number != (int32_t)number)
        .text;
}

/* The pointer, for a dot or a bracket to follow. */
static const char *write_base(cw_writer *self, const cw_value *pointer)
{
    return is_holder(self, pointer)
               ? cw_rust_name_of(&self->body, pointer)
               : cw_enclose(
                     self,
                     cw_use_value(self, pointer, cw_source_type_of(self->routine, pointer), true),
                     CW_BINDS_PRIMARY);
}

static const char *name_member(const cw_writer *self, const cw_value *address)
{
    return cw_field_name(self, pointee_of(self, cw_source(address, 0)),
                         cw_noted(self->routine, address)->member);
}

static bool is_first(const cw_value *address)
{
    return cw_is_constant(cw_source(address, 1)) && !cw_source(address, 1)->attributes.immediate;
}

/* A step over whole arrays needs a pointer to one. */
static const char *write_whole(cw_writer *self, const cw_value *pointer)
{
    return holds_array(self, pointer) ? cw_write_pointer(self, pointer).text
                                      : write_base(self, pointer);
}

static const char *write_step_base(cw_writer *self, const cw_value *step)
{
    bool is_element = cw_noted(self->routine, step)->role == CW_ROLE_ELEMENT;
    return (is_element ? write_base : write_whole)(self, cw_source(step, 0));
}

static const char *write_holder(cw_writer *self, const cw_value *holder)
{
    return TEXT(is_shared(self, holder) ? "%s.pointer()" : "%s", write_base(self, holder));
}

cw_phrase cw_write_pointer(cw_writer *self, const cw_value *address)
{
    cw_role role = cw_noted(self->routine, address)->role;
    const cw_value *base = role ? cw_source(address, 0) : address;
    if (role == CW_ROLE_CAST || holds_array(self, address)) {
        return cw_primary(TEXT("%s.cast::<%s>()", write_base(self, base),
                               cw_write_stored_type(self, pointee_of(self, address))));
    }
    if (role == CW_ROLE_MEMBER) {
        return cw_primary(
            TEXT("%s.field(|it| &it.%s)", write_base(self, base), name_member(self, address)));
    }
    if (!role || (holds_array(self, base) && is_first(address))) {
        return cw_primary(write_holder(self, base));
    }
    const char *first = role == CW_ROLE_ELEMENT && !holds_array(self, base)
                            ? TEXT("%s.flatten()", write_base(self, base))
                            : write_step_base(self, address);
    return cw_primary(is_first(address) ? first
                                        : TEXT("%s.offset(%s)", first, write_index(self, address)));
}

/* Places */

static bool is_part(const cw_writer *self, const cw_value *address)
{
    return role_of(self, address) == CW_ROLE_MEMBER || role_of(self, address) == CW_ROLE_ELEMENT;
}

/* The variable whose name is the whole text of the pointer, or NULL. */
static const cw_value *find_named(const cw_writer *self, const cw_value *pointer)
{
    return !cw_fact_of(self->routine, pointer)->is_inline
               ? pointer
               : cw_cell_moved_by(self->routine, pointer);
}

static void note_assignment(const cw_writer *self, const cw_value *pointer, bool is_assigned)
{
    const cw_value *variable = find_named(self, pointer);
    if (variable && is_assigned) {
        self->body.variables[variable->id].is_mutable = true;
    }
}

static cw_phrase write_within(cw_writer *self, const cw_value *address, bool is_assigned)
{
    cw_role role = role_of(self, address);
    const cw_value *base = role ? cw_source(address, 0) : NULL;
    if (role == CW_ROLE_STEP) {
        bool is_cast = holds_array(self, base) && cw_noted(self->routine, address)->role == role;
        note_assignment(self, base, is_assigned && !is_cast);
        return cw_primary(
            TEXT("%s[%s]", write_step_base(self, address), write_index(self, address)));
    }
    if (role == CW_ROLE_MEMBER || role == CW_ROLE_ELEMENT) {
        cw_phrase whole = write_within(self, base, is_assigned);
        /* A dot looks through a pointer. */
        const char *text = whole.text + (whole.binding == CW_BINDS_UNARY);
        return cw_primary(role == CW_ROLE_MEMBER ? TEXT("%s.%s", text, name_member(self, address))
                          : whole.binding == CW_BINDS_UNARY
                              ? TEXT("%s[0][%s]", text, write_index(self, address))
                              : TEXT("%s[%s]", text, write_index(self, address)));
    }
    note_assignment(self, address, is_assigned && !holds_array(self, address));
    if (is_cell(self, address)) {
        return cw_primary(cw_rust_name_of(&self->body, address));
    }
    const cw_value *variable = find_named(self, address);
    bool is_indexed =
        variable && (is_cell(self, variable) || is_shared(self, variable)) &&
        !cw_noted(self->routine, variable)->is_reference &&
        (pointee_of(self, address)->kind != CW_KIND_STRUCTURE || is_shared(self, variable));
    const char *pointer = write_whole(self, address);
    return is_indexed ? cw_primary(TEXT("%s[0]", pointer))
                      : (cw_phrase){TEXT("*%s", pointer), .binding = CW_BINDS_UNARY};
}

/* A reference to the whole would overlap what another block is writing. */
static cw_phrase write_apart(cw_writer *self, const cw_value *address)
{
    const char *path = "";
    const cw_value *whole = address;
    for (; role_of(self, whole) == CW_ROLE_MEMBER; whole = cw_source(whole, 0)) {
        path = TEXT(".%s%s", name_member(self, whole), path);
    }
    bool is_indexed = role_of(self, whole) == CW_ROLE_STEP;
    const cw_value *pointer = is_indexed ? cw_source(whole, 0) : whole;
    const char *name = is_indexed ? write_step_base(self, whole) : write_base(self, pointer);
    if (!*path || strpbrk(name, "(.:")) {
        return (cw_phrase){TEXT("*%s", cw_write_pointer(self, address).text),
                           .binding = CW_BINDS_UNARY};
    }
    return cw_primary(is_indexed ? TEXT("field!(%s[%s]%s)", name, write_index(self, whole), path)
                                 : TEXT("field!(%s%s)", name, path));
}

cw_phrase cw_write_place(cw_writer *self, const cw_value *address, bool is_assigned)
{
    cw_routine *routine = self->routine;
    if (is_cell(self, address)) {
        return cw_primary(cw_rust_name_of(&self->body, address));
    }
    bool is_contended =
        cw_root_of(routine, address)->op != CW_OP_FRAME &&
        (cw_fact_of(routine, cw_bearer_of(routine, address))->marks & CW_MARK_CONTENDED);
    return is_contended && is_part(self, address) ? write_apart(self, address)
                                                  : write_within(self, address, is_assigned);
}

cw_phrase cw_write_load(cw_writer *self, const cw_value *load)
{
    const cw_value *address = cw_source(load, 0);
    if (cw_source_type_of(self->routine, load)->kind != CW_KIND_POINTER || is_cell(self, address)) {
        return cw_write_place(self, address, false);
    }
    bool was_in_unsafe = self->is_in_unsafe;
    self->is_in_unsafe = self->routine->is_unsafe = true;
    const char *place = cw_enclose(self, cw_write_place(self, address, false), CW_BINDS_PRIMARY);
    self->is_in_unsafe = was_in_unsafe;
    return was_in_unsafe
               ? cw_primary(TEXT("%s.pointer()", place))
               : (cw_phrase){TEXT("unsafe { %s.pointer() }", place), .binding = CW_BINDS_LOOSELY};
}

/* Variables */

static const char *write_shared(cw_writer *self, const cw_value *value, const char *element)
{
    const cw_source_variable *variable = cw_noted(self->routine, value)->variable;
    const cw_source_type *type = variable->type;
    if (type->size == 0) {
        return TEXT("SharedMemory::<%s>::dynamic()", element);
    }
    void **owner = cw_map_slot(&self->file->owners, variable->symbol, strlen(variable->symbol));
    if (*owner && *owner != self->routine) {
        cw_refuse_routine(self->routine, value->location,
                          TEXT("two functions use the shared variable '%s'", variable->name));
    }
    *owner = self->routine;
    return TEXT("SharedMemory::<%s>::new(%ju)", element,
                (uintmax_t)(type->kind == CW_KIND_ARRAY ? type->count : 1));
}

const char *cw_write_variable(cw_writer *self, const cw_value *value)
{
    const cw_source_variable *variable = cw_noted(self->routine, value)->variable;
    const cw_source_type *type = variable->type;
    bool is_array = type->kind == CW_KIND_ARRAY;
    const char *element = cw_write_stored_type(self, is_array ? type->element : type);
    if (variable->space == CW_SPACE_SHARED) {
        return write_shared(self, value, element);
    }
    if (variable->contents) {
        return TEXT("Ptr::<%s>::to(const { &%s })%s", cw_write_stored_type(self, type),
                    cw_write_contents(self, type, variable->contents),
                    is_array ? ".flatten()" : "");
    }
    bool is_static = strncmp(variable->symbol, "_ZL", strlen("_ZL")) == 0;
    CW_EACH (own, self->program->variables) {
        if (cw_is_module_variable(own) &&
            strcmp(own->name, is_static ? variable->name : variable->symbol) == 0) {
            return TEXT("%s.get::<%s>(%u)", self->variables, element, own->place);
        }
    }
    cw_refuse_routine(self->routine, value->location,
                      TEXT("nvcc has no variable with the symbol of '%s'", variable->name));
    return "";
}
