/* Loads, stores and atomic operations. Every array is one of words. */
#include "targets/wgsl/translator.h"

#define TEXT(...) cw_arena_format(self->arena, __VA_ARGS__)

enum { WORD = 4 };

bool cw_wgsl_holds_floats(const cw_wgsl *self, const cw_wgsl_array *array)
{
    return !array->has_integers && !array->is_atomic && !self->options->exact_floats;
}

/* Lanes that share volatile memory are kept in step, so they need no lock. */
bool cw_wgsl_is_locked(const cw_instruction *access)
{
    cw_space space = access->attributes.space;
    cw_order loosest = space == CW_SPACE_SHARED ? CW_ORDER_VOLATILE : CW_ORDER_WEAK;
    return space <= CW_SPACE_SHARED && cw_access_size(access) > WORD &&
           (access->op == CW_OP_COMPARE_SWAP || access->attributes.order > loosest);
}

static const cw_wgsl_array *array_of(cw_wgsl *self, const cw_instruction *access)
{
    return &self->arrays.items[cw_wgsl_note_of(self, access)->array];
}

/* The index of the access's first or second word. */
static const char *index_of(cw_wgsl *self, const cw_instruction *access, uint32_t word)
{
    const cw_value *address = cw_source(access, 0);
    cw_space space = access->attributes.space;
    bool counts_bytes = space == CW_SPACE_PARAMETER || cw_access_size(access) < WORD;
    if (cw_is_constant(address) || address->op == CW_OP_UNDEFINED) {
        /* WGSL refuses a constant index that is out of bounds, even in code that never runs. */
        uint64_t index = (address->attributes.immediate / (counts_bytes ? WORD : 1)) + word;
        uint32_t size = space == CW_SPACE_SHARED      ? self->program->shared_size
                        : space == CW_SPACE_LOCAL     ? self->local_size
                        : space == CW_SPACE_PARAMETER ? self->program->parameter_size
                                                      : INT32_MAX;
        return TEXT(index * WORD < size ? "%uu" : "at_run_time(%uu)", (uint32_t)index);
    }
    const char *index = counts_bytes ? TEXT("%s / 4u", cw_wgsl_operand(self, address))
                        : word       ? cw_wgsl_operand(self, address)
                                     : cw_wgsl_use(self, address).text;
    return word ? TEXT("%s + 1u", index) : index;
}

static const char *element_of(cw_wgsl *self, const cw_instruction *access, uint32_t word)
{
    return TEXT("%s[%s]", array_of(self, access)->name, index_of(self, access, word));
}

static const char *read_word(cw_wgsl *self, const cw_instruction *load, uint32_t word)
{
    if (load->attributes.space != CW_SPACE_PARAMETER) {
        const char *element = element_of(self, load, word);
        return array_of(self, load)->is_atomic ? TEXT("atomicLoad(&%s)", element) : element;
    }
    if (!self->argument_words) {
        return TEXT("argument_word(%s)", index_of(self, load, word));
    }
    uint64_t index = (cw_source(load, 0)->attributes.immediate / WORD) + word;
    const char *member = self->argument_words[index];
    cw_type type = self->argument_types[index - (index % 2)];
    return type == CW_I64 ? TEXT("%s.%c", member, "xy"[index % 2])
                          : cw_wgsl_to_bits(self, self->argument_types[index], member);
}

/* A member of the arguments that has just the load's type, or NULL. */
static const char *whole_argument(const cw_wgsl *self, const cw_instruction *load)
{
    if (load->attributes.space != CW_SPACE_PARAMETER || !self->argument_words) {
        return NULL;
    }
    uint64_t index = cw_source(load, 0)->attributes.immediate / WORD;
    cw_type type = load->type == CW_F64 ? CW_I64 : load->type;
    return self->argument_types[index] == type ? self->argument_words[index] : NULL;
}

