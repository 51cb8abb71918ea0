/* Batches of factorisations and solutions, by LAPACK. */
#include <stdlib.h>

#include "api/cublas/calls.h"

/* Integers for each member, one after another. NULL is none. */
static void add_integers(cw_blas_call *call, const int *integers, int count, cw_use use)
{
    cw_blas_argument *argument = cw_add_array(call, integers, integers ? count : 0, use);
    argument->type = CUDA_R_32I;
    argument->stride = argument->rows;
}

static void add_matrices(cw_blas_call *call, const void *matrices, int pitch, int rows, int columns,
                         cw_use use)
{
    cw_add_matrix(call, matrices, pitch, rows, columns, use)->is_listed = true;
}

/* `info` is the host's, and tells only of bad arguments. */
static cublasStatus_t submit_with_info(cw_blas_call *call, int *info, const char *routine,
                                       cw_blas_body *body)
{
    cw_require(call, info);
    if (info) {
        *info = call->status == CUBLAS_STATUS_SUCCESS ? 0 : -1;
    }
    return cw_submit(call, routine, body);
}

/* Counts from 1, and gives 0 if there is none. */
static int first_zero_on_diagonal(const cw_blas_argument *shape, const void *matrix)
{
    for (int i = 0; i < shape->columns; i++) {
        if (cw_element_read(shape->type, matrix, i * (shape->pitch + 1)) == 0) {
            return i + 1;
        }
    }
    return 0;
}

/* LAPACK always pivots. */
static void factorise_in_order(const cw_blas_argument *shape, void *a)
{
    cudaDataType type = shape->type;
    for (int64_t step = 0; step < shape->rows; step++) {
        cw_number pivot = cw_element_read(type, a, step * (shape->pitch + 1));
        for (int64_t row = step + 1; pivot != 0 && row < shape->rows; row++) {
            cw_number factor = cw_element_read(type, a, row + (step * shape->pitch)) / pivot;
            cw_element_write(type, a, row + (step * shape->pitch), factor);
            for (int64_t at = (step + 1) * shape->pitch; at < shape->columns * shape->pitch;
                 at += shape->pitch) {
                cw_element_write(type, a, row + at,
                                 cw_element_read(type, a, row + at) -
                                     (factor * cw_element_read(type, a, step + at)));
            }
        }
    }
}

static bool factorise(const cw_blas_call *call, void *const *arguments)
{
    enum { N, A, LDA, PIVOTS, INFO };
    int ignored = 0;
    if (arguments[PIVOTS]) {
        CW_OPENBLAS(call->routine, arguments[N], arguments[N], arguments[A], arguments[LDA],
                    arguments[PIVOTS], &ignored);
    } else {
        factorise_in_order(&call->arguments[A], arguments[A]);
    }
    if (arguments[INFO]) {
        *(int *)arguments[INFO] = first_zero_on_diagonal(&call->arguments[A], arguments[A]);
    }
    return true;
}

CW_FAMILY(CW_ALL, getrfBatched, , (int n, void *a, int lda, int *pivots, int *infos, int batch),
          (n, a, lda, pivots, infos, batch))
{
    call->batch = batch;
    cw_add_size(call, n);
    add_matrices(call, a, lda, n, n, CW_WRITTEN);
    add_integers(call, pivots, n, CW_WRITTEN);
    add_integers(call, infos, 1, CW_WRITTEN);
    return cw_submit(call, "?getrf", factorise);
}

enum {
    OPERATION,
    ORDER,
    COLUMNS,
    FACTORS,
    FACTORS_PITCH,
    ROWS_TAKEN,
    SOLUTIONS,
    SOLUTIONS_PITCH,
    INFOS
};

static bool solve(const cw_blas_call *call, void *const *arguments)
{
    int n = cw_integer_at(arguments, ORDER);
    const int *given = arguments[ROWS_TAKEN];
    int *pivots = calloc((size_t)n + 1, sizeof *pivots);
    if (!pivots) {
        return false;
    }
    for (int i = 0; i < n; i++) {
        pivots[i] = given && given[i] >= 1 && given[i] <= n ? given[i] : i + 1;
    }
    int ignored = 0;
    CW_OPENBLAS(call->routine, arguments[OPERATION], arguments[ORDER], arguments[COLUMNS],
                arguments[FACTORS], arguments[FACTORS_PITCH], pivots, arguments[SOLUTIONS],
                arguments[SOLUTIONS_PITCH], &ignored);
    free(pivots);
    return true;
}

