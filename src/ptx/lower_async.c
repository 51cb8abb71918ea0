/*
 * Asynchronous copies, and the barriers in shared memory that wait for them (ISA 9.7.9.25 and
 * 9.7.13.15). A copy may end at any time before its wait, and ours end at once.
 */
#include "ptx/state.h"

/* An mbarrier is one word: the arrivals still to come, those of each later phase, and the phase. */
enum { COUNT_BITS = 20, EXPECTED_SHIFT = COUNT_BITS, PHASE_SHIFT = 63 };

static cw_attributes in_block(cw_order order)
{
    return (cw_attributes){.space = CW_SPACE_SHARED, .order = order, .scope = CW_SCOPE_BLOCK};
}

static cw_value *count_at(cw_builder *builder, cw_value *state, unsigned shift)
{
    state = cw_binary_constant(builder, CW_OP_SHR_U, state, shift);
    return cw_binary_constant(builder, CW_OP_AND, state, cw_low_bits(COUNT_BITS));
}

static cw_value *in_both_counts(cw_builder *builder, cw_value *count)
{
    return cw_binary_constant(builder, CW_OP_MUL, count, (UINT64_C(1) << EXPECTED_SHIFT) + 1);
}

static cw_value *read_count(cw_ptx_lowering *self, uint32_t index)
{
    cw_value *count = cw_ptx_source_as(self, index, CW_PTX_U32);
    if (cw_is_constant(count) && count->attributes.immediate - 1 >= cw_low_bits(COUNT_BITS)) {
        cw_ptx_fail(self, CW_INVALID_PTX, "the count must be from 1 to %u", (1U << COUNT_BITS) - 1);
    }
    return cw_resize(self->builder, CW_I64, count, false);
}

static cw_order take_order(cw_ptx_lowering *self, const char *name, cw_order order)
{
    cw_ptx_take_one_of(self, "cta cluster");
    return cw_ptx_take(self, name) || !cw_ptx_take(self, "relaxed") ? order : CW_ORDER_RELAXED;
}

static cw_value *add_to(cw_builder *builder, cw_value *address, cw_value *change, cw_order order)
{
    cw_attributes attributes = in_block(order);
    attributes.combine = CW_COMBINE_ADD;
    return cw_build(builder, CW_OP_ATOMIC, CW_I64, attributes, 2, (cw_value *[]){address, change});
}

/*
 * The last to arrive starts the next phase. No arrival can come between its two steps, since the
 * ISA allows none until a wait has seen the new phase. Returns the state from before.
 */
static cw_value *arrive(cw_ptx_lowering *self, cw_value *address, cw_value *count, bool drops,
                        cw_order order)
{
    cw_builder *builder = self->builder;
    cw_value *change = drops ? in_both_counts(builder, count) : count;
    change = cw_binary(builder, CW_OP_SUB, cw_constant(builder, CW_I64, 0), change);
    cw_value *before = add_to(builder, address, change, order);
    cw_value *after = cw_binary(builder, CW_OP_ADD, before, change);
    cw_block *last = cw_add_block(self->function->ir);
    cw_block *done = cw_add_block(self->function->ir);
    cw_branch(builder, cw_binary_constant(builder, CW_OP_EQ, count_at(builder, after, 0), 0), last,
              done);

    builder->block = last;
    cw_value *expected = count_at(builder, after, EXPECTED_SHIFT);
    add_to(builder, address,
           cw_binary_constant(builder, CW_OP_OR, expected, UINT64_C(1) << PHASE_SHIFT), order);
    cw_jump(builder, done);
    builder->block = done;
    return before;
}

static void lower_arrival(cw_ptx_lowering *self, bool drops)
{
    cw_order order = take_order(self, "release", CW_ORDER_RELEASE);
    cw_value *address = cw_ptx_shared_address_at(self, 1);
    bool has_count = cw_ptx_take(self, "noComplete") || cw_ptx_operand_count(self) > 2;
    cw_value *count = has_count ? read_count(self, 2) : cw_constant(self->builder, CW_I64, 1);
    cw_ptx_result(self, arrive(self, address, count, drops, order));
}

