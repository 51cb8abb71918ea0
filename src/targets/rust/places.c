/* Decides which pointer checks each access, and so what type each parameter has. */
#include "passes/origins.h"
#include "targets/rust/translator.h"

const char *cw_rust_window_name(cw_space space)
{
    return space == CW_SPACE_SHARED ? "shared" : space == CW_SPACE_LOCAL ? "local" : "parameters";
}

static bool is_move(const cw_instruction *instruction)
{
    return instruction->op == CW_OP_LOAD || instruction->op == CW_OP_STORE;
}

cw_status cw_rust_split_accesses(cw_rust *self, cw_diagnostic *diagnostic)
{
    cw_value_list vectors = {0};
    CW_EACH (block, self->function->blocks) {
        CW_EACH_INSTRUCTION (access, *block) {
            if (is_move(access) && cw_access_components(access) > 1) {
                CW_PUSH(self->arena, vectors, access);
            }
        }
    }
    CW_EACH (access, vectors) {
        uint32_t size = cw_access_size(*access);
        cw_order order = (*access)->attributes.order;
        bool is_indivisible =
            order != CW_ORDER_WEAK && (*access)->attributes.space < CW_SPACE_SHARED;
        if (is_indivisible && size > sizeof(uint64_t) && order != CW_ORDER_VOLATILE) {
            return cw_fail(
                diagnostic, CW_UNSUPPORTED, (*access)->location,
                "kernel '%s' has an atomic access of %u bytes, and Rust's have at most 8",
                self->function->name, size);
        }
        cw_reshape_access(*access,
                          is_indivisible ? cw_integer_type(8 * CW_MIN(size, sizeof(uint64_t)))
                                         : cw_access_type(*access),
                          false);
    }
    cw_apply_replacements(self->function);
    return CW_OK;
}

static void list_parameters(cw_rust *self)
{
    const cw_rust_options *options = self->options;
    cw_map names = {.arena = self->arena};
    CW_EACH (variable, self->program->variables) {
        uint32_t number = self->parameters.count;
        if (variable->space != CW_SPACE_PARAMETER) {
            continue;
        }
        bool is_scalar =
            variable->size == variable->alignment && variable->size <= sizeof(uint64_t);
        cw_type type = options->types ? options->types[number]
                       : is_scalar    ? cw_integer_type(8 * (unsigned)variable->size)
                                      : CW_VOID;
        bool has_name = options->parameters && *options->parameters[number];
        const char *wish =
            has_name ? options->parameters[number] : CW_RUST_TEXT(self, "parameter%u", number);
        CW_PUSH(self->arena, self->parameters,
                (cw_rust_parameter){variable, cw_rust_claim_name(&names, wish), .type = type});
    }
}

/* The one that is just so many bytes at that offset, or NULL. */
static cw_rust_parameter *find_parameter(const cw_rust *self, uint64_t offset, uint32_t size)
{
    CW_EACH (parameter, self->parameters) {
        if (parameter->variable->place == offset && cw_type_size(parameter->type) == size) {
            return parameter;
        }
    }
    return NULL;
}

static cw_rust_parameter *parameter_read_by(const cw_rust *self, const cw_value *load)
{
    bool is_fixed = load->op == CW_OP_LOAD && load->attributes.space == CW_SPACE_PARAMETER &&
                    cw_is_constant(cw_source(load, 0));
    return is_fixed ? find_parameter(self, cw_source(load, 0)->attributes.immediate,
                                     cw_type_size(load->type))
                    : NULL;
}

static cw_rust_parameter *pointer_behind(const cw_rust *self, const cw_origin *origins,
                                         const cw_instruction *access)
{
    cw_origin origin = origins[cw_source(access, 0)->id];
    cw_rust_parameter *found = origin.kind == CW_ORIGIN_PARAMETER
                                   ? find_parameter(self, origin.detail, sizeof(uint64_t))
                                   : NULL;
    return found && found->type == CW_I64 ? found : NULL;
}

/* A pointer that is used for several types points at bytes. */
static void type_pointer(cw_rust_parameter *pointer, const cw_instruction *access)
{
    cw_type type = cw_access_type(access);
    pointer->element = !pointer->is_pointer || pointer->element == type ? type : CW_I8;
    pointer->is_pointer = pointer->is_used = true;
    pointer->is_written |= access->op != CW_OP_LOAD;
}

/* The number of elements that the offset is, if its form shows that. */
static cw_value *count_elements(cw_instruction *access, cw_value *offset, uint32_t size)
{
    cw_builder builder = cw_builder_before(access);
    if (cw_is_constant(offset)) {
        int64_t bytes = (int64_t)offset->attributes.immediate;
        return bytes % size == 0 ? cw_constant(&builder, CW_I64, (uint64_t)(bytes / size)) : NULL;
    }
    bool is_scaled = (offset->op == CW_OP_MUL || offset->op == CW_OP_SHL) &&
                     cw_is_constant(cw_source(offset, 1)) &&
                     cw_source(offset, 1)->attributes.immediate ==
                         (offset->op == CW_OP_MUL ? size : cw_trailing_zeros(size));
    return size == 1 ? offset : is_scaled ? cw_source(offset, 0) : NULL;
}

