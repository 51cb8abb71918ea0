/* Gives each value in the form that its user wants, fetching or converting it at most once a block.
 */
#include "targets/simd/emitter.h"

#include <assert.h>

static cw_llvm_value remember(cw_emitter *self, cw_llvm_value *form, cw_llvm_value value)
{
    *form = value;
    CW_PUSH(self->plan->arena, self->remembered, form);
    return value;
}

void cw_forget(cw_emitter *self, uint32_t count)
{
    while (self->remembered.count > count) {
        CW_POP(self->remembered)->name = NULL;
    }
}

cw_llvm_value cw_variable_named(cw_emitter *self, const char *name)
{
    return cw_llvm_named(self->out, CW_LLVM_PTR, name);
}

cw_llvm_value cw_add_variable(cw_emitter *self, cw_llvm_type type, const char *name)
{
    const char *type_name = cw_llvm_type_name(self->out, type);
    cw_text_format(&self->prologue, "  %s = alloca %s\n  store %s zeroinitializer, ptr %s\n", name,
                   type_name, type_name, name);
    return cw_variable_named(self, name);
}

cw_llvm_value cw_call_host(cw_emitter *self, cw_llvm_type result, cw_llvm_value member,
                           unsigned count, const cw_llvm_value *arguments)
{
    cw_llvm_value function = cw_llvm_load(self->out, CW_LLVM_PTR, member);
    cw_text list = {.arena = self->plan->arena};
    for (unsigned i = 0; i < count; i++) {
        cw_text_format(&list, "%s%s", i ? ", " : "", arguments[i].text);
    }
    return cw_llvm_define(self->out, result, "call %s %s(%s)", cw_llvm_type_name(self->out, result),
                          function.name, cw_text_string(&list));
}

cw_llvm_value cw_count_threads(cw_emitter *self)
{
    if (self->plan->options->openness == CW_BLOCK_FIXED) {
        return cw_word(self, cw_thread_count(self->plan->options));
    }
    cw_llvm_value x =
        cw_load_fixed(self, CW_LLVM_I32, CW_IN_BLOCK(self, specials[CW_SPECIAL_BLOCK_SIZE_X]));
    cw_llvm_value y =
        cw_load_fixed(self, CW_LLVM_I32, CW_IN_BLOCK(self, specials[CW_SPECIAL_BLOCK_SIZE_Y]));
    cw_llvm_value z =
        cw_load_fixed(self, CW_LLVM_I32, CW_IN_BLOCK(self, specials[CW_SPECIAL_BLOCK_SIZE_Z]));
    return cw_llvm_binary(self->out, "mul", cw_llvm_binary(self->out, "mul", x, y), z);
}

unsigned cw_part_count(const cw_emitter *self, const cw_value *value)
{
    const cw_shape *shape = cw_shape_of(self->plan, value);
    return cw_shape_is_varying(shape) ? 1 : self->width / shape->segment;
}

cw_llvm_type cw_part_type(const cw_emitter *self, const cw_value *value)
{
    if (!cw_shape_is_varying(cw_shape_of(self->plan, value))) {
        return cw_llvm_type_of(value->type, 0);
    }
    return value->type == CW_I1 ? CW_LLVM_I32 : cw_llvm_type_of(value->type, self->width);
}

cw_llvm_value *cw_part_of(const cw_emitter *self, const cw_value *value, cw_forms *forms,
                          unsigned part)
{
    if (!cw_shape_is_varying(cw_shape_of(self->plan, value))) {
        return &forms->scalars[part];
    }
    return value->type == CW_I1 ? &forms->bits : &forms->vector;
}

static const char *register_name(cw_emitter *self, const cw_value *value, unsigned part)
{
    return cw_arena_format(self->plan->arena, "%%value%u.%u", value->id, part);
}

static cw_llvm_value home_of(cw_emitter *self, const cw_value *value, unsigned part)
{
    const cw_value_plan *plan = &self->plan->values[value->id];
    if (plan->home >= CW_HOME_GROUP) {
        return cw_llvm_offset(self->out, plan->home == CW_HOME_GROUP ? self->group : self->common,
                              plan->offset + part * cw_type_size(value->type));
    }
    assert(plan->home == CW_HOME_REGISTER);
    return cw_variable_named(self, register_name(self, value, part));
}

