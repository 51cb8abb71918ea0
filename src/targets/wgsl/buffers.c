/*
 * Chooses the storage buffers. Only the low word of an address matters to an access, so this
 * computes that word anew in 32 bits, and the 64-bit arithmetic is mostly left unused.
 */
#include "targets/wgsl/translator.h"

/* The forms of a value: its low word, and that divided by four and counted from its buffer. */
typedef enum { LOW_WORD, INDEX, FORM_COUNT } form;

typedef struct {
    cw_wgsl *wgsl;
    const cw_origin *origins;
    bool uses_heap;
    uint32_t value_count;
    cw_value **forms[FORM_COUNT]; /* by value id */
    bool *is_wanted[FORM_COUNT];
} assigner;

static bool is_global(const cw_instruction *instruction)
{
    return cw_is_access(instruction) && instruction->attributes.space < CW_SPACE_SHARED;
}

static uint32_t source_of(const assigner *self, const cw_value *address)
{
    cw_origin origin = self->origins[address->id];
    const uint32_t *leaders = self->wgsl->options->leaders;
    if (self->uses_heap || origin.kind != CW_ORIGIN_PARAMETER) {
        return !self->uses_heap && origin.kind == CW_ORIGIN_VARIABLE ? CW_WGSL_VARIABLES
                                                                     : CW_WGSL_HEAP;
    }
    return leaders ? leaders[origin.detail / sizeof(uint64_t)] : origin.detail;
}

/* Its number, or the number of buffers if there is none. */
static uint32_t find_buffer(const cw_wgsl_shader *shader, uint32_t source)
{
    uint32_t number = 0;
    while (number < shader->buffers.count && shader->buffers.items[number].source < source) {
        number++;
    }
    return number;
}

static void add_buffer(cw_wgsl *wgsl, uint32_t source)
{
    uint32_t number = find_buffer(wgsl->shader, source);
    __typeof__(wgsl->shader->buffers) *buffers = &wgsl->shader->buffers;
    if (number == buffers->count || buffers->items[number].source != source) {
        CW_PUSH(wgsl->arena, *buffers, (cw_wgsl_buffer){0});
        for (uint32_t i = buffers->count - 1; i > number; i--) {
            buffers->items[i] = buffers->items[i - 1];
        }
        buffers->items[number].source = source;
    }
}

static void add_launch_word(cw_wgsl *wgsl, const char *name, const char *suffix)
{
    CW_PUSH(wgsl->arena, wgsl->launch_words,
            cw_wgsl_claim_name(wgsl, cw_arena_format(wgsl->arena, "%s_%s", name, suffix)));
}

/* Shared memory has the name of the one variable in it, if there is only one. */
static const char *name_shared_memory(cw_wgsl *wgsl)
{
    const char *name = NULL;
    CW_EACH (variable, wgsl->program->variables) {
        if (variable->space == CW_SPACE_SHARED) {
            name = name ? "shared_memory" : variable->name;
        }
    }
    return cw_wgsl_claim_name(wgsl, name ? name : "shared_memory");
}

static void choose_buffers(assigner *self, cw_value_list accesses)
{
    cw_wgsl *wgsl = self->wgsl;
    cw_wgsl_shader *shader = wgsl->shader;
    CW_EACH (access, accesses) {
        if (is_global(*access)) {
            add_buffer(wgsl, source_of(self, cw_source(*access, 0)));
        }
    }
    shader->follows_pointers =
        shader->buffers.count && CW_LAST(shader->buffers).source == CW_WGSL_HEAP;
    if (shader->allocates || shader->follows_pointers ||
        shader->buffers.count > wgsl->options->max_buffers) {
        self->uses_heap = true;
        shader->buffers.count = 0;
        add_buffer(wgsl, CW_WGSL_HEAP);
    }
    CW_PUSH(wgsl->arena, wgsl->arrays, (cw_wgsl_array){.name = name_shared_memory(wgsl)});
    CW_PUSH(wgsl->arena, wgsl->arrays,
            (cw_wgsl_array){"local_memory", shader->prints, .has_integers = shader->prints});
    CW_EACH (buffer, shader->buffers) {
        buffer->name = buffer->source == CW_WGSL_HEAP ? "heap"
                       : buffer->source == CW_WGSL_VARIABLES
                           ? cw_wgsl_claim_name(wgsl, "variables")
                           : cw_wgsl_claim_name(wgsl, cw_wgsl_parameter_name(wgsl, buffer->source));
        CW_PUSH(wgsl->arena, wgsl->arrays,
                (cw_wgsl_array){buffer->name, true, .is_atomic = shader->allocates});
        add_launch_word(wgsl, buffer->name, "base");
    }
}

