/* Draws a kernel's shape and its tree of statements. */
#include "fuzz/writer.h"

/* Each kernel has only some kinds, so that rare pairs meet often and simple kernels exist too. */
static const cw_fuzz_kind kinds[] = {
    {cw_fuzz_integer, CW_FUZZ_FREE, 0, 14, 100},
    {cw_fuzz_mixed_widths, CW_FUZZ_FREE, 0, 10, 60},
    {cw_fuzz_float, CW_FUZZ_FREE, 0, 12, 50},
    {cw_fuzz_conversion, CW_FUZZ_FREE, 0, 6, 50},
    {cw_fuzz_uniform, CW_FUZZ_BLOCK, 0, 5, 70},
    {cw_fuzz_index_arithmetic, CW_FUZZ_FREE, 0, 8, 70},
    {cw_fuzz_if, CW_FUZZ_FREE, 1, 8, 80},
    {cw_fuzz_if, CW_FUZZ_FREE, 2, 6, 70},
    {cw_fuzz_region, CW_FUZZ_FREE, 1, 3, 40},
    {cw_fuzz_loop, CW_FUZZ_FREE, 1, 11, 75},
    {cw_fuzz_irreducible_loop, CW_FUZZ_FREE, 2, 4, 15},
    {cw_fuzz_pointer_loop, CW_FUZZ_FREE, 1, 3, 35},
    {cw_fuzz_index_loop, CW_FUZZ_FREE, 1, 3, 30},
    {cw_fuzz_grid_stride_loop, CW_FUZZ_FREE, 1, 3, 35},
    {cw_fuzz_break, CW_FUZZ_FREE, 0, 20, 70},
    {cw_fuzz_exit, CW_FUZZ_FREE, 0, 3, 35},
    {cw_fuzz_call, CW_FUZZ_FREE, 0, 6, 25},
    {cw_fuzz_load, CW_FUZZ_FREE, 0, 10, 85},
    {cw_fuzz_wrapping_load, CW_FUZZ_FREE, 0, 4, 40},
    {cw_fuzz_store, CW_FUZZ_FREE, 0, 8, 85},
    {cw_fuzz_local, CW_FUZZ_FREE, 0, 8, 30},
    {cw_fuzz_generic, CW_FUZZ_FREE, 0, 4, 20},
    {cw_fuzz_shared, CW_FUZZ_FREE, 0, 6, 40},
    {cw_fuzz_phase, CW_FUZZ_BLOCK, 1, 8, 45},
    {cw_fuzz_barrier, CW_FUZZ_BLOCK, 0, 8, 40},
    {cw_fuzz_shuffle, CW_FUZZ_MASKED, 0, 10, 45},
    {cw_fuzz_vote, CW_FUZZ_MASKED, 0, 8, 35},
    {cw_fuzz_warp_exchange, CW_FUZZ_WARP, 0, 4, 20},
    {cw_fuzz_atomic, CW_FUZZ_FREE, 0, 5, 35},
    {cw_fuzz_lock, CW_FUZZ_FREE, 0, 4, 15},
    {cw_fuzz_assertion, CW_FUZZ_FREE, 0, 5, 25},
    {cw_fuzz_stencil, CW_FUZZ_FREE, 0, 5, 25},
    {cw_fuzz_records, CW_FUZZ_FREE, 0, 5, 25},
    {cw_fuzz_narrow_gather, CW_FUZZ_FREE, 0, 5, 25},
    {cw_fuzz_stream, CW_FUZZ_FREE, 0, 5, 30},
    {cw_fuzz_network, CW_FUZZ_BLOCK, 0, 8, 25},
    {cw_fuzz_transpose, CW_FUZZ_BLOCK, 0, 6, 15},
    {cw_fuzz_fields, CW_FUZZ_FREE, 0, 6, 30},
    {cw_fuzz_tile_product, CW_FUZZ_BLOCK, 0, 6, 15},
    {cw_fuzz_warp_sum, CW_FUZZ_WARP, 0, 5, 15},
};

/* This one stands only at the start of the entry. */
static const cw_fuzz_kind guard = {cw_fuzz_guard, CW_FUZZ_BLOCK, 0, 0, 25};

static const cw_dim3 usual_blocks[] = {
    {256, 1, 1}, {256, 1, 1}, {128, 1, 1}, {64, 1, 1}, {32, 1, 1}, {16, 16, 1}, {32, 8, 1},
    {8, 8, 1},   {32, 4, 1},  {64, 2, 1},  {8, 4, 4},  {4, 16, 1}, {96, 1, 1},  {1024, 1, 1}};
static const cw_dim3 grids[] = {{1, 1, 1}, {2, 1, 1}, {2, 1, 1}, {3, 1, 1},
                                {5, 1, 1}, {2, 2, 1}, {1, 3, 1}, {2, 1, 2}};

enum { MAX_GRID_THREADS = 2048 };

typedef struct {
    cw_arena *arena;
    cw_random random;
    bool has_kind[CW_COUNT_OF(kinds)];
    uint32_t function;
    uint32_t statements_left;
} generator;

/* Enough of a statement's surroundings to avoid drawing what the writer would leave out. */
typedef struct {
    cw_fuzz_level level;
    uint32_t depth;
    bool can_break;
} place;

/* Some optimisations need a kernel whose threads never meet, or whose warps stay in step. */
typedef enum { ANYTHING, APART, IN_STEP } style;
static const style styles[] = {ANYTHING, ANYTHING, ANYTHING, APART, IN_STEP};