static void lower_wait(cw_ptx_lowering *self, bool may_have_time_limit)
{
    cw_builder *builder = self->builder;
    cw_attributes attributes = in_block(take_order(self, "acquire", CW_ORDER_ACQUIRE));
    attributes.immediate = 1;
    cw_value *address = cw_ptx_shared_address_at(self, 1);
    cw_value *awaited;
    if (cw_ptx_take(self, "parity")) {
        awaited = cw_resize(builder, CW_I64, cw_ptx_source_as(self, 2, CW_PTX_U32), false);
        awaited = cw_binary_constant(builder, CW_OP_SHL, awaited, PHASE_SHIFT);
    } else {
        awaited = cw_ptx_source(self, 2);
    }
    if (may_have_time_limit && cw_ptx_operand_count(self) > 3) {
        cw_ptx_source_as(self, 3, CW_PTX_U32);
    }
    cw_value *state = cw_build(builder, CW_OP_LOAD, CW_I64, attributes, 1, &address);
    cw_value *changes = cw_binary(builder, CW_OP_XOR, state, awaited);
    cw_ptx_result(self, cw_binary_constant(builder, CW_OP_LT_S, changes, 0));
}

static void lower_mbarrier(cw_ptx_lowering *self)
{
    enum { INIT, INVALIDATE, ARRIVE, DROP, TEST_WAIT, TRY_WAIT, PENDING_COUNT };
    cw_builder *builder = self->builder;
    int kind = cw_ptx_require_one_of(
        self, "init inval arrive arrive_drop test_wait try_wait pending_count");
    if (kind == INIT) {
        cw_value *address = cw_ptx_shared_address_at(self, 0);
        cw_store(builder, CW_SPACE_SHARED, address, in_both_counts(builder, read_count(self, 1)));
    } else if (kind == INVALIDATE) {
        cw_ptx_shared_address_at(self, 0);
    } else if (kind == ARRIVE || kind == DROP) {
        lower_arrival(self, kind == DROP);
    } else if (kind == PENDING_COUNT) {
        cw_value *count = count_at(builder, cw_ptx_source(self, 1), 0);
        cw_ptx_result(self, cw_resize(builder, CW_I32, count, false));
    } else {
        lower_wait(self, kind == TRY_WAIT);
    }
}

typedef struct {
    cw_value *to, *from;
    uint32_t size;
} copy;

enum { MAX_WORDS = 4 };

/* Stores zeros unless `reads`. */
static void move_words(cw_builder *builder, const copy *what, bool reads)
{
    uint32_t count = what->size / sizeof(uint32_t);
    cw_attributes attributes = {.space = CW_SPACE_GLOBAL, .immediate = count};
    cw_value *whole = reads ? cw_build(builder, CW_OP_LOAD, CW_I32, attributes, 1, &what->from)
                            : cw_constant(builder, CW_I32, 0);
    cw_value *sources[1 + MAX_WORDS] = {what->to};
    for (uint32_t i = 0; i < count; i++) {
        sources[1 + i] = reads && count > 1 ? cw_build(builder, CW_OP_COMPONENT, CW_I32,
                                                       (cw_attributes){.immediate = i}, 1, &whole)
                                            : whole;
    }
    cw_build(builder, CW_OP_STORE, CW_VOID, (cw_attributes){.space = CW_SPACE_SHARED}, 1 + count,
             sources);
}

/* Leaves at `done`. */
static void move_bytes(cw_ptx_lowering *self, const copy *what, cw_value *count, cw_block *done)
{
    cw_builder *builder = self->builder;
    cw_block *loop = cw_add_block(self->function->ir);
    uint32_t remaining = cw_add_register(self->function->ir, CW_I32);
    cw_set(builder, remaining, count);
    cw_branch(builder, cw_binary_constant(builder, CW_OP_EQ, count, 0), done, loop);

    builder->block = loop;
    cw_value *index = cw_binary_constant(builder, CW_OP_SUB, cw_get(builder, remaining), 1);
    cw_value *offset = cw_resize(builder, CW_I64, index, false);
    cw_value *byte =
        cw_load(builder, CW_SPACE_GLOBAL, CW_I8, cw_binary(builder, CW_OP_ADD, what->from, offset));
    cw_store(builder, CW_SPACE_SHARED, cw_binary(builder, CW_OP_ADD, what->to, index), byte);
    cw_set(builder, remaining, index);
    cw_branch(builder, cw_binary_constant(builder, CW_OP_EQ, index, 0), done, loop);
}

