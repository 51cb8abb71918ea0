/* The body of the entry point. uniformity.c explains the masks. */
#include "targets/wgsl/translator.h"

#define TEXT(...) cw_arena_format(self->wgsl->arena, __VA_ARGS__)

typedef struct {
    cw_wgsl *wgsl;
    cw_text *out;
    uint32_t depth;
    const char *open_guard; /* the mask of the `if` that the last statement is in */
    uint32_t mask_count;
    bool has_written_buffers; /* so far in the text, or anywhere in a loop around it */
} writer;

static void put_line(const writer *self, const char *text)
{
    cw_text_format(self->out, "%*s%s\n", (int)(4 * self->depth), "", text);
}

static void open_brace(writer *self, const char *heading)
{
    put_line(self, TEXT("%s {", heading));
    self->depth++;
}

static void close_brace(writer *self)
{
    self->depth--;
    put_line(self, "}");
}

/* Neighbouring statements with one mask share an `if`. */
static void guard(writer *self, const char *mask)
{
    if (self->open_guard != mask && self->open_guard) {
        close_brace(self);
    }
    if (self->open_guard != mask && mask) {
        open_brace(self, TEXT("if %s", mask));
    }
    self->open_guard = mask;
}

static void statement(writer *self, const char *mask, const char *text)
{
    guard(self, mask);
    put_line(self, TEXT("%s;", text));
}

static const char *type_of(const writer *self, const cw_value *value)
{
    bool is_run = value->op == CW_OP_LOAD && cw_access_components(value) > 1;
    return is_run ? "vec4u" : cw_wgsl_type_name(self->wgsl, value->type);
}

static void declare(writer *self, const cw_value *value)
{
    statement(self, NULL,
              TEXT("var %s: %s", cw_wgsl_name_of(self->wgsl, value), type_of(self, value)));
}

/* Gives NULL if the wait has no result. */
static const char *write_wait(writer *self, const cw_instruction *wait, const char *mask)
{
    static const char *const combinations[] = {"SUM",        "LEAST_S",  "LEAST_U",  "GREATEST_S",
                                               "GREATEST_U", "ALL_BITS", "ANY_BITS", "ODD_BITS"};
    cw_wgsl *wgsl = self->wgsl;
    const char *sources[3] = {0};
    for (uint32_t i = 0; i < wait->sources.count; i++) {
        sources[i] = cw_wgsl_operand(wgsl, cw_source(wait, i));
    }
    bool orders_memory = wait->type == CW_VOID || cw_is_barrier(wait->op);
    if (wait->op == CW_OP_CALL || (orders_memory && self->has_written_buffers)) {
        statement(self, NULL, "storageBarrier()");
    }
    const char *counts = mask ? mask : "true";
    const char *if_counts = mask ? TEXT("%s & ", mask) : "";
    switch (wait->op) {
    case CW_OP_CALL: return "meet()";
    case CW_OP_BARRIER_COUNT: return TEXT("count_threads(%s%s)", if_counts, sources[2]);
    case CW_OP_SHUFFLE: return TEXT("shuffle(%s, %s)", sources[1], sources[2]);
    case CW_OP_BALLOT: return TEXT("ballot(%s%s) & %s", if_counts, sources[1], sources[0]);
    case CW_OP_ACTIVE_LANES: return TEXT("ballot(%s)", counts);
    case CW_OP_MATCH:
        return TEXT("match_lanes(ballot(%s) & %s, %s)", counts, sources[0], sources[1]);
    case CW_OP_WARP_REDUCE:
        return TEXT("reduce_lanes(ballot(%s) & %s, %s, %s)", counts, sources[0], sources[1],
                    combinations[wait->attributes.combine]);
    default: statement(self, NULL, "workgroupBarrier()"); return NULL;
    }
}

static bool writes_buffer(const cw_instruction *instruction)
{
    return cw_is_access(instruction) && instruction->op != CW_OP_LOAD &&
           instruction->attributes.space < CW_SPACE_SHARED;
}

