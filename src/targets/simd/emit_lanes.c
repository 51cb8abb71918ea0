/* Masks, operations across lanes, and loops that take the lanes one at a time. */
#include "targets/simd/emitter.h"

cw_llvm_value cw_bits_to_vector(cw_emitter *self, cw_llvm_value bits)
{
    /* Moving each lane's bit to the sign is one instruction, and the sign is what a blend reads. */
    bool is_wasm = self->plan->options->is_wasm; /* it shifts all lanes alike */
    uint64_t shifts[CW_WARP_SIZE];
    for (unsigned lane = 0; lane < self->width; lane++) {
        shifts[lane] = is_wasm ? UINT64_C(1) << lane : 31 - lane;
    }
    cw_llvm_value all = cw_llvm_splat(self->out, bits, self->width);
    cw_llvm_value moved = cw_llvm_binary(self->out, is_wasm ? "and" : "shl", all,
                                         cw_llvm_table(self->out, all.type, shifts));
    return cw_llvm_compare_constant(self->out, is_wasm ? "ne" : "slt", moved, 0);
}

cw_llvm_value cw_vector_to_bits(cw_emitter *self, cw_llvm_value conditions)
{
    cw_llvm_value bits =
        cw_llvm_cast(self->out, "bitcast", conditions, cw_llvm_integer(self->width, 0));
    return cw_llvm_resize(self->out, bits, 32, false);
}

cw_llvm_value cw_mask_is_full(cw_emitter *self)
{
    return cw_llvm_compare_constant(self->out, "eq", self->mask, cw_low_bits(self->width));
}

cw_llvm_value cw_any_active(cw_emitter *self, unsigned first, unsigned count)
{
    cw_llvm_value active =
        cw_llvm_binary_constant(self->out, "and", self->mask, cw_low_bits(count) << first);
    return cw_llvm_compare_constant(self->out, "ne", active, 0);
}

cw_llvm_value cw_permute_register(cw_emitter *self, cw_llvm_value vector, cw_llvm_value indexes)
{
    return cw_llvm_call(self->out, vector.type, "llvm.x86.avx2.permd",
                        CW_LLVM_ARGUMENTS(vector, indexes));
}

/* AVX2 permutes within one register, so each result is chosen from a permute of each source. */
static cw_llvm_value permute_by_register(cw_emitter *self, cw_llvm_value vector,
                                         cw_llvm_value indexes)
{
    enum { LANES = 8, REGISTERS = CW_WARP_SIZE / LANES };
    cw_llvm_writer *out = self->out;
    cw_llvm_value results[REGISTERS];
    for (unsigned to = 0; to < REGISTERS; to++) {
        cw_llvm_value index = cw_llvm_slice(out, indexes, to * LANES, LANES);
        cw_llvm_value choices[REGISTERS];
        for (unsigned from = 0; from < REGISTERS; from++) {
            cw_llvm_value source = cw_llvm_slice(out, vector, from * LANES, LANES);
            choices[from] = cw_permute_register(self, source, index);
        }
        cw_llvm_value odd =
            cw_llvm_compare_constant(out, "slt", cw_llvm_binary_constant(out, "shl", index, 28), 0);
        cw_llvm_value high =
            cw_llvm_compare_constant(out, "slt", cw_llvm_binary_constant(out, "shl", index, 27), 0);
        cw_llvm_value low_pair = cw_llvm_select(out, odd, choices[1], choices[0]);
        results[to] =
            cw_llvm_select(out, high, cw_llvm_select(out, odd, choices[3], choices[2]), low_pair);
    }
    return cw_llvm_concatenate(out, results, REGISTERS);
}

cw_llvm_value cw_permute_lanes(cw_emitter *self, cw_llvm_value vector, cw_llvm_value indexes)
{
    if (self->plan->options->has_avx2) {
        return permute_by_register(self, vector, indexes);
    }
    cw_llvm_type element = cw_llvm_with_lanes(vector.type, 0);
    cw_lane_operand sources = cw_lane_results(self, element);
    cw_lane_operand results = cw_lane_results(self, element);
    cw_llvm_store(self->out, vector, sources.array);
    cw_llvm_store(self->out, cw_llvm_binary_constant(self->out, "and", indexes, CW_WARP_SIZE - 1),
                  results.array);
    cw_lane_loop loop = cw_begin_lanes(self);
    cw_write_lane(self, &results, loop.lane,
                  cw_read_lane(self, &sources, cw_read_lane(self, &results, loop.lane)));
    cw_end_lanes(self, &loop);
    return cw_collect(self, &results);
}

