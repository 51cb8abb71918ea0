/*
 * Every integer gets a linear form that holds modulo its type's range, so wrapping needs no care
 * until a value is widened or compared. Nothing is assumed about where a pointer may lead.
 *
 * Edges are taken to be unused until a branch may follow them. So a loop that no thread goes round,
 * such as a grid-stride loop in a grid that covers the data, costs no precision.
 */
#include "passes/footprint.h"

#include <string.h>

#include "passes/evaluate.h"

__extension__ typedef __int128 wide;

typedef struct {
    wide least;
    wide most;
} range;

typedef struct {
    bool is_reached;
    bool is_open; /* some edge to it comes from a later block, so its phis are unknown */
    bool goes_to[2];
} block_state;

typedef struct {
    cw_arena *arena;
    const cw_program *program;
    const char *parameters;
    const uint64_t *variables;
    cw_footprint *footprint;
    cw_linear_form *forms; /* by value id */
    block_state *blocks;
    bool has_opened;
} analysis;

/* Forms */

static cw_linear_form unknown(unsigned bits)
{
    return (cw_linear_form){.spread = cw_low_bits(bits)};
}

static cw_linear_form between(wide least, wide most, unsigned bits)
{
    return most - least >= cw_low_bits(bits)
               ? unknown(bits)
               : (cw_linear_form){.base = cw_sign_extend((uint64_t)least, bits),
                                  .spread = (uint64_t)(most - least)};
}

/* Gives `a + b * factor`. */
static cw_linear_form combine(cw_linear_form a, cw_linear_form b, int64_t factor, unsigned bits)
{
    wide reach = (wide)b.spread * factor;
    wide spread = a.spread + (reach < 0 ? -reach : reach);
    if (spread >= cw_low_bits(bits)) {
        return unknown(bits);
    }
    uint64_t base =
        (uint64_t)a.base + ((uint64_t)b.base * (uint64_t)factor) + (uint64_t)CW_MIN(reach, 0);
    cw_linear_form sum = {.base = cw_sign_extend(base, bits), .spread = (uint64_t)spread};
    for (int i = 0; i < CW_COORDINATE_COUNT; i++) {
        sum.strides[i] = cw_sign_extend(
            (uint64_t)a.strides[i] + ((uint64_t)b.strides[i] * (uint64_t)factor), bits);
    }
    return sum;
}

static range range_of(const cw_linear_form *form, const uint32_t *extents)
{
    range all = {form->base, (wide)form->base + form->spread};
    for (int i = 0; i < CW_COORDINATE_COUNT; i++) {
        wide reach = (wide)form->strides[i] * (extents[i] - 1);
        *(reach < 0 ? &all.least : &all.most) += reach;
    }
    return all;
}

/* Whether the form gives the value itself, and not just its remainder. */
static bool read_range(const analysis *self, const cw_value *value, bool is_signed, range *values)
{
    wide most = cw_low_bits(cw_type_bits(value->type) - is_signed);
    range type = {is_signed ? -most - 1 : 0, most};
    *values = range_of(&self->forms[value->id], self->footprint->extents);
    bool is_exact = values->least >= type.least && values->most <= type.most;
    *values = is_exact ? *values : type;
    return is_exact;
}

static range values_of(const analysis *self, const cw_value *value, bool is_signed)
{
    range values;
    read_range(self, value, is_signed, &values);
    return values;
}

static bool is_fixed(const analysis *self, const cw_value *value, uint64_t *bits)
{
    range values = range_of(&self->forms[value->id], self->footprint->extents);
    *bits = (uint64_t)values.least & cw_low_bits(cw_type_bits(value->type));
    return values.least == values.most;
}

static cw_linear_form either(cw_linear_form a, cw_linear_form b, unsigned bits)
{
    if (memcmp(a.strides, b.strides, sizeof a.strides) != 0) {
        return unknown(bits);
    }
    wide least = CW_MIN(a.base, b.base);
    wide most = CW_MAX((wide)a.base + a.spread, (wide)b.base + b.spread);
    cw_linear_form offsets = between(least, most, bits);
    a.base = 0;
    a.spread = 0;
    return combine(a, offsets, 1, bits);
}

/* Instructions */

