/* Atomic operations and fences. One core runs the whole block, so shared memory needs neither. */
#include "targets/simd/emitter.h"

static const char *const atomic_names[] = {
    [CW_COMBINE_ADD] = "add",   [CW_COMBINE_MIN_S] = "min",  [CW_COMBINE_MIN_U] = "umin",
    [CW_COMBINE_MAX_S] = "max", [CW_COMBINE_MAX_U] = "umax", [CW_COMBINE_AND] = "and",
    [CW_COMBINE_OR] = "or",     [CW_COMBINE_XOR] = "xor",    [CW_COMBINE_EXCHANGE] = "xchg",

};

static const char *ordering(const cw_instruction *atomic)
{
    return atomic->attributes.order <= CW_ORDER_RELAXED ? "monotonic" : "seq_cst";
}

static cw_llvm_value is_subnormal(cw_llvm_writer *out, cw_llvm_value value)
{
    cw_llvm_value doubled = cw_llvm_binary_constant(out, "shl", cw_llvm_bits(out, value), 1);
    return cw_llvm_compare_constant(out, "ult", cw_llvm_binary_constant(out, "sub", doubled, 1),
                                    (1 << 24) - 1);
}

/* A branch keeps the flushing out of the chain from one lane's addition to the next. */
static cw_llvm_value add_flushed(cw_emitter *self, cw_llvm_value old, cw_llvm_value value,
                                 cw_llvm_value exact)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value any = cw_llvm_binary(out, "or", is_subnormal(out, old), is_subnormal(out, value));
    any = cw_llvm_binary(out, "or", any, is_subnormal(out, exact));
    cw_choice choice = cw_begin_choice(self, cw_llvm_binary_constant(out, "xor", any, 1), true);
    cw_llvm_label from_exact = cw_otherwise(self, &choice);
    cw_llvm_value flushed_old = cw_llvm_flush(out, old);
    cw_llvm_value flushed =
        cw_llvm_flush(out, cw_llvm_binary(out, "fadd", flushed_old, cw_llvm_flush(out, value)));
    return cw_llvm_phi(out, exact, from_exact, flushed, cw_end_choice(self, &choice));
}

static cw_llvm_value add_floats(cw_emitter *self, const cw_instruction *atomic,
                                cw_llvm_value pointer, cw_llvm_value old, cw_llvm_value value)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value exact = cw_llvm_binary(out, "fadd", old, value);
    if (atomic->type != CW_F32 || atomic->attributes.space == CW_SPACE_SHARED) {
        return exact;
    }
    cw_llvm_value flushed = add_flushed(self, old, value, exact);
    if (atomic->attributes.space != CW_SPACE_GENERIC) {
        return flushed;
    }
    cw_llvm_value address = cw_llvm_cast(out, "ptrtoint", pointer, CW_LLVM_I64);
    return cw_llvm_select(out, cw_in_space(self, address, CW_SPACE_SHARED), exact, flushed);
}

/* What the memory holds afterwards. */
static cw_llvm_value combine(cw_emitter *self, const cw_instruction *atomic, cw_llvm_value pointer,
                             cw_llvm_value old, const cw_llvm_value *operands)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value value = operands[0];
    if (atomic->op == CW_OP_COMPARE_SWAP) {
        return cw_llvm_select(out, cw_llvm_compare(out, "eq", old, value), operands[1], old);
    }
    switch (atomic->attributes.combine) {
    case CW_COMBINE_EXCHANGE: return value;
    case CW_COMBINE_MIN_S: return cw_llvm_intrinsic(out, "smin", CW_LLVM_ARGUMENTS(old, value));
    case CW_COMBINE_MAX_S: return cw_llvm_intrinsic(out, "smax", CW_LLVM_ARGUMENTS(old, value));
    case CW_COMBINE_MIN_U: return cw_llvm_intrinsic(out, "umin", CW_LLVM_ARGUMENTS(old, value));
    case CW_COMBINE_MAX_U: return cw_llvm_intrinsic(out, "umax", CW_LLVM_ARGUMENTS(old, value));
    case CW_COMBINE_INCREMENT: {
        cw_llvm_value next = cw_llvm_binary_constant(out, "add", old, 1);
        return cw_llvm_select(out, cw_llvm_compare(out, "uge", old, value),
                              cw_llvm_constant(out, old.type, 0), next);
    }
    case CW_COMBINE_DECREMENT:
        /* Zero wraps to the greatest value, so one minimum covers both cases. */
        return cw_llvm_intrinsic(
            out, "umin", CW_LLVM_ARGUMENTS(cw_llvm_binary_constant(out, "sub", old, 1), value));
    default:
        return cw_type_is_float(atomic->type)
                   ? add_floats(self, atomic, pointer, old, value)
                   : cw_llvm_binary(out, atomic_names[atomic->attributes.combine], old, value);
    }
}