static cw_value *address_of_variable(cw_wgsl *wgsl, cw_builder *builder, const cw_value *value)
{
    const cw_variable *variable = &wgsl->program->variables.items[value->attributes.immediate];
    cw_wgsl_shader *shader = wgsl->shader;
    uint32_t number = 0;
    while (number < shader->variables.count && shader->variables.items[number] != variable->place) {
        number++;
    }
    if (number == shader->variables.count) {
        CW_PUSH(wgsl->arena, shader->variables, variable->place);
        add_launch_word(wgsl, variable->name, "address");
    }
    return cw_wgsl_launch_word(builder, CW_WGSL_ADDRESSES + shader->buffers.count + number);
}

static cw_value *offset_in_buffer(const assigner *self, cw_builder *builder,
                                  const cw_value *address)
{
    cw_value *low = self->forms[LOW_WORD][address->id];
    if (self->uses_heap || address->type == CW_I32) {
        return low;
    }
    uint32_t buffer = find_buffer(self->wgsl->shader, source_of(self, address));
    return cw_binary(builder, CW_OP_SUB, low,
                     cw_wgsl_launch_word(builder, CW_WGSL_ADDRESSES + buffer));
}

/* The form of a source that a form of the value is made from, or FORM_COUNT for none. */
static form form_of_source(const assigner *self, const cw_value *value, form own, uint32_t index)
{
    const cw_value *source = cw_source(value, index);
    if (own == LOW_WORD && value->type == CW_I32) {
        return FORM_COUNT;
    }
    switch (value->op) {
    case CW_OP_SELECT: return index ? own : FORM_COUNT;
    case CW_OP_PHI:
    case CW_OP_ADD:
    case CW_OP_SUB:
    case CW_OP_AND:
    case CW_OP_OR:
    case CW_OP_XOR: return own;
    case CW_OP_SHL:
        return index == 0 && cw_is_constant(cw_source(value, 1)) ? LOW_WORD : FORM_COUNT;
    case CW_OP_MUL: {
        cw_origin second = self->origins[cw_source(value, 1)->id];
        bool scales_second = second.kind <= CW_ORIGIN_INTEGER && !second.is_ragged;
        return own == INDEX && (source == cw_source(value, 1) && index == 1) == scales_second
                   ? INDEX
                   : LOW_WORD;
    }
    default: return FORM_COUNT;
    }
}

static bool is_pointer(const assigner *self, const cw_value *value)
{
    return self->origins[value->id].kind > CW_ORIGIN_INTEGER &&
           (value->op == CW_OP_LOAD || value->op == CW_OP_VARIABLE);
}

typedef struct {
    const cw_value *value;
    form form;
} wish;

