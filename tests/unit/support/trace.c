#include "unit/support/trace.h"

#include "base/random.h"

/* The parameters are the address of the samples, and then words. */
enum { PARAMETER_WORDS = 4, REGISTER_COUNT = 2 };

typedef struct {
    cw_function *function;
    cw_builder builder;
    cw_random random;
    cw_value_list pool; /* the integers that dominate the builder's position, none of them an i1 */
} generator;

static uint64_t draw_bits(cw_random *random)
{
    static const int64_t usual[] = {0,         1,
                                    1,         2,
                                    3,         4,
                                    5,         7,
                                    8,         16,
                                    24,        31,
                                    32,        33,
                                    64,        96,
                                    120,       255,
                                    256,       0x7ff0,
                                    -1,        -8,
                                    -9,        -32,
                                    -40,       INT32_MAX - 20,
                                    INT32_MIN, INT64_MAX - 9};
    return cw_random_chance(random, 90) ? (uint64_t)CW_RANDOM_PICK(random, usual)
                                        : cw_random_bits(random);
}

static cw_value *draw_value(generator *self)
{
    return self->pool.items[cw_random_below(&self->random, self->pool.count)];
}

static cw_value *draw_of_type(generator *self, cw_type type)
{
    cw_value *value = draw_value(self);
    return cw_resize(&self->builder, type, value, cw_random_chance(&self->random, 50));
}

static cw_value *draw_binary(generator *self, cw_op op)
{
    cw_value *a = draw_value(self);
    cw_value *b = cw_random_chance(&self->random, 60)
                      ? cw_constant(&self->builder, a->type, draw_bits(&self->random))
                      : draw_of_type(self, a->type);
    return cw_random_chance(&self->random, 85) ? cw_binary(&self->builder, op, a, b)
                                               : cw_binary(&self->builder, op, b, a);
}

static cw_value *draw_condition(generator *self)
{
    static const cw_op ops[] = {CW_OP_EQ, CW_OP_NE, CW_OP_LT_S, CW_OP_LT_U, CW_OP_LE_S, CW_OP_LE_U};
    return draw_binary(self, CW_RANDOM_PICK(&self->random, ops));
}

static cw_value *draw_choice(generator *self)
{
    cw_value *condition = draw_condition(self);
    cw_value *a = draw_value(self);
    return cw_select(&self->builder, condition, a, draw_of_type(self, a->type));
}

static cw_value *draw_sign_operation(generator *self)
{
    static const cw_op ops[] = {CW_OP_FNEG, CW_OP_FABS, CW_OP_FLUSH};
    bool is_wide = cw_random_chance(&self->random, 50);
    cw_value *bits = draw_of_type(self, is_wide ? CW_I64 : CW_I32);
    cw_value *real = cw_bitcast(&self->builder, is_wide ? CW_F64 : CW_F32, bits);
    real = cw_unary(&self->builder, CW_RANDOM_PICK(&self->random, ops), real);
    return cw_bitcast(&self->builder, bits->type, real);
}

static cw_value *draw_operation(generator *self)
{
    static const cw_op usual[] = {CW_OP_ADD,   CW_OP_ADD,   CW_OP_SUB,   CW_OP_MUL,
                                  CW_OP_AND,   CW_OP_OR,    CW_OP_XOR,   CW_OP_SHL,
                                  CW_OP_SHR_U, CW_OP_DIV_U, CW_OP_REM_U, CW_OP_SHR_S};
    static const cw_op rare[] = {CW_OP_MUL_HIGH_S, CW_OP_MUL_HIGH_U, CW_OP_DIV_S, CW_OP_REM_S,
                                 CW_OP_MIN_S,      CW_OP_MIN_U,      CW_OP_MAX_S, CW_OP_MAX_U};
    static const cw_op counts[] = {CW_OP_POPCOUNT, CW_OP_LEADING_ZEROS};
    static const cw_type types[] = {CW_I8, CW_I16, CW_I32, CW_I64, CW_I64};
    switch (cw_random_below(&self->random, 20)) {
    case 0: return draw_choice(self);
    case 1: return draw_sign_operation(self);
    case 2: {
        cw_op op = CW_RANDOM_PICK(&self->random, counts);
        return cw_unary(&self->builder, op, draw_value(self));
    }
    case 3: return cw_resize(&self->builder, CW_I32, draw_condition(self), false);
    case 4:
    case 5: return draw_of_type(self, CW_RANDOM_PICK(&self->random, types));
    case 6:
    case 7: return draw_binary(self, CW_RANDOM_PICK(&self->random, rare));
    default: return draw_binary(self, CW_RANDOM_PICK(&self->random, usual));
    }
}