static void write_instruction(writer *self, const cw_instruction *value, const char *mask)
{
    cw_wgsl *wgsl = self->wgsl;
    cw_form form = wgsl->expressions.forms[value->id];
    if (form == CW_FORM_INLINE || value->op == CW_OP_FENCE) {
        return;
    }
    bool is_wait = cw_wgsl_is_wait(value);
    const char *text = is_wait ? write_wait(self, value, mask)
                       : value->op == CW_OP_SET
                           ? TEXT("r%u = %s", (unsigned)value->attributes.immediate,
                                  cw_wgsl_use(wgsl, cw_source(value, 0)).text)
                           : cw_wgsl_define(wgsl, value).text;
    self->has_written_buffers |= writes_buffer(value);
    mask = cw_has_effect(value) && !is_wait ? mask : NULL;
    if (form == CW_FORM_UNUSED) {
        if (text) {
            statement(self, mask, value->type == CW_VOID ? text : TEXT("_ = %s", text));
        }
        return;
    }
    if (form == CW_FORM_CONSTANT && mask) {
        declare(self, value);
    }
    statement(self, mask,
              TEXT("%s%s = %s", form == CW_FORM_CONSTANT && !mask ? "let " : "",
                   cw_wgsl_name_of(wgsl, value), text));
}

static void write_edge(writer *self, const cw_step *edge, const cw_wgsl_context *context)
{
    cw_wgsl *wgsl = self->wgsl;
    const cw_block *target = edge->target;
    uint32_t index = cw_predecessor_index(target, edge->block);
    const char *mask = context == wgsl->block_contexts[target->id] ? NULL : context->mask;
    CW_ARRAY(const char *) moves = {0};
    for (const cw_value *phi = target->first; phi->op == CW_OP_PHI; phi = phi->next) {
        const cw_value *source = cw_source(phi, index);
        if (source == phi || source->op == CW_OP_UNDEFINED) {
            continue;
        }
        const char *text = cw_wgsl_use(wgsl, source).text;
        if (source->op == CW_OP_PHI && source->block == target) {
            const char *copy = TEXT("v%u", ++wgsl->name_count);
            statement(self, NULL, TEXT("let %s = %s", copy, text));
            text = copy;
        }
        CW_PUSH(wgsl->arena, moves, TEXT("%s = %s", cw_wgsl_name_of(wgsl, phi), text));
    }
    CW_EACH (move, moves) {
        statement(self, mask, *move);
    }
    if (cw_sets_flag(wgsl->structure, edge)) {
        bool is_masked =
            context != wgsl->flag_contexts[target->id] || target->id <= edge->block->id;
        statement(self, is_masked ? context->mask : NULL, TEXT("go%u = true", target->id));
    }
}

static void write_steps(writer *self, const cw_step_list *steps);

/* The steps as text of their own, one level further in. */
static const char *write_nested(writer *self, const cw_step_list *steps)
{
    cw_text text = {.arena = self->wgsl->arena};
    cw_text *out = self->out;
    self->out = &text;
    self->depth++;
    write_steps(self, steps);
    guard(self, NULL);
    self->depth--;
    self->out = out;
    return cw_text_string(&text);
}

static cw_wgsl_expression condition_of(const writer *self, const cw_step *step, bool is_negated)
{
    if (!step->condition) {
        return (cw_wgsl_expression){TEXT("%sgo%u", is_negated ? "!" : "", step->target->id),
                                    CW_WGSL_PRIMARY};
    }
    return is_negated == step->is_negated ? cw_wgsl_use(self->wgsl, step->condition)
                                          : cw_wgsl_negate(self->wgsl, step->condition);
}

static const char *both(const writer *self, const char *mask, cw_wgsl_expression condition)
{
    return !mask ? condition.text
                 : TEXT(condition.binding == CW_WGSL_PRIMARY ? "%s & %s" : "%s & (%s)", mask,
                        condition.text);
}

static const char *new_mask(writer *self, const char *keyword, const char *value)
{
    const char *mask = TEXT("mask%u", ++self->mask_count);
    statement(self, NULL, TEXT("%s %s = %s", keyword, mask, value));
    return mask;
}

static void write_masked_arms(writer *self, const cw_step *step, const cw_wgsl_step_state *state)
{
    const char *mask = state->context->mask;
    const char *first = new_mask(self, "let", both(self, mask, condition_of(self, step, false)));
    state->inner[0]->mask = first;
    if (step->arms[1].count) {
        cw_wgsl_expression others = {TEXT("!%s", first), CW_WGSL_PRIMARY};
        state->inner[1]->mask = new_mask(self, "let", both(self, mask, others));
    }
    write_steps(self, &step->arms[0]);
    write_steps(self, &step->arms[1]);
}

