/* Turns the terms of an access plan into pointers. */
#include "targets/simd/emitter.h"

static const cw_access_plan *plan_of(const cw_emitter *self, const cw_instruction *access)
{
    return self->plan->values[access->id].access;
}

/* A term's share of the address, in the address's own width. */
static cw_llvm_value widen_term(cw_emitter *self, const cw_instruction *access, const cw_term *term,
                                cw_llvm_value value)
{
    value = cw_llvm_resize(self->out, value, cw_is_private(access) ? 32 : 64,
                           term->extension != CW_TERM_UNSIGNED);
    return term->scale == 1 ? value : cw_llvm_binary_constant(self->out, "mul", value, term->scale);
}

static cw_llvm_value accumulate(cw_emitter *self, cw_llvm_value sum, cw_llvm_value addend)
{
    return sum.name ? cw_llvm_binary(self->out, "add", sum, addend) : addend;
}

/* `sum` may have no name. */
static cw_llvm_value to_pointer(cw_emitter *self, const cw_instruction *access, cw_llvm_value sum,
                                uint64_t extra)
{
    cw_llvm_writer *out = self->out;
    /* An offset into a window is signed, since an idle first lane may lie just before the window.
     */
    sum = sum.name ? cw_llvm_resize(out, sum, 64, true) : cw_llvm_constant(out, CW_LLVM_I64, 0);
    cw_llvm_value pointer =
        cw_is_private(access)
            ? cw_llvm_index(out, self->windows[access->attributes.space], sum, 1)
            : cw_llvm_cast(out, "inttoptr", sum, cw_llvm_with_lanes(CW_LLVM_PTR, sum.type.lanes));
    return cw_llvm_offset(out, pointer,
                          (int64_t)((uint64_t)plan_of(self, access)->constant + extra));
}

cw_llvm_value cw_address_at(cw_emitter *self, const cw_instruction *access, unsigned lane)
{
    const cw_access_plan *plan = plan_of(self, access);
    cw_llvm_value sum = {0};
    uint64_t extra = 0;
    for (uint32_t i = 0; i < plan->term_count; i++) {
        const cw_term *term = &plan->terms[i];
        const cw_shape *shape = cw_shape_of(self->plan, term->value);
        unsigned first = term->flip ? lane : lane - lane % shape->segment;
        cw_llvm_value value =
            term->hoped_step ? cw_llvm_extract(self->out, cw_vector_value(self, term->value), lane)
                             : cw_lane_value(self, term->value, first);
        if (term->flip) {
            cw_llvm_value high = cw_llvm_binary_constant(
                self->out, "and", cw_lane_value(self, term->flip, 0), 0 - (uint64_t)CW_SHORT_RUN);
            value = cw_llvm_binary(self->out, "xor", value, high);
        }
        sum = accumulate(self, sum, widen_term(self, access, term, value));
        extra += (uint64_t)cw_shape_distance(shape, first, lane) * term->scale;
    }
    return to_pointer(self, access, sum, extra);
}

/* Whether each run, idle lanes included, rises by the hoped step and does not wrap. */
static cw_llvm_value rises_as_hoped(cw_emitter *self, const cw_term *term)
{
    cw_llvm_writer *out = self->out;
    uint64_t leaders[CW_WARP_SIZE];
    uint64_t steps[CW_WARP_SIZE];
    for (unsigned lane = 0; lane < self->width; lane++) {
        leaders[lane] = lane - lane % CW_SHORT_RUN;
        steps[lane] = (uint64_t)term->hoped_step * (lane % CW_SHORT_RUN);
    }
    cw_llvm_value index = cw_vector_value(self, term->value);
    cw_llvm_value first = cw_llvm_shuffle(out, index, (cw_llvm_value){0}, leaders, self->width);
    if (term->extension != CW_TERM_PLAIN) {
        /* A run that starts above this limit then fails the comparison. */
        bool is_signed = term->extension == CW_TERM_SIGNED;
        uint64_t limit = cw_low_bits(index.type.bits - (unsigned)is_signed) -
                         (uint64_t)term->hoped_step * (CW_SHORT_RUN - 1);
        first =
            cw_llvm_intrinsic(out, is_signed ? "smin" : "umin",
                              CW_LLVM_ARGUMENTS(first, cw_llvm_constant(out, index.type, limit)));
    }
    cw_llvm_value hoped = cw_llvm_binary(out, "add", first, cw_llvm_table(out, index.type, steps));
    cw_llvm_value wrong = cw_llvm_binary(out, "xor", hoped, index);
    const char *name =
        cw_arena_format(out->arena, "llvm.vector.reduce.or.%s", cw_llvm_suffix(out, wrong.type));
    return cw_llvm_compare_constant(
        out, "eq", cw_llvm_call(out, cw_llvm_with_lanes(wrong.type, 0), name, 1, &wrong), 0);
}