static void add_to_pool(generator *self, cw_value *value)
{
    CW_PUSH(self->function->program->arena, self->pool, value);
}

/* The registers become the phis. */
static void draw_run(generator *self)
{
    for (uint32_t number = 0; number < REGISTER_COUNT; number++) {
        add_to_pool(self, cw_get(&self->builder, number));
    }
    for (uint32_t left = 2 + cw_random_below(&self->random, 8); left; left--) {
        add_to_pool(self, draw_operation(self));
    }
    uint32_t number = cw_random_below(&self->random, REGISTER_COUNT);
    cw_value *next = draw_of_type(self, CW_I32);
    if (cw_random_chance(&self->random, 60)) {
        next = cw_binary(&self->builder, CW_OP_ADD, cw_get(&self->builder, number), next);
    }
    cw_set(&self->builder, number, next);
}

/* A run that ends at `target`, or if that is NULL joins the others again. */
static void draw_branch(generator *self, cw_block *target)
{
    cw_block *taken = cw_add_block(self->function);
    cw_block *after = cw_add_block(self->function);
    cw_branch(&self->builder, draw_condition(self), taken, after);
    uint32_t dominating = self->pool.count;
    self->builder.block = taken;
    draw_run(self);
    cw_jump(&self->builder, target ? target : after);
    self->pool.count = dominating;
    self->builder.block = after;
}

static void draw_loop(generator *self)
{
    cw_builder *builder = &self->builder;
    cw_block *header = cw_add_block(self->function);
    cw_block *after = cw_add_block(self->function);
    uint32_t left = cw_add_register(self->function, CW_I32);
    cw_set(
        builder, left,
        cw_binary_constant(builder, CW_OP_REM_U, draw_of_type(self, CW_I32), CW_TRACE_TURNS - 1));
    cw_jump(builder, header);
    builder->block = header;
    draw_run(self);
    uint32_t dominating = self->pool.count;
    draw_branch(self, cw_random_chance(&self->random, 40) ? after : NULL);
    draw_run(self);
    cw_value *count = cw_get(builder, left);
    cw_set(builder, left, cw_binary_constant(builder, CW_OP_SUB, count, 1));
    cw_branch(builder, cw_binary_constant(builder, CW_OP_NE, count, 0), header, after);
    self->pool.count = dominating;
    builder->block = after;
}

static cw_value *build_thread_number(cw_builder *builder)
{
    cw_value *warp = cw_leaf(builder, CW_OP_SPECIAL, CW_I32, CW_SPECIAL_WARP);
    cw_value *first = cw_binary_constant(builder, CW_OP_MUL, warp, CW_WARP_SIZE);
    return cw_binary(builder, CW_OP_ADD, first,
                     cw_leaf(builder, CW_OP_SPECIAL, CW_I32, CW_SPECIAL_LANE));
}

cw_program *cw_test_draw_kernel(cw_arena *arena, uint32_t seed)
{
    static const cw_special specials[] = {CW_SPECIAL_THREAD_X, CW_SPECIAL_LANE};
    cw_program *program = cw_program_create(arena);
    program->parameter_size = sizeof(uint64_t) + PARAMETER_WORDS * sizeof(uint32_t);
    generator self = {.function = cw_add_function(program, "drawn"), .random = {seed}};
    cw_builder *builder = &self.builder;
    *builder = cw_builder_at_end(cw_entry_of(self.function));
    for (size_t i = 0; i < CW_COUNT_OF(specials); i++) {
        add_to_pool(&self, cw_leaf(builder, CW_OP_SPECIAL, CW_I32, specials[i]));
    }
    cw_value *thread = build_thread_number(builder);
    add_to_pool(&self, thread);
    add_to_pool(&self, cw_binary_constant(builder, CW_OP_DIV_U, thread, 16));
    for (uint32_t i = 0; i < PARAMETER_WORDS; i++) {
        cw_value *place = cw_constant(builder, CW_I32, sizeof(uint64_t) + i * sizeof(uint32_t));
        cw_value *word = cw_load(builder, CW_SPACE_PARAMETER, CW_I32, place);
        word = cw_binary_constant(builder, CW_OP_SHL, word, i % 2 ? 0 : 3 + i);
        add_to_pool(&self, word);
        add_to_pool(&self, cw_binary(builder, CW_OP_ADD, word, thread));
    }
    for (uint32_t i = 0; i < REGISTER_COUNT; i++) {
        cw_set(builder, cw_add_register(self.function, CW_I32), draw_value(&self));
    }
    draw_run(&self);
    draw_branch(&self, NULL);
    draw_loop(&self);
    draw_run(&self);
    cw_leaf(builder, CW_OP_RETURN, CW_VOID, 0);
    cw_promote_registers(self.function);
    return program;
}