cw_llvm_value cw_load_fixed(cw_emitter *self, cw_llvm_type type, cw_llvm_value pointer)
{
    return cw_llvm_define(self->out, type, "load %s, %s, align 1, !invariant.load !{}",
                          cw_llvm_type_name(self->out, type), pointer.text);
}

static cw_llvm_value remake(cw_emitter *self, const cw_value *value, unsigned part)
{
    cw_llvm_writer *out = self->out;
    uint64_t number = value->attributes.immediate;
    if (value->op == CW_OP_LOAD) {
        int64_t offset = (int64_t)cw_source(value, 0)->attributes.immediate;
        return cw_load_fixed(self, cw_llvm_type_of(value->type, 0),
                             cw_llvm_offset(out, self->windows[CW_SPACE_PARAMETER], offset));
    }
    if (value->op == CW_OP_VARIABLE) {
        uint32_t place = self->plan->function->program->variables.items[number].place;
        cw_llvm_value table = cw_load_fixed(self, CW_LLVM_PTR, CW_IN_BLOCK(self, variables));
        return cw_load_fixed(self, CW_LLVM_I64,
                             cw_llvm_offset(out, table, (int64_t)(place * sizeof(uint64_t))));
    }
    if (value->op != CW_OP_SPECIAL) {
        return cw_compute_lane(self, value, part * cw_shape_of(self->plan, value)->segment);
    }
    switch (number) {
    case CW_SPECIAL_BLOCK_X: return self->block_x;
    case CW_SPECIAL_LANE:
        return cw_llvm_binary_constant(out, "urem", self->first_thread, CW_WARP_SIZE);
    case CW_SPECIAL_WARP:
        return cw_llvm_binary_constant(out, "udiv", self->first_thread, CW_WARP_SIZE);
    default:
        return cw_load_fixed(
            self, CW_LLVM_I32,
            cw_llvm_offset(out, CW_IN_BLOCK(self, specials), (int64_t)(number * sizeof(uint32_t))));
    }
}

/* The part in the form that it is stored in. */
static cw_llvm_value fetch_part(cw_emitter *self, const cw_value *value, unsigned part)
{
    cw_llvm_value *form = cw_part_of(self, value, &self->forms[value->id], part);
    if (form->name) {
        return *form;
    }
    if (self->plan->values[value->id].home == CW_HOME_NONE) {
        return remember(self, form, remake(self, value, part));
    }
    return remember(self, form,
                    cw_llvm_load(self->out, cw_part_type(self, value), home_of(self, value, part)));
}

cw_llvm_value cw_lane_value(cw_emitter *self, const cw_value *value, unsigned lane)
{
    const cw_shape *shape = cw_shape_of(self->plan, value);
    assert(!cw_shape_is_varying(shape));
    if (cw_shape_is_constant(shape)) {
        return cw_llvm_constant(self->out, cw_llvm_type_of(value->type, 0), shape->offsets[lane]);
    }
    cw_llvm_value first = fetch_part(self, value, lane / shape->segment);
    int64_t distance = cw_shape_distance(shape, lane - lane % shape->segment, lane);
    return distance ? cw_llvm_binary_constant(self->out, "add", first, (uint64_t)distance) : first;
}

static cw_llvm_value build_vector(cw_emitter *self, const cw_value *value)
{
    const cw_shape *shape = cw_shape_of(self->plan, value);
    cw_llvm_type type = cw_llvm_type_of(value->type, self->width);
    if (cw_shape_is_constant(shape)) {
        return cw_shape_is_uniform(shape) ? cw_llvm_constant(self->out, type, shape->offsets[0])
                                          : cw_llvm_table(self->out, type, shape->offsets);
    }
    if (value->type == CW_I1) {
        return cw_bits_to_vector(self, cw_bits_value(self, value));
    }
    unsigned count = cw_part_count(self, value);
    cw_llvm_value segments[CW_MAX_SEGMENTS];
    for (unsigned i = 0; i < count; i++) {
        segments[i] = cw_llvm_splat(self->out, fetch_part(self, value, i), shape->segment);
    }
    cw_llvm_value firsts = cw_llvm_concatenate(self->out, segments, count);
    if (cw_shape_has_stride(shape, 0)) {
        return firsts;
    }
    uint64_t distances[CW_WARP_SIZE];
    for (unsigned lane = 0; lane < self->width; lane++) {
        distances[lane] = (uint64_t)cw_shape_distance(shape, lane - lane % shape->segment, lane);
    }
    return cw_llvm_binary(self->out, "add", firsts, cw_llvm_table(self->out, type, distances));
}

