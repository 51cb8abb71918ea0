/* Routines on a matrix and vectors. */
#include "api/cublas/calls.h"

static cw_blas_argument *add_vector(cw_blas_call *call, const void *vector, int step, int count,
                                    cw_use use)
{
    cw_require(call, step != 0);
    return cw_add_vector(call, vector, step, count, use);
}

/* The end of y = alpha A x + beta y. */
static cublasStatus_t finish_product(cw_blas_call *call, const char *routine, const void *x,
                                     int incx, int x_count, const void *beta, void *y, int incy,
                                     int y_count)
{
    add_vector(call, x, incx, x_count, CW_READ);
    cw_add_scalar(call, call->type, beta);
    add_vector(call, y, incy, y_count, CW_WRITTEN);
    return cw_submit(call, routine, NULL);
}

CW_FAMILY(CW_ALL, gemv, _v2,
          (int operation, int m, int n, const void *alpha, const void *a, int lda, const void *x,
           int incx, const void *beta, void *y, int incy),
          (operation, m, n, alpha, a, lda, x, incx, beta, y, incy))
{
    bool is_plain = operation == CUBLAS_OP_N;
    cw_add_operation(call, operation);
    cw_add_size(call, m);
    cw_add_size(call, n);
    cw_add_scalar(call, call->type, alpha);
    cw_add_matrix(call, a, lda, m, n, CW_READ);
    return finish_product(call, "?gemv", x, incx, is_plain ? n : m, beta, y, incy,
                          is_plain ? m : n);
}

CW_FAMILY(CW_ALL, gbmv, _v2,
          (int operation, int m, int n, int below, int above, const void *alpha, const void *a,
           int lda, const void *x, int incx, const void *beta, void *y, int incy),
          (operation, m, n, below, above, alpha, a, lda, x, incx, beta, y, incy))
{
    bool is_plain = operation == CUBLAS_OP_N;
    cw_add_operation(call, operation);
    cw_add_size(call, m);
    cw_add_size(call, n);
    cw_add_size(call, below);
    cw_add_size(call, above);
    cw_add_scalar(call, call->type, alpha);
    cw_add_matrix(call, a, lda, (int)CW_MIN((int64_t)below + above + 1, INT32_MAX), n, CW_READ);
    return finish_product(call, "?gbmv", x, incx, is_plain ? n : m, beta, y, incy,
                          is_plain ? m : n);
}

#define SYMMETRIC_PRODUCT(types, stem)                                                    \
    CW_FAMILY(types, stem, _v2,                                                           \
              (int mode, int n, const void *alpha, const void *a, int lda, const void *x, \
               int incx, const void *beta, void *y, int incy),                            \
              (mode, n, alpha, a, lda, x, incx, beta, y, incy))                           \
    {                                                                                     \
        cw_add_fill_mode(call, mode);                                                     \
        cw_add_size(call, n);                                                             \
        cw_add_scalar(call, call->type, alpha);                                           \
        cw_add_matrix(call, a, lda, n, n, CW_READ);                                       \
        return finish_product(call, "?" #stem, x, incx, n, beta, y, incy, n);             \
    }

SYMMETRIC_PRODUCT(CW_REAL, symv)
SYMMETRIC_PRODUCT(CW_COMPLEX, hemv)

CW_FAMILY(CW_REAL, sbmv, _v2,
          (int mode, int n, int k, const void *alpha, const void *a, int lda, const void *x,
           int incx, const void *beta, void *y, int incy),
          (mode, n, k, alpha, a, lda, x, incx, beta, y, incy))
{
    cw_add_fill_mode(call, mode);
    cw_add_size(call, n);
    cw_add_size(call, k);
    cw_add_scalar(call, call->type, alpha);
    cw_add_matrix(call, a, lda, k + (k < INT32_MAX), n, CW_READ);
    return finish_product(call, "?sbmv", x, incx, n, beta, y, incy, n);
}

CW_FAMILY(CW_REAL, spmv, _v2,
          (int mode, int n, const void *alpha, const void *packed, const void *x, int incx,
           const void *beta, void *y, int incy),
          (mode, n, alpha, packed, x, incx, beta, y, incy))
{
    cw_add_fill_mode(call, mode);
    cw_add_size(call, n);
    cw_add_scalar(call, call->type, alpha);
    cw_add_array(call, packed, n * ((int64_t)n + 1) / 2, CW_READ);
    return finish_product(call, "?spmv", x, incx, n, beta, y, incy, n);
}

#define TRIANGULAR(stem)                                                                           \
    CW_FAMILY(                                                                                     \
        CW_ALL, stem, _v2,                                                                         \
        (int mode, int operation, int diagonal, int n, const void *a, int lda, void *x, int incx), \
        (mode, operation, diagonal, n, a, lda, x, incx))                                           \
    {                                                                                              \
        cw_add_fill_mode(call, mode);                                                              \
        cw_add_operation(call, operation);                                                         \
        cw_add_diagonal(call, diagonal);                                                           \
        cw_add_size(call, n);                                                                      \
        cw_add_matrix(call, a, lda, n, n, CW_READ);                                                \
        add_vector(call, x, incx, n, CW_WRITTEN);                                                  \
        return cw_submit(call, "?" #stem, NULL);                                                   \
    }

TRIANGULAR(trmv)
TRIANGULAR(trsv)

static cublasStatus_t finish_update(cw_blas_call *call, const char *routine, int m, int n,
                                    const void *alpha, const void *x, int incx, const void *y,
                                    int incy, void *a, int lda)
{
    cw_add_size(call, n);
    cw_add_scalar(call, call->type, alpha);
    add_vector(call, x, incx, m, CW_READ);
    add_vector(call, y, incy, n, CW_READ);
    cw_add_matrix(call, a, lda, m, n, CW_WRITTEN);
    return cw_submit(call, routine, NULL);
}

#define OUTER_PRODUCT(types, stem)                                                                \
    CW_FAMILY(types, stem, _v2,                                                                   \
              (int m, int n, const void *alpha, const void *x, int incx, const void *y, int incy, \
               void *a, int lda),                                                                 \
              (m, n, alpha, x, incx, y, incy, a, lda))                                            \
    {                                                                                             \
        cw_add_size(call, m);                                                                     \
        return finish_update(call, "?" #stem, m, n, alpha, x, incx, y, incy, a, lda);             \
    }

OUTER_PRODUCT(CW_REAL, ger)
OUTER_PRODUCT(CW_COMPLEX, geru)
OUTER_PRODUCT(CW_COMPLEX, gerc)

CW_FAMILY(CW_REAL, syr2, _v2,
          (int mode, int n, const void *alpha, const void *x, int incx, const void *y, int incy,
           void *a, int lda),
          (mode, n, alpha, x, incx, y, incy, a, lda))
{
    cw_add_fill_mode(call, mode);
    return finish_update(call, "?syr2", n, n, alpha, x, incx, y, incy, a, lda);
}

CW_FAMILY(CW_REAL, syr, _v2,
          (int mode, int n, const void *alpha, const void *x, int incx, void *a, int lda),
          (mode, n, alpha, x, incx, a, lda))
{
    cw_add_fill_mode(call, mode);
    cw_add_size(call, n);
    cw_add_scalar(call, call->type, alpha);
    add_vector(call, x, incx, n, CW_READ);
    cw_add_matrix(call, a, lda, n, n, CW_WRITTEN);
    return cw_submit(call, "?syr", NULL);
}
