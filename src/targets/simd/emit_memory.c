/* Loads and stores, in the three ways that plan_access.c chooses among. */
#include "targets/simd/emit_runs.h"

static cw_access describe(cw_emitter *emitter, const cw_instruction *instruction)
{
    cw_type type = cw_access_type(instruction);
    return (cw_access){
        .emitter = emitter,
        .out = emitter->out,
        .instruction = instruction,
        .plan = emitter->plan->values[instruction->id].access,
        .element = cw_llvm_type_of(type, 0),
        .element_size = cw_type_size(type),
        .components = emitter->plan->values[instruction->id].access->components,
    };
}

static const cw_value *stored_value(const cw_access *self, unsigned component)
{
    const cw_instruction *member = self->plan->members[component];
    return member ? cw_source(member, 1) : cw_source(self->instruction, 1 + component);
}

/* How LLVM must order the access, or NULL if it is an ordinary one. */
static const char *ordering(const cw_access *self)
{
    cw_order order = self->instruction->attributes.order;
    if (order == CW_ORDER_WEAK || cw_is_private(self->instruction)) {
        return NULL;
    }
    if (order <= CW_ORDER_RELAXED) {
        return "monotonic";
    }
    return self->instruction->op == CW_OP_LOAD ? "acquire" : "release";
}

static unsigned indivisible_bytes(const cw_access *self)
{
    return CW_MIN(self->element_size * self->components, 16);
}

/* One thread's load. */
static void load_scalars(const cw_access *self, cw_llvm_value pointer, cw_llvm_value *results)
{
    cw_llvm_writer *out = self->out;
    unsigned bytes = ordering(self) ? indivisible_bytes(self) : self->element_size;
    cw_llvm_value whole = {0};
    for (unsigned i = 0; i < self->components; i++) {
        unsigned offset = i * self->element_size;
        if (!ordering(self)) {
            results[i] = cw_llvm_load(out, self->element, cw_llvm_offset(out, pointer, offset));
            continue;
        }
        if (offset % bytes == 0) {
            whole = cw_llvm_define(
                out, cw_llvm_integer(8 * bytes, 0), "load atomic volatile i%u, %s %s, align %u",
                8 * bytes, cw_llvm_offset(out, pointer, offset).text, ordering(self), bytes);
        }
        cw_llvm_value part =
            cw_llvm_binary_constant(out, "lshr", whole, UINT64_C(8) * (offset % bytes));
        results[i] = cw_llvm_cast(
            out, "bitcast", cw_llvm_resize(out, part, self->element.bits, false), self->element);
    }
}

static void store_scalars(const cw_access *self, cw_llvm_value pointer, const cw_llvm_value *values)
{
    cw_llvm_writer *out = self->out;
    unsigned bytes = indivisible_bytes(self);
    cw_llvm_value whole = {0};
    for (unsigned i = 0; i < self->components; i++) {
        unsigned offset = i * self->element_size;
        if (!ordering(self)) {
            cw_llvm_store(out, values[i], cw_llvm_offset(out, pointer, offset));
            continue;
        }
        cw_llvm_value part = cw_llvm_resize(out, cw_llvm_bits(out, values[i]), 8 * bytes, false);
        part = cw_llvm_binary_constant(out, "shl", part, UINT64_C(8) * (offset % bytes));
        whole = offset % bytes ? cw_llvm_binary(out, "or", whole, part) : part;
        if ((offset + self->element_size) % bytes == 0) {
            cw_llvm_line(out, "store atomic volatile %s, %s %s, align %u", whole.text,
                         cw_llvm_offset(out, pointer, offset - offset % bytes).text, ordering(self),
                         bytes);
        }
    }
}

static void load_segments(const cw_access *self)
{
    cw_emitter *emitter = self->emitter;
    unsigned segment = cw_shape_of(emitter->plan, self->instruction)->segment;
    for (unsigned lane = 0; lane < emitter->width; lane += segment) {
        cw_llvm_value results[CW_MAX_COMPONENTS];
        load_scalars(
            self,
            cw_unless_idle(self, cw_address_at(emitter, self->instruction, lane), lane, segment),
            results);
        for (unsigned i = 0; i < self->components; i++) {
            emitter->components[i].scalars[lane / segment] = results[i];
        }
    }
}

/* Whether each lane's components can move as one short vector. */
static bool moves_whole(const cw_access *self)
{
    return self->components > 1 && !ordering(self) && self->emitter->width > 1 &&
           !self->emitter->is_rare;
}

/* Copies each active lane's components between memory and its place in a packed array. */
static void copy_structures(const cw_access *self, cw_llvm_value array)
{
    cw_llvm_writer *out = self->out;
    cw_lane_address address = cw_spread_address(self->emitter, self->instruction);
    cw_lane_loop loop = cw_begin_lanes(self->emitter);
    cw_llvm_value places[] = {
        cw_read_address(self->emitter, &address, loop.lane),
        cw_llvm_index(out, array, loop.lane, cw_structure_length(self) * self->element_size)};
    bool is_store = self->instruction->op == CW_OP_STORE;
    cw_llvm_store(
        out,
        cw_llvm_load(out, cw_llvm_with_lanes(self->element, self->components), places[is_store]),
        places[!is_store]);
    cw_end_lanes(self->emitter, &loop);
}