static cw_value *find_index(const cw_rust *self, cw_instruction *access,
                            const cw_rust_parameter *pointer)
{
    cw_value *address = cw_source(access, 0);
    if (pointer->element != cw_access_type(access)) {
        return NULL;
    }
    if (parameter_read_by(self, address) == pointer) {
        cw_builder builder = cw_builder_before(access);
        return cw_constant(&builder, CW_I64, 0);
    }
    for (uint32_t side = 0; side < 2 && address->op == CW_OP_ADD; side++) {
        if (parameter_read_by(self, cw_source(address, side)) == pointer) {
            cw_value *index =
                count_elements(access, cw_source(address, 1 - side), cw_access_size(access));
            return index && index->op == CW_OP_EXTEND_U && cw_source(index, 0)->type != CW_I1
                       ? cw_source(index, 0)
                       : index;
        }
    }
    return NULL;
}

static cw_rust_note route(cw_rust *self, const cw_origin *origins, cw_instruction *access)
{
    cw_space space = access->attributes.space;
    cw_origin origin = origins[cw_source(access, 0)->id];
    cw_rust_parameter *parameter = parameter_read_by(self, access);
    if (parameter) {
        return (cw_rust_note){.route = CW_RUST_PARAMETER,
                              .base = parameter->name,
                              .is_pointer = parameter->is_pointer};
    }
    if (space >= CW_SPACE_SHARED || origin.kind == CW_ORIGIN_WINDOW) {
        bool is_offset = space >= CW_SPACE_SHARED;
        return (cw_rust_note){.route = is_offset ? CW_RUST_BYTE : CW_RUST_AT,
                              .base =
                                  cw_rust_window_name(is_offset ? space : (cw_space)origin.detail)};
    }
    if (origin.kind == CW_ORIGIN_VARIABLE) {
        return (cw_rust_note){.route = CW_RUST_AT,
                              .base = CW_RUST_TEXT(self, "%s.pointer()", self->options->variables)};
    }
    parameter = pointer_behind(self, origins, access);
    cw_value *index = parameter ? find_index(self, access, parameter) : NULL;
    if (index) {
        access->sources.items[0] = index;
        parameter->is_assigned |=
            access->op == CW_OP_STORE && access->attributes.order == CW_ORDER_WEAK;
    }
    return (cw_rust_note){.route = index       ? CW_RUST_INDEX
                                   : parameter ? CW_RUST_AT
                                               : CW_RUST_RAW,
                          .base = parameter ? parameter->name : NULL};
}

static void note_use(cw_rust *self, const cw_instruction *value)
{
    cw_space space = value->attributes.space;
    cw_rust_parameter *parameter = parameter_read_by(self, value);
    if (parameter) {
        parameter->is_used = true;
    } else if (cw_op_is(value->op, CW_HAS_SPACE)) {
        self->uses_window[space] = true;
    }
    /* These ask whether an address is in a window. */
    bool tests_both = value->op == CW_OP_IN_SPACE && space == CW_SPACE_GLOBAL;
    bool adds_floats = value->op == CW_OP_ATOMIC && value->type == CW_F32 &&
                       space == CW_SPACE_GENERIC && self->notes[value->id].route != CW_RUST_INDEX &&
                       value->attributes.combine == CW_COMBINE_ADD;
    self->uses_window[CW_SPACE_SHARED] |= tests_both || adds_floats;
    self->uses_window[CW_SPACE_LOCAL] |= tests_both;
    self->is_unsafe |= cw_is_access(value) && self->notes[value->id].route == CW_RUST_RAW;
}

void cw_rust_find_places(cw_rust *self)
{
    cw_function *function = self->function;
    const cw_origin *origins = cw_find_origins(self->arena, function);
    cw_value_list accesses = {0};
    list_parameters(self);
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (access, *block) {
            cw_rust_parameter *pointer =
                cw_is_access(access) ? pointer_behind(self, origins, access) : NULL;
            if (pointer) {
                type_pointer(pointer, access);
            }
            if (cw_is_access(access)) {
                CW_PUSH(self->arena, accesses, access);
            }
        }
    }
    /* Each may add a constant. */
    self->notes =
        CW_NEW_ARRAY(self->arena, cw_rust_note, (size_t)function->value_count + accesses.count);
    CW_EACH (access, accesses) {
        self->notes[(*access)->id] = route(self, origins, *access);
    }
    cw_remove_dead_code(function);
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (value, *block) {
            note_use(self, value);
        }
    }
}
