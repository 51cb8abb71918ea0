/*
 * Calls. Each result and parameter, whether .param or .reg, lives in the caller's frame, and a call
 * passes their local addresses, results first.
 */
#include "ptx/state.h"

/* Memory cannot hold an i1, so a predicate takes a byte. */
static void store_scalar(cw_builder *builder, cw_value *address, cw_value *value)
{
    cw_store(builder, CW_SPACE_LOCAL, address,
             value->type == CW_I1 ? cw_resize(builder, CW_I8, value, false) : value);
}

static cw_value *load_scalar(cw_builder *builder, cw_value *address, cw_ptx_type type)
{
    if (type == CW_PTX_PRED) {
        return cw_binary_constant(builder, CW_OP_NE,
                                  cw_load(builder, CW_SPACE_LOCAL, CW_I8, address), 0);
    }
    return cw_load(builder, CW_SPACE_LOCAL, cw_ptx_ir_type(type), address);
}

static bool is_scalar(const cw_ptx_layout *layout)
{
    return layout->components == 1 && layout->dimension_count == 0 && layout->type != CW_PTX_B128;
}

void cw_ptx_enter_function(cw_ptx_lowering *self)
{
    cw_ptx_function_state *function = self->function;
    uint32_t count = function->ir->arguments.count;
    function->arguments = CW_NEW_ARRAY(function->program->scratch, cw_value *, count);
    for (uint32_t i = 0; i < count; i++) {
        const cw_ptx_symbol *formal = function->body.formals.items[i];
        function->arguments[i] = cw_leaf(self->builder, CW_OP_ARGUMENT, CW_I32, i);
        if (formal->kind != CW_PTX_SYMBOL_REGISTER) {
            continue;
        }
        if (!is_scalar(&formal->layout)) {
            cw_ptx_fail(self, CW_UNSUPPORTED, "vector .reg parameters are not implemented");
        } else if (i >= function->symbol->signature.result_count) {
            cw_set(self->builder, formal->number,
                   load_scalar(self->builder, function->arguments[i], formal->layout.type));
        }
    }
}

void cw_ptx_return(cw_ptx_lowering *self)
{
    cw_ptx_function_state *function = self->function;
    for (uint32_t i = 0; i < function->symbol->signature.result_count; i++) {
        const cw_ptx_symbol *formal = function->body.formals.items[i];
        if (formal->kind == CW_PTX_SYMBOL_REGISTER) {
            store_scalar(self->builder, function->arguments[i],
                         cw_get(self->builder, formal->number));
        }
    }
    cw_leaf(self->builder, CW_OP_RETURN, CW_VOID, 0);
}

typedef struct {
    const cw_ptx_operand *callee;
    const cw_ptx_signature *signature; /* NULL for a call through a table of functions */
    uint32_t result_count;
    CW_ARRAY(const cw_ptx_operand *) actuals; /* the results, then the parameters */
    cw_value_list addresses;                  /* of the actuals */
} call;

/* Takes the operand at `*index` if it is a list in parentheses. */
static void take_actuals(cw_ptx_lowering *self, uint32_t *index, call *site)
{
    if (*index < cw_ptx_operand_count(self) &&
        self->instruction->operands.items[*index].kind == CW_PTX_OPERAND_LIST) {
        const cw_ptx_operand *list = cw_ptx_operand_at(self, (*index)++);
        CW_EACH (actual, list->elements) {
            CW_PUSH(self->function->program->scratch, site->actuals, actual);
        }
    }
}

/* The operand that ends an indirect call: a prototype, a list of functions, or a table of them. */
static const cw_ptx_signature *indirect_signature(cw_ptx_lowering *self, uint32_t index)
{
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, index);
    if (operand->kind == CW_PTX_OPERAND_NAME) {
        const cw_ptx_label *label = cw_ptx_find_label(self->instruction->scope, operand->name);
        if (label && label->signature) {
            return label->signature;
        }
        const cw_ptx_symbol *first =
            label && label->targets.count ? label->targets.items[0].symbol : operand->symbol;
        if (first) {
            return first->kind == CW_PTX_SYMBOL_FUNCTION ? &first->signature : NULL;
        }
    }
    cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "expected a prototype or a list of functions");
    return NULL;
}

static cw_value *pass_variable(cw_ptx_lowering *self, const cw_ptx_operand *actual,
                               const cw_ptx_symbol *formal)
{
    cw_ptx_address address = cw_ptx_variable_address(self, actual->symbol);
    if (address.space != CW_SPACE_LOCAL) {
        cw_ptx_fail_at(self, actual, CW_INVALID_PTX, "a kernel's parameter cannot be passed on");
    } else if (formal->layout.size > actual->symbol->layout.size) {
        cw_ptx_fail_at(self, actual, CW_INVALID_PTX, "'%.*s' is smaller than the function expects",
                       CW_PTX_WORD(actual->name));
    } else if (address.value->op == CW_OP_FRAME) {
        cw_variable *object = &self->function->ir->frame.items[address.value->attributes.immediate];
        object->alignment = CW_MAX(object->alignment, formal->layout.alignment);
    }
    return address.value;
}

static bool is_parameter_variable(const cw_ptx_operand *actual)
{
    return actual->kind == CW_PTX_OPERAND_NAME && actual->symbol &&
           actual->symbol->kind == CW_PTX_SYMBOL_VARIABLE &&
           actual->symbol->layout.space == CW_SPACE_PARAMETER;
}