/*
 * Lanes on the two sides of a 32-bit wrap are 4 GiB or more apart. If all of them are active and no
 * allocation is that large, some are out of bounds, and no result is promised.
 */
static bool may_wrap(const cw_emitter *self, const cw_term *term)
{
    bool is_ruled_out =
        self->is_full && !self->plan->options->has_huge_memory && term->value->type == CW_I32;
    return term->extension != CW_TERM_PLAIN && !is_ruled_out;
}

cw_llvm_value cw_runs_hold(cw_emitter *self, const cw_instruction *access)
{
    const cw_access_plan *plan = plan_of(self, access);
    cw_llvm_value all = {0};
    for (uint32_t i = 0; i < plan->term_count; i++) {
        const cw_term *term = &plan->terms[i];
        const cw_shape *shape = cw_shape_of(self->plan, term->value);
        if (term->hoped_step) {
            return rises_as_hoped(self, term);
        }
        bool is_signed = term->extension == CW_TERM_SIGNED;
        for (unsigned first = 0; first < self->width && may_wrap(self, term);
             first += shape->segment) {
            all = cw_both(self, all,
                          cw_range_of(self, term->value, first, shape->segment, is_signed).no_wrap);
        }
    }
    return all;
}

cw_llvm_value cw_address_vector(cw_emitter *self, const cw_instruction *access)
{
    cw_llvm_writer *out = self->out;
    const cw_access_plan *plan = plan_of(self, access);
    const cw_term *moving = &plan->terms[0];
    for (uint32_t i = 0; i < plan->term_count; i++) {
        moving = cw_shape_is_uniform(cw_shape_of(self->plan, plan->terms[i].value))
                     ? moving
                     : &plan->terms[i];
    }
    cw_llvm_value base = {0};
    for (const cw_term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
        if (term != moving) {
            base = accumulate(self, base,
                              widen_term(self, access, term, cw_lane_value(self, term->value, 0)));
        }
    }
    const cw_shape *shape = cw_shape_of(self->plan, moving->value);
    cw_llvm_value index = cw_vector_value(self, moving->value);
    if (shape->bits == 64 || moving->scale > INT32_MAX) {
        return cw_llvm_index(out, to_pointer(self, access, base, 0),
                             widen_term(self, access, moving, index), 1);
    }
    /* Gathers take signed 32-bit indexes, so an unsigned one is counted from the middle. */
    uint64_t bias =
        moving->extension == CW_TERM_UNSIGNED && shape->bits == 32 ? UINT64_C(1) << 31 : 0;
    index = cw_llvm_resize(out, index, 32, moving->extension != CW_TERM_UNSIGNED);
    index = bias ? cw_llvm_binary_constant(out, "xor", index, bias) : index;
    return cw_llvm_index(out, to_pointer(self, access, base, bias * moving->scale), index,
                         (unsigned)moving->scale);
}

cw_lane_address cw_spread_address(cw_emitter *self, const cw_instruction *access)
{
    const cw_access_plan *plan = plan_of(self, access);
    cw_lane_address address = {.access = access};
    for (uint32_t i = 0; i < plan->term_count; i++) {
        address.terms[i] = cw_spread_for(self, plan->terms[i].value, access);
    }
    return address;
}

cw_llvm_value cw_read_address(cw_emitter *self, const cw_lane_address *address, cw_llvm_value lane)
{
    const cw_access_plan *plan = plan_of(self, address->access);
    cw_llvm_value sum = {0};
    for (uint32_t i = 0; i < plan->term_count; i++) {
        const cw_term *term = &plan->terms[i];
        cw_llvm_value value = cw_read_lane(self, &address->terms[i], lane);
        if (term->flip) {
            value = cw_llvm_binary(self->out, "xor", value, cw_lane_value(self, term->flip, 0));
        }
        sum = accumulate(self, sum, widen_term(self, address->access, term, value));
    }
    return to_pointer(self, address->access, sum, 0);
}

/* The length of the segments in which all lanes agree on the term's bits below `size`. */
static unsigned agreeing_segment(const cw_shape *shape, const cw_term *term, unsigned size)
{
    for (unsigned lane = 0; lane < shape->width; lane++) {
        if ((uint64_t)cw_shape_distance(shape, lane - lane % shape->segment, lane) * term->scale %
            size) {
            return 1;
        }
    }
    return shape->segment;
}

/* The address's bits below `size`, in one lane or, for a negative lane, as a vector. */
static cw_llvm_value low_bits_of(cw_emitter *self, const cw_access_plan *doubtful, unsigned size,
                                 int lane)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value sum = cw_llvm_constant(out, cw_llvm_integer(32, lane < 0 ? self->width : 0),
                                         (uint64_t)doubtful->constant % size);
    for (const cw_term *term = doubtful->terms; term < doubtful->terms + doubtful->term_count;
         term++) {
        cw_llvm_value value = lane < 0 ? cw_vector_value(self, term->value)
                                       : cw_lane_value(self, term->value, (unsigned)lane);
        sum = accumulate(self, sum,
                         cw_llvm_binary_constant(out, "mul", cw_llvm_resize(out, value, 32, false),
                                                 term->scale % size));
    }
    return cw_llvm_binary_constant(out, "and", sum, size - 1);
}

