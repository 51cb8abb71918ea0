#include "ir/names.h"

#include "base/bits.h"

static const char *const types[CW_TYPE_COUNT] = {
    [CW_VOID] = "void", [CW_I1] = "i1",   [CW_I8] = "i8",   [CW_I16] = "i16",
    [CW_I32] = "i32",   [CW_I64] = "i64", [CW_F32] = "f32", [CW_F64] = "f64",
};

static const char *const roundings[] = {
    [CW_ROUND_NEAREST] = "nearest",
    [CW_ROUND_ZERO] = "zero",
    [CW_ROUND_DOWN] = "down",
    [CW_ROUND_UP] = "up",
};

static const char *const spaces[CW_SPACE_COUNT] = {
    [CW_SPACE_GENERIC] = "generic",   [CW_SPACE_GLOBAL] = "global",
    [CW_SPACE_CONSTANT] = "constant", [CW_SPACE_SHARED] = "shared",
    [CW_SPACE_LOCAL] = "local",       [CW_SPACE_PARAMETER] = "parameter",
};

static const char *const orders[] = {
    [CW_ORDER_WEAK] = "weak",
    [CW_ORDER_VOLATILE] = "volatile",
    [CW_ORDER_RELAXED] = "relaxed",
    [CW_ORDER_ACQUIRE] = "acquire",
    [CW_ORDER_RELEASE] = "release",
    [CW_ORDER_ACQUIRE_RELEASE] = "acquire_release",
    [CW_ORDER_SEQUENTIAL] = "sequential",
};

static const char *const scopes[] = {
    [CW_SCOPE_DEVICE] = "device",
    [CW_SCOPE_BLOCK] = "block",
    [CW_SCOPE_SYSTEM] = "system",
};

static const char *const combines[] = {
    [CW_COMBINE_ADD] = "add",
    [CW_COMBINE_MIN_S] = "min_s",
    [CW_COMBINE_MIN_U] = "min_u",
    [CW_COMBINE_MAX_S] = "max_s",
    [CW_COMBINE_MAX_U] = "max_u",
    [CW_COMBINE_AND] = "and",
    [CW_COMBINE_OR] = "or",
    [CW_COMBINE_XOR] = "xor",
    [CW_COMBINE_EXCHANGE] = "exchange",
    [CW_COMBINE_INCREMENT] = "increment",
    [CW_COMBINE_DECREMENT] = "decrement",
};

static const char *const specials[CW_SPECIAL_COUNT] = {
    [CW_SPECIAL_THREAD_X] = "thread_x",
    [CW_SPECIAL_THREAD_Y] = "thread_y",
    [CW_SPECIAL_THREAD_Z] = "thread_z",
    [CW_SPECIAL_BLOCK_X] = "block_x",
    [CW_SPECIAL_BLOCK_Y] = "block_y",
    [CW_SPECIAL_BLOCK_Z] = "block_z",
    [CW_SPECIAL_BLOCK_SIZE_X] = "block_size_x",
    [CW_SPECIAL_BLOCK_SIZE_Y] = "block_size_y",
    [CW_SPECIAL_BLOCK_SIZE_Z] = "block_size_z",
    [CW_SPECIAL_GRID_SIZE_X] = "grid_size_x",
    [CW_SPECIAL_GRID_SIZE_Y] = "grid_size_y",
    [CW_SPECIAL_GRID_SIZE_Z] = "grid_size_z",
    [CW_SPECIAL_LANE] = "lane",
    [CW_SPECIAL_WARP] = "warp",
    [CW_SPECIAL_DYNAMIC_SHARED_SIZE] = "dynamic_shared_size",
    [CW_SPECIAL_PROCESSOR] = "processor",
    [CW_SPECIAL_PROCESSOR_COUNT] = "processor_count",
    [CW_SPECIAL_LAUNCH_NUMBER] = "launch_number",
    [CW_SPECIAL_WORKSPACE_HIGH] = "workspace_high",
    [CW_SPECIAL_WORKSPACE_LOW] = "workspace_low",
};

static const char *const services[] = {
    [CW_SERVICE_PRINTF] = "printf",   [CW_SERVICE_ASSERT] = "assert",
    [CW_SERVICE_MALLOC] = "malloc",   [CW_SERVICE_FREE] = "free",
    [CW_SERVICE_RUNTIME] = "runtime",
};

static const char *const traps[] = {
    [CW_TRAP_EXPLICIT] = "explicit",
    [CW_TRAP_STACK_OVERFLOW] = "stack_overflow",
    [CW_TRAP_BAD_CALL] = "bad_call",
};

const cw_names cw_type_names = {types, CW_COUNT_OF(types)};
const cw_names cw_rounding_names = {roundings, CW_COUNT_OF(roundings)};
const cw_names cw_space_names = {spaces, CW_COUNT_OF(spaces)};
const cw_names cw_order_names = {orders, CW_COUNT_OF(orders)};
const cw_names cw_scope_names = {scopes, CW_COUNT_OF(scopes)};
const cw_names cw_combine_names = {combines, CW_COUNT_OF(combines)};

cw_names cw_immediate_names(cw_op op)
{
    switch (op) {
    case CW_OP_SPECIAL: return (cw_names){specials, CW_COUNT_OF(specials)};
    case CW_OP_SERVICE: return (cw_names){services, CW_COUNT_OF(services)};
    case CW_OP_TRAP: return (cw_names){traps, CW_COUNT_OF(traps)};
    default: return (cw_names){0};
    }
}

const char *cw_name_of(cw_names names, uint64_t value)
{
    return value < names.count ? names.names[value] : "?";
}