/* What gives the type and size at that position: the formal, else the caller's own declaration. */
static const cw_ptx_symbol *model_of(const call *site, uint32_t position)
{
    return site->signature ? site->signature->formals.items[position]
                           : site->actuals.items[position]->symbol;
}

static cw_value *pass(cw_ptx_lowering *self, const call *site, uint32_t position)
{
    const cw_ptx_operand *actual = site->actuals.items[position];
    const cw_ptx_symbol *like = model_of(site, position);
    if (is_parameter_variable(actual)) {
        return pass_variable(self, actual, like);
    }
    if (!like || !is_scalar(&like->layout)) {
        cw_ptx_fail_at(self, actual, CW_UNSUPPORTED, "this must be passed in a .param variable");
        return cw_leaf(self->builder, CW_OP_UNDEFINED, CW_I32, 0);
    }
    cw_value *address = cw_ptx_add_frame_object(self, like);
    if (position >= site->result_count) {
        store_scalar(self->builder, address, cw_ptx_read(self, actual, like->layout.type));
    }
    return address;
}

static void receive_results(cw_ptx_lowering *self, const call *site)
{
    for (uint32_t i = 0; i < site->result_count; i++) {
        const cw_ptx_operand *actual = site->actuals.items[i];
        if (!is_parameter_variable(actual)) {
            const cw_ptx_symbol *like = model_of(site, i);
            cw_ptx_write(self, actual,
                         load_scalar(self->builder, site->addresses.items[i], like->layout.type));
        }
    }
}

static bool belongs_to_nvidia(cw_ptx_word name)
{
    static const char *const prefixes[] = {"cuda", "__cuda", "__nv_"};
    for (size_t i = 0; i < CW_COUNT_OF(prefixes); i++) {
        cw_ptx_word start = {name.text, CW_MIN(name.length, (uint32_t)strlen(prefixes[i]))};
        if (cw_ptx_word_is(start, prefixes[i])) {
            return true;
        }
    }
    return false;
}

static void call_directly(cw_ptx_lowering *self, const call *site)
{
    const cw_ptx_symbol *function = site->callee->symbol;
    if (function->is_defined) {
        uint32_t id = cw_ptx_require_function(self->function->program, function)->id;
        cw_build(self->builder, CW_OP_CALL, CW_VOID, (cw_attributes){.immediate = id},
                 site->addresses.count, site->addresses.items);
    } else if (cw_ptx_call_external(self, function, site->addresses.items)) {
        return;
    } else if (belongs_to_nvidia(function->name)) {
        cw_ptx_fail_at(self, site->callee, CW_UNSUPPORTED,
                       "'%.*s' is one of NVIDIA's device functions, and is not implemented",
                       CW_PTX_WORD(function->name));
    } else {
        cw_ptx_fail_at(self, site->callee, CW_INVALID_PTX,
                       "'%.*s' is declared but never defined; if another file defines it, build "
                       "both with -rdc=true and with PTX",
                       CW_PTX_WORD(function->name));
    }
}

static void call_indirectly(cw_ptx_lowering *self, const call *site)
{
    cw_ptx_program_state *state = self->function->program;
    cw_value *pointer = cw_ptx_read(self, site->callee, CW_PTX_U64);
    cw_value *instruction =
        cw_build(self->builder, CW_OP_CALL_INDIRECT, CW_VOID, (cw_attributes){0}, 1, &pointer);
    CW_EACH (address, site->addresses) {
        cw_add_source(instruction, *address);
    }
    *cw_map_slot(&state->indirect_calls, &site->addresses.count, sizeof(uint32_t)) = instruction;
}

void cw_ptx_lower_call(cw_ptx_lowering *self)
{
    cw_ptx_program_state *state = self->function->program;
    /* nvcc writes .uni even under divergent branches, so it proves nothing. */
    cw_ptx_take(self, "uni");
    call site = {0};
    uint32_t index = 0;
    take_actuals(self, &index, &site);
    site.result_count = site.actuals.count;
    site.callee = cw_ptx_operand_at(self, index++);
    take_actuals(self, &index, &site);

    const cw_ptx_symbol *function = site.callee->symbol;
    bool is_indirect = site.callee->kind == CW_PTX_OPERAND_REGISTER;
    if (!is_indirect && (!function || function->kind != CW_PTX_SYMBOL_FUNCTION)) {
        cw_ptx_fail_at(self, site.callee, CW_INVALID_PTX, "this is not a declared function");
        return;
    }
    site.signature = is_indirect ? indirect_signature(self, index) : &function->signature;
    if (site.signature && (site.signature->result_count != site.result_count ||
                           site.signature->formals.count != site.actuals.count)) {
        cw_ptx_fail(self, CW_INVALID_PTX, "the function has %u results and %u parameters",
                    site.signature->result_count,
                    site.signature->formals.count - site.signature->result_count);
        return;
    }
    for (uint32_t i = 0; i < site.actuals.count; i++) {
        CW_PUSH(state->scratch, site.addresses, pass(self, &site, i));
    }
    if (state->diagnostic->status == CW_OK) {
        (is_indirect ? call_indirectly : call_directly)(self, &site);
        receive_results(self, &site);
    }
}
