/* Routines on vectors. */
#include <complex.h>

#include "api/cublas/calls.h"

/* The last argument of these is for the result. */

static void *result_of(const cw_blas_call *call, void *const *arguments)
{
    return arguments[call->count - 1];
}

static bool give_number(const cw_blas_call *call, void *const *arguments)
{
    void *result = result_of(call, arguments);
    switch (call->arguments[call->count - 1].type) {
    case CUDA_R_32I: *(int *)result = CW_CALL_FORTRAN(int, call->routine, arguments); break;
    case CUDA_R_32F: *(float *)result = CW_CALL_FORTRAN(float, call->routine, arguments); break;
    case CUDA_R_64F: *(double *)result = CW_CALL_FORTRAN(double, call->routine, arguments); break;
    case CUDA_C_32F:
        *(float complex *)result = CW_CALL_FORTRAN(float complex, call->routine, arguments);
        break;
    default:
        *(double complex *)result = CW_CALL_FORTRAN(double complex, call->routine, arguments);
        break;
    }
    return true;
}

static cublasStatus_t measure(cw_blas_call *call, int n, const void *x, int incx, void *result,
                              const char *routine, cudaDataType type)
{
    cw_add_integer(call, incx > 0 ? n : 0);
    cw_add_vector(call, x, incx, incx > 0 ? n : 0, CW_READ);
    cw_add_result(call, type, result);
    return cw_submit(call, routine, give_number);
}

#define MEASURE(name, element, routine, result_type)                                               \
    CW_MEMBER(cublas##name##_v2, element, measure, (int n, const void *x, int incx, void *result), \
              (n, x, incx, result, routine, result_type))