cw_llvm_value cw_reduce_lanes(cw_emitter *self, cw_combine combine, cw_llvm_value vector)
{
    uint64_t ones = cw_low_bits(vector.type.bits);
    const struct {
        const char *name;
        uint64_t identity;
    } reductions[] = {
        [CW_COMBINE_ADD] = {"add", 0},       [CW_COMBINE_MIN_S] = {"smin", ones / 2},
        [CW_COMBINE_MIN_U] = {"umin", ones}, [CW_COMBINE_MAX_S] = {"smax", ones / 2 + 1},
        [CW_COMBINE_MAX_U] = {"umax", 0},    [CW_COMBINE_AND] = {"and", ones},
        [CW_COMBINE_OR] = {"or", 0},         [CW_COMBINE_XOR] = {"xor", 0},
    };
    cw_llvm_writer *out = self->out;
    if (!self->is_full) {
        cw_llvm_value identity = cw_llvm_constant(out, vector.type, reductions[combine].identity);
        vector = cw_llvm_select(out, cw_bits_to_vector(self, self->mask), vector, identity);
    }
    const char *name = cw_arena_format(out->arena, "llvm.vector.reduce.%s.%s",
                                       reductions[combine].name, cw_llvm_suffix(out, vector.type));
    return cw_llvm_call(out, cw_llvm_with_lanes(vector.type, 0), name, 1, &vector);
}

bool cw_may_unroll(cw_emitter *self, uint32_t instructions)
{
    enum { BUDGET = 48 };
    bool may = self->is_full && !self->is_rare && self->unrolled + instructions <= BUDGET;
    self->unrolled += may ? instructions : 0;
    return may;
}

cw_llvm_value cw_lowest_lane(cw_emitter *self, cw_llvm_value mask)
{
    cw_llvm_value zero_is_poison = cw_llvm_constant(self->out, cw_llvm_integer(1, 0), true);
    return cw_llvm_intrinsic(self->out, "cttz", CW_LLVM_ARGUMENTS(mask, zero_is_poison));
}

cw_lane_loop cw_begin_first_lane(cw_emitter *self)
{
    return (cw_lane_loop){.lane = cw_lowest_lane(self, self->mask),
                          .remembered = self->remembered.count};
}

cw_lane_loop cw_begin_lanes(cw_emitter *self)
{
    cw_llvm_writer *out = self->out;
    if (self->width == 1) {
        return cw_begin_first_lane(self);
    }
    cw_llvm_label before = out->label;
    cw_lane_loop loop = {.head = cw_llvm_new_label(out),
                         .counts = cw_may_unroll(self, 1),
                         .remembered = self->remembered.count};
    cw_llvm_jump(out, loop.head);
    cw_llvm_begin(out, loop.head);
    loop.state = cw_llvm_define(out, CW_LLVM_I32, "phi i32 [%s, %%%s], [%%%s.next, %%%s.end]",
                                loop.counts ? "0" : self->mask.name, before, loop.head, loop.head);
    loop.lane = loop.counts ? loop.state : cw_lowest_lane(self, loop.state);
    return loop;
}

void cw_end_lanes(cw_emitter *self, const cw_lane_loop *loop)
{
    cw_llvm_writer *out = self->out;
    cw_forget(self, loop->remembered);
    if (!loop->head) {
        return;
    }
    cw_llvm_label end = cw_arena_format(out->arena, "%s.end", loop->head);
    cw_llvm_label after = cw_llvm_new_label(out);
    cw_llvm_value next =
        cw_llvm_named(out, CW_LLVM_I32, cw_arena_format(out->arena, "%%%s.next", loop->head));
    cw_llvm_jump(out, end);
    cw_llvm_begin(out, end);
    if (loop->counts) {
        cw_llvm_line(out, "%s = add nuw nsw %s, 1", next.name, loop->state.text);
        cw_llvm_repeat_unrolled(out, cw_llvm_compare_constant(out, "ult", next, self->width),
                                loop->head, after, CW_MIN_SEGMENT);
    } else {
        cw_llvm_value below = cw_llvm_binary_constant(out, "sub", loop->state, 1);
        cw_llvm_line(out, "%s = and %s, %s", next.name, loop->state.text, below.name);
        cw_llvm_branch(out, cw_llvm_compare_constant(out, "ne", next, 0), loop->head, after);
    }
    cw_llvm_begin(out, after);
}

