#include "source/import/import.h"

cw_source_note *cw_note_of(cw_source_function *function, const cw_value *value)
{
    static const cw_source_type nothing = {.kind = CW_KIND_VOID};
    cw_arena *arena = function->code->program->arena;
    while (function->notes.count <= value->id) {
        CW_PUSH(arena, function->notes, CW_NEW(arena, cw_source_note));
        CW_LAST(function->notes)->type = &nothing;
    }
    return function->notes.items[value->id];
}

static cw_type carrier_of(const cw_source_type *type)
{
    switch (type->kind) {
    case CW_KIND_VOID: return CW_VOID;
    case CW_KIND_BOOL: return CW_I1;
    case CW_KIND_SIGNED:
    case CW_KIND_UNSIGNED: return cw_integer_type(8 * (unsigned)type->size);
    case CW_KIND_FLOAT: return type->size == sizeof(float) ? CW_F32 : CW_F64;
    default: return CW_I64;
    }
}

cw_value *cw_build_typed(cw_source_function *function, cw_builder *builder, cw_op op,
                         const cw_source_type *type, uint32_t count, cw_value *const *sources)
{
    cw_value *value = cw_build(builder, op, carrier_of(type), (cw_attributes){0}, count, sources);
    cw_note_of(function, value)->type = type;
    return value;
}