#define MEASURES(real, index, element, prefix, real_type)  \
    MEASURE(real##nrm2, element, prefix "nrm2", real_type) \
    MEASURE(real##asum, element, prefix "asum", real_type) \
    MEASURE(index##amax, element, "i?amax", CUDA_R_32I)    \
    MEASURE(index##amin, element, "i?amin", CUDA_R_32I)

MEASURES(S, Is, CUDA_R_32F, "s", CUDA_R_32F)
MEASURES(D, Id, CUDA_R_64F, "d", CUDA_R_64F)
MEASURES(Sc, Ic, CUDA_C_32F, "sc", CUDA_R_32F)
MEASURES(Dz, Iz, CUDA_C_64F, "dz", CUDA_R_64F)

static void add_pair(cw_blas_call *call, int n, const void *x, int incx, cw_use use_of_x,
                     const void *y, int incy, cw_use use_of_y)
{
    cw_add_integer(call, n);
    cw_add_vector(call, x, incx, n, use_of_x);
    cw_add_vector(call, y, incy, n, use_of_y);
}

#define DOT(types, stem)                                                               \
    CW_FAMILY(types, stem, _v2,                                                        \
              (int n, const void *x, int incx, const void *y, int incy, void *result), \
              (n, x, incx, y, incy, result))                                           \
    {                                                                                  \
        add_pair(call, n, x, incx, CW_READ, y, incy, CW_READ);                         \
        cw_add_result(call, call->type, result);                                       \
        return cw_submit(call, "?" #stem, give_number);                                \
    }

DOT(CW_REAL, dot)
DOT(CW_COMPLEX, dotu)
DOT(CW_COMPLEX, dotc)

/* With a negative step, a vector starts at its far end. */
static int64_t index_of(int64_t position, int count, int step)
{
    return step < 0 ? (position + 1 - count) * step : position * step;
}

static bool add_products(const cw_blas_call *call, void *const *arguments)
{
    enum { N, X, INCX, Y, INCY };
    int n = cw_integer_at(arguments, N);
    cw_number sum = 0;
    for (int i = 0; i < n; i++) {
        sum += cw_element_read(call->type, arguments[X],
                               index_of(i, n, cw_integer_at(arguments, INCX))) *
               cw_element_read(call->type, arguments[Y],
                               index_of(i, n, cw_integer_at(arguments, INCY)));
    }
    cw_element_write(call->type, result_of(call, arguments), 0, sum);
    return true;
}

CW_FAMILY(CW_MIXED, DotEx, ,
          (int n, const void *x, cudaDataType x_type, int incx, const void *y, cudaDataType y_type,
           int incy, void *result, cudaDataType result_type, cudaDataType execution_type),
          (n, x, x_type, incx, y, y_type, incy, result, result_type, execution_type))
{
    bool is_narrow = x_type == CUDA_R_16F || x_type == CUDA_R_16BF;
    if (!cw_element_size(x_type) || y_type != x_type || result_type != x_type ||
        execution_type != (is_narrow ? CUDA_R_32F : x_type)) {
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    call->type = x_type;
    add_pair(call, n, x, incx, CW_READ, y, incy, CW_READ);
    cw_add_result(call, x_type, result);
    return cw_submit(call, NULL, add_products);
}

static cublasStatus_t scale(cw_blas_call *call, int n, const void *alpha, void *x, int incx,
                            const char *routine, cudaDataType scalar_type)
{
    cw_add_integer(call, n);
    cw_add_scalar(call, scalar_type, alpha);
    cw_add_vector(call, x, incx, incx > 0 ? n : 0, CW_WRITTEN);
    return cw_submit(call, routine, NULL);
}

CW_FAMILY(CW_ALL, scal, _v2, (int n, const void *alpha, void *x, int incx), (n, alpha, x, incx))
{
    return scale(call, n, alpha, x, incx, "?scal", call->type);
}

CW_MEMBER(cublasCsscal_v2, CUDA_C_32F, scale, (int n, const void *alpha, void *x, int incx),
          (n, alpha, x, incx, "csscal", CUDA_R_32F))
CW_MEMBER(cublasZdscal_v2, CUDA_C_64F, scale, (int n, const void *alpha, void *x, int incx),
          (n, alpha, x, incx, "zdscal", CUDA_R_64F))

CW_FAMILY(CW_ALL, axpy, _v2, (int n, const void *alpha, const void *x, int incx, void *y, int incy),
          (n, alpha, x, incx, y, incy))
{
    cw_add_integer(call, n);
    cw_add_scalar(call, call->type, alpha);
    cw_add_vector(call, x, incx, n, CW_READ);
    cw_add_vector(call, y, incy, n, CW_WRITTEN);
    return cw_submit(call, "?axpy", NULL);
}

CW_FAMILY(CW_ALL, copy, _v2, (int n, const void *x, int incx, void *y, int incy),
          (n, x, incx, y, incy))
{
    add_pair(call, n, x, incx, CW_READ, y, incy, CW_WRITTEN);
    return cw_submit(call, "?copy", NULL);
}

CW_FAMILY(CW_ALL, swap, _v2, (int n, void *x, int incx, void *y, int incy), (n, x, incx, y, incy))
{
    add_pair(call, n, x, incx, CW_WRITTEN, y, incy, CW_WRITTEN);
    return cw_submit(call, "?swap", NULL);
}

CW_FAMILY(CW_REAL, rot, _v2,
          (int n, void *x, int incx, void *y, int incy, const void *c, const void *s),
          (n, x, incx, y, incy, c, s))
{
    add_pair(call, n, x, incx, CW_WRITTEN, y, incy, CW_WRITTEN);
    cw_add_scalar(call, call->type, c);
    cw_add_scalar(call, call->type, s);
    return cw_submit(call, "?rot", NULL);
}

CW_FAMILY(CW_REAL, rotg, _v2, (void *a, void *b, void *c, void *s), (a, b, c, s))
{
    void *const all[] = {a, b, c, s};
    for (size_t i = 0; i < CW_COUNT_OF(all); i++) {
        cw_add_result(call, call->type, all[i]);
    }
    return cw_submit(call, "?rotg", NULL);
}