static void load_by_lane(const cw_access *self, cw_llvm_value *vectors)
{
    cw_emitter *emitter = self->emitter;
    if (moves_whole(self)) {
        cw_llvm_value array = cw_lane_results(emitter, self->element).array;
        copy_structures(self, array);
        cw_unpack_structures(self, array, vectors);
        return;
    }
    cw_lane_address address = cw_spread_address(emitter, self->instruction);
    cw_lane_operand results[CW_MAX_COMPONENTS];
    for (unsigned i = 0; i < self->components; i++) {
        results[i] = cw_lane_results(emitter, self->element);
    }
    cw_lane_loop loop = cw_begin_lanes(emitter);
    cw_llvm_value scalars[CW_MAX_COMPONENTS];
    load_scalars(self, cw_read_address(emitter, &address, loop.lane), scalars);
    for (unsigned i = 0; i < self->components; i++) {
        cw_write_lane(emitter, &results[i], loop.lane, scalars[i]);
    }
    cw_end_lanes(emitter, &loop);
    for (unsigned i = 0; i < self->components; i++) {
        vectors[i] = cw_collect(emitter, &results[i]);
    }
}

static void store_by_lane(const cw_access *self)
{
    cw_emitter *emitter = self->emitter;
    if (moves_whole(self) && self->components == CW_MAX_COMPONENTS &&
        !cw_shape_is_uniform(cw_shape_of(emitter->plan, cw_source(self->instruction, 0)))) {
        cw_llvm_value vectors[CW_MAX_COMPONENTS];
        for (unsigned i = 0; i < self->components; i++) {
            vectors[i] = cw_vector_value(emitter, stored_value(self, i));
        }
        cw_llvm_value array = cw_lane_results(emitter, self->element).array;
        cw_llvm_store(self->out, cw_pack_structures(self, vectors), array);
        copy_structures(self, array);
        return;
    }
    cw_lane_address address = cw_spread_address(emitter, self->instruction);
    cw_lane_operand operands[CW_MAX_COMPONENTS];
    for (unsigned i = 0; i < self->components; i++) {
        operands[i] = cw_spread(emitter, stored_value(self, i));
    }
    /* Where all lanes write to one place, any one of them may be the one that lasts. */
    bool is_one_place =
        cw_shape_is_uniform(cw_shape_of(emitter->plan, cw_source(self->instruction, 0)));
    cw_lane_loop loop = is_one_place ? cw_begin_first_lane(emitter) : cw_begin_lanes(emitter);
    cw_llvm_value scalars[CW_MAX_COMPONENTS];
    for (unsigned i = 0; i < self->components; i++) {
        scalars[i] = cw_read_lane(emitter, &operands[i], loop.lane);
    }
    store_scalars(self, cw_read_address(emitter, &address, loop.lane), scalars);
    cw_end_lanes(emitter, &loop);
}

/* Masked accesses and gathers of narrower elements have no instruction. */
static bool has_masked_form(const cw_access *self)
{
    return self->element_size >= 4 && !ordering(self);
}

static cw_llvm_value gather(const cw_access *self)
{
    cw_emitter *emitter = self->emitter;
    cw_llvm_value mask = emitter->is_full
                             ? cw_llvm_constant(self->out, cw_llvm_integer(1, emitter->width), true)
                             : cw_bits_to_vector(emitter, emitter->mask);
    return cw_call_masked(self, "gather", cw_llvm_with_lanes(self->element, emitter->width),
                          cw_address_vector(emitter, self->instruction), mask, (cw_llvm_value){0});
}

/* Whether each lane's address is a scalar plus a constant, with nothing to check or mask. */
static bool has_fixed_places(const cw_access *self)
{
    const cw_emitter *emitter = self->emitter;
    const cw_term *term = &self->plan->terms[0];
    return emitter->is_full && !emitter->is_rare && self->plan->term_count == 1 &&
           term->extension == CW_TERM_PLAIN && !ordering(self) &&
           !cw_shape_is_varying(cw_shape_of(emitter->plan, term->value));
}

/* Inserting from memory takes half the time of a gather. */
static cw_llvm_value load_from_places(const cw_access *self)
{
    cw_llvm_writer *out = self->out;
    cw_emitter *emitter = self->emitter;
    cw_llvm_value vector =
        cw_llvm_named(out, cw_llvm_with_lanes(self->element, emitter->width), "poison");
    for (unsigned lane = 0; lane < emitter->width; lane++) {
        cw_llvm_value pointer = cw_address_at(emitter, self->instruction, lane);
        vector = cw_llvm_define(out, vector.type, "insertelement %s, %s, i32 %u", vector.text,
                                cw_llvm_load(out, self->element, pointer).text, lane);
    }
    return vector;
}

static void load_lanes(const cw_access *self, cw_llvm_value *vectors)
{
    cw_emitter *emitter = self->emitter;
    if (self->components == 1 && has_fixed_places(self) && cw_may_unroll(emitter, 1)) {
        vectors[0] = load_from_places(self);
    } else if (self->components == 1 && has_masked_form(self)) {
        vectors[0] = gather(self);
    } else {
        load_by_lane(self, vectors);
    }
}