static bool suits(const cw_fuzz_kind *kind, style chosen)
{
    cw_fuzz_write_statement *write = kind->write;
    if (chosen == IN_STEP) {
        return write != cw_fuzz_exit && write != cw_fuzz_guard && write != cw_fuzz_lock &&
               write != cw_fuzz_call;
    }
    bool cooperates =
        kind->loosest != CW_FUZZ_FREE && write != cw_fuzz_uniform && write != cw_fuzz_guard;
    bool may_share = write == cw_fuzz_shared || write == cw_fuzz_generic ||
                     write == cw_fuzz_atomic || write == cw_fuzz_lock;
    return chosen == ANYTHING || !(cooperates || may_share);
}

static uint32_t weight_of(const generator *self, size_t index, place here)
{
    const cw_fuzz_kind *kind = &kinds[index];
    if (!self->has_kind[index] || here.level > kind->loosest ||
        (kind->body_count && here.depth + 1 == CW_FUZZ_MAX_DEPTH) ||
        (kind->write == cw_fuzz_break && !here.can_break)) {
        return 0;
    }
    /* Callees are short, and would seldom recurse. */
    return kind->write == cw_fuzz_call && self->function != CW_FUZZ_ENTRY ? 4 * kind->weight
                                                                          : kind->weight;
}

static const cw_fuzz_kind *draw_kind(generator *self, place here)
{
    uint32_t total = 0;
    for (size_t i = 0; i < CW_COUNT_OF(kinds); i++) {
        total += weight_of(self, i, here);
    }
    uint32_t ticket = cw_random_below(&self->random, total);
    size_t index = 0;
    while (ticket >= weight_of(self, index, here)) {
        ticket -= weight_of(self, index++, here);
    }
    return &kinds[index];
}

static place place_inside(const cw_fuzz_statement *statement, place here)
{
    if (statement->kind->write == cw_fuzz_phase) {
        return (place){here.level, here.depth + 1, false};
    }
    cw_fuzz_level level = CW_MAX(here.level, statement->level);
    bool has_exit = statement->kind->write != cw_fuzz_if || (here.can_break && level == here.level);
    return (place){level, here.depth + 1, has_exit && level != CW_FUZZ_MASKED};
}

static cw_fuzz_statement *draw_body(generator *self, place here);

static cw_fuzz_statement *draw_statement(generator *self, place here)
{
    static const cw_fuzz_level levels[] = {CW_FUZZ_BLOCK, CW_FUZZ_BLOCK,  CW_FUZZ_BLOCK,
                                           CW_FUZZ_WARP,  CW_FUZZ_MASKED, CW_FUZZ_MASKED,
                                           CW_FUZZ_FREE,  CW_FUZZ_FREE,   CW_FUZZ_FREE};
    cw_fuzz_statement *statement = CW_NEW(self->arena, cw_fuzz_statement);
    statement->kind = draw_kind(self, here);
    statement->seed = cw_random_bits(&self->random) | 1;
    statement->level = CW_RANDOM_PICK(&self->random, levels);
    for (uint32_t i = 0; i < statement->kind->body_count; i++) {
        statement->bodies[i] = draw_body(self, place_inside(statement, here));
    }
    return statement;
}

static cw_fuzz_statement *draw_body(generator *self, place here)
{
    uint32_t count = here.depth ? 1 + cw_random_below(&self->random, 6) : UINT32_MAX;
    cw_fuzz_statement *first = NULL;
    for (cw_fuzz_statement **link = &first; count && self->statements_left; count--) {
        self->statements_left--;
        *link = draw_statement(self, here);
        link = &(*link)->next;
    }
    return first;
}

static cw_dim3 draw_block(cw_random *random)
{
    static const cw_dim3 limits[] = {{200, 1, 1}, {40, 7, 1}, {9, 6, 5}};
    if (cw_random_chance(random, 60)) {
        return CW_RANDOM_PICK(random, usual_blocks);
    }
    cw_dim3 block = CW_RANDOM_PICK(random, limits);
    block.x = 1 + cw_random_below(random, block.x);
    block.y = 1 + cw_random_below(random, block.y);
    block.z = 1 + cw_random_below(random, block.z);
    return block;
}

static uint32_t volume(cw_dim3 shape)
{
    return shape.x * shape.y * shape.z;
}

cw_fuzz_kernel cw_fuzz_generate(cw_arena *arena, uint32_t seed)
{
    generator self = {.arena = arena, .random = {seed}};
    cw_fuzz_kernel kernel = {.seed = seed, .block = draw_block(&self.random)};
    do {
        kernel.grid = CW_RANDOM_PICK(&self.random, grids);
    } while (volume(kernel.grid) * volume(kernel.block) > MAX_GRID_THREADS);
    style chosen = CW_RANDOM_PICK(&self.random, styles);
    for (size_t i = 0; i < CW_COUNT_OF(kinds); i++) {
        self.has_kind[i] =
            cw_random_chance(&self.random, kinds[i].percent) && suits(&kinds[i], chosen);
    }
    for (; self.function < CW_FUZZ_FUNCTION_COUNT; self.function++) {
        bool is_entry = self.function == CW_FUZZ_ENTRY;
        /* Some optimisations apply only to a kernel that does little. */
        bool is_short = !is_entry || cw_random_chance(&self.random, 25);
        self.statements_left =
            is_short ? 2 + cw_random_below(&self.random, 6) : 8 + cw_random_below(&self.random, 32);
        kernel.functions[self.function] =
            draw_body(&self, (place){cw_fuzz_level_of_function(self.function), 0, !is_entry});
    }
    if (cw_random_chance(&self.random, guard.percent) && suits(&guard, chosen)) {
        cw_fuzz_statement *first = CW_NEW(arena, cw_fuzz_statement);
        *first = (cw_fuzz_statement){
            .kind = &guard, .seed = seed, .next = kernel.functions[CW_FUZZ_ENTRY]};
        kernel.functions[CW_FUZZ_ENTRY] = first;
    }
    return kernel;
}
