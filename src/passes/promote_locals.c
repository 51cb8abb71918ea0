/*
 * An object is cut wherever an access begins or ends, and each piece becomes a register. An access
 * that covers several pieces is put together with shifts. It expects simplified code, in which an
 * address is `frame` plus a constant.
 */
#include "passes/passes.h"

enum { LARGEST_OBJECT = 4096 };

typedef struct {
    uint32_t register_number; /* plus one, for the piece that starts at this byte */
    bool is_cut;
    cw_type type; /* of an access that starts here */
} object_byte;

typedef struct {
    bool must_stay;
    object_byte *bytes;
} object_state;

typedef struct {
    cw_arena *scratch;
    cw_function *function;
    object_state *objects;
} promoter;

typedef struct {
    object_state *object; /* NULL if the value is no fixed place in an object */
    uint64_t object_size;
    uint64_t offset;
} place;

static place place_of(const promoter *self, const cw_value *address)
{
    uint64_t offset = 0;
    if (address->op == CW_OP_ADD && cw_is_constant(cw_source(address, 1))) {
        offset = cw_source(address, 1)->attributes.immediate;
        address = cw_source(address, 0);
    }
    if (address->op != CW_OP_FRAME) {
        return (place){0};
    }
    uint64_t number = address->attributes.immediate;
    return (place){&self->objects[number], self->function->frame.items[number].size, offset};
}

static bool is_plain_access(const cw_instruction *instruction)
{
    return (instruction->op == CW_OP_LOAD || instruction->op == CW_OP_STORE) &&
           instruction->attributes.space == CW_SPACE_LOCAL &&
           cw_access_components(instruction) == 1;
}

static void note_access(promoter *self, place at, cw_type type)
{
    uint64_t size = cw_type_size(type);
    if (at.object_size > LARGEST_OBJECT || at.offset + size > at.object_size || at.offset % size) {
        at.object->must_stay = true;
        return;
    }
    if (!at.object->bytes) {
        at.object->bytes = CW_NEW_ARRAY(self->scratch, object_byte, at.object_size + 1);
    }
    at.object->bytes[at.offset].is_cut = true;
    at.object->bytes[at.offset].type = type;
    at.object->bytes[at.offset + size].is_cut = true;
}

static void note_uses(promoter *self, const cw_instruction *user)
{
    if (place_of(self, user).object) {
        return;
    }
    for (uint32_t i = 0; i < user->sources.count; i++) {
        place at = place_of(self, cw_source(user, i));
        if (at.object && i == 0 && is_plain_access(user)) {
            note_access(self, at, cw_access_type(user));
        } else if (at.object) {
            at.object->must_stay = true;
        }
    }
}

/* Aligned accesses can still leave an odd gap, so the size is also kept to a power of two. */
static unsigned piece_size(const object_byte *bytes, uint64_t offset)
{
    unsigned gap = 1;
    while (!bytes[offset + gap].is_cut) {
        gap++;
    }
    unsigned size = 1;
    while (size * 2 <= gap && offset % (size * UINT64_C(2)) == 0) {
        size *= 2;
    }
    return size;
}

static uint32_t piece_register(promoter *self, object_byte *byte, unsigned size)
{
    if (!byte->register_number) {
        cw_type type = cw_type_size(byte->type) == size ? byte->type : cw_integer_type(size * 8);
        byte->register_number = cw_add_register(self->function, type) + 1;
    }
    return byte->register_number - 1;
}

static void rewrite_access(promoter *self, cw_instruction *access, place at)
{
    cw_builder builder = cw_builder_before(access);
    cw_type type = cw_access_type(access);
    cw_type whole_type = cw_integer_type(cw_type_bits(type));
    cw_value *whole = access->op == CW_OP_STORE
                          ? cw_bitcast(&builder, whole_type, cw_source(access, 1))
                          : cw_constant(&builder, whole_type, 0);
    for (uint64_t done = 0; done < cw_type_size(type);) {
        unsigned size = piece_size(at.object->bytes, at.offset + done);
        uint32_t number = piece_register(self, &at.object->bytes[at.offset + done], size);
        cw_type piece_type = cw_integer_type(size * 8);
        if (access->op == CW_OP_STORE) {
            cw_value *piece = cw_binary_constant(&builder, CW_OP_SHR_U, whole, done * 8);
            piece = cw_resize(&builder, piece_type, piece, false);
            cw_set(&builder, number,
                   cw_bitcast(&builder, self->function->registers.items[number], piece));
        } else {
            cw_value *piece = cw_bitcast(&builder, piece_type, cw_get(&builder, number));
            piece = cw_resize(&builder, whole_type, piece, false);
            whole = cw_binary(&builder, CW_OP_OR, whole,
                              cw_binary_constant(&builder, CW_OP_SHL, piece, done * 8));
        }
        done += size;
    }
    if (access->op == CW_OP_STORE) {
        cw_remove(access);
    } else {
        cw_replace(access, cw_bitcast(&builder, type, whole));
    }
}

bool cw_promote_locals(cw_function *function)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    promoter self = {scratch, function, CW_NEW_ARRAY(scratch, object_state, function->frame.count)};
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            note_uses(&self, instruction);
        }
    }
    bool changed = false;
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            place at = is_plain_access(instruction) ? place_of(&self, cw_source(instruction, 0))
                                                    : (place){0};
            if (at.object && !at.object->must_stay) {
                rewrite_access(&self, instruction, at);
                changed = true;
            }
        }
    }
    cw_arena_destroy(scratch);
    if (changed) {
        cw_apply_replacements(function);
        cw_promote_registers(function);
    }
    return changed;
}
