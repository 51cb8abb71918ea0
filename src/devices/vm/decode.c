/* From IR to steps. Nothing is rewritten: each instruction becomes a step that does the same. */
#include "devices/device.h"
#include "devices/vm/code.h"

typedef struct {
    uint32_t position;   /* in the order of blocks */
    uint32_t start;      /* the index of its first step */
    uint32_t last_latch; /* the position of the last block that leads back here; else 0 */
    uint32_t loop;       /* the index of the step that those blocks go through */
} block_place;

typedef struct {
    uint32_t step;
    const uint32_t *target;
} pending_jump;

typedef struct {
    cw_vm_code *code;
    bool program_gathers;
    /* The rest is for one function. */
    cw_arena *scratch;
    cw_vm_function *function;
    uint32_t first_register;
    cw_vm_slots values;
    uint32_t *frame_offsets; /* by frame object */
    block_place *places;     /* by block id */
    CW_ARRAY(pending_jump) jumps;
    uint32_t gathered_until; /* one past the last step that may wait for other lanes */
} decoder;

/*
 * Programs count on a warp's lanes keeping together at these: to pass values through volatile
 * memory, to share work among the active lanes, and to print in order.
 */
static bool gathers(const cw_instruction *instruction)
{
    return instruction->attributes.order == CW_ORDER_VOLATILE ||
           instruction->op == CW_OP_ACTIVE_LANES || instruction->op == CW_OP_SERVICE;
}

static bool shows_convergence(const cw_instruction *instruction)
{
    cw_space space = instruction->attributes.space;
    return cw_is_access(instruction) ? space <= CW_SPACE_SHARED : instruction->op == CW_OP_BRANCH;
}

static cw_vm_action action_of(const cw_instruction *instruction)
{
    switch (instruction->op) {
    case CW_OP_CONSTANT:
    case CW_OP_UNDEFINED: return CW_VM_CONSTANT;
    case CW_OP_BITCAST: return CW_VM_COPY;
    case CW_OP_SELECT:
    case CW_OP_ALL_COMPARE: return CW_VM_INTEGER;
    case CW_OP_LOAD: return CW_VM_LOAD;
    case CW_OP_STORE: return CW_VM_STORE;
    case CW_OP_SPECIAL:
    case CW_OP_CLOCK:
    case CW_OP_VARIABLE:
    case CW_OP_FRAME:
    case CW_OP_STACK_TOP:
    case CW_OP_TO_GENERIC:
    case CW_OP_FROM_GENERIC:
    case CW_OP_IN_SPACE:
    case CW_OP_ACTIVE_LANES: return CW_VM_QUERY;
    default: break;
    }
    if (!cw_op_is(instruction->op, CW_PURE)) {
        return CW_VM_EFFECT;
    }
    bool has_float =
        cw_type_is_float(instruction->type) || cw_type_is_float(cw_source(instruction, 0)->type);
    return has_float ? CW_VM_FLOAT : CW_VM_INTEGER;
}

static cw_vm_action shortcut_for(const cw_vm_step *step)
{
    static const uint8_t integers[CW_OP_COUNT] = {
        [CW_OP_ADD] = CW_VM_ADD,   [CW_OP_MUL] = CW_VM_MUL,
        [CW_OP_AND] = CW_VM_AND,   [CW_OP_XOR] = CW_VM_XOR,
        [CW_OP_EQ] = CW_VM_EQ,     [CW_OP_NE] = CW_VM_NE,
        [CW_OP_LT_S] = CW_VM_LT_S, [CW_OP_EXTEND_S] = CW_VM_EXTEND_S,
    };
    static const uint8_t floats[CW_OP_COUNT] = {
        [CW_OP_FADD] = CW_VM_FADD32, [CW_OP_FMUL] = CW_VM_FMUL32, [CW_OP_FMA] = CW_VM_FMA32};
    static const uint8_t loads[CW_SPACE_COUNT] = {
        [CW_SPACE_SHARED] = CW_VM_LOAD_SHARED32, [CW_SPACE_GLOBAL] = CW_VM_LOAD_GLOBAL32};
    uint8_t shortcut = integers[step->op];
    if (step->bits == 32 && step->action == CW_VM_LOAD && step->is_weak && step->components == 1) {
        shortcut = loads[step->space];
    } else if (step->bits == 32 && step->action == CW_VM_FLOAT &&
               step->rounding == CW_ROUND_NEAREST) {
        shortcut = floats[step->op];
    }
    return shortcut ? shortcut : step->action;
}

/* The result is valid until the next step is added. */
static cw_vm_step *add_step(decoder *self, cw_vm_action action, const cw_instruction *origin)
{
    CW_PUSH(self->code->arena, self->code->steps,
            (cw_vm_step){.action = action, .shortcut = action, .origin = origin});
    return &CW_LAST(self->code->steps);
}

static void add_copy(decoder *self, const cw_instruction *origin, uint32_t to, uint32_t from)
{
    cw_vm_step *step = add_step(self, CW_VM_COPY, origin);
    step->result = to;
    step->sources[0] = from;
}

