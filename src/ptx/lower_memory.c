/* Loads, stores, address conversions and cache hints (ISA 9.7.9). */
#include "ptx/state.h"

enum {
    ACCESS_TYPES = CW_PTX_BYTES | CW_PTX_BITS | CW_PTX_B128 | CW_PTX_INTEGERS | CW_PTX_FLOATS,
};

static const char eviction_priorities[] =
    "L2::evict_normal L2::evict_first L2::evict_last L2::evict_unchanged";

cw_space cw_ptx_take_space(cw_ptx_lowering *self)
{
    /* Each block is a cluster of its own. */
    static const char names[] =
        "global const shared shared::cta shared::cluster local param::entry param::func";
    static const cw_space spaces[] = {CW_SPACE_GLOBAL,    CW_SPACE_CONSTANT, CW_SPACE_SHARED,
                                      CW_SPACE_SHARED,    CW_SPACE_SHARED,   CW_SPACE_LOCAL,
                                      CW_SPACE_PARAMETER, CW_SPACE_LOCAL};
    int index = cw_ptx_take_one_of(self, names);
    if (index >= 0) {
        return spaces[index];
    }
    if (!cw_ptx_take(self, "param")) {
        return CW_SPACE_GENERIC;
    }
    return self->function->symbol->kind == CW_PTX_SYMBOL_KERNEL ? CW_SPACE_PARAMETER
                                                                : CW_SPACE_LOCAL;
}

cw_value *cw_ptx_shared_address_at(cw_ptx_lowering *self, uint32_t index)
{
    cw_ptx_address address = cw_ptx_address_at(self, index, cw_ptx_take_space(self));
    if (address.space == CW_SPACE_SHARED) {
        return address.value;
    }
    if (address.space != CW_SPACE_GENERIC) {
        cw_ptx_fail(self, CW_INVALID_PTX, "its address must be in shared memory");
        return cw_constant(self->builder, CW_I32, 0);
    }
    cw_attributes attributes = {.space = CW_SPACE_SHARED};
    return cw_build(self->builder, CW_OP_FROM_GENERIC, CW_I32, attributes, 1, &address.value);
}

bool cw_ptx_take_scope(cw_ptx_lowering *self, cw_scope *scope)
{
    static const cw_scope scopes[] = {CW_SCOPE_BLOCK, CW_SCOPE_BLOCK, CW_SCOPE_DEVICE,
                                      CW_SCOPE_SYSTEM};
    int index = cw_ptx_take_one_of(self, "cta cluster gpu sys");
    *scope = index < 0 ? CW_SCOPE_DEVICE : scopes[index];
    return index >= 0;
}

uint32_t cw_ptx_take_vector(cw_ptx_lowering *self)
{
    return 1U << (cw_ptx_take_one_of(self, "v2 v4 v8") + 1);
}

void cw_ptx_take_cache_policy(cw_ptx_lowering *self, uint32_t index)
{
    if (cw_ptx_take(self, "L2::cache_hint")) {
        cw_ptx_source_as(self, index, CW_PTX_B64);
    }
}

typedef struct {
    cw_attributes attributes;
    cw_value *address;
    cw_ptx_type type;
    uint32_t count;
    const cw_ptx_operand *elements; /* NULL if the instruction has failed */
} access;

/* `ordering` is "acquire" or "release". */
static void take_order(cw_ptx_lowering *self, const char *ordering, cw_order order,
                       cw_attributes *attributes)
{
    if (cw_ptx_take(self, "relaxed")) {
        cw_ptx_take(self, "mmio");
        attributes->order = CW_ORDER_RELAXED;
    } else if (cw_ptx_take(self, ordering)) {
        attributes->order = order;
    } else {
        bool is_volatile = cw_ptx_take_one_of(self, "weak volatile") == 1;
        attributes->order = is_volatile ? CW_ORDER_VOLATILE : CW_ORDER_WEAK;
        return;
    }
    if (!cw_ptx_take_scope(self, &attributes->scope)) {
        cw_ptx_fail(self, CW_INVALID_PTX, "it needs a scope, such as .gpu");
    }
}