cw_llvm_value cw_vector_value(cw_emitter *self, const cw_value *value)
{
    cw_llvm_value *form = &self->forms[value->id].vector;
    if (form->name) {
        return *form;
    }
    if (cw_shape_is_varying(cw_shape_of(self->plan, value)) && value->type != CW_I1) {
        return fetch_part(self, value, 0);
    }
    return remember(self, form, build_vector(self, value));
}

static cw_llvm_value build_bits(cw_emitter *self, const cw_value *condition)
{
    const cw_shape *shape = cw_shape_of(self->plan, condition);
    if (cw_shape_is_constant(shape)) {
        uint64_t bits = 0;
        for (unsigned lane = 0; lane < self->width; lane++) {
            bits |= shape->offsets[lane] << lane;
        }
        return cw_word(self, bits);
    }
    cw_llvm_value bits = cw_word(self, 0);
    for (unsigned lane = 0; lane < self->width; lane += shape->segment) {
        cw_llvm_value lanes = cw_word(self, cw_low_bits(lane + shape->segment) - cw_low_bits(lane));
        cw_llvm_value part = cw_llvm_select(self->out, cw_lane_value(self, condition, lane), lanes,
                                            cw_word(self, 0));
        bits = cw_llvm_binary(self->out, "or", bits, part);
    }
    return bits;
}

cw_llvm_value cw_bits_value(cw_emitter *self, const cw_value *condition)
{
    cw_forms *forms = &self->forms[condition->id];
    if (forms->bits.name) {
        return forms->bits;
    }
    if (!cw_shape_is_varying(cw_shape_of(self->plan, condition))) {
        return remember(self, &forms->bits, build_bits(self, condition));
    }
    return forms->vector.name ? remember(self, &forms->bits, cw_vector_to_bits(self, forms->vector))
                              : fetch_part(self, condition, 0);
}

void cw_define(cw_emitter *self, const cw_value *value, const cw_forms *forms)
{
    cw_forms *known = &self->forms[value->id];
    for (unsigned i = 0; i < CW_MAX_SEGMENTS; i++) {
        remember(self, &known->scalars[i], forms->scalars[i]);
    }
    remember(self, &known->vector, forms->vector);
    remember(self, &known->bits, forms->bits);
    remember(self, &known->origin, forms->origin);

    cw_home home = self->plan->values[value->id].home;
    if (home < CW_HOME_REGISTER) {
        return;
    }
    bool as_bits = cw_part_of(self, value, known, 0) == &known->bits;
    for (unsigned part = 0; part < cw_part_count(self, value); part++) {
        if (home == CW_HOME_REGISTER) {
            cw_add_variable(self, cw_part_type(self, value), register_name(self, value, part));
        }
        cw_llvm_value stored = as_bits ? cw_bits_value(self, value) : fetch_part(self, value, part);
        cw_llvm_store(self->out, stored, home_of(self, value, part));
    }
}

void cw_define_one(cw_emitter *self, const cw_value *value, cw_llvm_value scalar_or_vector)
{
    cw_forms forms = {0};
    if (!cw_shape_is_varying(cw_shape_of(self->plan, value))) {
        forms.scalars[0] = scalar_or_vector;
    } else if (scalar_or_vector.type.lanes) {
        forms.vector = scalar_or_vector;
    } else {
        forms.vector = cw_llvm_splat(self->out, scalar_or_vector, self->width);
    }
    cw_define(self, value, &forms);
}