static void write_if(writer *self, const cw_step *step, const cw_wgsl_step_state *state)
{
    if (state->inner[0] && state->waits) {
        write_masked_arms(self, step, state);
        return;
    }
    const char *mask = state->inner[0] ? state->context->mask : NULL;
    guard(self, mask);
    self->open_guard = NULL;
    const char *first = write_nested(self, &step->arms[0]);
    const char *second = write_nested(self, &step->arms[1]);
    if (*first || *second) {
        put_line(self, TEXT("if %s {", condition_of(self, step, !*first).text));
        cw_text_format(self->out, "%s", first);
        if (*first && *second) {
            put_line(self, "} else {");
        }
        cw_text_format(self->out, "%s", second);
        put_line(self, "}");
    }
    self->open_guard = mask;
}

static void write_loop(writer *self, const cw_step *step, const cw_wgsl_step_state *state)
{
    const cw_wgsl *wgsl = self->wgsl;
    const cw_loop *loop = wgsl->forest.innermost[step->target->id];
    for (uint32_t id = loop->header->id; id <= loop->latch->id; id++) {
        CW_EACH_INSTRUCTION (instruction, wgsl->function->blocks.items[id]) {
            self->has_written_buffers |= writes_buffer(instruction);
        }
    }
    const char *mask = state->context->mask;
    const char *inside = NULL;
    if (wgsl->structure->has_flag[step->target->id]) {
        inside = state->inner[0]->mask = new_mask(self, "var", mask ? mask : "true");
        mask = NULL;
    } else if (mask && state->waits) {
        mask = TEXT("count_threads(%s) != 0u", mask);
    }
    guard(self, mask);
    self->open_guard = NULL;
    open_brace(self, inside ? TEXT("while count_threads(%s) != 0u", inside) : "loop");
    write_steps(self, &step->arms[0]);
    if (inside) {
        statement(self, NULL, TEXT("%s = go%u", inside, step->target->id));
    }
    guard(self, NULL);
    close_brace(self);
    self->open_guard = mask;
}

static void write_step(writer *self, const cw_step *step)
{
    const cw_wgsl_step_state *state = &self->wgsl->steps[step->id];
    switch (step->kind) {
    case CW_STEP_BLOCK:
        for (const cw_value *value = cw_after_phis(step->block); value->next; value = value->next) {
            write_instruction(self, value, state->context->mask);
        }
        break;
    case CW_STEP_EDGE: write_edge(self, step, state->context); break;
    case CW_STEP_IF: write_if(self, step, state); break;
    case CW_STEP_LOOP: write_loop(self, step, state); break;
    case CW_STEP_BREAK: statement(self, NULL, "break"); break;
    case CW_STEP_RETURN: statement(self, NULL, "return"); break;
    }
}

static void write_steps(writer *self, const cw_step_list *steps)
{
    CW_EACH (step, *steps) {
        const cw_declarations *declarations = &self->wgsl->expressions.declarations[(*step)->id];
        CW_EACH (variable, declarations->variables) {
            declare(self, *variable);
        }
        CW_EACH (block, declarations->flags) {
            statement(self, NULL, TEXT("var go%u = false", (*block)->id));
        }
        write_step(self, *step);
    }
}

static bool is_atom(const void *context, const cw_value *value)
{
    (void)context;
    return cw_wgsl_is_atom(value);
}

static bool repeats(const void *context, const cw_instruction *user, uint32_t index)
{
    (void)context;
    uint32_t size = cw_is_access(user) ? cw_access_size(user) : sizeof(uint32_t);
    return size > sizeof(uint32_t) ||
           (size < sizeof(uint32_t) && index == 0 && user->op == CW_OP_LOAD);
}

void cw_wgsl_write_body(cw_wgsl *wgsl, cw_text *out)
{
    cw_function *function = wgsl->function;
    bool *is_named = CW_NEW_ARRAY(wgsl->arena, bool, function->value_count);
    for (uint32_t id = 0; id < wgsl->notes.count; id++) {
        is_named[id] = wgsl->notes.items[id].name != NULL;
    }
    wgsl->expressions =
        cw_plan_expressions(wgsl->arena, function, wgsl->structure,
                            (cw_expression_rules){is_atom, repeats, is_named, NULL});
    writer self = {wgsl, out, .depth = 1};
    for (uint32_t i = 0; i < function->registers.count; i++) {
        statement(&self, NULL,
                  cw_arena_format(wgsl->arena, "var r%u: %s", i,
                                  cw_wgsl_type_name(wgsl, function->registers.items[i])));
    }
    write_steps(&self, &wgsl->structure->steps);
    guard(&self, NULL);
}