static void want(const assigner *self, const cw_value *address, form own)
{
    CW_ARRAY(wish) work = {0};
    CW_PUSH(self->wgsl->arena, work, (wish){address, own});
    while (work.count) {
        wish next = CW_POP(work);
        if (next.form == FORM_COUNT || self->is_wanted[next.form][next.value->id]) {
            continue;
        }
        self->is_wanted[next.form][next.value->id] = true;
        if (is_pointer(self, next.value)) {
            CW_PUSH(self->wgsl->arena, work, (wish){next.value, LOW_WORD});
        }
        for (uint32_t i = 0; i < next.value->sources.count; i++) {
            CW_PUSH(
                self->wgsl->arena, work,
                (wish){cw_source(next.value, i), form_of_source(self, next.value, next.form, i)});
        }
    }
}

static cw_value *source_form(const assigner *self, const cw_value *value, form own, uint32_t index)
{
    form needed = form_of_source(self, value, own, index);
    cw_value *source = cw_source(value, index);
    return needed == FORM_COUNT ? source : self->forms[needed][source->id];
}

static cw_value *index_of_pointer(const assigner *self, cw_builder *builder,
                                  const cw_value *pointer)
{
    cw_wgsl *wgsl = self->wgsl;
    cw_value *index =
        cw_binary_constant(builder, CW_OP_SHR_U, offset_in_buffer(self, builder, pointer), 2);
    uint64_t number = pointer->op == CW_OP_LOAD ? self->origins[pointer->id].detail
                                                : pointer->attributes.immediate;
    const char *name = pointer->op == CW_OP_LOAD ? cw_wgsl_parameter_name(wgsl, (uint32_t)number)
                                                 : wgsl->program->variables.items[number].name;
    name = cw_wgsl_claim_name(wgsl, cw_arena_format(wgsl->arena, "%s_start", name));
    cw_wgsl_note_of(wgsl, index)->name = name;
    return index;
}

static cw_value *make_form(const assigner *self, cw_builder *builder, cw_value *value, form own)
{
    unsigned shift = own == INDEX ? 2 : 0;
    if (own == LOW_WORD && value->type == CW_I32) {
        return value;
    }
    if (own == INDEX && is_pointer(self, value)) {
        return index_of_pointer(self, builder, value);
    }
    switch (value->op) {
    case CW_OP_CONSTANT:
        return cw_constant(builder, CW_I32,
                           cw_sign_extend(value->attributes.immediate, cw_type_bits(value->type)) >>
                               shift);
    case CW_OP_VARIABLE: return address_of_variable(self->wgsl, builder, value);
    case CW_OP_PHI:
    case CW_OP_UNDEFINED: return cw_leaf(builder, value->op, CW_I32, 0);
    case CW_OP_TO_GENERIC: return cw_source(value, 0);
    case CW_OP_SELECT:
        return cw_select(builder, cw_source(value, 0), source_form(self, value, own, 1),
                         source_form(self, value, own, 2));
    default: break;
    }
    if (value->sources.count == 0 || form_of_source(self, value, own, 0) == FORM_COUNT) {
        return cw_resize(builder, CW_I32, value, false);
    }
    cw_value *first = source_form(self, value, own, 0);
    return value->op == CW_OP_SHL
               ? cw_binary_constant(builder, CW_OP_SHL, first,
                                    cw_source(value, 1)->attributes.immediate - shift)
               : cw_binary(builder, value->op, first, source_form(self, value, own, 1));
}

/* The blocks are in an order where only the sources of phis can come later. */
static void make_forms(const assigner *self)
{
    CW_ARRAY(wish) phis = {0};
    CW_EACH (block, self->wgsl->function->blocks) {
        CW_EACH_INSTRUCTION (value, *block) {
            for (form own = 0; own < FORM_COUNT && value->id < self->value_count; own++) {
                if (!self->is_wanted[own][value->id]) {
                    continue;
                }
                bool is_phi = value->op == CW_OP_PHI;
                cw_instruction *after = value_next;
                while (after->op == CW_OP_COMPONENT) {
                    after = after->next;
                }
                cw_builder builder = cw_builder_before(is_phi ? value : after);
                self->forms[own][value->id] = make_form(self, &builder, value, own);
                if (is_phi && self->forms[own][value->id] != value) {
                    CW_PUSH(self->wgsl->arena, phis, (wish){value, own});
                }
            }
        }
    }
    CW_EACH (phi, phis) {
        for (uint32_t i = 0; i < phi->value->sources.count; i++) {
            cw_add_source(self->forms[phi->form][phi->value->id],
                          source_form(self, phi->value, phi->form, i));
        }
    }
}