static const char *write_load(cw_wgsl *self, const cw_instruction *load)
{
    uint32_t size = cw_access_size(load);
    if (whole_argument(self, load)) {
        return whole_argument(self, load);
    }
    const char *word = read_word(self, load, 0);
    if (size > WORD) {
        return TEXT("%s(%s, %s)", cw_wgsl_type_name(self, load->type), word,
                    read_word(self, load, 1));
    }
    if (size < WORD) {
        return TEXT("part_of(%s, %s, %uu)", word, cw_wgsl_use(self, cw_source(load, 0)).text,
                    8 * size);
    }
    bool is_float = load->attributes.space != CW_SPACE_PARAMETER &&
                    cw_wgsl_holds_floats(self, array_of(self, load));
    return is_float ? word : cw_wgsl_from_bits(self, load->type, word);
}

static const char *write_word(cw_wgsl *self, const cw_instruction *store, uint32_t word,
                              const char *text)
{
    return TEXT(array_of(self, store)->is_atomic ? "atomicStore(&%s, %s)" : "%s = %s",
                element_of(self, store, word), text);
}

static const char *write_store(cw_wgsl *self, const cw_instruction *store)
{
    const cw_wgsl_array *array = array_of(self, store);
    const cw_value *value = cw_source(store, 1);
    uint32_t size = cw_access_size(store);
    if (size > WORD) {
        const char *both = cw_wgsl_operand(self, value);
        return TEXT("%s; %s", write_word(self, store, 0, TEXT("%s.x", both)),
                    write_word(self, store, 1, TEXT("%s.y", both)));
    }
    const char *text = cw_wgsl_use(self, value).text;
    if (size < WORD) {
        return TEXT("%s_%s(%s, %s, %uu)", array->is_atomic ? "store_part_in" : "set_part_of",
                    array->name, cw_wgsl_use(self, cw_source(store, 0)).text, text, 8 * size);
    }
    return write_word(self, store, 0,
                      cw_wgsl_holds_floats(self, array) ? text
                                                        : cw_wgsl_to_bits(self, value->type, text));
}

static const char *list_sources(cw_wgsl *self, const cw_instruction *access, uint32_t first)
{
    cw_text list = {.arena = self->arena};
    for (uint32_t i = first; i < access->sources.count; i++) {
        cw_text_format(&list, "%s%s", i > first ? ", " : "",
                       cw_wgsl_use(self, cw_source(access, i)).text);
    }
    return list.data;
}

const char *cw_wgsl_write_access(cw_wgsl *self, const cw_instruction *access)
{
    static const char *const atomics[] = {
        [CW_COMBINE_ADD] = "Add",           [CW_COMBINE_MIN_U] = "Min", [CW_COMBINE_MAX_U] = "Max",
        [CW_COMBINE_AND] = "And",           [CW_COMBINE_OR] = "Or",     [CW_COMBINE_XOR] = "Xor",
        [CW_COMBINE_EXCHANGE] = "Exchange",
    };
    const char *name = array_of(self, access)->name;
    uint32_t size = cw_access_size(access);
    if (access->op == CW_OP_ATOMIC) {
        return TEXT("atomic%s(&%s, %s)", atomics[access->attributes.combine],
                    element_of(self, access, 0), list_sources(self, access, 1));
    }
    if (access->op == CW_OP_COMPARE_SWAP) {
        return TEXT("swap_%s_in_%s(%s)",
                    size < WORD    ? "half"
                    : size == WORD ? "word"
                                   : "long",
                    name, list_sources(self, access, 0));
    }
    if (!cw_wgsl_is_locked(access)) {
        return access->op == CW_OP_LOAD ? write_load(self, access) : write_store(self, access);
    }
    const char *index = index_of(self, access, 0);
    return access->op == CW_OP_LOAD
               ? TEXT("load_run_from_%s(%s, %uu)", name, index, size / WORD)
               : TEXT("store_run_in_%s(%s, %uu, vec4u(%s%s))", name, index, size / WORD,
                      list_sources(self, access, 1), size == 2 * WORD ? ", 0u, 0u" : "");
}