static cw_linear_form exactly(uint64_t bits, const cw_value *value)
{
    return between(bits, bits, cw_type_bits(value->type));
}

static cw_linear_form form_of_special(const analysis *self, const cw_value *value)
{
    uint64_t special = value->attributes.immediate;
    cw_linear_form form = {0};
    if (special < CW_COORDINATE_COUNT) {
        form.strides[special] = 1;
        return form;
    }
    if (special <= CW_SPECIAL_GRID_SIZE_Z) {
        return exactly(self->footprint->extents[special - CW_SPECIAL_BLOCK_SIZE_X], value);
    }
    form.spread =
        special == CW_SPECIAL_LANE || special == CW_SPECIAL_WARP ? CW_WARP_SIZE - 1 : UINT32_MAX;
    return form;
}

static cw_linear_form form_of_load(const analysis *self, const cw_instruction *load,
                                   uint64_t component)
{
    uint64_t offset = 0;
    uint64_t size = cw_type_size(load->type);
    if (load->attributes.space != CW_SPACE_PARAMETER ||
        !is_fixed(self, cw_source(load, 0), &offset) ||
        offset + cw_access_size(load) > self->program->parameter_size) {
        return unknown(cw_type_bits(load->type));
    }
    uint64_t bits = 0;
    memcpy(&bits, self->parameters + offset + (component * size), size);
    return exactly(bits, load);
}

static cw_linear_form form_of_variable(const analysis *self, const cw_value *value)
{
    const cw_variable *variable = &self->program->variables.items[value->attributes.immediate];
    return exactly(variable->space >= CW_SPACE_SHARED ? variable->place
                                                      : self->variables[variable->place],
                   value);
}

static cw_linear_form form_of_phi(const analysis *self, const cw_value *phi)
{
    unsigned bits = cw_type_bits(phi->type);
    cw_linear_form form = unknown(bits);
    bool is_first = true;
    for (uint32_t i = 0; i < phi->sources.count && !self->blocks[phi->block->id].is_open; i++) {
        const cw_block *from = phi->block->predecessors.items[i];
        if (self->blocks[from->id].goes_to[from->successors.items[0] != phi->block]) {
            cw_linear_form source = self->forms[cw_source(phi, i)->id];
            form = is_first ? source : either(form, source, bits);
            is_first = false;
        }
    }
    return form;
}

static cw_linear_form form_of_comparison(const analysis *self, const cw_value *value)
{
    bool is_signed = value->op == CW_OP_LT_S || value->op == CW_OP_LE_S;
    bool allows_equal = value->op == CW_OP_LE_S || value->op == CW_OP_LE_U;
    range a = values_of(self, cw_source(value, 0), is_signed);
    range b = values_of(self, cw_source(value, 1), is_signed);
    return between(a.most < b.least + allows_equal, a.least < b.most + allows_equal, 1);
}

/* For an operation whose second source is the same in all threads. */
static cw_linear_form form_with_constant(const analysis *self, const cw_value *value,
                                         const cw_value *other, uint64_t constant)
{
    unsigned bits = cw_type_bits(value->type);
    cw_linear_form form = self->forms[other->id];
    range values = values_of(self, other, false);
    cw_linear_form zero = {0};
    switch (value->op) {
    case CW_OP_MUL: return combine(zero, form, cw_sign_extend(constant, bits), bits);
    case CW_OP_SHL:
        return constant < bits ? combine(zero, form, (int64_t)(UINT64_C(1) << constant), bits)
                               : zero;
    case CW_OP_SHR_U:
        return constant < bits ? between(values.least >> constant, values.most >> constant, bits)
                               : zero;
    case CW_OP_DIV_U:
        return constant ? between(values.least / constant, values.most / constant, bits)
                        : unknown(bits);
    case CW_OP_REM_U: return constant ? between(0, constant - 1, bits) : form;
    case CW_OP_AND: return between(0, constant, bits);
    case CW_OP_OR: return combine(form, between(0, constant, bits), 1, bits);
    default: return unknown(bits);
    }
}

