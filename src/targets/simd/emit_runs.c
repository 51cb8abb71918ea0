/* Accesses by lanes that lie close together: a vector access and a shuffle for each run. */
#include "targets/simd/emit_runs.h"

/* A run's span is at most this many elements, padding included. */
enum { LONGEST_SPAN = 2 * CW_MAX_COMPONENTS * CW_WARP_SIZE, REGISTER_BYTES = 32 };

cw_llvm_value cw_unless_idle(const cw_access *self, cw_llvm_value pointer, unsigned first,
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

/* The stretch of memory that some neighbouring lanes use. */
typedef struct {
    unsigned first_lane;
    cw_llvm_value pointer;
    cw_llvm_type type;
    bool has_gaps;
    uint64_t positions[CW_MAX_COMPONENTS * CW_WARP_SIZE]; /* by component, then lane */
    uint64_t users[LONGEST_SPAN];                         /* by element: a mask of lanes */
} run;

static run describe_run(const cw_access *self, unsigned first_lane, bool padded)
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
    if (cw_is_private(self->instruction) && !self->plan->is_close) {
        result.pointer = cw_unless_idle(self, result.pointer, first_lane, length);
    }
    return result;
}

/* Between a run's lanes and its elements, either way, for an index with flipped low bits. */
static cw_llvm_value apply_flip(const cw_access *self, cw_llvm_value vector)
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

static cw_llvm_value active_elements(const cw_access *self, const run *stretch)
{
    cw_llvm_value users =
        cw_llvm_table(self->out, cw_llvm_integer(32, stretch->type.lanes), stretch->users);
    cw_llvm_value mask = cw_llvm_splat(self->out, self->emitter->mask, stretch->type.lanes);
    return cw_llvm_compare_constant(
        self->out, "ne", cw_llvm_binary(self->out, "and", mask, apply_flip(self, users)), 0);
}

static void prefetch(const cw_access *self, const run *stretch)
{
    enum { READ = 0, SECOND_LEVEL = 2, DATA = 1 };
    cw_emitter *emitter = self->emitter;
    cw_llvm_value start = stretch->pointer;
    unsigned size = stretch->type.lanes * self->element_size;
    if (self->plan->sweep) {
        start = cw_llvm_index(self->out, start, emitter->first_thread,
                              self->plan->sweep - cw_access_size(self->instruction));
        size = self->plan->sweep * emitter->width;
    }
    for (unsigned offset = 0; offset < size; offset += CW_CACHE_LINE) {
        cw_llvm_value line = cw_llvm_offset(self->out, start, self->plan->lead + offset);
        cw_llvm_call(self->out, CW_LLVM_NO_TYPE, "llvm.prefetch.p0",
                     CW_LLVM_ARGUMENTS(line, cw_word(emitter, READ), cw_word(emitter, SECOND_LEVEL),
                                       cw_word(emitter, DATA)));
    }
}

/* Whether it is lanes in order with four 32-bit components each, such as an array of float4. */
static bool is_quads(const cw_access *self, const run *stretch)
{
    bool matches =
        self->components == 4 && self->element_size == 4 && self->plan->run % CW_SHORT_RUN == 0;
    for (unsigned i = 0; matches && i < self->plan->run; i++) {
        matches = stretch->positions[i] == UINT64_C(4) * i;
    }
    return matches;
}

/*
 * Transposes the two 4x4 matrices that the halves of four registers hold. LLVM takes far longer to
 * find far worse code for the same shuffles.
 */
static void transpose_halves(cw_llvm_writer *out, cw_llvm_value *rows)
{
    static const uint64_t words[2][CW_SHORT_RUN] = {{0, 8, 1, 9, 4, 12, 5, 13},
                                                    {2, 10, 3, 11, 6, 14, 7, 15}};
    static const uint64_t pairs[2][CW_SHORT_RUN] = {{0, 1, 8, 9, 4, 5, 12, 13},
                                                    {2, 3, 10, 11, 6, 7, 14, 15}};
    cw_llvm_value mixed[4];
    for (unsigned i = 0; i < 4; i++) {
        mixed[i] = cw_llvm_shuffle(out, rows[i & 2], rows[i | 1], words[i & 1], CW_SHORT_RUN);
    }
    for (unsigned i = 0; i < 4; i++) {
        rows[i] = cw_llvm_shuffle(out, mixed[i / 2], mixed[2 + i / 2], pairs[i & 1], CW_SHORT_RUN);
    }
}

