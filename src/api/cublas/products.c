#include "api/cublas/products.h"

#include <complex.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    LEAST_SHARED_PRODUCTS = 1 << 18,
    /* Of a tile whose numbers must be widened first. The widened parts stay in the cache. */
    NARROW_TILE = 384,
    NARROW_DEPTH = 256,
    TILE_ALIGNMENT = 16,
};

typedef struct {
    const cw_blas_call *call;
    void *const *arguments;
    int m, n, k;
    int tile_rows, tile_columns;
    bool is_narrow;
    atomic_bool has_failed;
} product;

/* A rectangle of a matrix. */
typedef struct {
    int row, column, rows, columns;
} window;

static int divide_up(int a, int b)
{
    return (a / b) + (a % b != 0);
}

/* The window as the operand is stored. */
static window as_stored(const product *self, int operand, window part)
{
    bool is_plain = operand == GEMM_C ||
                    cw_letter_at(self->arguments, operand == GEMM_A ? GEMM_OP_A : GEMM_OP_B) == 'N';
    return is_plain ? part : (window){part.column, part.row, part.columns, part.rows};
}

static char *corner_of(const product *self, int operand, window part)
{
    const cw_blas_argument *matrix = &self->call->arguments[operand];
    part = as_stored(self, operand, part);
    return (char *)self->arguments[operand] +
           ((part.row + part.column * matrix->pitch) * (int64_t)cw_element_size(matrix->type));
}

static void multiply_plainly(const product *self, window tile)
{
    void *const *all = self->arguments;
    CW_OPENBLAS(self->call->routine, all[GEMM_OP_A], all[GEMM_OP_B], &tile.rows, &tile.columns,
                all[GEMM_K], all[GEMM_ALPHA], corner_of(self, GEMM_A, (window){.row = tile.row}),
                all[GEMM_LDA], corner_of(self, GEMM_B, (window){.column = tile.column}),
                all[GEMM_LDB], all[GEMM_BETA], corner_of(self, GEMM_C, tile), all[GEMM_LDC]);
}

/* Returns the pitch of the copy. */
static int widen(const product *self, int operand, window part, char *copy)
{
    const cw_blas_argument *matrix = &self->call->arguments[operand];
    const char *from = corner_of(self, operand, part);
    part = as_stored(self, operand, part);
    for (int64_t column = 0; column < part.columns; column++) {
        cw_elements_widen(
            matrix->type, from + (column * matrix->pitch * (int64_t)cw_element_size(matrix->type)),
            copy + (column * part.rows * (int64_t)cw_element_size(self->call->type)), part.rows);
    }
    return part.rows;
}

static double scalar_of(const product *self, int index)
{
    return creal(cw_element_read(self->call->arguments[index].type, self->arguments[index], 0));
}

static void store_sums(const product *self, window tile, const void *sums)
{
    const cw_blas_argument *c = &self->call->arguments[GEMM_C];
    void *corner = corner_of(self, GEMM_C, tile);
    double alpha = scalar_of(self, GEMM_ALPHA);
    double beta = scalar_of(self, GEMM_BETA);
    for (int64_t column = 0; column < tile.columns; column++) {
        for (int64_t row = 0; row < tile.rows; row++) {
            int64_t at = row + (column * c->pitch);
            double value =
                alpha * creal(cw_element_read(self->call->type, sums, row + (column * tile.rows)));
            cw_element_write(
                c->type, corner, at,
                beta == 0 ? value : value + (beta * creal(cw_element_read(c->type, corner, at))));
        }
    }
}

static bool multiply_widened(const product *self, window tile)
{
    size_t size = cw_element_size(self->call->type);
    size_t depth = (size_t)CW_MIN(self->k, NARROW_DEPTH);
    size_t sums_size = size * tile.rows * tile.columns;
    char *sums = malloc(sums_size + (size * depth * (tile.rows + tile.columns)));
    if (!sums) {
        return false;
    }
    memset(sums, 0, sums_size);
    char *a = sums + sums_size;
    char *b = a + (size * depth * tile.rows);
    cw_number one;
    cw_element_write(self->call->type, &one, 0, 1);
    for (int done = 0, part = 0; done < self->k; done += part) {
        part = CW_MIN(self->k - done, NARROW_DEPTH);
        int lda = widen(self, GEMM_A, (window){tile.row, done, tile.rows, part}, a);
        int ldb = widen(self, GEMM_B, (window){done, tile.column, part, tile.columns}, b);
        CW_OPENBLAS(self->call->routine, self->arguments[GEMM_OP_A], self->arguments[GEMM_OP_B],
                    &tile.rows, &tile.columns, &part, &one, a, &lda, b, &ldb, &one, sums,
                    &tile.rows);
    }
    store_sums(self, tile, sums);
    free(sums);
    return true;
}

static void multiply_tile(void *context, uint64_t number)
{
    product *self = context;
    uint64_t down = (uint64_t)divide_up(self->m, self->tile_rows);
    window tile = {.row = (int)(number % down) * self->tile_rows,
                   .column = (int)(number / down) * self->tile_columns};
    tile.rows = CW_MIN(self->tile_rows, self->m - tile.row);
    tile.columns = CW_MIN(self->tile_columns, self->n - tile.column);
    if (!self->is_narrow) {
        multiply_plainly(self, tile);
    } else if (!multiply_widened(self, tile)) {
        self->has_failed = true;
    }
}

static int tile_size(int whole, int parts)
{
    return (int)CW_MIN(cw_align_up((uint64_t)divide_up(whole, parts), TILE_ALIGNMENT),
                       (uint64_t)whole);
}

/* Each tile packs its own rows and columns, so they should be few and square. */
static void choose_tiles(product *self)
{
    bool is_large = (double)self->m * self->n * self->k >= LEAST_SHARED_PRODUCTS;
    int count = is_large ? CW_MAX((int)cw_openblas_most_callers() / self->call->batch, 1) : 1;
    int down = 1;
    for (int other = 2; other <= count; other++) {
        if (count % other == 0 && self->m / other + self->n / (count / other) <
                                      self->m / down + self->n / (count / down)) {
            down = other;
        }
    }
    int across = count / down;
    if (self->is_narrow) {
        down *= divide_up(divide_up(self->m, down), NARROW_TILE);
        across *= divide_up(divide_up(self->n, across), NARROW_TILE);
    }
    self->tile_rows = tile_size(self->m, down);
    self->tile_columns = tile_size(self->n, across);
}

bool cw_multiply(const cw_blas_call *call, void *const *arguments)
{
    product self = {call,
                    arguments,
                    cw_integer_at(arguments, GEMM_M),
                    cw_integer_at(arguments, GEMM_N),
                    cw_integer_at(arguments, GEMM_K),
                    .is_narrow = call->arguments[GEMM_A].type != call->type};
    if (self.m && self.n) {
        choose_tiles(&self);
        cw_routine_for_each((uint64_t)divide_up(self.m, self.tile_rows) *
                                divide_up(self.n, self.tile_columns),
                            multiply_tile, &self);
    }
    return !self.has_failed;
}