static cw_linear_form form_of_arithmetic(const analysis *self, const cw_value *value)
{
    uint64_t sources[3] = {0};
    bool fixed[3] = {true, true, true};
    for (uint32_t i = 0; i < value->sources.count; i++) {
        fixed[i] = is_fixed(self, cw_source(value, i), &sources[i]);
    }
    uint64_t result = 0;
    if (fixed[0] && fixed[1] && fixed[2] && cw_evaluate(value, sources, &result)) {
        return exactly(result, value);
    }
    unsigned bits = cw_type_bits(value->type);
    const cw_value *first = cw_source(value, 0);
    const cw_value *last = CW_LAST(value->sources);
    const cw_linear_form *forms = self->forms;
    range values;
    switch (value->op) {
    case CW_OP_ADD: return combine(forms[first->id], forms[last->id], 1, bits);
    case CW_OP_SUB: return combine(forms[first->id], forms[last->id], -1, bits);
    case CW_OP_TRUNCATE: return combine((cw_linear_form){0}, forms[first->id], 1, bits);
    case CW_OP_EXTEND_S:
    case CW_OP_EXTEND_U:
        return read_range(self, first, value->op == CW_OP_EXTEND_S, &values)
                   ? forms[first->id]
                   : between(values.least, values.most, bits);
    case CW_OP_LT_S:
    case CW_OP_LT_U:
    case CW_OP_LE_S:
    case CW_OP_LE_U: return form_of_comparison(self, value);
    case CW_OP_SELECT:
        return fixed[0] ? forms[cw_source(value, 2 - (uint32_t)sources[0])->id]
                        : either(forms[cw_source(value, 1)->id], forms[last->id], bits);
    default: break;
    }
    if (value->sources.count == 2 && fixed[1]) {
        return form_with_constant(self, value, first, sources[1]);
    }
    return cw_op_is(value->op, CW_COMMUTATIVE) && fixed[0]
               ? form_with_constant(self, value, last, sources[0])
               : unknown(bits);
}

static cw_linear_form form_of(const analysis *self, const cw_value *value)
{
    switch (value->op) {
    case CW_OP_CONSTANT: return exactly(value->attributes.immediate, value);
    case CW_OP_SPECIAL: return form_of_special(self, value);
    case CW_OP_VARIABLE: return form_of_variable(self, value);
    case CW_OP_PHI: return form_of_phi(self, value);
    case CW_OP_LOAD: return form_of_load(self, value, 0);
    case CW_OP_COMPONENT:
        return form_of_load(self, cw_source(value, 0), value->attributes.immediate);
    default:
        return cw_op_is(value->op, CW_PURE) && value->sources.count > 0
                   ? form_of_arithmetic(self, value)
                   : unknown(cw_type_bits(value->type));
    }
}

/* Returns false if the instruction has an effect that a footprint cannot show. */
static bool note_effect(analysis *self, const cw_instruction *instruction)
{
    if (!cw_is_access(instruction)) {
        cw_op op = instruction->op;
        return op != CW_OP_CALL && op != CW_OP_CALL_INDIRECT && op != CW_OP_SERVICE &&
               op != CW_OP_PAUSE && op != CW_OP_MATRIX;
    }
    if (instruction->attributes.space >= CW_SPACE_SHARED) {
        return true;
    }
    cw_linear_form offsets = {.spread = cw_access_size(instruction) - 1};
    cw_touch touch = {combine(self->forms[cw_source(instruction, 0)->id], offsets, 1, 64),
                      instruction->op == CW_OP_STORE};
    CW_PUSH(self->arena, self->footprint->touches, touch);
    return instruction->attributes.order == CW_ORDER_WEAK &&
           (touch.writes || instruction->op == CW_OP_LOAD);
}

static void follow_edges(analysis *self, const cw_block *block)
{
    uint64_t condition = 0;
    bool is_decided =
        block->last->op == CW_OP_BRANCH && is_fixed(self, cw_source(block->last, 0), &condition);
    for (uint32_t i = 0; i < block->successors.count; i++) {
        uint32_t id = block->successors.items[i]->id;
        block_state *next = &self->blocks[id];
        if (!is_decided || i != condition) {
            self->blocks[block->id].goes_to[i] = next->is_reached = true;
            self->has_opened |= id <= block->id && !next->is_open;
            next->is_open |= id <= block->id;
        }
    }
}