static access take_access(cw_ptx_lowering *self, uint32_t address_index, uint32_t data_index)
{
    self->allows_wider_registers = true;
    cw_ptx_take_one_of(self, "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last "
                             "L1::no_allocate");
    cw_ptx_take_one_of(self, eviction_priorities);
    cw_ptx_take_cache_policy(self, 2);
    cw_ptx_address address = cw_ptx_address_at(self, address_index, cw_ptx_take_space(self));
    bool is_halved = self->type == CW_PTX_B128;
    access result = {
        .attributes.space = address.space,
        .address = address.value,
        .type = is_halved ? CW_PTX_B64 : self->type,
        .count = is_halved ? 2 : cw_ptx_take_vector(self),
    };
    if (result.count > CW_MAX_COMPONENTS) {
        cw_ptx_fail(self, CW_UNSUPPORTED, ".v8 is not implemented");
    } else {
        result.elements = cw_ptx_elements(self, data_index, result.count);
    }
    return result;
}

static void lower_load(cw_ptx_lowering *self)
{
    access load = take_access(self, 1, 0);
    take_order(self, "acquire", CW_ORDER_ACQUIRE, &load.attributes);
    cw_ptx_take_one_of(self, "L2::64B L2::128B L2::256B");
    cw_ptx_take(self, "nc");
    /* Code polls with .cv, which fetches again each time. The other operators are only hints. */
    bool fetches_again = cw_ptx_take_one_of(self, "cv ca cg cs lu") == 0;
    if (fetches_again && load.attributes.order == CW_ORDER_WEAK) {
        load.attributes.order = CW_ORDER_VOLATILE;
    }
    if (!load.elements) {
        return;
    }
    cw_type type = cw_ptx_ir_type(load.type);
    load.attributes.immediate = load.count;
    cw_value *whole = cw_build(self->builder, CW_OP_LOAD, type, load.attributes, 1, &load.address);
    cw_value *values[CW_MAX_COMPONENTS] = {whole};
    for (uint32_t i = 0; load.count > 1 && i < load.count; i++) {
        values[i] = cw_build(self->builder, CW_OP_COMPONENT, type, (cw_attributes){.immediate = i},
                             1, &whole);
    }
    for (uint32_t i = 0; i < load.count; i++) {
        cw_ptx_write(self, &load.elements[i], values[i]);
    }
}

static void lower_store(cw_ptx_lowering *self)
{
    access store = take_access(self, 0, 1);
    take_order(self, "release", CW_ORDER_RELEASE, &store.attributes);
    cw_ptx_take_one_of(self, "wb cg cs wt");
    if (store.attributes.space == CW_SPACE_CONSTANT ||
        store.attributes.space == CW_SPACE_PARAMETER) {
        cw_ptx_fail(self, CW_INVALID_PTX, "constants and a kernel's parameters are read-only");
    }
    if (!store.elements) {
        return;
    }
    cw_value *sources[1 + CW_MAX_COMPONENTS] = {store.address};
    for (uint32_t i = 0; i < store.count; i++) {
        sources[1 + i] = cw_ptx_read(self, &store.elements[i], store.type);
    }
    cw_build(self->builder, CW_OP_STORE, CW_VOID, store.attributes, 1 + store.count, sources);
}

/* In these instructions a plain .param always means the kernel's. */
static cw_space require_space(cw_ptx_lowering *self)
{
    const cw_ptx_symbol *named = cw_ptx_operand_at(self, 1)->symbol;
    bool names_parameter = named && named->layout.space == CW_SPACE_PARAMETER;
    if (!names_parameter && cw_ptx_take(self, "param")) {
        return CW_SPACE_PARAMETER;
    }
    cw_space space = cw_ptx_take_space(self);
    if (space == CW_SPACE_GENERIC) {
        cw_ptx_fail(self, CW_INVALID_PTX, "it needs a state space");
    }
    return space;
}