cw_lane_operand cw_lane_results(cw_emitter *self, cw_llvm_type type)
{
    const char *name =
        cw_arena_format(self->plan->arena, "%s%u", self->scratch_name, self->scratch_used);
    if (self->scratch_used++ == self->scratch_count) {
        unsigned length = self->width * CW_MAX_COMPONENTS;
        self->scratch_count++;
        cw_text_format(&self->prologue, "  %s = alloca [%u x i64], align 64\n", name, length);
        /* Idle lanes read it too, and LLVM must not take what they get for undefined. */
        cw_text_format(&self->prologue,
                       "  call void asm \"\", \"=*m\"(ptr elementtype([%u x i64]) %s)\n", length,
                       name);
    }
    return (cw_lane_operand){.type = type, .array = cw_variable_named(self, name)};
}

cw_lane_operand cw_spread(cw_emitter *self, const cw_value *value)
{
    const cw_shape *shape = cw_shape_of(self->plan, value);
    cw_llvm_type type = cw_llvm_type_of(value->type, 0);
    int64_t stride = self->width > 1 ? cw_shape_distance(shape, 0, 1) : 0;
    if (shape->segment == self->width && cw_shape_has_stride(shape, stride) &&
        (!stride || type.kind == CW_LLVM_INTEGER)) {
        return (cw_lane_operand){
            .type = type, .first = cw_lane_value(self, value, 0), .stride = stride};
    }
    cw_lane_operand operand = cw_lane_results(self, type);
    cw_llvm_store(self->out, cw_vector_value(self, value), operand.array);
    return operand;
}

/* Integer arithmetic on one value and a constant. */
static bool is_simple_step(const cw_value *value)
{
    cw_op op = value->op;
    return value->type != CW_I1 &&
           ((op >= CW_OP_EXTEND_S && op <= CW_OP_TRUNCATE) ||
            ((op == CW_OP_ADD || op == CW_OP_MUL || (op >= CW_OP_AND && op <= CW_OP_SHR_U)) &&
             cw_is_constant(cw_source(value, 1))));
}

static bool is_undisturbed(const cw_instruction *load, const cw_instruction *access)
{
    enum { FARTHEST = 16 };
    const cw_instruction *at = load;
    for (int distance = 0; at && at != access && !cw_has_effect(at) && distance < FARTHEST;
         distance++) {
        at = at->next;
    }
    return at == access;
}

/* A histogram's indexes then need not wait for a trip through a vector register and the stack. */
cw_lane_operand cw_spread_for(cw_emitter *self, const cw_value *value, const cw_instruction *access)
{
    const cw_value *load = value;
    for (int steps = 0; steps < 3 && is_simple_step(load); steps++) {
        load = cw_source(load, 0);
    }
    cw_llvm_value origin = self->forms[load->id].origin;
    if (!origin.name || !cw_is_private(access) || !is_undisturbed(load, access)) {
        return cw_spread(self, value);
    }
    return (cw_lane_operand){
        .type = cw_llvm_type_of(load->type, 0), .array = origin, .recipe = value};
}

static cw_llvm_value follow_recipe(cw_emitter *self, const cw_value *step, cw_llvm_value loaded)
{
    if (!step || step->op == CW_OP_LOAD) {
        return loaded;
    }
    cw_llvm_value sources[2] = {follow_recipe(self, cw_source(step, 0), loaded)};
    if (step->sources.count == 2) {
        sources[1] = cw_lane_value(self, cw_source(step, 1), 0);
    }
    return cw_llvm_arithmetic(self->out, step, sources);
}

static cw_llvm_value element_pointer(cw_emitter *self, const cw_lane_operand *operand,
                                     cw_llvm_value lane)
{
    return cw_llvm_index(self->out, operand->array, cw_llvm_resize(self->out, lane, 64, false),
                         operand->type.bits / 8U);
}

cw_llvm_value cw_read_lane(cw_emitter *self, const cw_lane_operand *operand, cw_llvm_value lane)
{
    cw_llvm_writer *out = self->out;
    if (operand->array.name) {
        return follow_recipe(
            self, operand->recipe,
            cw_llvm_load(out, operand->type, element_pointer(self, operand, lane)));
    }
    if (!operand->stride) {
        return operand->first;
    }
    cw_llvm_value steps = cw_llvm_resize(out, lane, operand->type.bits, false);
    return cw_llvm_binary(out, "add", operand->first,
                          cw_llvm_binary_constant(out, "mul", steps, (uint64_t)operand->stride));
}

void cw_write_lane(cw_emitter *self, const cw_lane_operand *results, cw_llvm_value lane,
                   cw_llvm_value value)
{
    cw_llvm_store(self->out, value, element_pointer(self, results, lane));
}

cw_llvm_value cw_collect(cw_emitter *self, const cw_lane_operand *results)
{
    return cw_llvm_load(self->out,
                        cw_llvm_with_lanes(results->type, self->width > 1 ? self->width : 0),
                        results->array);
}