static void load_quads(const cw_access *self, cw_llvm_value pointer, unsigned lanes,
                       cw_llvm_value *vectors)
{
    cw_llvm_writer *out = self->out;
    unsigned count = lanes / CW_SHORT_RUN;
    cw_llvm_value columns[4][CW_WARP_SIZE / CW_SHORT_RUN];
    for (unsigned part = 0; part < count; part++) {
        cw_llvm_value rows[4];
        for (unsigned i = 0; i < 4; i++) {
            cw_llvm_value halves[2];
            for (unsigned half = 0; half < 2; half++) {
                int64_t lane = part * CW_SHORT_RUN + 4 * half + i;
                halves[half] = cw_llvm_load(out, cw_llvm_with_lanes(self->element, 4),
                                            cw_llvm_offset(out, pointer, 16 * lane));
            }
            rows[i] = cw_llvm_concatenate(out, halves, 2);
        }
        transpose_halves(out, rows);
        for (unsigned i = 0; i < 4; i++) {
            columns[i][part] = rows[i];
        }
    }
    for (unsigned i = 0; i < 4; i++) {
        vectors[i] = cw_llvm_concatenate(out, columns[i], count);
    }
}

static cw_llvm_value interleave_quads(const cw_access *self, const cw_llvm_value *vectors)
{
    static const uint64_t halves[2][CW_SHORT_RUN] = {{0, 1, 2, 3, 8, 9, 10, 11},
                                                     {4, 5, 6, 7, 12, 13, 14, 15}};
    cw_llvm_writer *out = self->out;
    cw_llvm_value registers[CW_WARP_SIZE / 2];
    unsigned count = 0;
    for (unsigned first = 0; first < vectors[0].type.lanes; first += CW_SHORT_RUN) {
        cw_llvm_value rows[4];
        for (unsigned i = 0; i < 4; i++) {
            rows[i] = cw_llvm_slice(out, vectors[i], first, CW_SHORT_RUN);
        }
        transpose_halves(out, rows);
        for (size_t i = 0; i < 4; i++) {
            registers[count++] = cw_llvm_shuffle(out, rows[i % 2 * 2], rows[i % 2 * 2 + 1],
                                                 halves[i / 2], CW_SHORT_RUN);
        }
    }
    return cw_llvm_concatenate(out, registers, count);
}

/* The run's share of each component. */
static void load_run(const cw_access *self, const run *stretch, bool masked, cw_llvm_value *vectors)
{
    if (self->plan->lead) {
        prefetch(self, stretch);
    }
    if (!masked && is_quads(self, stretch)) {
        load_quads(self, stretch->pointer, self->plan->run, vectors);
        return;
    }
    cw_llvm_value elements =
        masked ? cw_call_masked(self, "load", stretch->type, stretch->pointer,
                                active_elements(self, stretch), (cw_llvm_value){0})
               : cw_llvm_load(self->out, stretch->type, stretch->pointer);
    elements = apply_flip(self, elements);
    for (size_t i = 0; i < self->components; i++) {
        vectors[i] = cw_llvm_shuffle(self->out, elements, (cw_llvm_value){0},
                                     stretch->positions + i * self->plan->run, self->plan->run);
    }
}

/* Without a mask it may read the gaps between active lanes, and a little beyond a window's lanes.
 */
void cw_load_runs(const cw_access *self, bool masked, cw_llvm_value *vectors)
{
    unsigned length = self->plan->run;
    unsigned count = self->emitter->width / length;
    bool is_window = cw_is_private(self->instruction) &&
                     self->instruction->attributes.space != CW_SPACE_PARAMETER;
    cw_llvm_value parts[CW_MAX_COMPONENTS][CW_WARP_SIZE];
    for (unsigned index = 0; index < count; index++) {
        run stretch = describe_run(self, index * length, masked || is_window);
        load_run(self, &stretch, masked, vectors);
        for (size_t i = 0; i < self->components; i++) {
            parts[i][index] = vectors[i];
        }
    }
    for (unsigned i = 0; i < self->components; i++) {
        vectors[i] = cw_llvm_concatenate(self->out, parts[i], count);
    }
}

/* The run's lanes in the order of memory. */
static cw_llvm_value arrange_elements(const cw_access *self, const run *stretch,
                                      const cw_llvm_value *vectors)
{
    cw_llvm_writer *out = self->out;
    unsigned length = self->plan->run;
    cw_llvm_value parts[CW_MAX_COMPONENTS];
    for (unsigned i = 0; i < self->components; i++) {
        parts[i] = cw_llvm_slice(out, vectors[i], stretch->first_lane, length);
    }
    if (is_quads(self, stretch)) {
        return interleave_quads(self, parts);
    }
    uint64_t origins[LONGEST_SPAN] = {0};
    for (unsigned i = 0; i < length * self->components; i++) {
        origins[stretch->positions[i]] = i;
    }
    for (unsigned i = self->components; i < cw_structure_length(self); i++) {
        parts[i] = parts[0];
    }
    cw_llvm_value elements =
        apply_flip(self, cw_llvm_concatenate(out, parts, cw_structure_length(self)));
    return cw_llvm_shuffle(out, elements, (cw_llvm_value){0}, origins, stretch->type.lanes);
}