static bool walk_blocks(analysis *self)
{
    CW_EACH (block, cw_kernel_of(self->program)->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            self->forms[instruction->id] = unknown(cw_type_bits(instruction->type));
        }
    }
    CW_EACH (block, cw_kernel_of(self->program)->blocks) {
        if (!self->blocks[(*block)->id].is_reached) {
            continue;
        }
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (!note_effect(self, instruction)) {
                return false;
            }
            if (instruction->type != CW_VOID && !cw_type_is_float(instruction->type)) {
                self->forms[instruction->id] = form_of(self, instruction);
            }
        }
        follow_edges(self, *block);
    }
    return true;
}

bool cw_find_footprint(cw_arena *arena, const cw_program *program, const void *parameters,
                       const uint64_t *variables, cw_footprint *footprint)
{
    enum { MAX_WALKS = 4 };
    const cw_function *kernel = cw_kernel_of(program);
    cw_arena *scratch = cw_arena_child(arena);
    analysis self = {arena,
                     program,
                     parameters,
                     variables,
                     footprint,
                     CW_NEW_ARRAY(scratch, cw_linear_form, kernel->value_count),
                     CW_NEW_ARRAY(scratch, block_state, kernel->blocks.count),
                     true};
    self.blocks[0].is_reached = true;
    bool is_known = true;
    for (int walk = 0; is_known && self.has_opened; walk++) {
        self.has_opened = false;
        footprint->touches.count = 0;
        is_known = walk < MAX_WALKS && walk_blocks(&self);
    }
    cw_arena_destroy(scratch);
    return is_known;
}

/* Comparing */

static range bytes_of(const cw_linear_form *form, const uint32_t *extents)
{
    range bytes = range_of(form, extents);
    return bytes.least >= 0 && bytes.most <= INT64_MAX ? bytes : (range){0, UINT64_MAX};
}

/*
 * Whether a byte that both reach tells the block. It does if the strides are those of a number in
 * mixed radix: from the least stride of a block up, each steps over all that the lesser ones reach.
 */
static bool separates_blocks(cw_linear_form a, const uint32_t *a_extents, cw_linear_form b,
                             const uint32_t *b_extents)
{
    wide steps[CW_COORDINATE_COUNT] = {0};
    unsigned shared = 0;
    for (int i = 0; i < CW_COORDINATE_COUNT; i++) {
        if (a.strides[i] == b.strides[i] && a_extents[i] == b_extents[i] && a_extents[i] > 1) {
            steps[i] = a.strides[i] < 0 ? -(wide)a.strides[i] : a.strides[i];
            shared |= 1U << i;
            a.strides[i] = b.strides[i] = 0;
        } else if (i >= CW_SPECIAL_BLOCK_X && a_extents[i] > 1) {
            return false;
        }
    }
    range a_rest = range_of(&a, a_extents);
    range b_rest = range_of(&b, b_extents);
    wide reach = CW_MAX(a_rest.most, b_rest.most) - CW_MIN(a_rest.least, b_rest.least);
    for (bool has_block = false; shared;) {
        unsigned least = cw_trailing_zeros(shared);
        for (unsigned i = least; i < CW_COORDINATE_COUNT; i++) {
            least = (shared >> i & 1) && steps[i] < steps[least] ? i : least;
        }
        has_block |= least >= CW_SPECIAL_BLOCK_X;
        if (has_block && steps[least] <= reach) {
            return false;
        }
        reach += steps[least] * (a_extents[least] - 1);
        shared &= ~(1U << least);
    }
    return true;
}

cw_sharing cw_compare_footprints(const cw_footprint *first, const cw_footprint *second)
{
    cw_sharing sharing = CW_SHARES_NOTHING;
    CW_EACH (a, first->touches) {
        range a_bytes = bytes_of(&a->bytes, first->extents);
        CW_EACH (b, second->touches) {
            range b_bytes = bytes_of(&b->bytes, second->extents);
            if (a_bytes.most < b_bytes.least || b_bytes.most < a_bytes.least) {
                continue;
            }
            bool may_wrap = CW_MAX(a_bytes.most, b_bytes.most) > INT64_MAX;
            if ((a->writes || b->writes) &&
                (may_wrap ||
                 !separates_blocks(a->bytes, first->extents, b->bytes, second->extents))) {
                return CW_MAY_CONFLICT;
            }
            sharing = CW_SHARES_SAFELY;
        }
    }
    return sharing;
}
