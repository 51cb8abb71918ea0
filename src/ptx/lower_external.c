/* Calls to the functions that a module declares and the runtime provides. */
#include <assert.h>

#include "ir/device_calls.h"
#include "ptx/state.h"

typedef struct {
    const char *name;
    cw_service service;
    uint32_t result_count;
    uint32_t formal_count;
    uint32_t argument_count; /* those that the runtime needs */
} service_row;

static const service_row services[] = {
    {"vprintf", CW_SERVICE_PRINTF, 1, 3, 2},
    {"__assertfail", CW_SERVICE_ASSERT, 0, 5, 4},
    {"malloc", CW_SERVICE_MALLOC, 1, 2, 1},
    {"free", CW_SERVICE_FREE, 0, 1, 1},
};

static bool is_word_sized(const cw_ptx_symbol *formal)
{
    return formal->layout.size == 4 || formal->layout.size == 8;
}

static const service_row *find_service(const cw_ptx_symbol *function)
{
    const cw_ptx_signature *signature = &function->signature;
    CW_EACH (formal, signature->formals) {
        if (!is_word_sized(*formal)) {
            return NULL;
        }
    }
    for (size_t i = 0; i < CW_COUNT_OF(services); i++) {
        if (cw_ptx_word_is(function->name, services[i].name) &&
            signature->result_count == services[i].result_count &&
            signature->formals.count == services[i].formal_count) {
            return &services[i];
        }
    }
    return NULL;
}

static cw_type integer_type_of(const cw_ptx_symbol *formal)
{
    return cw_integer_type((unsigned)formal->layout.size * 8);
}

static void call_service(cw_builder *builder, const service_row *row,
                         const cw_ptx_signature *signature, cw_value *const *addresses)
{
    assert(addresses && "every service has a parameter");
    cw_value *arguments[CW_MAX_SERVICE_ARGUMENTS];
    for (uint32_t i = 0; i < row->argument_count; i++) {
        uint32_t position = row->result_count + i;
        cw_type type = integer_type_of(signature->formals.items[position]);
        cw_value *value = cw_load(builder, CW_SPACE_LOCAL, type, addresses[position]);
        arguments[i] = cw_resize(builder, CW_I64, value, false);
    }
    cw_value *result =
        cw_build(builder, CW_OP_SERVICE, CW_I64, (cw_attributes){.immediate = row->service},
                 row->argument_count, arguments);
    if (row->result_count) {
        cw_type type = integer_type_of(signature->formals.items[0]);
        cw_store(builder, CW_SPACE_LOCAL, addresses[0], cw_resize(builder, type, result, false));
    }
}

/* The runtime API */

static const struct {
    const char *name;
    uint32_t argument_count;
} device_calls[] = {
#define ROW(id, name, argument_count) [CW_DEVICE_CALL_##id] = {name, argument_count},
    CW_DEVICE_CALLS(ROW)
#undef ROW
};

static bool strip_prefix(cw_ptx_word *word, const char *prefix)
{
    uint32_t length = (uint32_t)strlen(prefix);
    bool has = word->length >= length && memcmp(word->text, prefix, length) == 0;
    *word = has ? (cw_ptx_word){word->text + length, word->length - length} : *word;
    return has;
}

/* Gives -1 if it is none. */
static int find_device_call(const cw_ptx_symbol *function)
{
    const cw_ptx_signature *signature = &function->signature;
    cw_ptx_word name = function->name;
    if (!strip_prefix(&name, "__cudaCDP2") && !strip_prefix(&name, "cuda")) {
        return -1;
    }
    bool fits = signature->result_count == 1 && is_word_sized(signature->formals.items[0]);
    CW_EACH (formal, signature->formals) {
        fits &= (*formal)->layout.size % sizeof(uint32_t) == 0 &&
                (*formal)->layout.size <= sizeof(cw_device_argument);
    }
    for (int call = 0; fits && call < CW_DEVICE_CALL_COUNT; call++) {
        cw_ptx_word rest = name;
        if (strip_prefix(&rest, device_calls[call].name) &&
            (rest.length == 0 || cw_ptx_word_is(rest, "_ptsz")) &&
            signature->formals.count == 1 + device_calls[call].argument_count) {
            return call;
        }
    }
    return -1;
}

static void call_runtime(cw_ptx_lowering *self, int call, const cw_ptx_signature *signature,
                         cw_value *const *addresses)
{
    static const char name[] = "runtime_arguments";
    cw_builder *builder = self->builder;
    cw_ptx_symbol array = {.name = {name, sizeof name - 1},
                           .layout = {.size = signature->formals.count * sizeof(cw_device_argument),
                                      .alignment = sizeof(uint64_t)}};
    cw_value *start = cw_ptx_add_frame_object(self, &array);
    for (uint32_t i = 1; i < signature->formals.count; i++) {
        for (uint32_t offset = 0; offset < signature->formals.items[i]->layout.size;
             offset += sizeof(uint32_t)) {
            cw_value *word = cw_load(builder, CW_SPACE_LOCAL, CW_I32,
                                     cw_binary_constant(builder, CW_OP_ADD, addresses[i], offset));
            cw_store(builder, CW_SPACE_LOCAL,
                     cw_binary_constant(builder, CW_OP_ADD, start,
                                        ((i - 1) * sizeof(cw_device_argument)) + offset),
                     word);
        }
    }
    cw_value *arguments[] = {cw_constant(builder, CW_I64, (uint64_t)call),
                             cw_build(builder, CW_OP_TO_GENERIC, CW_I64,
                                      (cw_attributes){.space = CW_SPACE_LOCAL}, 1, &start)};
    cw_value *result = cw_build(builder, CW_OP_SERVICE, CW_I64,
                                (cw_attributes){.immediate = CW_SERVICE_RUNTIME}, 2, arguments);
    cw_store(builder, CW_SPACE_LOCAL, addresses[0],
             cw_resize(builder, integer_type_of(signature->formals.items[0]), result, false));
}

static bool sets_condition(const cw_ptx_symbol *function)
{
    const cw_ptx_symbol_list *formals = &function->signature.formals;
    return cw_ptx_word_is(function->name, "cudaGraphSetConditional") &&
           function->signature.result_count == 0 && formals->count == 2 &&
           formals->items[0]->layout.size == sizeof(uint64_t) &&
           formals->items[1]->layout.size == sizeof(uint32_t);
}

bool cw_ptx_call_external(cw_ptx_lowering *self, const cw_ptx_symbol *function,
                          cw_value *const *addresses)
{
    const service_row *service = find_service(function);
    int call = find_device_call(function);
    if (service) {
        call_service(self->builder, service, &function->signature, addresses);
    } else if (call >= 0) {
        call_runtime(self, call, &function->signature, addresses);
    } else if (sets_condition(function)) {
        /* A condition's handle is the address of its value. */
        cw_value *handle = cw_load(self->builder, CW_SPACE_LOCAL, CW_I64, addresses[0]);
        cw_store(self->builder, CW_SPACE_GLOBAL, handle,
                 cw_load(self->builder, CW_SPACE_LOCAL, CW_I32, addresses[1]));
    } else {
        return false;
    }
    return true;
}