static cw_llvm_value compare_swap(cw_emitter *self, const cw_instruction *atomic,
                                  cw_llvm_value pointer, cw_llvm_value expected,
                                  cw_llvm_value replacement)
{
    cw_llvm_writer *out = self->out;
    const char *pair = cw_arena_format(out->arena, "%%%s", cw_llvm_new_label(out));
    cw_llvm_line(out, "%s = cmpxchg %s, %s, %s %s %s", pair, pointer.text, expected.text,
                 replacement.text, ordering(atomic), ordering(atomic));
    return cw_llvm_define(out, expected.type, "extractvalue {i%u, i1} %s, 0", expected.type.bits,
                          pair);
}

/* A change that is computed from the old value, and made again if another core got in between. */
typedef struct {
    cw_llvm_value pointer;
    cw_llvm_value old;
    cw_llvm_label retry; /* NULL for private memory */
} update;

static update begin_update(cw_emitter *self, const cw_instruction *atomic, cw_llvm_value pointer)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_type type = cw_llvm_type_of(atomic->type, 0);
    if (cw_is_private(atomic)) {
        return (update){pointer, cw_llvm_load(out, type, pointer), NULL};
    }
    cw_llvm_label retry = cw_llvm_new_label(out);
    cw_llvm_jump(out, retry);
    cw_llvm_begin(out, retry);
    cw_llvm_value old = cw_llvm_define(out, type, "load atomic %s, %s monotonic, align %u",
                                       cw_llvm_type_name(out, type), pointer.text, type.bits / 8U);
    return (update){pointer, old, retry};
}

static void end_update(cw_emitter *self, const cw_instruction *atomic, const update *change,
                       cw_llvm_value value)
{
    cw_llvm_writer *out = self->out;
    if (!change->retry) {
        cw_llvm_store(out, value, change->pointer);
        return;
    }
    cw_llvm_value expected = cw_llvm_bits(out, change->old);
    cw_llvm_value found =
        compare_swap(self, atomic, change->pointer, expected, cw_llvm_bits(out, value));
    cw_llvm_label after = cw_llvm_new_label(out);
    cw_llvm_branch_likely(out, cw_llvm_compare(out, "eq", found, expected), after, change->retry);
    cw_llvm_begin(out, after);
}

/* One thread's operation. Returns the old value. */
static cw_llvm_value apply(cw_emitter *self, const cw_instruction *atomic, cw_llvm_value pointer,
                           const cw_llvm_value *operands)
{
    /* LLVM has the wrapping increment and decrement, but cannot compile them for AArch64. */
    bool is_native =
        !cw_type_is_float(atomic->type) && atomic->attributes.combine <= CW_COMBINE_EXCHANGE;
    if (cw_is_private(atomic) || !is_native) {
        update change = begin_update(self, atomic, pointer);
        end_update(self, atomic, &change, combine(self, atomic, pointer, change.old, operands));
        return change.old;
    }
    if (atomic->op == CW_OP_COMPARE_SWAP) {
        return compare_swap(self, atomic, pointer, operands[0], operands[1]);
    }
    return cw_llvm_define(self->out, operands[0].type, "atomicrmw %s %s, %s %s",
                          atomic_names[atomic->attributes.combine], pointer.text, operands[0].text,
                          ordering(atomic));
}