/* Adds to a condition, which may have no name, that all lanes are active. */
static cw_llvm_value and_full(const cw_access *self, cw_llvm_value condition)
{
    return self->emitter->is_full
               ? condition
               : cw_both(self->emitter, condition, cw_mask_is_full(self->emitter));
}

static void load_checked_runs(const cw_access *self, cw_llvm_value *vectors)
{
    cw_space space = self->instruction->attributes.space;
    bool needs_mask =
        !self->emitter->is_full && space != CW_SPACE_SHARED && space != CW_SPACE_LOCAL;
    bool masked = needs_mask && has_masked_form(self);
    cw_llvm_value usable = cw_runs_hold(self->emitter, self->instruction);
    usable = needs_mask && !masked ? and_full(self, usable) : usable;
    if (!usable.name) {
        cw_load_runs(self, masked, vectors);
        return;
    }
    cw_llvm_value slow[CW_MAX_COMPONENTS];
    cw_choice choice = cw_begin_choice(self->emitter, usable, !self->plan->is_hope);
    cw_load_runs(self, masked, vectors);
    cw_llvm_label from_fast = cw_otherwise(self->emitter, &choice);
    (self->plan->is_hope ? load_lanes : load_by_lane)(self, slow);
    cw_llvm_label from_slow = cw_end_choice(self->emitter, &choice);
    for (unsigned i = 0; i < self->components; i++) {
        vectors[i] = cw_llvm_phi(self->out, vectors[i], from_fast, slow[i], from_slow);
    }
}

static void store_checked_runs(const cw_access *self)
{
    cw_llvm_value vectors[CW_MAX_COMPONENTS];
    for (unsigned i = 0; i < self->components; i++) {
        vectors[i] = cw_vector_value(self->emitter, stored_value(self, i));
    }
    cw_llvm_value holds = cw_runs_hold(self->emitter, self->instruction);
    /* A blend costs less than a branch on a mask that is hard to predict. */
    if (!holds.name && (self->emitter->is_full || cw_is_private(self->instruction))) {
        cw_store_runs(self, vectors, !self->emitter->is_full);
        return;
    }
    bool blends = cw_is_private(self->instruction) && !self->emitter->is_full;
    cw_llvm_value usable = blends ? holds : and_full(self, holds);
    cw_choice choice = cw_begin_choice(self->emitter, usable, !self->plan->is_hope);
    cw_store_runs(self, vectors, blends);
    cw_otherwise(self->emitter, &choice);
    if (!holds.name && has_masked_form(self)) {
        cw_store_runs(self, vectors, true);
    } else {
        store_by_lane(self);
    }
    cw_end_choice(self->emitter, &choice);
}

/* Where a load's lanes lie one after another in global memory. It has no name if they may not. */
static cw_llvm_value find_origin(const cw_access *self)
{
    cw_emitter *emitter = self->emitter;
    bool is_in_order = self->plan->kind == CW_ACCESS_RUNS && self->plan->run == emitter->width &&
                       self->components == 1 &&
                       self->instruction->attributes.space == CW_SPACE_GLOBAL &&
                       !self->plan->is_hope;
    for (unsigned lane = 0; is_in_order && lane < emitter->width; lane++) {
        is_in_order = self->plan->offsets[lane] == (int64_t)lane * self->element_size;
    }
    for (uint32_t i = 0; i < self->plan->term_count; i++) {
        is_in_order &= !self->plan->terms[i].flip;
    }
    return is_in_order && !cw_runs_hold(emitter, self->instruction).name
               ? cw_address_at(emitter, self->instruction, 0)
               : (cw_llvm_value){0};
}

void cw_emit_load(cw_emitter *emitter, const cw_instruction *load)
{
    cw_access self = describe(emitter, load);
    cw_check_alignment(emitter, load);
    cw_llvm_value vectors[CW_MAX_COMPONENTS] = {0};
    if (self.plan->kind == CW_ACCESS_RUNS) {
        load_checked_runs(&self, vectors);
    } else if (self.plan->kind == CW_ACCESS_LANES) {
        load_lanes(&self, vectors);
    }
    for (unsigned i = 0; i < self.components; i++) {
        emitter->components[i] = (cw_forms){.vector = vectors[i]};
    }
    emitter->components[0].origin = find_origin(&self);
    if (self.plan->kind == CW_ACCESS_SCALARS) {
        load_segments(&self);
    }
    for (unsigned i = 0; i < (self.plan->members[0] ? self.components : 1); i++) {
        cw_define(emitter, self.plan->members[0] ? self.plan->members[i] : load,
                  &emitter->components[i]);
    }
}

void cw_emit_store(cw_emitter *emitter, const cw_instruction *store)
{
    cw_access self = describe(emitter, store);
    cw_check_alignment(emitter, store);
    if (self.plan->kind == CW_ACCESS_RUNS) {
        store_checked_runs(&self);
    } else {
        store_by_lane(&self);
    }
}
