/* Routines on symmetric and triangular matrices. */
#include "api/cublas/calls.h"

#define SYMMETRIC_PRODUCT(types, stem)                                                      \
    CW_FAMILY(types, stem, _v2,                                                             \
              (int side, int mode, int m, int n, const void *alpha, const void *a, int lda, \
               const void *b, int ldb, const void *beta, void *c, int ldc),                 \
              (side, mode, m, n, alpha, a, lda, b, ldb, beta, c, ldc))                      \
    {                                                                                       \
        int order = side == CUBLAS_SIDE_LEFT ? m : n;                                       \
        cw_add_side(call, side);                                                            \
        cw_add_fill_mode(call, mode);                                                       \
        cw_add_size(call, m);                                                               \
        cw_add_size(call, n);                                                               \
        cw_add_scalar(call, call->type, alpha);                                             \
        cw_add_matrix(call, a, lda, order, order, CW_READ);                                 \
        cw_add_matrix(call, b, ldb, m, n, CW_READ);                                         \
        cw_add_scalar(call, call->type, beta);                                              \
        cw_add_matrix(call, c, ldc, m, n, CW_WRITTEN);                                      \
        return cw_submit(call, "?" #stem, NULL);                                            \
    }

SYMMETRIC_PRODUCT(CW_ALL, symm)
SYMMETRIC_PRODUCT(CW_COMPLEX, hemm)

static void begin_update(cw_blas_call *call, int mode, int operation, int n, int k,
                         const void *alpha, cudaDataType scalar_type, const void *a, int lda)
{
    /* A Hermitian update, which has real scalars, conjugates, and a symmetric one does not. */
    bool is_complex = cw_real_type(call->type) != call->type;
    cw_require(call,
               !is_complex || operation != (scalar_type == call->type ? CUBLAS_OP_C : CUBLAS_OP_T));
    cw_add_fill_mode(call, mode);
    cw_add_operation(call, operation);
    cw_add_size(call, n);
    cw_add_size(call, k);
    cw_add_scalar(call, scalar_type, alpha);
    cw_add_operand(call, operation, a, lda, n, k);
}

#define UPDATE(types, stem, scalar_type)                                                         \
    CW_FAMILY(types, stem, _v2,                                                                  \
              (int mode, int operation, int n, int k, const void *alpha, const void *a, int lda, \
               const void *beta, void *c, int ldc),                                              \
              (mode, operation, n, k, alpha, a, lda, beta, c, ldc))                              \
    {                                                                                            \
        begin_update(call, mode, operation, n, k, alpha, scalar_type, a, lda);                   \
        cw_add_scalar(call, scalar_type, beta);                                                  \
        cw_add_matrix(call, c, ldc, n, n, CW_WRITTEN);                                           \
        return cw_submit(call, "?" #stem, NULL);                                                 \
    }

UPDATE(CW_ALL, syrk, call->type)
UPDATE(CW_COMPLEX, herk, cw_real_type(call->type))

CW_FAMILY(CW_ALL, syr2k, _v2,
          (int mode, int operation, int n, int k, const void *alpha, const void *a, int lda,
           const void *b, int ldb, const void *beta, void *c, int ldc),
          (mode, operation, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
{
    begin_update(call, mode, operation, n, k, alpha, call->type, a, lda);
    cw_add_operand(call, operation, b, ldb, n, k);
    cw_add_scalar(call, call->type, beta);
    cw_add_matrix(call, c, ldc, n, n, CW_WRITTEN);
    return cw_submit(call, "?syr2k", NULL);
}

static cw_blas_argument *add_triangle(cw_blas_call *call, int side, int mode, int operation,
                                      int diagonal, int m, int n, const void *alpha, const void *a,
                                      int lda)
{
    int order = side == CUBLAS_SIDE_LEFT ? m : n;
    cw_add_side(call, side);
    cw_add_fill_mode(call, mode);
    cw_add_operation(call, operation);
    cw_add_diagonal(call, diagonal);
    cw_add_size(call, m);
    cw_add_size(call, n);
    cw_add_scalar(call, call->type, alpha);
    return cw_add_matrix(call, a, lda, order, order, CW_READ);
}

CW_FAMILY(CW_ALL, trsm, _v2,
          (int side, int mode, int operation, int diagonal, int m, int n, const void *alpha,
           const void *a, int lda, void *b, int ldb),
          (side, mode, operation, diagonal, m, n, alpha, a, lda, b, ldb))
{
    add_triangle(call, side, mode, operation, diagonal, m, n, alpha, a, lda);
    cw_add_matrix(call, b, ldb, m, n, CW_WRITTEN);
    return cw_submit(call, "?trsm", NULL);
}

CW_FAMILY(CW_ALL, trsmBatched, ,
          (int side, int mode, int operation, int diagonal, int m, int n, const void *alpha,
           const void *a, int lda, void *b, int ldb, int batch),
          (side, mode, operation, diagonal, m, n, alpha, a, lda, b, ldb, batch))
{
    call->batch = batch;
    add_triangle(call, side, mode, operation, diagonal, m, n, alpha, a, lda)->is_listed = true;
    cw_add_matrix(call, b, ldb, m, n, CW_WRITTEN)->is_listed = true;
    return cw_submit(call, "?trsm", NULL);
}

/* Fortran's works in place, so C starts as B, which comes after its arguments. */
static bool multiply_copy(const cw_blas_call *call, void *const *arguments)
{
    enum { C = 9, B = 11 };
    cw_copy_matrix(&call->arguments[C], arguments[C], &call->arguments[B], arguments[B]);
    cw_openblas_call(call->routine, arguments);
    return true;
}

CW_FAMILY(CW_ALL, trmm, _v2,
          (int side, int mode, int operation, int diagonal, int m, int n, const void *alpha,
           const void *a, int lda, const void *b, int ldb, void *c, int ldc),
          (side, mode, operation, diagonal, m, n, alpha, a, lda, b, ldb, c, ldc))
{
    add_triangle(call, side, mode, operation, diagonal, m, n, alpha, a, lda);
    cw_add_matrix(call, c, ldc, m, n, CW_WRITTEN);
    cw_add_matrix(call, b, ldb, m, n, CW_READ);
    return cw_submit(call, "?trmm", multiply_copy);
}
