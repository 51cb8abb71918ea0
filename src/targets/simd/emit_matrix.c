/* Moves elements to and from the warp's board. The host makes the product itself. */
#include "ir/products.h"
#include "targets/simd/emitter.h"

static cw_lane_operand slot_of(cw_emitter *self, const cw_instruction *instruction, cw_type type)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value thread = cw_llvm_resize(out, self->first_thread, 64, false);
    cw_llvm_value place = cw_load_fixed(self, CW_LLVM_PTR, CW_IN_BLOCK(self, boards));
    place = cw_llvm_index(out, place, cw_llvm_binary_constant(out, "udiv", thread, CW_WARP_SIZE),
                          CW_BOARD_SIZE);
    place = cw_llvm_index(out, place, cw_llvm_binary_constant(out, "urem", thread, CW_WARP_SIZE),
                          cw_type_size(type));
    int64_t offset =
        (int64_t)(instruction->attributes.immediate * CW_WARP_SIZE * cw_type_size(type));
    return (cw_lane_operand){.type = cw_llvm_type_of(type, 0),
                             .array = cw_llvm_offset(out, place, offset)};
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
