/* Moves registers to and from the warp's board. The host does the jobs. */
#include "ir/matrices.h"
#include "targets/simd/emitter.h"

static cw_llvm_value board_of(cw_emitter *self)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value warp = cw_llvm_binary_constant(out, "udiv", self->first_thread, CW_WARP_SIZE);
    return cw_llvm_index(out, cw_load_fixed(self, CW_LLVM_PTR, CW_IN_BLOCK(self, boards)),
                         cw_llvm_resize(out, warp, 64, false), CW_BOARD_SIZE);
}

static cw_lane_operand slot_of(cw_emitter *self, const cw_instruction *instruction, cw_type type)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value place = board_of(self);
    if (self->width < CW_WARP_SIZE) {
        cw_llvm_value lane = cw_llvm_binary_constant(out, "urem", self->first_thread, CW_WARP_SIZE);
        place = cw_llvm_index(out, place, cw_llvm_resize(out, lane, 64, false), cw_type_size(type));
    }
    place = cw_llvm_offset(out, place, (int64_t)(instruction->attributes.immediate * CW_SLOT_SIZE));
    return (cw_lane_operand){.type = cw_llvm_type_of(type, 0), .array = place};
}

/* All the lanes agree on it, though that may not be known. */
static cw_llvm_value agreed_value(cw_emitter *self, const cw_value *value)
{
    if (cw_shape_is_uniform(cw_shape_of(self->plan, value))) {
        return cw_lane_value(self, value, 0);
    }
    cw_lane_operand lanes = cw_spread(self, value);
    return cw_read_lane(self, &lanes, cw_lowest_lane(self, self->mask));
}

void cw_emit_matrix(cw_emitter *self, const cw_instruction *matrix)
{
    cw_llvm_value address = agreed_value(self, cw_source(matrix, 0));
    cw_llvm_value stride = agreed_value(self, cw_source(matrix, 1));
    cw_llvm_value job = cw_llvm_constant(self->out, CW_LLVM_I64, matrix->attributes.immediate);
    cw_llvm_value board = board_of(self);
    cw_call_host(self, CW_LLVM_NO_TYPE, CW_IN_BLOCK(self, matrix),
                 CW_LLVM_ARGUMENTS(board, job, address, stride));
}

void cw_emit_matrix_put(cw_emitter *self, const cw_instruction *put)
{
    const cw_value *source = cw_source(put, 0);
    cw_lane_operand slot = slot_of(self, put, source->type);
    cw_llvm_value value =
        self->width > 1 ? cw_vector_value(self, source) : cw_lane_value(self, source, 0);
    if (self->width > 1 && !self->is_full) {
        value = cw_llvm_select(self->out, cw_bits_to_vector(self, self->mask), value,
                               cw_collect(self, &slot));
    }
    cw_llvm_store(self->out, value, slot.array);
}

void cw_emit_matrix_get(cw_emitter *self, const cw_instruction *get)
{
    cw_lane_operand slot = slot_of(self, get, get->type);
    cw_define_one(self, get, cw_collect(self, &slot));
}
