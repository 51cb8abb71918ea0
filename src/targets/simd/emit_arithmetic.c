/* Pure operations: once for each segment of a structured value, or once on vectors. */
#include "targets/simd/emitter.h"

static cw_llvm_value window_address(cw_emitter *self, cw_space space, unsigned lanes)
{
    cw_llvm_value address = cw_llvm_cast(self->out, "ptrtoint", self->windows[space], CW_LLVM_I64);
    return lanes ? cw_llvm_splat(self->out, address, lanes) : address;
}

static cw_llvm_value operate(cw_emitter *self, const cw_instruction *instruction,
                             const cw_llvm_value *sources)
{
    cw_llvm_writer *out = self->out;
    cw_space space = instruction->attributes.space;
    cw_llvm_value a = sources[0];
    switch (instruction->op) {
    case CW_OP_TO_GENERIC:
        return cw_llvm_binary(out, "add", window_address(self, space, a.type.lanes),
                              cw_llvm_resize(out, a, 64, true));
    case CW_OP_FROM_GENERIC:
        return cw_llvm_resize(
            out, cw_llvm_binary(out, "sub", a, window_address(self, space, a.type.lanes)), 32,
            false);
    case CW_OP_IN_SPACE: return cw_in_space(self, a, space);
    default: return cw_llvm_arithmetic(out, instruction, sources);
    }
}

/* Conditions that are at hand as bits are combined as bits. */
static bool combines_bits(const cw_emitter *self, const cw_instruction *instruction)
{
    cw_op op = instruction->op;
    if (instruction->type != CW_I1 || (op != CW_OP_AND && op != CW_OP_OR && op != CW_OP_XOR)) {
        return false;
    }
    CW_EACH (source, instruction->sources) {
        if (!cw_is_constant(*source) && !self->forms[(*source)->id].vector.name) {
            return true;
        }
    }
    return false;
}

static cw_forms operate_on_vectors(cw_emitter *self, const cw_instruction *instruction)
{
    cw_llvm_value sources[3] = {0};
    if (instruction->op >= CW_OP_DIV_S && instruction->op <= CW_OP_REM_U) {
        return (cw_forms){.vector = cw_divide_vectors(self, instruction)};
    }
    if (combines_bits(self, instruction)) {
        sources[0] = cw_bits_value(self, cw_source(instruction, 0));
        sources[1] = cw_bits_value(self, cw_source(instruction, 1));
        return (cw_forms){.bits = operate(self, instruction, sources)};
    }
    cw_bit_test test;
    cw_llvm_value bits = cw_find_bit_test(instruction, self->plan->divergence.shapes, &test)
                             ? cw_test_bits(self, &test)
                             : cw_compare_counter(self, instruction);
    if (bits.name) {
        return (cw_forms){.bits = bits};
    }
    for (uint32_t i = 0; i < instruction->sources.count; i++) {
        const cw_value *source = cw_source(instruction, i);
        bool is_choice = instruction->op == CW_OP_SELECT && i == 0 &&
                         cw_shape_is_uniform(cw_shape_of(self->plan, source));
        sources[i] = is_choice ? cw_lane_value(self, source, 0) : cw_vector_value(self, source);
    }
    return (cw_forms){.vector = operate(self, instruction, sources)};
}

cw_llvm_value cw_compute_lane(cw_emitter *self, const cw_instruction *instruction, unsigned lane)
{
    cw_llvm_value sources[3] = {0};
    for (uint32_t i = 0; i < instruction->sources.count; i++) {
        sources[i] = cw_lane_value(self, cw_source(instruction, i), lane);
    }
    return operate(self, instruction, sources);
}

void cw_emit_arithmetic(cw_emitter *self, const cw_instruction *instruction)
{
    const cw_shape *shape = cw_shape_of(self->plan, instruction);
    cw_forms forms = {0};
    if (cw_shape_is_varying(shape)) {
        forms = operate_on_vectors(self, instruction);
    } else {
        for (unsigned lane = 0; lane < self->width; lane += shape->segment) {
            forms.scalars[lane / shape->segment] = cw_compute_lane(self, instruction, lane);
        }
    }
    cw_define(self, instruction, &forms);
}