static uint32_t source_slot(const decoder *self, const cw_instruction *instruction, uint32_t index)
{
    return self->values.slots[cw_source(instruction, index)->id];
}

static cw_vm_step *add_operation(decoder *self, const cw_instruction *instruction)
{
    cw_vm_step *step = add_step(self, action_of(instruction), instruction);
    step->op = instruction->op;
    step->bits = (uint8_t)cw_type_bits(cw_access_type(instruction));
    step->rounding = instruction->attributes.rounding;
    step->space = instruction->attributes.space;
    step->components = (uint8_t)cw_access_components(instruction);
    step->is_weak = instruction->attributes.order == CW_ORDER_WEAK;
    step->result = self->values.slots[instruction->id];
    step->immediate = instruction->attributes.immediate;
    for (uint32_t i = 0; i < CW_MIN(instruction->sources.count, CW_COUNT_OF(step->sources)); i++) {
        step->sources[i] = source_slot(self, instruction, i);
    }
    if (instruction->sources.count) {
        step->source_bits = (uint8_t)cw_type_bits(cw_source(instruction, 0)->type);
    }
    step->shortcut = shortcut_for(step);
    return step;
}

static void add_call(decoder *self, const cw_instruction *call)
{
    uint32_t slot = self->function->slot_count + CW_VM_SLOT_ARGUMENTS;
    for (uint32_t i = call->op == CW_OP_CALL_INDIRECT; i < call->sources.count; i++) {
        add_copy(self, call, slot++, source_slot(self, call, i));
    }
    self->function->slot_extent = CW_MAX(self->function->slot_extent, slot);
    add_operation(self, call);
    if (self->program_gathers) {
        self->gathered_until = self->code->steps.count;
    }
}

static void add_phi_sources(decoder *self, const cw_block *from, const cw_block *to)
{
    if (to->first->op != CW_OP_PHI) {
        return;
    }
    uint32_t index = cw_predecessor_index(to, from);
    for (const cw_value *phi = to->first; phi->op == CW_OP_PHI; phi = phi->next) {
        uint32_t slot = self->values.slots[phi->id] + 1;
        if (slot != source_slot(self, phi, index)) {
            add_copy(self, phi, slot, source_slot(self, phi, index));
        }
    }
}

static cw_vm_step *add_edge(decoder *self, cw_vm_action action, const cw_block *from,
                            const cw_block *to)
{
    const block_place *place = &self->places[to->id];
    bool is_forward = place->position > self->places[from->id].position;
    CW_PUSH(self->scratch, self->jumps,
            (pending_jump){self->code->steps.count, is_forward ? &place->start : &place->loop});
    return add_step(self, action, from->last);
}

/* Where lanes keep together inside a loop, they also start each round of it together. */
static void close_loop(decoder *self, const cw_block *latch, const cw_block *header)
{
    block_place *place = &self->places[header->id];
    if (!place->last_latch || place->last_latch != self->places[latch->id].position) {
        return;
    }
    place->loop = self->code->steps.count;
    if (self->gathered_until > place->start) {
        add_step(self, CW_VM_GATHER, latch->last);
    }
    add_step(self, CW_VM_LOOP, latch->last)->immediate = place->start;
}

static void add_edges(decoder *self, const cw_block *block)
{
    CW_EACH (successor, block->successors) {
        add_phi_sources(self, block, *successor);
    }
    if (block->last->op == CW_OP_BRANCH) {
        cw_vm_step *branch = add_edge(self, CW_VM_BRANCH, block, block->successors.items[0]);
        branch->sources[0] = source_slot(self, block->last, 0);
    }
    const cw_block *last = CW_LAST(block->successors);
    bool closes_loop = false;
    CW_EACH (successor, block->successors) {
        closes_loop |= self->places[(*successor)->id].position <= self->places[block->id].position;
    }
    if (closes_loop || self->places[last->id].position != self->places[block->id].position + 1) {
        add_edge(self, CW_VM_JUMP, block, last);
    }
    CW_EACH (successor, block->successors) {
        close_loop(self, block, *successor);
    }
}

static void add_instruction(decoder *self, const cw_instruction *instruction)
{
    uint32_t slot = self->values.slots[instruction->id];
    uint32_t index = (uint32_t)instruction->attributes.immediate;
    if (gathers(instruction) ||
        (self->code->keeps_lanes_together && shows_convergence(instruction))) {
        add_step(self, CW_VM_GATHER, instruction);
        self->gathered_until = self->code->steps.count;
    }
    switch (instruction->op) {
    case CW_OP_PHI: add_copy(self, instruction, slot, slot + 1); break;
    case CW_OP_ARGUMENT: add_copy(self, instruction, slot, CW_VM_SLOT_ARGUMENTS + index); break;
    case CW_OP_COMPONENT: add_copy(self, instruction, slot, CW_VM_SLOT_COMPONENTS + index); break;
    case CW_OP_GET: add_copy(self, instruction, slot, self->first_register + index); break;
    case CW_OP_SET:
        add_copy(self, instruction, self->first_register + index,
                 source_slot(self, instruction, 0));
        break;
    case CW_OP_FRAME:
        add_operation(self, instruction)->immediate = self->frame_offsets[index];
        break;
    case CW_OP_LOAD:
        add_operation(self, instruction)->result = index > 1 ? CW_VM_SLOT_COMPONENTS : slot;
        break;
    case CW_OP_ALL_COMPARE: add_operation(self, instruction)->op = (cw_op)index; break;
    case CW_OP_CALL:
    case CW_OP_CALL_INDIRECT: add_call(self, instruction); break;
    case CW_OP_JUMP:
    case CW_OP_BRANCH: add_edges(self, instruction->block); break;
    default: add_operation(self, instruction); break;
    }
}

