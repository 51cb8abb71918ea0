/* Loads and stores, in the three ways that plan_access.c chooses among. */
#include "targets/simd/emitter.h"

/* A run's span is at most this many elements, padding included. */
enum { LONGEST_SPAN = 2 * CW_MAX_COMPONENTS * CW_WARP_SIZE, REGISTER_BYTES = 32 };

typedef struct {
    cw_emitter *emitter;
    cw_llvm_writer *out;
    const cw_instruction *instruction;
    const cw_access_plan *plan;
    cw_llvm_type element;
    unsigned element_size;
    unsigned components;
} access;

static access describe(cw_emitter *emitter, const cw_instruction *instruction)
{
    cw_type type = cw_access_type(instruction);
    return (access){
        .emitter = emitter,
        .out = emitter->out,
        .instruction = instruction,
        .plan = emitter->plan->values[instruction->id].access,
        .element = cw_llvm_type_of(type, 0),
        .element_size = cw_type_size(type),
        .components = cw_access_components(instruction),
    };
}

/* How LLVM must order the access, or NULL if it is an ordinary one. */
static const char *ordering(const access *self)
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

static unsigned indivisible_bytes(const access *self)
{
    return CW_MIN(self->element_size * self->components, 16);
}

/* One thread's load. */
static void load_scalars(const access *self, cw_llvm_value pointer, cw_llvm_value *results)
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

static void store_scalars(const access *self, cw_llvm_value pointer, const cw_llvm_value *values)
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

/* Lanes that are all idle may hold any address, so they are pointed at harmless memory. */
static cw_llvm_value unless_idle(const access *self, cw_llvm_value pointer, unsigned first,
                                 unsigned count)
{
    cw_emitter *emitter = self->emitter;
    if (emitter->is_full || count == emitter->width) {
        return pointer;
    }
    cw_space space =
        self->instruction->attributes.space == CW_SPACE_LOCAL ? CW_SPACE_LOCAL : CW_SPACE_SHARED;
    return cw_llvm_select(self->out, cw_any_active(emitter, first, count), pointer,
                          emitter->windows[space]);
}

static void load_segments(const access *self)
{
    cw_emitter *emitter = self->emitter;
    unsigned segment = cw_shape_of(emitter->plan, self->instruction)->segment;
    for (unsigned lane = 0; lane < emitter->width; lane += segment) {
        cw_llvm_value results[CW_MAX_COMPONENTS];
        load_scalars(
            self, unless_idle(self, cw_address_at(emitter, self->instruction, lane), lane, segment),
            results);
        for (unsigned i = 0; i < self->components; i++) {
            emitter->components[i].scalars[lane / segment] = results[i];
        }
    }
}