/* A streaming store that fills only part of a line is very slow. */
static void store_or_stream(const cw_access *self, cw_llvm_value elements, cw_llvm_value pointer)
{
    cw_llvm_writer *out = self->out;
    cw_emitter *emitter = self->emitter;
    cw_llvm_value low_bits = cw_llvm_binary_constant(
        out, "and", cw_llvm_cast(out, "ptrtoint", pointer, CW_LLVM_I32), CW_CACHE_LINE - 1);
    cw_llvm_value obstacles =
        cw_llvm_binary(out, "or", low_bits,
                       cw_load_fixed(emitter, CW_LLVM_I32, CW_IN_BLOCK(emitter, cached_stores)));
    cw_choice choice =
        cw_begin_choice(emitter, cw_llvm_compare_constant(out, "ne", obstacles, 0), false);
    cw_llvm_store(out, elements, pointer);
    cw_otherwise(emitter, &choice);
    /* Volatile keeps LLVM from merging it with the other. */
    cw_llvm_line(out, "store volatile %s, %s, align %d, !nontemporal !{i32 1}", elements.text,
                 pointer.text, CW_CACHE_LINE);
    cw_end_choice(emitter, &choice);
}

static void store_run(const cw_access *self, const run *stretch, const cw_llvm_value *vectors,
                      bool masked)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value elements = arrange_elements(self, stretch, vectors);
    if (!masked && self->plan->may_stream) {
        store_or_stream(self, elements, stretch->pointer);
    } else if (!masked && !stretch->has_gaps) {
        cw_llvm_store(out, elements, stretch->pointer);
    } else if (cw_is_private(self->instruction)) {
        /* Masked stores are slow on some CPUs. Volatile keeps LLVM from making this one. */
        cw_llvm_value old =
            cw_llvm_define(out, stretch->type, "load volatile %s, %s, align 1",
                           cw_llvm_type_name(out, stretch->type), stretch->pointer.text);
        cw_llvm_store(out, cw_llvm_select(out, active_elements(self, stretch), elements, old),
                      stretch->pointer);
    } else {
        cw_call_masked(self, "store", stretch->type, stretch->pointer,
                       active_elements(self, stretch), elements);
    }
}

void cw_store_runs(const cw_access *self, const cw_llvm_value *vectors, bool masked)
{
    for (unsigned lane = 0; lane < self->emitter->width; lane += self->plan->run) {
        run stretch = describe_run(self, lane, cw_is_private(self->instruction));
        store_run(self, &stretch, vectors, masked);
    }
}

void cw_unpack_structures(const cw_access *self, cw_llvm_value array, cw_llvm_value *vectors)
{
    unsigned lanes = self->emitter->width;
    unsigned length = cw_structure_length(self);
    if (length == 4 && self->element_size == 4) {
        load_quads(self, array, lanes, vectors);
        return;
    }
    cw_llvm_value all =
        cw_llvm_load(self->out, cw_llvm_with_lanes(self->element, lanes * length), array);
    for (unsigned i = 0; i < self->components; i++) {
        uint64_t positions[CW_WARP_SIZE];
        for (unsigned lane = 0; lane < lanes; lane++) {
            positions[lane] = lane * length + i;
        }
        vectors[i] = cw_llvm_shuffle(self->out, all, (cw_llvm_value){0}, positions, lanes);
    }
}

cw_llvm_value cw_pack_structures(const cw_access *self, cw_llvm_value *vectors)
{
    if (self->element_size == 4) {
        return interleave_quads(self, vectors);
    }
    unsigned lanes = self->emitter->width;
    uint64_t origins[CW_MAX_COMPONENTS * CW_WARP_SIZE];
    for (unsigned i = 0; i < CW_MAX_COMPONENTS * lanes; i++) {
        origins[i] = i % CW_MAX_COMPONENTS * lanes + i / CW_MAX_COMPONENTS;
    }
    return cw_llvm_shuffle(self->out, cw_llvm_concatenate(self->out, vectors, CW_MAX_COMPONENTS),
                           (cw_llvm_value){0}, origins, CW_MAX_COMPONENTS * lanes);
}
