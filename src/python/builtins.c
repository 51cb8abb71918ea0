#include "python/builtins.h"

#include <assert.h>
#include <pthread.h>

const cw_py_builtin cw_py_builtins[CW_PY_OP_COUNT] = {
#define ROW(row_id, row_name, row_signature, row_code, ...) \
    {.op = CW_PY_OP_##row_id,                               \
     .id = #row_id,                                         \
     .name = row_name,                                      \
     .signature = row_signature,                            \
     .code = row_code,                                      \
     __VA_ARGS__},
#include "python/builtins.def"
#undef ROW
};

enum { SLOT_COUNT = 512 };
static const cw_py_builtin *slots[SLOT_COUNT];

static const cw_py_builtin **slot_of(const char *name, size_t length)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++) {
        hash = hash * 33 + (uint8_t)name[i];
    }
    for (;; hash++) {
        const cw_py_builtin **slot = &slots[hash % SLOT_COUNT];
        if (!*slot || (strncmp((*slot)->name, name, length) == 0 && !(*slot)->name[length])) {
            return slot;
        }
    }
}

static void fill_slots(void)
{
    for (size_t i = CW_PY_OP_COUNT; i-- > 0;) {
        *slot_of(cw_py_builtins[i].name, strlen(cw_py_builtins[i].name)) = &cw_py_builtins[i];
    }
}

const cw_py_builtin *cw_py_find_builtin(const char *name, size_t length)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_slots);
    return *slot_of(name, length);
}

static bool fits_letter(char letter, cw_py_type type)
{
    switch (letter) {
    case 'b': return type.scalar == CW_PY_BOOL;
    case 'i': return type.scalar == CW_PY_INT;
    case 'n': return type.scalar >= CW_PY_INT && type.rank == 0;
    case 'f': return cw_py_is_real(type) && type.rank == 0;
    case 'c': return type.rank != 0;
    case 'v':
    case '3': return type.rank == 1 && (letter == 'v' || type.size == 3);
    default: return type.rank == 2 && (letter == 'm' || type.size == 3);
    }
}

/* `type` has the operands' precision and size. It becomes the result's if the signature fits. */
static bool fits(const char *signature, unsigned count, cw_py_expression *const *operands,
                 cw_py_type *type)
{
    for (unsigned i = 0; i < count; i++) {
        cw_py_type own = operands[i]->type;
        if (!signature[i] || !fits_letter(signature[i], own) ||
            (signature[i] == 'c' && own.rank != operands[0]->type.rank)) {
            return false;
        }
    }
    char result = signature[count];
    if (!result || signature[count + 1]) {
        return false;
    }
    type->scalar = result == 'b' ? CW_PY_BOOL : type->scalar;
    type->rank = result == 'c'                    ? operands[0]->type.rank
                 : result == 'v' || result == '3' ? 1
                 : result == 'm' || result == 'M' ? 2
                                                  : 0;
    type->size = type->rank ? type->size : 0;
    return true;
}

cw_py_expression *cw_py_adapt(cw_arena *arena, cw_py_expression *value, cw_py_type type)
{
    if (!value->is_weak || !cw_py_is_real(type) || value->type.scalar == type.scalar) {
        return value;
    }
    cw_py_expression *adapted = cw_py_rebuild(arena, value, NULL);
    adapted->type.scalar = type.scalar;
    return adapted;
}

cw_py_expression *cw_py_apply(cw_arena *arena, const cw_py_builtin *first, unsigned count,
                              cw_py_expression *const *operands)
{
    if (count == 0 || count > CW_PY_MAX_OPERANDS) {
        return NULL;
    }
    cw_py_type type = {0};
    for (unsigned i = 0; i < count; i++) {
        type.scalar = CW_MAX(type.scalar, operands[i]->type.scalar);
        type.size = CW_MAX(type.size, operands[i]->type.size);
    }
    cw_py_expression *adapted[CW_PY_MAX_OPERANDS];
    for (unsigned i = 0; i < count; i++) {
        adapted[i] = cw_py_adapt(arena, operands[i], type);
        cw_py_type own = adapted[i]->type;
        if (own.dimensions || own.scalar != type.scalar || (own.rank && own.size != type.size)) {
            return NULL;
        }
    }
    for (const cw_py_builtin *row = first;
         row < cw_py_builtins + CW_PY_OP_COUNT && strcmp(row->name, first->name) == 0; row++) {
        if (fits(row->signature, count, adapted, &type)) {
            cw_py_expression *node = cw_py_node(arena, CW_PY_BUILTIN, type, count, adapted);
            node->builtin = row;
            return node;
        }
    }
    return NULL;
}

cw_py_expression *cw_py_operate(cw_arena *arena, const char *name, cw_py_expression *left,
                                cw_py_expression *right)
{
    if (!right && name[0] == '-' && cw_py_is_negation(left)) {
        return left->operands[0];
    }
    cw_py_expression *result = cw_py_apply(arena, cw_py_find_builtin(name, strlen(name)),
                                           right ? 2 : 1, (cw_py_expression *[]){left, right});
    assert(result);
    return result;
}

bool cw_py_passes_gradient(const cw_py_expression *expression, unsigned operand)
{
    return cw_py_is_real(expression->type) && cw_py_is_real(expression->operands[operand]->type) &&
           (expression->kind != CW_PY_BUILTIN || expression->builtin->adjoints[operand]);
}