typedef struct {
    const cw_test_trace *trace;
    cw_value *first_sample; /* this thread's */
    uint32_t turn_register;
} recorder;

static cw_value *build_first_sample(cw_builder *builder)
{
    cw_value *thread = build_thread_number(builder);
    cw_value *offset = cw_binary_constant(builder, CW_OP_MUL, thread, sizeof(cw_test_sample));
    cw_value *start = cw_load(builder, CW_SPACE_PARAMETER, CW_I64, cw_constant(builder, CW_I32, 0));
    return cw_binary(builder, CW_OP_ADD, start, cw_resize(builder, CW_I64, offset, false));
}

static void record_value(const recorder *self, cw_builder *builder, cw_value *row, cw_value *value,
                         uint32_t id)
{
    uint64_t offset = (uint64_t)id * self->trace->thread_count * sizeof(cw_test_sample);
    cw_value *bits = cw_bitcast(builder, cw_integer_type(cw_type_bits(value->type)), value);
    cw_value *sources[] = {cw_binary_constant(builder, CW_OP_ADD, row, offset),
                           cw_resize(builder, CW_I64, bits, false),
                           cw_constant(builder, CW_I64, 1)};
    cw_build(builder, CW_OP_STORE, CW_VOID, (cw_attributes){.space = CW_SPACE_GLOBAL},
             CW_COUNT_OF(sources), sources);
}

/* Adds stores to the end of `copy`, whose instructions match those of `block` one for one. */
static void record_block(const recorder *self, const cw_loop *loop, const cw_block *block,
                         cw_block *copy)
{
    cw_builder builder = cw_builder_before(copy->last);
    cw_value *turn =
        loop ? cw_get(&builder, self->turn_register) : cw_constant(&builder, CW_I64, 0);
    if (loop && loop->header == block) {
        turn = cw_binary_constant(&builder, CW_OP_ADD, turn, 1);
    }
    cw_set(&builder, self->turn_register, turn);
    uint64_t row_size =
        (uint64_t)self->trace->value_count * self->trace->thread_count * sizeof(cw_test_sample);
    cw_value *row = cw_binary(&builder, CW_OP_ADD, self->first_sample,
                              cw_binary_constant(&builder, CW_OP_MUL, turn, row_size));
    cw_value *twin = copy->first;
    for (const cw_value *value = block->first; value != block->last; value = value->next) {
        record_value(self, &builder, row, twin, value->id);
        twin = twin->next;
    }
}

cw_status cw_test_trace_kernel(const cw_program *program, const cw_loop_forest *forest,
                               cw_dim3 block, uint32_t seed, cw_test_trace *trace,
                               cw_diagnostic *diagnostic)
{
    const cw_function *kernel = cw_kernel_of(program);
    *trace = (cw_test_trace){NULL, kernel->value_count, block.x * block.y * block.z};
    size_t count = (size_t)CW_TRACE_TURNS * trace->value_count * trace->thread_count;
    trace->samples = CW_NEW_ARRAY(program->arena, cw_test_sample, count);

    cw_function *copy = cw_kernel_of(cw_program_clone(program->arena, program));
    cw_builder builder = cw_builder_before(cw_entry_of(copy)->last);
    recorder self = {trace, build_first_sample(&builder), cw_add_register(copy, CW_I64)};
    for (uint32_t id = 0; id < kernel->blocks.count; id++) {
        record_block(&self, forest->innermost[id], kernel->blocks.items[id],
                     copy->blocks.items[id]);
    }
    cw_promote_registers(copy);
    CW_TRY(cw_program_validate(copy->program, diagnostic));

    cw_random random = {~(uint64_t)seed};
    uint32_t words[PARAMETER_WORDS];
    for (size_t i = 0; i < PARAMETER_WORDS; i++) {
        words[i] = (uint32_t)draw_bits(&random);
    }
    return cw_test_run(copy->program,
                       (cw_test_launch){.block = block,
                                        .buffer = trace->samples,
                                        .size = count * sizeof(cw_test_sample),
                                        .arguments = words,
                                        .argument_size = sizeof words},
                       diagnostic);
}