/* Lanes with one address take their turns on a private copy, and publish it in one step. */
static void apply_together(cw_emitter *self, const cw_instruction *atomic,
                           const cw_lane_operand *results)
{
    cw_llvm_value pointer = cw_address_at(self, atomic, 0);
    cw_lane_operand operand = cw_spread(self, cw_source(atomic, 1));
    cw_llvm_value copy = cw_add_variable(
        self, results->type, cw_arena_format(self->plan->arena, "%%copy%u", atomic->id));
    update change = begin_update(self, atomic, pointer);
    cw_llvm_store(self->out, change.old, copy);
    cw_lane_loop loop = cw_begin_lanes(self);
    cw_llvm_value old = cw_llvm_load(self->out, results->type, copy);
    cw_llvm_value value = cw_read_lane(self, &operand, loop.lane);
    cw_llvm_store(self->out, combine(self, atomic, pointer, old, &value), copy);
    if (results->array.name) {
        cw_write_lane(self, results, loop.lane, old);
    }
    cw_end_lanes(self, &loop);
    end_update(self, atomic, &change, cw_llvm_load(self->out, results->type, copy));
}

static void apply_by_lane(cw_emitter *self, const cw_instruction *atomic,
                          const cw_lane_operand *results)
{
    cw_lane_address address = cw_spread_address(self, atomic);
    uint32_t count = atomic->sources.count - 1;
    cw_lane_operand operands[2];
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = cw_spread(self, cw_source(atomic, 1 + i));
    }
    cw_lane_loop loop = cw_begin_lanes(self);
    cw_llvm_value values[2] = {0};
    for (uint32_t i = 0; i < count; i++) {
        values[i] = cw_read_lane(self, &operands[i], loop.lane);
    }
    cw_llvm_value old = apply(self, atomic, cw_read_address(self, &address, loop.lane), values);
    if (results->array.name) {
        cw_write_lane(self, results, loop.lane, old);
    }
    cw_end_lanes(self, &loop);
}

void cw_emit_atomic(cw_emitter *self, const cw_instruction *atomic)
{
    cw_check_alignment(self, atomic);
    bool is_used = self->plan->values[atomic->id].users.count;
    bool one_address = atomic->op == CW_OP_ATOMIC && self->width > 1 &&
                       cw_shape_is_uniform(cw_shape_of(self->plan, cw_source(atomic, 0)));
    if (one_address && !is_used && !cw_type_is_float(atomic->type) &&
        atomic->attributes.combine < CW_COMBINE_EXCHANGE) {
        cw_llvm_value total = cw_reduce_lanes(self, atomic->attributes.combine,
                                              cw_vector_value(self, cw_source(atomic, 1)));
        apply(self, atomic, cw_address_at(self, atomic, 0), (cw_llvm_value[]){total, total});
        return;
    }
    cw_llvm_type type = cw_llvm_type_of(atomic->type, 0);
    cw_lane_operand results =
        is_used ? cw_lane_results(self, type) : (cw_lane_operand){.type = type};
    (one_address ? apply_together : apply_by_lane)(self, atomic, &results);
    if (is_used) {
        cw_define_one(self, atomic, cw_collect(self, &results));
    }
}

void cw_emit_fence(cw_emitter *self, const cw_instruction *fence)
{
    const char *scope =
        fence->attributes.scope == CW_SCOPE_BLOCK ? "syncscope(\"singlethread\") " : "";
    cw_llvm_line(self->out, "fence %s%s", scope,
                 fence->attributes.order == CW_ORDER_SEQUENTIAL ? "seq_cst" : "acq_rel");
}