static form form_for(const assigner *self, const cw_instruction *access)
{
    bool is_whole = !self->origins[cw_source(access, 0)->id].is_ragged;
    return is_whole && cw_access_size(access) >= sizeof(uint32_t) ? INDEX : LOW_WORD;
}

static void assign(const assigner *self, cw_instruction *access, bool has_fence)
{
    cw_wgsl *wgsl = self->wgsl;
    cw_builder builder = cw_builder_before(access);
    const cw_value *address = cw_source(access, 0);
    bool is_part = cw_access_size(access) < sizeof(uint32_t);
    cw_value *index = self->forms[INDEX][address->id];
    if (form_for(self, access) == LOW_WORD) {
        index = offset_in_buffer(self, &builder, address);
        index = cw_binary_constant(&builder, CW_OP_SHR_U, index, is_part ? 0 : 2);
    } else if (address->type == CW_I32) {
        /* The two bits that a 32-bit offset has lost are now in sight. */
        index = cw_binary_constant(&builder, CW_OP_AND, index, UINT32_MAX >> 2);
    }
    uint32_t number = is_global(access) ? CW_WGSL_FIRST_BUFFER +
                                              find_buffer(wgsl->shader, source_of(self, address))
                      : access->attributes.space == CW_SPACE_SHARED ? CW_WGSL_SHARED
                                                                    : CW_WGSL_LOCAL;
    access->sources.items[0] = index;
    cw_wgsl_note_of(wgsl, access)->array = number;

    cw_wgsl_array *array = &wgsl->arrays.items[number];
    bool is_plain = access->op == CW_OP_LOAD || (access->op == CW_OP_STORE && !is_part);
    array->is_used = true;
    array->has_integers |= cw_access_type(access) != CW_F32;
    array->is_atomic |= number != CW_WGSL_LOCAL &&
                        (!is_plain || has_fence || access->attributes.order != CW_ORDER_WEAK);
}

void cw_wgsl_assign_arrays(cw_wgsl *wgsl)
{
    cw_function *function = wgsl->function;
    assigner self = {wgsl, cw_find_origins(wgsl->arena, function),
                     .value_count = function->value_count};
    for (form own = 0; own < FORM_COUNT; own++) {
        self.forms[own] = CW_NEW_ARRAY(wgsl->arena, cw_value *, self.value_count);
        self.is_wanted[own] = CW_NEW_ARRAY(wgsl->arena, bool, self.value_count);
    }
    cw_value_list accesses = {0};
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (access, *block) {
            if (cw_is_access(access) && access->attributes.space != CW_SPACE_PARAMETER) {
                CW_PUSH(wgsl->arena, accesses, access);
                want(&self, cw_source(access, 0), form_for(&self, access));
            }
        }
    }
    choose_buffers(&self, accesses);
    make_forms(&self);
    bool has_fence = cw_find_instructions(wgsl->arena, function, CW_OP_FENCE).count;
    CW_EACH (access, accesses) {
        assign(&self, *access, has_fence);
    }
    cw_value_list variables = cw_find_instructions(wgsl->arena, function, CW_OP_VARIABLE);
    CW_EACH (variable, variables) {
        cw_builder builder = cw_builder_before(*variable);
        cw_value *low = address_of_variable(wgsl, &builder, *variable);
        cw_replace(*variable,
                   cw_wgsl_join_words(&builder, low, cw_wgsl_launch_word(&builder, CW_WGSL_SPACE)));
    }
    cw_apply_replacements(function);
}