static void place_blocks(decoder *self, const cw_block_list *order)
{
    for (uint32_t position = 0; position < order->count; position++) {
        self->places[order->items[position]->id].position = position;
    }
    for (uint32_t position = 0; position < order->count; position++) {
        CW_EACH (successor, order->items[position]->successors) {
            block_place *place = &self->places[(*successor)->id];
            if (place->position <= position) {
                place->last_latch = position;
            }
        }
    }
}

static void add_body(decoder *self, const cw_function *function)
{
    for (uint32_t i = 0; i < function->registers.count; i++) {
        add_step(self, CW_VM_CONSTANT, cw_entry_of(function)->first)->result =
            self->first_register + i;
    }
    CW_EACH (constant, self->values.hoisted) {
        add_operation(self, *constant);
    }
    cw_block_list order = cw_vm_order_blocks(self->scratch, function);
    place_blocks(self, &order);
    CW_EACH (block, order) {
        self->places[(*block)->id].start = self->code->steps.count;
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (!self->values.is_hoisted[instruction->id]) {
                add_instruction(self, instruction);
            }
        }
    }
    CW_EACH (jump, self->jumps) {
        self->code->steps.items[jump->step].immediate = *jump->target;
    }
}

static cw_status lay_out_frame(decoder *self, const cw_function *function,
                               cw_diagnostic *diagnostic)
{
    uint64_t size = 0;
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < function->frame.count; i++) {
        const cw_variable *object = &function->frame.items[i];
        size = cw_align_up(size, object->alignment);
        alignment = CW_MAX(alignment, object->alignment);
        if (CW_MAX(size, alignment) > CW_MAX_LOCAL_SIZE ||
            object->size > CW_MAX_LOCAL_SIZE - size) {
            return cw_fail(diagnostic, CW_OUT_OF_MEMORY, cw_entry_of(function)->last->location,
                           "'%s' needs more than the %d bytes of local memory that a thread has",
                           function->name, CW_MAX_LOCAL_SIZE);
        }
        self->frame_offsets[i] = (uint32_t)size;
        size += object->size;
    }
    self->function->frame_size = (uint32_t)size;
    self->function->frame_alignment = alignment;
    cw_vm_code *code = self->code;
    code->local_size = CW_MIN(code->local_size + size + alignment - 1, CW_MAX_LOCAL_SIZE);
    code->local_alignment = CW_MAX(code->local_alignment, alignment);
    return CW_OK;
}

static cw_status decode_function(decoder *self, const cw_function *function,
                                 cw_diagnostic *diagnostic)
{
    cw_vm_function *decoded = self->function = &self->code->functions[function->id];
    self->frame_offsets = CW_NEW_ARRAY(self->scratch, uint32_t, function->frame.count);
    self->places = CW_NEW_ARRAY(self->scratch, block_place, function->blocks.count);
    CW_TRY(lay_out_frame(self, function, diagnostic));
    self->first_register = CW_VM_SLOT_ARGUMENTS + function->arguments.count;
    decoded->slot_count = self->first_register + function->registers.count;
    self->values = cw_vm_assign_slots(self->scratch, function, &decoded->slot_count);
    decoded->slot_extent = decoded->slot_count;
    decoded->entry = self->code->steps.count;
    add_body(self, function);
    return CW_OK;
}

static bool has_instruction(const cw_program *program, bool (*test)(const cw_instruction *))
{
    CW_EACH (function, program->functions) {
        CW_EACH (block, (*function)->blocks) {
            CW_EACH_INSTRUCTION (instruction, *block) {
                if (test(instruction)) {
                    return true;
                }
            }
        }
    }
    return false;
}

static bool takes_local_memory(const cw_instruction *instruction)
{
    return instruction->op == CW_OP_SET_STACK_TOP || instruction->block->function->frame.count;
}

cw_status cw_vm_decode(cw_vm_code *code, cw_diagnostic *diagnostic)
{
    const cw_program *program = code->program;
    bool program_gathers = code->keeps_lanes_together || has_instruction(program, gathers);
    code->uses_local = has_instruction(program, takes_local_memory);
    code->functions = CW_NEW_ARRAY(code->arena, cw_vm_function, program->functions.count);
    CW_EACH (function, program->functions) {
        decoder self = {
            .code = code,
            .program_gathers = program_gathers,
            .scratch = cw_arena_child(code->arena),
        };
        CW_TRY(decode_function(&self, *function, diagnostic));
        cw_arena_destroy(self.scratch);
    }
    return CW_OK;
}
