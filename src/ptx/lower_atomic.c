/* Atomic operations and fences (ISA 9.7.13.4 to 9.7.13.6). */
#include "ptx/formats.h"
#include "ptx/state.h"

enum {
    WORDS = CW_PTX_B32 | CW_PTX_B64,
    NUMBERS = CW_PTX_U32 | CW_PTX_U64 | CW_PTX_S32 | CW_PTX_S64,
    ATOMIC_TYPES = CW_PTX_BITS | CW_PTX_B128 | NUMBERS | CW_PTX_FLOATS | CW_PTX_HALVES,
};

typedef struct {
    cw_ptx_type types;
    cw_combine combine;
    cw_combine signed_combine;
    cw_op on_halves;
} operation;

/* `cas` comes after the last row. */
static const char operation_names[] = "add min max and or xor exch inc dec cas";
static const operation operations[] = {
    {NUMBERS | CW_PTX_FLOATS | CW_PTX_HALVES, CW_COMBINE_ADD, CW_COMBINE_ADD, CW_OP_FADD},
    {NUMBERS | CW_PTX_HALVES, CW_COMBINE_MIN_U, CW_COMBINE_MIN_S, CW_OP_FMIN},
    {NUMBERS | CW_PTX_HALVES, CW_COMBINE_MAX_U, CW_COMBINE_MAX_S, CW_OP_FMAX},
    {.types = WORDS, .combine = CW_COMBINE_AND},
    {.types = WORDS, .combine = CW_COMBINE_OR},
    {.types = WORDS, .combine = CW_COMBINE_XOR},
    {.types = WORDS, .combine = CW_COMBINE_EXCHANGE},
    {.types = CW_PTX_U32, .combine = CW_COMBINE_INCREMENT},
    {.types = CW_PTX_U32, .combine = CW_COMBINE_DECREMENT},
};

/* f32 has over twice the precision of these formats, so rounding a sum twice does no harm. */
static cw_value *combine_halves(cw_ptx_lowering *self, cw_op op, cw_value *a, cw_value *b)
{
    cw_builder *builder = self->builder;
    cw_ptx_type element = cw_ptx_element_type(self->type);
    cw_value *results[2];
    for (unsigned i = 0; i < cw_ptx_element_count(self->type); i++) {
        cw_value *x = cw_ptx_widen(builder, element, cw_ptx_element(builder, self->type, a, i));
        cw_value *y = cw_ptx_widen(builder, element, cw_ptx_element(builder, self->type, b, i));
        results[i] =
            cw_ptx_narrow(builder, element, cw_binary(builder, op, x, y), CW_ROUND_NEAREST);
    }
    return cw_ptx_join_elements(builder, self->type, results);
}

/* The IR has no arithmetic on 16-bit floats, so this retries a swap until it succeeds. */
static cw_value *update_halves(cw_ptx_lowering *self, cw_op op, cw_attributes attributes,
                               cw_value *address, cw_value *value)
{
    cw_builder *builder = self->builder;
    cw_function *function = self->function->ir;
    cw_block *loop = cw_add_block(function);
    cw_block *done = cw_add_block(function);
    uint32_t latest = cw_add_register(function, value->type);
    cw_attributes first_load = attributes;
    first_load.immediate = 1;
    first_load.order = CW_ORDER_RELAXED;
    cw_set(builder, latest, cw_build(builder, CW_OP_LOAD, value->type, first_load, 1, &address));
    cw_jump(builder, loop);

    builder->block = loop;
    cw_value *expected = cw_get(builder, latest);
    cw_value *sources[] = {address, expected, combine_halves(self, op, expected, value)};
    cw_value *found = cw_build(builder, CW_OP_COMPARE_SWAP, value->type, attributes, 3, sources);
    cw_set(builder, latest, found);
    cw_branch(builder, cw_binary(builder, CW_OP_EQ, found, expected), done, loop);
    builder->block = done;
    return found;
}

static cw_value *update(cw_ptx_lowering *self, const operation *row, cw_attributes attributes,
                        cw_value *address, cw_value *value)
{
    if (self->type & CW_PTX_HALVES) {
        return update_halves(self, row->on_halves, attributes, address, value);
    }
    attributes.combine = cw_ptx_is_signed(self->type) ? row->signed_combine : row->combine;
    return cw_build(self->builder, CW_OP_ATOMIC, value->type, attributes, 2,
                    (cw_value *[]){address, value});
}