/* Reads `count` bytes and no more, since the rest may lie beyond the allocation. */
static void copy_and_pad(cw_ptx_lowering *self, const copy *what, cw_value *count)
{
    cw_builder *builder = self->builder;
    cw_block *whole = cw_add_block(self->function->ir);
    cw_block *part = cw_add_block(self->function->ir);
    cw_block *done = cw_add_block(self->function->ir);
    cw_branch(builder, cw_binary_constant(builder, CW_OP_LT_U, count, what->size), part, whole);
    builder->block = whole;
    move_words(builder, what, true);
    cw_jump(builder, done);
    builder->block = part;
    move_words(builder, what, false);
    move_bytes(self, what, count, done);
    builder->block = done;
}

/* The operand is a count of bytes, or a predicate that says to read none. */
static cw_value *source_size(cw_ptx_lowering *self, uint32_t index, cw_value *whole)
{
    if (cw_ptx_operand_at(self, index)->type != CW_PTX_PRED) {
        return cw_ptx_source_as(self, index, CW_PTX_U32);
    }
    cw_value *is_ignored = cw_ptx_source_as(self, index, CW_PTX_PRED);
    return cw_select(self->builder, is_ignored, cw_constant(self->builder, CW_I32, 0), whole);
}

static void lower_transfer(cw_ptx_lowering *self)
{
    bool needs_16 = cw_ptx_require_one_of(self, "ca cg") == 1;
    cw_ptx_require_one_of(self, "shared shared::cta");
    cw_ptx_require_one_of(self, "global");
    cw_ptx_take_one_of(self, "L2::64B L2::128B L2::256B");
    uint32_t operand_count = cw_ptx_operand_count(self);
    if (cw_ptx_take(self, "L2::cache_hint") && operand_count > 3) {
        cw_ptx_source_as(self, --operand_count, CW_PTX_B64);
    }
    cw_value *to = cw_ptx_address_at(self, 0, CW_SPACE_SHARED).value;
    cw_value *from = cw_ptx_address_at(self, 1, CW_SPACE_GLOBAL).value;
    uint64_t size = cw_ptx_literal(self, 2);
    if (size != 16 && (needs_16 || (size != 4 && size != 8))) {
        cw_ptx_fail(self, CW_INVALID_PTX, "the size must be %s", needs_16 ? "16" : "4, 8 or 16");
        return;
    }
    copy what = {to, from, (uint32_t)size};
    cw_value *whole = cw_constant(self->builder, CW_I32, size);
    cw_value *count = operand_count > 3 ? source_size(self, 3, whole) : whole;
    if (cw_is_constant(count) && count->attributes.immediate == size) {
        move_words(self->builder, &what, true);
    } else {
        copy_and_pad(self, &what, count);
    }
}

/* Without .noinc, the copies add an arrival to those awaited and then make it. */
static void lower_arrival_of_copies(cw_ptx_lowering *self)
{
    cw_ptx_require_one_of(self, "arrive");
    cw_ptx_take_type(self, CW_PTX_B64);
    cw_value *address = cw_ptx_shared_address_at(self, 0);
    if (cw_ptx_take(self, "noinc")) {
        arrive(self, address, cw_constant(self->builder, CW_I64, 1), false, CW_ORDER_RELEASE);
    } else {
        add_to(self->builder, address, cw_constant(self->builder, CW_I64, 0), CW_ORDER_RELEASE);
    }
}

static void lower_copy(cw_ptx_lowering *self)
{
    cw_ptx_require_one_of(self, "async");
    if (cw_ptx_take(self, "mbarrier")) {
        lower_arrival_of_copies(self);
    } else if (cw_ptx_take(self, "wait_group")) {
        cw_ptx_literal(self, 0);
    } else if (cw_ptx_take_one_of(self, "commit_group wait_all") < 0) {
        lower_transfer(self);
    }
}

const cw_ptx_row cw_ptx_async_instructions[] = {
    {"cp", 0, lower_copy, 0},
    {"mbarrier", CW_PTX_B64, lower_mbarrier, 0},
    {0},
};
