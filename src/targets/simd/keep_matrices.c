/*
 * Within a block, each job's result gets the next slots of a ring. A later job whose operand is
 * such a result, and has not been overwritten, reads it there. Most puts and gets then go, and with
 * them most of the code: LLVM would otherwise move each register through four vector registers and
 * a spill.
 */
#include "ir/matrices.h"
#include "targets/simd/prepare.h"

enum { RING = CW_SLOT_COUNT - CW_SLOT_D, MOST_RESULT_SLOTS = 8, OPERANDS = 3 };

typedef struct {
    uint64_t *positions; /* by a get's id: how far round the ring its slot is, without wrapping */
    uint64_t end;        /* the same, of the next result */
    uint64_t result;     /* and of the latest */
    cw_value_list puts[OPERANDS];
} ring;

static unsigned slots_in(const cw_value *value)
{
    return cw_type_size(value->type) / sizeof(uint32_t);
}

/* Whether the puts are of gets whose slots follow one another, and will outlast this job. */
static bool is_on_board(const ring *self, const cw_value_list *puts)
{
    const cw_value *first = puts->count ? cw_source(puts->items[0], 0) : NULL;
    for (uint32_t i = 0; i < puts->count; i++) {
        const cw_value *get = cw_source(puts->items[i], 0);
        uint64_t distance = (uint64_t)i * slots_in(first);
        if (get->op != CW_OP_MATRIX_GET || get->block != puts->items[i]->block ||
            self->positions[get->id] + RING < self->result + MOST_RESULT_SLOTS ||
            get->attributes.immediate != first->attributes.immediate + distance) {
            return false;
        }
    }
    return first != NULL;
}

static void place_job(ring *self, cw_instruction *matrix)
{
    bool fits = (self->end % RING) + MOST_RESULT_SLOTS <= RING;
    self->result = self->end = fits ? self->end : ((self->end / RING) + 1) * RING;
    cw_matrix_job job = {.packed = matrix->attributes.immediate};
    job.slots[OPERANDS] = (uint8_t)(CW_SLOT_D + (self->result % RING));
    for (int operand = 0; operand < OPERANDS; operand++) {
        cw_value_list *puts = &self->puts[operand];
        if (puts->count && is_on_board(self, puts)) {
            job.slots[operand] = (uint8_t)cw_source(puts->items[0], 0)->attributes.immediate;
            CW_EACH (put, *puts) {
                cw_remove(*put);
            }
        }
        puts->count = 0;
    }
    matrix->attributes.immediate = job.packed;
}

static void place_instruction(ring *self, cw_arena *arena, cw_instruction *instruction)
{
    uint64_t slot = instruction->attributes.immediate;
    if (instruction->op == CW_OP_MATRIX_PUT) {
        cw_value_list *puts = &self->puts[(slot >= CW_SLOT_B) + (slot >= CW_SLOT_C)];
        CW_PUSH(arena, *puts, instruction);
    } else if (instruction->op == CW_OP_MATRIX) {
        place_job(self, instruction);
    } else if (instruction->op == CW_OP_MATRIX_GET) {
        uint64_t position = self->positions[instruction->id] = self->result + slot - CW_SLOT_D;
        instruction->attributes.immediate = CW_SLOT_D + (position % RING);
        self->end = position + slots_in(instruction);
    }
}

void cw_keep_matrices_on_board(cw_function *function)
{
    cw_arena *arena = function->program->arena;
    cw_value_list gets = cw_find_instructions(arena, function, CW_OP_MATRIX_GET);
    if (gets.count == 0) {
        return;
    }
    ring self = {.positions = CW_NEW_ARRAY(arena, uint64_t, function->value_count)};
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            place_instruction(&self, arena, instruction);
        }
    }
    bool *is_used = CW_NEW_ARRAY(arena, bool, function->value_count);
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            CW_EACH (source, instruction->sources) {
                is_used[(*source)->id] = true;
            }
        }
    }
    CW_EACH (get, gets) {
        if (!is_used[(*get)->id]) {
            cw_remove(*get);
        }
    }
}
