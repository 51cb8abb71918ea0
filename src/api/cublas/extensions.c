/* Element by element: the routines that BLAS itself lacks. */
#include <complex.h>

#include "api/cublas/calls.h"

static cw_number operand_at(const cw_blas_call *call, void *const *arguments, int index,
                            char operation, int64_t row, int64_t column)
{
    int64_t pitch = call->arguments[index].pitch;
    cw_number value =
        cw_element_read(call->type, arguments[index],
                        operation == 'N' ? row + (column * pitch) : column + (row * pitch));
    return operation == 'C' ? conj(value) : value;
}

/* For real types it keeps an infinity from making a NaN of the imaginary part. */
static cw_number multiply(const cw_blas_call *call, cw_number a, cw_number b)
{
    return cw_real_type(call->type) == call->type ? creal(a) * creal(b) : a * b;
}

static bool add_matrices(const cw_blas_call *call, void *const *arguments)
{
    enum { OP_A, OP_B, ALPHA, A, LDA, BETA, B, LDB, C };
    const cw_blas_argument *c = &call->arguments[C];
    cw_number alpha = cw_element_read(call->type, arguments[ALPHA], 0);
    cw_number beta = cw_element_read(call->type, arguments[BETA], 0);
    for (int64_t column = 0; column < c->columns; column++) {
        for (int64_t row = 0; row < c->rows; row++) {
            cw_number sum = 0;
            if (alpha != 0 && arguments[A]) {
                sum = multiply(
                    call, alpha,
                    operand_at(call, arguments, A, cw_letter_at(arguments, OP_A), row, column));
            }
            if (beta != 0 && arguments[B]) {
                sum += multiply(
                    call, beta,
                    operand_at(call, arguments, B, cw_letter_at(arguments, OP_B), row, column));
            }
            cw_element_write(call->type, arguments[C], row + (column * c->pitch), sum);
        }
    }
    return true;
}

/* Programs transpose with this, and pass anything for the matrix whose factor is zero. */
static void add_term(cw_blas_call *call, int operation, const void *factor, const void *matrix,
                     int pitch, int m, int n)
{
    bool is_known = factor && call->handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
    bool is_unused = !matrix || (is_known && cw_element_read(call->type, factor, 0) == 0);
    cw_add_scalar(call, call->type, factor);
    cw_add_operand(call, operation, matrix, is_unused ? 1 : pitch, is_unused ? 0 : m,
                   is_unused ? 0 : n);
}

CW_FAMILY(CW_ALL, geam, ,
          (int op_a, int op_b, int m, int n, const void *alpha, const void *a, int lda,
           const void *beta, const void *b, int ldb, void *c, int ldc),
          (op_a, op_b, m, n, alpha, a, lda, beta, b, ldb, c, ldc))
{
    cw_require(call, m >= 0 && n >= 0);
    cw_require(call, c != a || (lda == ldc && op_a == CUBLAS_OP_N));
    cw_require(call, c != b || (ldb == ldc && op_b == CUBLAS_OP_N));
    cw_add_operation(call, op_a);
    cw_add_operation(call, op_b);
    add_term(call, op_a, alpha, a, lda, m, n);
    add_term(call, op_b, beta, b, ldb, m, n);
    cw_add_matrix(call, c, ldc, m, n, CW_WRITTEN);
    return cw_submit(call, NULL, add_matrices);
}

static bool scale_by_diagonal(const cw_blas_call *call, void *const *arguments)
{
    enum { SIDE, A, LDA, X, INCX, C };
    const cw_blas_argument *c = &call->arguments[C];
    bool is_left = cw_letter_at(arguments, SIDE) == 'L';
    int64_t step = cw_integer_at(arguments, INCX);
    int64_t first = step < 0 ? (1 - (is_left ? c->rows : c->columns)) * step : 0;
    for (int64_t column = 0; column < c->columns; column++) {
        for (int64_t row = 0; row < c->rows; row++) {
            cw_number factor = cw_element_read(call->type, arguments[X],
                                               first + ((is_left ? row : column) * step));
            cw_element_write(
                call->type, arguments[C], row + (column * c->pitch),
                multiply(call, factor, operand_at(call, arguments, A, 'N', row, column)));
        }
    }
    return true;
}

CW_FAMILY(CW_ALL, dgmm, ,
          (int side, int m, int n, const void *a, int lda, const void *x, int incx, void *c,
           int ldc),
          (side, m, n, a, lda, x, incx, c, ldc))
{
    cw_require(call, m >= 0 && n >= 0);
    cw_add_side(call, side);
    cw_add_matrix(call, a, lda, m, n, CW_READ);
    cw_add_vector(call, x, incx, side == CUBLAS_SIDE_LEFT ? m : n, CW_READ);
    cw_add_matrix(call, c, ldc, m, n, CW_WRITTEN);
    return cw_submit(call, NULL, scale_by_diagonal);
}

static bool move_triangle(const cw_blas_call *call, void *const *arguments)
{
    enum { MODE, PACKED, FULL };
    const cw_blas_argument *full = &call->arguments[FULL];
    bool is_lower = cw_letter_at(arguments, MODE) == 'L';
    int64_t size = (int64_t)cw_element_size(call->type);
    char *packed = arguments[PACKED];
    for (int64_t column = 0; column < full->columns; column++) {
        char *part =
            (char *)arguments[FULL] + (((is_lower ? column : 0) + (column * full->pitch)) * size);
        size_t length = (size_t)((is_lower ? full->rows - column : column + 1) * size);
        memmove(full->use == CW_WRITTEN ? part : packed, full->use == CW_WRITTEN ? packed : part,
                length);
        packed += length;
    }
    return true;
}

static cublasStatus_t convert(cw_blas_call *call, int mode, int n, const void *packed,
                              const void *full, int pitch, bool unpacks)
{
    cw_require(call, n >= 0);
    cw_add_fill_mode(call, mode);
    cw_add_array(call, packed, n * ((int64_t)n + 1) / 2, unpacks ? CW_READ : CW_WRITTEN);
    cw_add_matrix(call, full, pitch, n, n, unpacks ? CW_WRITTEN : CW_READ);
    return cw_submit(call, NULL, move_triangle);
}

CW_FAMILY(CW_ALL, tpttr, , (int mode, int n, const void *packed, void *a, int lda),
          (mode, n, packed, a, lda))
{
    return convert(call, mode, n, packed, a, lda, true);
}

CW_FAMILY(CW_ALL, trttp, , (int mode, int n, const void *a, int lda, void *packed),
          (mode, n, a, lda, packed))
{
    return convert(call, mode, n, packed, a, lda, false);
}