static void lower_convert_address(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    bool is_from_generic = cw_ptx_take(self, "to");
    cw_attributes attributes = {.space = require_space(self)};
    cw_value *address = cw_ptx_source(self, 1);
    if (self->type == CW_PTX_U32) {
        cw_ptx_fail(self, CW_UNSUPPORTED, "32-bit generic addresses are not implemented");
    } else if (cw_address_type(attributes.space) == CW_I64) {
        cw_ptx_result(self, address);
    } else if (is_from_generic) {
        address = cw_build(builder, CW_OP_FROM_GENERIC, CW_I32, attributes, 1, &address);
        cw_ptx_result(self, cw_resize(builder, CW_I64, address, false));
    } else {
        address = cw_resize(builder, CW_I32, address, false);
        cw_ptx_result(self, cw_build(builder, CW_OP_TO_GENERIC, CW_I64, attributes, 1, &address));
    }
}

static cw_value *is_in_space(cw_builder *builder, cw_space space, cw_value *address)
{
    return cw_build(builder, CW_OP_IN_SPACE, CW_I1, (cw_attributes){.space = space}, 1, &address);
}

static void lower_is_in_space(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    cw_space space = require_space(self);
    cw_value *address = cw_ptx_source_as(self, 1, CW_PTX_U64);
    cw_value *result = is_in_space(builder, space, address);
    /* The IR's global space takes in the constants, but PTX's does not (ISA 6.4.1.1). */
    if (space == CW_SPACE_GLOBAL) {
        cw_value *is_constant = is_in_space(builder, CW_SPACE_CONSTANT, address);
        result = cw_binary(builder, CW_OP_AND, result, cw_not(builder, is_constant));
    }
    cw_ptx_result(self, result);
}

/* These change no value that a correct program can see. The variant says if there is a size. */
static void lower_cache_hint(cw_ptx_lowering *self)
{
    if (cw_ptx_take_one_of(self, eviction_priorities) < 0) {
        cw_ptx_require_one_of(self, "L1 L2");
    }
    cw_ptx_address_at(self, 0, cw_ptx_take_space(self));
    if (self->variant) {
        cw_ptx_literal(self, 1);
    }
}

/* A policy is opaque and we never look at one, so any value will do. */
static void lower_create_policy(cw_ptx_lowering *self)
{
    enum { RANGE, FRACTIONAL, CONVERTED };
    int kind = cw_ptx_require_one_of(self, "range fractional cvt");
    cw_ptx_require_one_of(self, kind == CONVERTED ? "L2" : eviction_priorities);
    cw_ptx_take_one_of(self, eviction_priorities);
    if (kind == RANGE) {
        cw_ptx_address_at(self, 1, cw_ptx_take_space(self));
        cw_ptx_source_as(self, 2, CW_PTX_B32);
        cw_ptx_source_as(self, 3, CW_PTX_B32);
    } else if (kind == CONVERTED || cw_ptx_operand_count(self) > 1) {
        cw_ptx_source_as(self, 1, kind == CONVERTED ? CW_PTX_B64 : CW_PTX_F32);
    }
    cw_ptx_result(self, cw_constant(self->builder, CW_I64, 0));
}

const cw_ptx_row cw_ptx_memory_instructions[] = {
    {"ld", ACCESS_TYPES, lower_load, 0},
    {"ldu", ACCESS_TYPES, lower_load, 0},
    {"st", ACCESS_TYPES, lower_store, 0},
    {"cvta", CW_PTX_U32 | CW_PTX_U64, lower_convert_address, 0},
    {"isspacep", 0, lower_is_in_space, 0},
    {"prefetch", 0, lower_cache_hint, false},
    {"prefetchu", 0, lower_cache_hint, false},
    {"applypriority", 0, lower_cache_hint, true},
    {"discard", 0, lower_cache_hint, true},
    {"createpolicy", CW_PTX_B64, lower_create_policy, 0},
    {0},
};