static void add_system(cw_blas_call *call, int operation, int n, int columns, const void *a,
                       int lda, const int *pivots, void *b, int ldb)
{
    cw_add_operation(call, operation);
    cw_add_size(call, n);
    cw_add_size(call, columns);
    add_matrices(call, a, lda, n, n, CW_READ);
    add_integers(call, pivots, n, CW_READ);
    add_matrices(call, b, ldb, n, columns, CW_WRITTEN);
}

CW_FAMILY(CW_ALL, getrsBatched, ,
          (int operation, int n, int columns, const void *a, int lda, const int *pivots, void *b,
           int ldb, int *info, int batch),
          (operation, n, columns, a, lda, pivots, b, ldb, info, batch))
{
    call->batch = batch;
    add_system(call, operation, n, columns, a, lda, pivots, b, ldb);
    return submit_with_info(call, info, "?getrs", solve);
}

static bool invert(const cw_blas_call *call, void *const *arguments)
{
    const cw_blas_argument *shape = &call->arguments[SOLUTIONS];
    for (int64_t column = 0; column < shape->columns; column++) {
        for (int64_t row = 0; row < shape->rows; row++) {
            cw_element_write(call->type, arguments[SOLUTIONS], row + (column * shape->pitch),
                             row == column);
        }
    }
    if (arguments[INFOS]) {
        *(int *)arguments[INFOS] =
            first_zero_on_diagonal(&call->arguments[FACTORS], arguments[FACTORS]);
    }
    return solve(call, arguments);
}

CW_FAMILY(CW_ALL, getriBatched, ,
          (int n, const void *a, int lda, const int *pivots, void *c, int ldc, int *infos,
           int batch),
          (n, a, lda, pivots, c, ldc, infos, batch))
{
    call->batch = batch;
    add_system(call, CUBLAS_OP_N, n, n, a, lda, pivots, c, ldc);
    add_integers(call, infos, 1, CW_WRITTEN);
    return cw_submit(call, "?getrs", invert);
}

/* Calls a routine whose next three arguments are a workspace, its size and a result. */
static bool call_with_workspace(const cw_blas_call *call, void *const *arguments, uint32_t count,
                                int size, int *info)
{
    void *all[CW_MAX_BLAS_ARGUMENTS] = {0};
    memcpy((void *)all, (const void *)arguments, count * sizeof *all);
    void *workspace = calloc((size_t)size, cw_element_size(call->type));
    all[count] = workspace;
    all[count + 1] = &size;
    all[count + 2] = info;
    all[count + 3] = cw_pointer_to(1); /* Fortran's hidden length of a letter */
    if (workspace) {
        cw_openblas_call(call->routine, all);
    }
    free(workspace);
    return workspace != NULL;
}

static bool factorise_orthogonally(const cw_blas_call *call, void *const *arguments)
{
    enum { M, N };
    int ignored = 0;
    return call_with_workspace(call, arguments, call->count, cw_integer_at(arguments, N) + 1,
                               &ignored);
}

CW_FAMILY(CW_ALL, geqrfBatched, ,
          (int m, int n, void *a, int lda, void *factors, int *info, int batch),
          (m, n, a, lda, factors, info, batch))
{
    call->batch = batch;
    cw_add_size(call, m);
    cw_add_size(call, n);
    add_matrices(call, a, lda, m, n, CW_WRITTEN);
    cw_add_array(call, factors, CW_MIN(m, n), CW_WRITTEN)->is_listed = true;
    return submit_with_info(call, info, "?geqrf", factorise_orthogonally);
}

static bool fit(const cw_blas_call *call, void *const *arguments)
{
    enum { LETTER, M, N, RIGHT_SIDES };
    int ignored = 0;
    int *info = arguments[call->count - 1];
    int size = (2 * cw_integer_at(arguments, N)) + cw_integer_at(arguments, RIGHT_SIDES) + 1;
    return call_with_workspace(call, arguments, call->count - 1, size, info ? info : &ignored);
}

CW_FAMILY(CW_ALL, gelsBatched, ,
          (int operation, int m, int n, int columns, void *a, int lda, void *c, int ldc, int *info,
           int *infos, int batch),
          (operation, m, n, columns, a, lda, c, ldc, info, infos, batch))
{
    if (operation != CUBLAS_OP_N || m < n) {
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    call->batch = batch;
    cw_add_operation(call, operation);
    cw_add_size(call, m);
    cw_add_size(call, n);
    cw_add_size(call, columns);
    add_matrices(call, a, lda, m, n, CW_WRITTEN);
    add_matrices(call, c, ldc, m, columns, CW_WRITTEN);
    add_integers(call, infos, 1, CW_WRITTEN);
    return submit_with_info(call, info, "?gels", fit);
}