static void note_misalignment(cw_emitter *self, cw_llvm_value bits)
{
    cw_llvm_value earlier = cw_llvm_load(self->out, CW_LLVM_I32, self->misaligned);
    cw_llvm_store(self->out, cw_llvm_binary(self->out, "or", earlier, bits), self->misaligned);
}

/*
 * The CPU would make a misaligned access, but a GPU faults. The low bits that are in doubt are
 * collected without a branch, and tested when the group stops.
 */
void cw_check_alignment(cw_emitter *self, const cw_instruction *access)
{
    const cw_access_plan *plan = plan_of(self, access);
    unsigned size = cw_access_size(access);
    if (plan->is_aligned) {
        return;
    }
    cw_access_plan doubtful = {.constant = plan->constant};
    unsigned segment = self->width;
    for (const cw_term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
        const cw_shape *shape = cw_shape_of(self->plan, term->value);
        if (cw_shape_alignment(shape) + cw_trailing_zeros(term->scale) < cw_trailing_zeros(size)) {
            doubtful.terms[doubtful.term_count++] = *term;
            segment = CW_MIN(segment, agreeing_segment(shape, term, size));
        }
    }
    if ((uint64_t)plan->constant % size == 0) {
        if (doubtful.term_count == 0) {
            return;
        }
        if (doubtful.term_count == 1 && doubtful.terms[0].scale == 1) {
            cw_alignment_check *last = &self->alignment_checks[doubtful.terms[0].value->id];
            if (last->block == self->block && last->size >= size) {
                return;
            }
            *last = (cw_alignment_check){self->block, size};
        }
    }
    if (segment == 1 && self->width > 1) {
        cw_llvm_value wrong =
            cw_llvm_compare_constant(self->out, "ne", low_bits_of(self, &doubtful, size, -1), 0);
        note_misalignment(
            self, cw_llvm_binary(self->out, "and", cw_vector_to_bits(self, wrong), self->mask));
        return;
    }
    for (unsigned lane = 0; lane < self->width; lane += segment) {
        cw_llvm_value bits = low_bits_of(self, &doubtful, size, (int)lane);
        if (segment < self->width && !self->is_full) {
            bits = cw_llvm_select(self->out, cw_any_active(self, lane, segment), bits,
                                  cw_word(self, 0));
        }
        note_misalignment(self, bits);
    }
}

static cw_llvm_value in_range(cw_emitter *self, cw_llvm_value address, cw_llvm_value begin,
                              cw_llvm_value size)
{
    if (address.type.lanes) {
        begin = cw_llvm_splat(self->out, begin, address.type.lanes);
        size = cw_llvm_splat(self->out, size, address.type.lanes);
    }
    return cw_llvm_compare(self->out, "ult", cw_llvm_binary(self->out, "sub", address, begin),
                           size);
}

cw_llvm_value cw_in_space(cw_emitter *self, cw_llvm_value address, cw_space space)
{
    cw_llvm_writer *out = self->out;
    if (space == CW_SPACE_GLOBAL) {
        cw_llvm_value shared = cw_in_space(self, address, CW_SPACE_SHARED);
        return cw_llvm_binary_constant(
            out, "xor",
            cw_llvm_binary(out, "or", shared, cw_in_space(self, address, CW_SPACE_LOCAL)), 1);
    }
    if (space == CW_SPACE_CONSTANT) {
        cw_llvm_value begin = cw_llvm_load(out, CW_LLVM_I64, CW_IN_BLOCK(self, constants_begin));
        return in_range(self, address, begin,
                        cw_llvm_load(out, CW_LLVM_I64, CW_IN_BLOCK(self, constants_size)));
    }

    cw_llvm_value size =
        cw_word(self, space == CW_SPACE_SHARED ? CW_SIMD_SHARED_EXTENT
                                               : self->plan->function->program->parameter_size);
    if (space == CW_SPACE_LOCAL) {
        /* A pointer just past a window's end still belongs to it. */
        size = cw_llvm_binary_constant(out, "mul", cw_count_threads(self),
                                       self->plan->layout.local_size);
        size = cw_llvm_binary_constant(out, "add", size, 1);
    }
    cw_llvm_value begin = cw_llvm_cast(out, "ptrtoint", self->windows[space], CW_LLVM_I64);
    return in_range(self, address, begin, cw_llvm_cast(out, "zext", size, CW_LLVM_I64));
}