/* A vector is atomic only element by element. `index` is that of the operand with the values. */
static void update_elements(cw_ptx_lowering *self, const operation *row, cw_attributes attributes,
                            cw_value *address, uint32_t index)
{
    uint32_t count = self->type & (CW_PTX_F32 | CW_PTX_HALVES) ? cw_ptx_take_vector(self) : 1;
    const cw_ptx_operand *sources = cw_ptx_elements(self, index, count);
    const cw_ptx_operand *results = self->variant ? cw_ptx_elements(self, 0, count) : NULL;
    cw_value *old[CW_PTX_MAX_ELEMENTS];
    for (uint32_t i = 0; sources && i < count; i++) {
        uint64_t offset = (uint64_t)i * cw_ptx_type_bits(self->type) / 8;
        cw_value *at = i ? cw_binary_constant(self->builder, CW_OP_ADD, address, offset) : address;
        old[i] = update(self, row, attributes, at, cw_ptx_read(self, &sources[i], self->type));
    }
    for (uint32_t i = 0; sources && results && i < count; i++) {
        cw_ptx_write(self, &results[i], old[i]);
    }
}

static void compare_and_swap(cw_ptx_lowering *self, cw_attributes attributes, cw_value *address)
{
    cw_value *expected = cw_ptx_source(self, 2);
    cw_value *sources[] = {address, expected, cw_ptx_source(self, 3)};
    cw_ptx_result(
        self, cw_build(self->builder, CW_OP_COMPARE_SWAP, expected->type, attributes, 3, sources));
}

/* The variant says whether there is a result, as `atom` has and `red` has not. */
static void lower_atomic(cw_ptx_lowering *self)
{
    if (self->type == CW_PTX_B128) {
        cw_ptx_fail(self, CW_UNSUPPORTED, "128-bit atomic operations are not implemented");
        return;
    }
    uint32_t address_index = self->variant ? 1 : 0;
    cw_ptx_address address = cw_ptx_address_at(self, address_index, cw_ptx_take_space(self));
    if (address.space == CW_SPACE_CONSTANT || address.space > CW_SPACE_SHARED) {
        cw_ptx_fail(self, CW_INVALID_PTX, "only global and shared memory have atomic operations");
    }
    int order = cw_ptx_take_one_of(self, "relaxed acquire release acq_rel");
    cw_attributes attributes = {.space = address.space,
                                .order = CW_ORDER_RELAXED + CW_MAX(order, 0)};
    cw_ptx_take_scope(self, &attributes.scope);
    if (self->type & CW_PTX_HALVES) {
        cw_ptx_require_one_of(self, "noftz");
    }
    size_t row = (size_t)cw_ptx_require_one_of(self, operation_names);
    bool is_swap = row == CW_COUNT_OF(operations);
    if (is_swap && self->variant && (self->type & CW_PTX_BITS)) {
        compare_and_swap(self, attributes, address.value);
    } else if (!is_swap && (self->type & operations[row].types)) {
        cw_ptx_take_cache_policy(self, address_index + 2);
        update_elements(self, &operations[row], attributes, address.value, address_index + 1);
    } else {
        cw_ptx_fail(self, CW_INVALID_PTX, "there is no such operation on this type");
    }
}

static void build_fence(cw_ptx_lowering *self, cw_order order, cw_scope scope)
{
    cw_build(self->builder, CW_OP_FENCE, CW_VOID, (cw_attributes){.order = order, .scope = scope},
             0, NULL);
}

/* All the addresses of a piece of memory are coherent here, so this is only a fence. */
static bool lower_alias_fence(cw_ptx_lowering *self)
{
    if (!cw_ptx_take(self, "alias")) {
        return false;
    }
    cw_ptx_require_one_of(self, "proxy");
    build_fence(self, CW_ORDER_SEQUENTIAL, CW_SCOPE_BLOCK);
    return true;
}

static void lower_fence(cw_ptx_lowering *self)
{
    if (lower_alias_fence(self)) {
        return;
    }
    int order = cw_ptx_take_one_of(self, "acquire release acq_rel sc");
    cw_scope scope;
    if (!cw_ptx_take_scope(self, &scope)) {
        cw_ptx_fail(self, CW_INVALID_PTX, "it needs a scope, such as .gpu");
    }
    build_fence(self, order < 0 ? CW_ORDER_ACQUIRE_RELEASE : CW_ORDER_ACQUIRE + (cw_order)order,
                scope);
}

static void lower_memory_barrier(cw_ptx_lowering *self)
{
    static const cw_scope scopes[] = {CW_SCOPE_BLOCK, CW_SCOPE_DEVICE, CW_SCOPE_SYSTEM};
    if (!lower_alias_fence(self)) {
        build_fence(self, CW_ORDER_SEQUENTIAL, scopes[cw_ptx_require_one_of(self, "cta gl sys")]);
    }
}

const cw_ptx_row cw_ptx_atomic_instructions[] = {
    {"atom", ATOMIC_TYPES, lower_atomic, true},
    {"red", ATOMIC_TYPES, lower_atomic, false},
    {"fence", 0, lower_fence, 0},
    {"membar", 0, lower_memory_barrier, 0},
    {0},
};