static void load_by_lane(const access *self, cw_llvm_value *vectors)
{
    cw_emitter *emitter = self->emitter;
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

static void store_by_lane(const access *self)
{
    cw_emitter *emitter = self->emitter;
    cw_lane_address address = cw_spread_address(emitter, self->instruction);
    cw_lane_operand operands[CW_MAX_COMPONENTS];
    for (unsigned i = 0; i < self->components; i++) {
        operands[i] = cw_spread(emitter, cw_source(self->instruction, 1 + i));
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

/* Calls llvm.masked.NAME, whose name also spells the data's and the pointer's types. */
static cw_llvm_value call_masked(const access *self, const char *name, cw_llvm_type data,
                                 cw_llvm_value pointer, cw_llvm_value mask, cw_llvm_value stored)
{
    cw_llvm_writer *out = self->out;
    name = cw_arena_format(out->arena, "llvm.masked.%s.%s.%s", name, cw_llvm_suffix(out, data),
                           cw_llvm_suffix(out, pointer.type));
    cw_llvm_value alignment = cw_word(self->emitter, self->element_size);
    if (stored.name) {
        return cw_llvm_call(out, CW_LLVM_NO_TYPE, name,
                            CW_LLVM_ARGUMENTS(stored, pointer, alignment, mask));
    }
    return cw_llvm_call(
        out, data, name,
        CW_LLVM_ARGUMENTS(pointer, alignment, mask, cw_llvm_constant(out, data, 0)));
}

/* Masked accesses and gathers of narrower elements have no instruction. */
static bool has_masked_form(const access *self)
{
    return self->element_size >= 4 && !ordering(self);
}

static void gather(const access *self, cw_llvm_value *vectors)
{
    cw_emitter *emitter = self->emitter;
    cw_llvm_value mask = emitter->is_full
                             ? cw_llvm_constant(self->out, cw_llvm_integer(1, emitter->width), true)
                             : cw_bits_to_vector(emitter, emitter->mask);
    for (unsigned i = 0; i < self->components; i++) {
        cw_llvm_value pointers =
            cw_address_vector(emitter, self->instruction, (uint64_t)i * self->element_size);
        vectors[i] = call_masked(self, "gather", cw_llvm_with_lanes(self->element, emitter->width),
                                 pointers, mask, (cw_llvm_value){0});
    }
}

/* Whether each lane's address is a scalar plus a constant, with nothing to check or mask. */
static bool has_fixed_places(const access *self)
{
    const cw_emitter *emitter = self->emitter;
    const cw_term *term = &self->plan->terms[0];
    return emitter->is_full && !emitter->is_rare && self->plan->term_count == 1 &&
           term->extension == CW_TERM_PLAIN && !ordering(self) &&
           !cw_shape_is_varying(cw_shape_of(emitter->plan, term->value));
}

/* Inserting from memory takes half the time of a gather. */
static void load_from_places(const access *self, cw_llvm_value *vectors)
{
    cw_llvm_writer *out = self->out;
    for (unsigned i = 0; i < self->components; i++) {
        vectors[i] =
            cw_llvm_named(out, cw_llvm_with_lanes(self->element, self->emitter->width), "poison");
    }
    for (unsigned lane = 0; lane < self->emitter->width; lane++) {
        cw_llvm_value scalars[CW_MAX_COMPONENTS];
        load_scalars(self, cw_address_at(self->emitter, self->instruction, lane), scalars);
        for (unsigned i = 0; i < self->components; i++) {
            vectors[i] = cw_llvm_define(out, vectors[i].type, "insertelement %s, %s, i32 %u",
                                        vectors[i].text, scalars[i].text, lane);
        }
    }
}

static void load_lanes(const access *self, cw_llvm_value *vectors)
{
    if (has_fixed_places(self) && cw_may_unroll(self->emitter, self->components)) {
        load_from_places(self, vectors);
    } else if (has_masked_form(self)) {
        gather(self, vectors);
    } else {
        load_by_lane(self, vectors);
    }
}

/* The stretch of memory that some neighbouring lanes use. */
typedef struct {
    unsigned first_lane;
    cw_llvm_value pointer;
    cw_llvm_type type;
    bool has_gaps;
    uint64_t positions[CW_MAX_COMPONENTS * CW_WARP_SIZE]; /* by component, then lane */
    uint64_t users[LONGEST_SPAN];                         /* by element: a mask of lanes */
} run;

static run describe_run(const access *self, unsigned first_lane, bool padded)
{
    cw_span span = cw_span_of_run(self->instruction, self->plan, first_lane);
    unsigned length = self->plan->run;
    uint64_t count = span.count;
    if (padded && !cw_is_power_of_two(count)) {
        count = cw_align_up(count, REGISTER_BYTES / self->element_size);
    }
    run result = {
        .first_lane = first_lane,
        .pointer = cw_llvm_offset(
            self->out, cw_address_at(self->emitter, self->instruction, first_lane), span.start),
        .type = cw_llvm_with_lanes(self->element, (unsigned)count),
        .has_gaps = count != (uint64_t)length * self->components,
    };
    for (unsigned i = 0; i < length * self->components; i++) {
        unsigned lane = first_lane + i % length;
        result.positions[i] =
            (uint64_t)(self->plan->offsets[lane] - span.start) / self->element_size + i / length;
        result.users[result.positions[i]] |= UINT64_C(1) << lane;
    }
    if (cw_is_private(self->instruction)) {
        result.pointer = unless_idle(self, result.pointer, first_lane, length);
    }
    return result;
}

/* Between a run's lanes and its elements, either way, for an index with flipped low bits. */
static cw_llvm_value apply_flip(const access *self, cw_llvm_value vector)
{
    static const uint64_t lanes[CW_SHORT_RUN] = {0, 1, 2, 3, 4, 5, 6, 7};
    cw_llvm_writer *out = self->out;
    for (const cw_term *term = self->plan->terms; term < self->plan->terms + self->plan->term_count;
         term++) {
        if (term->flip) {
            cw_llvm_value flip =
                cw_llvm_resize(out, cw_lane_value(self->emitter, term->flip, 0), 32, false);
            flip = cw_llvm_splat(out, flip, CW_SHORT_RUN);
            cw_llvm_value order =
                cw_llvm_binary(out, "xor", flip, cw_llvm_table(out, flip.type, lanes));
            return cw_llvm_cast(
                out, "bitcast",
                cw_permute_register(self->emitter, cw_llvm_bits(out, vector), order), vector.type);
        }
    }
    return vector;
}

static cw_llvm_value active_elements(const access *self, const run *stretch)
{
    cw_llvm_value users =
        cw_llvm_table(self->out, cw_llvm_integer(32, stretch->type.lanes), stretch->users);
    cw_llvm_value mask = cw_llvm_splat(self->out, self->emitter->mask, stretch->type.lanes);
    return cw_llvm_compare_constant(
        self->out, "ne", cw_llvm_binary(self->out, "and", mask, apply_flip(self, users)), 0);
}

/* Without a mask it may read the gaps between active lanes, and a little beyond a window's lanes.
 */
static void load_runs(const access *self, bool masked, cw_llvm_value *vectors)
{
    unsigned length = self->plan->run;
    unsigned count = self->emitter->width / length;
    bool is_window = cw_is_private(self->instruction) &&
                     self->instruction->attributes.space != CW_SPACE_PARAMETER;
    cw_llvm_value parts[CW_MAX_COMPONENTS][CW_WARP_SIZE];
    for (unsigned index = 0; index < count; index++) {
        run stretch = describe_run(self, index * length, masked || is_window);
        cw_llvm_value elements =
            masked ? call_masked(self, "load", stretch.type, stretch.pointer,
                                 active_elements(self, &stretch), (cw_llvm_value){0})
                   : cw_llvm_load(self->out, stretch.type, stretch.pointer);
        elements = apply_flip(self, elements);
        for (size_t i = 0; i < self->components; i++) {
            parts[i][index] = cw_llvm_shuffle(self->out, elements, (cw_llvm_value){0},
                                              stretch.positions + i * length, length);
        }
    }
    for (unsigned i = 0; i < self->components; i++) {
        vectors[i] = cw_llvm_concatenate(self->out, parts[i], count);
    }
}

static void store_run(const access *self, const run *stretch, const cw_llvm_value *vectors,
                      bool masked)
{
    cw_llvm_writer *out = self->out;
    unsigned length = self->plan->run;
    cw_llvm_value parts[CW_MAX_COMPONENTS];
    for (unsigned i = 0; i < self->components; i++) {
        parts[i] = cw_llvm_slice(out, vectors[i], stretch->first_lane, length);
    }
    uint64_t origins[LONGEST_SPAN] = {0};
    for (unsigned i = 0; i < length * self->components; i++) {
        origins[stretch->positions[i]] = i;
    }
    cw_llvm_value elements = apply_flip(self, cw_llvm_concatenate(out, parts, self->components));
    elements = cw_llvm_shuffle(out, elements, (cw_llvm_value){0}, origins, stretch->type.lanes);
    if (!masked && !stretch->has_gaps) {
        cw_llvm_store(out, elements, stretch->pointer);
    } else if (cw_is_private(self->instruction)) {
        /* Masked stores are slow on some CPUs. Volatile keeps LLVM from making this one. */
        cw_llvm_value old =
            cw_llvm_define(out, stretch->type, "load volatile %s, %s, align 1",
                           cw_llvm_type_name(out, stretch->type), stretch->pointer.text);
        cw_llvm_store(out, cw_llvm_select(out, active_elements(self, stretch), elements, old),
                      stretch->pointer);
    } else {
        call_masked(self, "store", stretch->type, stretch->pointer, active_elements(self, stretch),
                    elements);
    }
}

static void store_runs(const access *self, const cw_llvm_value *vectors, bool masked)
{
    for (unsigned lane = 0; lane < self->emitter->width; lane += self->plan->run) {
        run stretch = describe_run(self, lane, cw_is_private(self->instruction));
        store_run(self, &stretch, vectors, masked);
    }
}

/* Adds to a condition, which may have no name, that all lanes are active. */
static cw_llvm_value and_full(const access *self, cw_llvm_value condition)
{
    return self->emitter->is_full
               ? condition
               : cw_both(self->emitter, condition, cw_mask_is_full(self->emitter));
}

static void load_checked_runs(const access *self, cw_llvm_value *vectors)
{
    cw_space space = self->instruction->attributes.space;
    bool needs_mask =
        !self->emitter->is_full && space != CW_SPACE_SHARED && space != CW_SPACE_LOCAL;
    bool masked = needs_mask && has_masked_form(self);
    cw_llvm_value usable = cw_runs_hold(self->emitter, self->instruction);
    usable = needs_mask && !masked ? and_full(self, usable) : usable;
    if (!usable.name) {
        load_runs(self, masked, vectors);
        return;
    }
    cw_llvm_value slow[CW_MAX_COMPONENTS];
    cw_choice choice = cw_begin_choice(self->emitter, usable, !self->plan->is_hope);
    load_runs(self, masked, vectors);
    cw_llvm_label from_fast = cw_otherwise(self->emitter, &choice);
    (self->plan->is_hope ? load_lanes : load_by_lane)(self, slow);
    cw_llvm_label from_slow = cw_end_choice(self->emitter, &choice);
    for (unsigned i = 0; i < self->components; i++) {
        vectors[i] = cw_llvm_phi(self->out, vectors[i], from_fast, slow[i], from_slow);
    }
}

static void store_checked_runs(const access *self)
{
    cw_llvm_value vectors[CW_MAX_COMPONENTS];
    for (unsigned i = 0; i < self->components; i++) {
        vectors[i] = cw_vector_value(self->emitter, cw_source(self->instruction, 1 + i));
    }
    cw_llvm_value holds = cw_runs_hold(self->emitter, self->instruction);
    /* A blend costs less than a branch on a mask that is hard to predict. */
    if (!holds.name && (self->emitter->is_full || cw_is_private(self->instruction))) {
        store_runs(self, vectors, !self->emitter->is_full);
        return;
    }
    bool blends = cw_is_private(self->instruction) && !self->emitter->is_full;
    cw_llvm_value usable = blends ? holds : and_full(self, holds);
    cw_choice choice = cw_begin_choice(self->emitter, usable, !self->plan->is_hope);
    store_runs(self, vectors, blends);
    cw_otherwise(self->emitter, &choice);
    if (!holds.name && has_masked_form(self)) {
        store_runs(self, vectors, true);
    } else {
        store_by_lane(self);
    }
    cw_end_choice(self->emitter, &choice);
}

void cw_emit_load(cw_emitter *emitter, const cw_instruction *load)
{
    access self = describe(emitter, load);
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
    if (self.plan->kind == CW_ACCESS_SCALARS) {
        load_segments(&self);
    }
    cw_define(emitter, load, &emitter->components[0]);
}

void cw_emit_store(cw_emitter *emitter, const cw_instruction *store)
{
    access self = describe(emitter, store);
    cw_check_alignment(emitter, store);
    if (self.plan->kind == CW_ACCESS_RUNS) {
        store_checked_runs(&self);
    } else {
        store_by_lane(&self);
    }
}
